/* The vector vocabulary of the kernels. simd.py says what each operation means.

   It uses what the target has: AVX2, SSE2, NEON, WebAssembly SIMD, or else plain C, which NNCODEC_PLAIN_VECTORS also
   asks for. One file may hold this text several times, each with its own prefix for the names, as it leaves no macro
   behind. NNCODEC_ISA then chooses on x86: 1 for SSE2, and more for AVX2. */

/* A part is one register. Each operation below gives its spelling for x86, NEON, WebAssembly and plain C. */
#if defined(NNCODEC_PLAIN_VECTORS)
#elif defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define SIMD_FOR(x86, neon, wasm, plain) x86
#if defined(NNCODEC_ISA) ? NNCODEC_ISA + 0 > 1 : defined(__AVX2__)
#include <immintrin.h>
#define SIMD_WHOLE
#define SIMD_X86(name) _mm256_##name
#define SIMD_X86_BITS(name) _mm256_##name##_si256
#define SIMD_SINCE_SSE2(newer, sse2) newer
typedef __m256i simd_Part;
#else
#include <emmintrin.h>
#define SIMD_X86(name) _mm_##name
#define SIMD_X86_BITS(name) _mm_##name##_si128
#define SIMD_SINCE_SSE2(newer, sse2) sse2
typedef __m128i simd_Part;
#endif
#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define SIMD_FOR(x86, neon, wasm, plain) neon
typedef int16x8_t simd_Part;
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#define SIMD_FOR(x86, neon, wasm, plain) wasm
typedef v128_t simd_Part;
#endif
#if !defined(SIMD_FOR)
#define SIMD_FOR(x86, neon, wasm, plain) plain
typedef union {
    short s16[8]; unsigned short u16[8]; int s32[4]; unsigned u32[4]; long long s64[2]; float f32[4];
} simd_Part;
#endif

#if defined(_MSC_VER)
#define SIMD_INLINE static __forceinline
#elif defined(__GNUC__)
#define SIMD_INLINE static __inline__ __attribute__((always_inline, unused))
#else
#define SIMD_INLINE static inline
#endif

#define SIMD_AS(bits, part) vreinterpretq_s##bits##_s16(part)
#define SIMD_NEON(bits, name) vreinterpretq_s16_s##bits(name##_s##bits(SIMD_AS(bits, a), SIMD_AS(bits, b)))
#define SIMD_EACH(lanes, value) \
    for (unsigned i = 0; i < sizeof r / sizeof r.lanes[0]; i++) r.lanes[i] = (value)
#define SIMD_SATURATED(value) (short) ((value) < -32768 ? -32768 : (value) > 32767 ? 32767 : (value))
#define SIMD_PART(name, parameters, x86, neon, wasm, plain) \
    SIMD_INLINE simd_Part simd_part_##name parameters { \
        simd_Part r; SIMD_FOR(r = x86, r = neon, r = wasm, plain); return r; }

#if defined(SIMD_WHOLE) && defined(__GNUC__)
/* With __m256i's lanes of 64 bits, GCC would copy every sum to another register in each turn of a loop. */
typedef unsigned simd_Vector __attribute__((vector_size(32)));
#define SIMD_RAW(vector) ((__m256i) (vector))
#define SIMD_JOIN(whole, first, second) return (simd_Vector) whole
#elif defined(SIMD_WHOLE)
typedef __m256i simd_Vector;
#define SIMD_RAW(vector) vector
#define SIMD_JOIN(whole, first, second) return whole
#else
typedef struct { simd_Part low, high; } simd_Vector;
#define SIMD_JOIN(whole, first, second) simd_Vector r; r.low = first; r.high = second; return r
#endif

#define SIMD_BINARY(name, x86, neon, wasm, plain) \
    SIMD_PART(name, (simd_Part a, simd_Part b), x86, neon, wasm, plain) \
    SIMD_INLINE simd_Vector simd_##name(simd_Vector a, simd_Vector b) { \
        SIMD_JOIN(simd_part_##name(SIMD_RAW(a), SIMD_RAW(b)), \
            simd_part_##name(a.low, b.low), simd_part_##name(a.high, b.high)); }
#define SIMD_UNARY(name, x86, neon, wasm, plain) \
    SIMD_PART(name, (simd_Part a), x86, neon, wasm, plain) \
    SIMD_INLINE simd_Vector simd_##name(simd_Vector a) { \
        SIMD_JOIN(simd_part_##name(SIMD_RAW(a)), simd_part_##name(a.low), simd_part_##name(a.high)); }
#define SIMD_SHIFT(name, x86, neon, wasm, plain) \
    SIMD_PART(name, (simd_Part a, int n), x86, neon, wasm, plain) \
    SIMD_INLINE simd_Vector simd_##name(simd_Vector a, int n) { \
        SIMD_JOIN(simd_part_##name(SIMD_RAW(a), n), simd_part_##name(a.low, n), simd_part_##name(a.high, n)); }
#define SIMD_SPLAT(name, x86, neon, wasm, plain) \
    SIMD_PART(name, (int n), x86, neon, wasm, plain) \
    SIMD_INLINE simd_Vector simd_##name(int n) { SIMD_JOIN(simd_part_##name(n), simd_part_##name(n), r.low); }

SIMD_SPLAT(splat16, SIMD_X86(set1_epi16)((short) n), vdupq_n_s16((short) n), wasm_i16x8_splat((short) n),
    SIMD_EACH(s16, (short) n))
SIMD_SPLAT(splat32, SIMD_X86(set1_epi32)(n), vreinterpretq_s16_s32(vdupq_n_s32(n)), wasm_i32x4_splat(n),
    SIMD_EACH(s32, n))

SIMD_BINARY(and_bits, SIMD_X86_BITS(and)(a, b), vandq_s16(a, b), wasm_v128_and(a, b),
    SIMD_EACH(u32, a.u32[i] & b.u32[i]))
SIMD_BINARY(or_bits, SIMD_X86_BITS(or)(a, b), vorrq_s16(a, b), wasm_v128_or(a, b),
    SIMD_EACH(u32, a.u32[i] | b.u32[i]))
SIMD_BINARY(xor_bits, SIMD_X86_BITS(xor)(a, b), veorq_s16(a, b), wasm_v128_xor(a, b),
    SIMD_EACH(u32, a.u32[i] ^ b.u32[i]))

/* GCC spells NEON's signed sums as C's, which may not wrap. */
#define SIMD_WRAPPING(bits, name) \
    vreinterpretq_s16_u##bits(name##_u##bits(vreinterpretq_u##bits##_s16(a), vreinterpretq_u##bits##_s16(b)))
SIMD_BINARY(add16, SIMD_X86(add_epi16)(a, b), SIMD_WRAPPING(16, vaddq), wasm_i16x8_add(a, b),
    SIMD_EACH(s16, (short) (a.s16[i] + b.s16[i])))
SIMD_BINARY(subtract16, SIMD_X86(sub_epi16)(a, b), SIMD_WRAPPING(16, vsubq), wasm_i16x8_sub(a, b),
    SIMD_EACH(s16, (short) (a.s16[i] - b.s16[i])))
SIMD_BINARY(add32, SIMD_X86(add_epi32)(a, b), SIMD_WRAPPING(32, vaddq), wasm_i32x4_add(a, b),
    SIMD_EACH(u32, a.u32[i] + b.u32[i]))
SIMD_BINARY(subtract32, SIMD_X86(sub_epi32)(a, b), SIMD_WRAPPING(32, vsubq), wasm_i32x4_sub(a, b),
    SIMD_EACH(u32, a.u32[i] - b.u32[i]))
SIMD_BINARY(add_saturated16, SIMD_X86(adds_epi16)(a, b), vqaddq_s16(a, b), wasm_i16x8_add_sat(a, b),
    SIMD_EACH(s16, SIMD_SATURATED(a.s16[i] + b.s16[i])))
SIMD_BINARY(subtract_saturated16, SIMD_X86(subs_epi16)(a, b), vqsubq_s16(a, b), wasm_i16x8_sub_sat(a, b),
    SIMD_EACH(s16, SIMD_SATURATED(a.s16[i] - b.s16[i])))

SIMD_BINARY(min16, SIMD_X86(min_epi16)(a, b), vminq_s16(a, b), wasm_i16x8_min(a, b),
    SIMD_EACH(s16, a.s16[i] < b.s16[i] ? a.s16[i] : b.s16[i]))
SIMD_BINARY(max16, SIMD_X86(max_epi16)(a, b), vmaxq_s16(a, b), wasm_i16x8_max(a, b),
    SIMD_EACH(s16, a.s16[i] > b.s16[i] ? a.s16[i] : b.s16[i]))
SIMD_BINARY(greater16, SIMD_X86(cmpgt_epi16)(a, b), vreinterpretq_s16_u16(vcgtq_s16(a, b)), wasm_i16x8_gt(a, b),
    SIMD_EACH(s16, (short) -(a.s16[i] > b.s16[i])))
SIMD_BINARY(equal16, SIMD_X86(cmpeq_epi16)(a, b), vreinterpretq_s16_u16(vceqq_s16(a, b)), wasm_i16x8_eq(a, b),
    SIMD_EACH(s16, (short) -(a.s16[i] == b.s16[i])))
SIMD_BINARY(equal32, SIMD_X86(cmpeq_epi32)(a, b), vreinterpretq_s16_u32(vceqq_s32(SIMD_AS(32, a), SIMD_AS(32, b))),
    wasm_i32x4_eq(a, b), SIMD_EACH(s32, -(a.s32[i] == b.s32[i])))
SIMD_BINARY(greater32, SIMD_X86(cmpgt_epi32)(a, b), vreinterpretq_s16_u32(vcgtq_s32(SIMD_AS(32, a), SIMD_AS(32, b))),
    wasm_i32x4_gt(a, b), SIMD_EACH(s32, -(a.s32[i] > b.s32[i])))
#define SIMD_B_IF(condition) _mm_xor_si128(a, _mm_and_si128(_mm_xor_si128(a, b), condition))
SIMD_BINARY(min32, SIMD_SINCE_SSE2(_mm256_min_epi32(a, b), SIMD_B_IF(_mm_cmpgt_epi32(a, b))), SIMD_NEON(32, vminq),
    wasm_i32x4_min(a, b), SIMD_EACH(s32, a.s32[i] < b.s32[i] ? a.s32[i] : b.s32[i]))
SIMD_BINARY(max32, SIMD_SINCE_SSE2(_mm256_max_epi32(a, b), SIMD_B_IF(_mm_cmpgt_epi32(b, a))), SIMD_NEON(32, vmaxq),
    wasm_i32x4_max(a, b), SIMD_EACH(s32, a.s32[i] > b.s32[i] ? a.s32[i] : b.s32[i]))
SIMD_UNARY(magnitudes32,
    SIMD_SINCE_SSE2(_mm256_abs_epi32(a), _mm_sub_epi32(_mm_xor_si128(a, _mm_srai_epi32(a, 31)), _mm_srai_epi32(a, 31))),
    vreinterpretq_s16_s32(vabsq_s32(SIMD_AS(32, a))), wasm_i32x4_abs(a),
    SIMD_EACH(u32, a.s32[i] < 0 ? 0 - a.u32[i] : a.u32[i]))

SIMD_UNARY(float_bits32, SIMD_X86_BITS(castps)(SIMD_X86(cvtepi32_ps)(a)),
    vreinterpretq_s16_f32(vcvtq_f32_s32(SIMD_AS(32, a))), wasm_f32x4_convert_i32x4(a), SIMD_EACH(f32, (float) a.s32[i]))
SIMD_BINARY(quotient32, SIMD_X86(cvttps_epi32)(SIMD_X86(div_ps)(SIMD_X86(cvtepi32_ps)(a), SIMD_X86(cvtepi32_ps)(b))),
    vreinterpretq_s16_s32(vcvtq_s32_f32(vdivq_f32(vcvtq_f32_s32(SIMD_AS(32, a)), vcvtq_f32_s32(SIMD_AS(32, b))))),
    wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_div(wasm_f32x4_convert_i32x4(a), wasm_f32x4_convert_i32x4(b))),
    SIMD_EACH(s32, b.s32[i] > 0 ? a.s32[i] / b.s32[i] : 0))

SIMD_BINARY(multiply16, SIMD_X86(mullo_epi16)(a, b), SIMD_WRAPPING(16, vmulq), wasm_i16x8_mul(a, b),
    SIMD_EACH(s16, (short) (a.s16[i] * b.s16[i])))
SIMD_BINARY(multiply32,
    SIMD_SINCE_SSE2(_mm256_mullo_epi32(a, b), _mm_unpacklo_epi32(_mm_shuffle_epi32(_mm_mul_epu32(a, b), 8),
        _mm_shuffle_epi32(_mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32)), 8))),
    SIMD_WRAPPING(32, vmulq), wasm_i32x4_mul(a, b), SIMD_EACH(u32, a.u32[i] * b.u32[i]))
SIMD_BINARY(multiply_high16, SIMD_X86(mulhi_epi16)(a, b),
    vuzp2q_s16(vreinterpretq_s16_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b))),
        vreinterpretq_s16_s32(vmull_high_s16(a, b))),
    wasm_i16x8_shuffle(wasm_i32x4_extmul_low_i16x8(a, b), wasm_i32x4_extmul_high_i16x8(a, b), 1, 3, 5, 7, 9, 11, 13, 15),
    SIMD_EACH(s16, (short) (a.s16[i] * b.s16[i] >> 16)))
SIMD_BINARY(multiply_rounded16,
    SIMD_SINCE_SSE2(_mm256_mulhrs_epi16(a, b),
        _mm_srai_epi16(_mm_add_epi16(_mm_mulhi_epi16(_mm_slli_epi16(a, 2), b), _mm_set1_epi16(1)), 1)),
    vqrdmulhq_s16(a, b), wasm_i16x8_q15mulr_sat(a, b), SIMD_EACH(s16, (short) ((a.s16[i] * b.s16[i] + 16384) >> 15)))
SIMD_BINARY(multiply_pairs, SIMD_X86(madd_epi16)(a, b),
    vreinterpretq_s16_s32(vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))),
    wasm_i32x4_dot_i16x8(a, b),
    SIMD_EACH(u32, (unsigned) (a.s16[2 * i] * b.s16[2 * i]) + (unsigned) (a.s16[2 * i + 1] * b.s16[2 * i + 1])))

SIMD_SHIFT(shift_left16, SIMD_X86(slli_epi16)(a, n), vshlq_s16(a, vdupq_n_s16((short) n)), wasm_i16x8_shl(a, n),
    SIMD_EACH(u16, (unsigned short) (a.u16[i] << n)))
SIMD_SHIFT(shift_right16, SIMD_X86(srai_epi16)(a, n), vshlq_s16(a, vdupq_n_s16((short) -n)), wasm_i16x8_shr(a, n),
    SIMD_EACH(s16, (short) (a.s16[i] >> n)))
SIMD_SHIFT(shift_left32, SIMD_X86(slli_epi32)(a, n), vreinterpretq_s16_s32(vshlq_s32(SIMD_AS(32, a), vdupq_n_s32(n))),
    wasm_i32x4_shl(a, n), SIMD_EACH(u32, a.u32[i] << n))
SIMD_SHIFT(shift_right32, SIMD_X86(srai_epi32)(a, n), vreinterpretq_s16_s32(vshlq_s32(SIMD_AS(32, a), vdupq_n_s32(-n))),
    wasm_i32x4_shr(a, n), SIMD_EACH(s32, a.s32[i] >> n))

SIMD_BINARY(pack16, SIMD_X86(packs_epi32)(a, b), vqmovn_high_s32(vqmovn_s32(SIMD_AS(32, a)), SIMD_AS(32, b)),
    wasm_i16x8_narrow_i32x4(a, b), SIMD_EACH(s16, SIMD_SATURATED((i < 4 ? a : b).s32[i & 3])))
SIMD_BINARY(pair16,
    SIMD_SINCE_SSE2(_mm256_blend_epi16(a, _mm256_slli_epi32(b, 16), 0xAA),
        _mm_or_si128(_mm_and_si128(a, _mm_set1_epi32(0xFFFF)), _mm_slli_epi32(b, 16))),
    vtrn1q_s16(a, b), wasm_i16x8_shuffle(a, b, 0, 8, 2, 10, 4, 12, 6, 14), SIMD_EACH(s16, (i & 1 ? b : a).s16[i & 6]))
SIMD_BINARY(zip_low16, SIMD_X86(unpacklo_epi16)(a, b), vzip1q_s16(a, b),
    wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11), SIMD_EACH(s16, (i & 1 ? b : a).s16[i / 2]))
SIMD_BINARY(zip_high16, SIMD_X86(unpackhi_epi16)(a, b), vzip2q_s16(a, b),
    wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15), SIMD_EACH(s16, (i & 1 ? b : a).s16[4 + i / 2]))
SIMD_BINARY(zip_low32, SIMD_X86(unpacklo_epi32)(a, b), SIMD_NEON(32, vzip1q), wasm_i32x4_shuffle(a, b, 0, 4, 1, 5),
    SIMD_EACH(s32, (i & 1 ? b : a).s32[i / 2]))
SIMD_BINARY(zip_high32, SIMD_X86(unpackhi_epi32)(a, b), SIMD_NEON(32, vzip2q), wasm_i32x4_shuffle(a, b, 2, 6, 3, 7),
    SIMD_EACH(s32, (i & 1 ? b : a).s32[2 + i / 2]))
SIMD_BINARY(zip_low64, SIMD_X86(unpacklo_epi64)(a, b), SIMD_NEON(64, vzip1q), wasm_i64x2_shuffle(a, b, 0, 2),
    SIMD_EACH(s64, (i ? b : a).s64[0]))
SIMD_BINARY(zip_high64, SIMD_X86(unpackhi_epi64)(a, b), SIMD_NEON(64, vzip2q), wasm_i64x2_shuffle(a, b, 1, 3),
    SIMD_EACH(s64, (i ? b : a).s64[1]))

/* What crosses between the halves, or touches memory. */
#if defined(SIMD_WHOLE)
SIMD_INLINE simd_Vector simd_load_vector(const void *from) {
    SIMD_JOIN(_mm256_loadu_si256((const __m256i *) from), , );
}
SIMD_INLINE simd_Vector simd_load_halves(const void *low, const void *high) {
    __m256i first = _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *) low));
    SIMD_JOIN(_mm256_inserti128_si256(first, _mm_loadu_si128((const __m128i *) high), 1), , );
}
SIMD_INLINE void simd_store_vector(void *to, simd_Vector a) { _mm256_storeu_si256((__m256i *) to, SIMD_RAW(a)); }
SIMD_INLINE void simd_store_low(void *to, simd_Vector a) {
    _mm_storeu_si128((__m128i *) to, _mm256_castsi256_si128(SIMD_RAW(a)));
}
SIMD_INLINE void simd_store_high(void *to, simd_Vector a) {
    _mm_storeu_si128((__m128i *) to, _mm256_extracti128_si256(SIMD_RAW(a), 1));
}
#else
SIMD_PART(load, (const void *from), _mm_loadu_si128((const __m128i *) from),
    vreinterpretq_s16_s8(vld1q_s8((const int8_t *) from)), wasm_v128_load(from), memcpy(&r, from, 16))
SIMD_INLINE void simd_part_store(void *to, simd_Part a) {
    SIMD_FOR(_mm_storeu_si128((__m128i *) to, a), vst1q_s8((int8_t *) to, SIMD_AS(8, a)), wasm_v128_store(to, a),
        memcpy(to, &a, 16));
}
SIMD_PART(reverse32, (simd_Part a), _mm_shuffle_epi32(a, 27),
    vreinterpretq_s16_s32(vrev64q_s32(SIMD_AS(32, vextq_s16(a, a, 4)))), wasm_i32x4_shuffle(a, a, 3, 2, 1, 0),
    SIMD_EACH(s32, a.s32[3 - i]))
SIMD_INLINE simd_Vector simd_load_halves(const void *low, const void *high) {
    SIMD_JOIN(, simd_part_load(low), simd_part_load(high));
}
SIMD_INLINE simd_Vector simd_load_vector(const void *from) { return simd_load_halves(from, (const char *) from + 16); }
SIMD_INLINE void simd_store_low(void *to, simd_Vector a) { simd_part_store(to, a.low); }
SIMD_INLINE void simd_store_high(void *to, simd_Vector a) { simd_part_store(to, a.high); }
SIMD_INLINE void simd_store_vector(void *to, simd_Vector a) {
    simd_store_low(to, a); simd_store_high((char *) to + 16, a);
}
#endif
SIMD_INLINE simd_Vector simd_low_halves(simd_Vector a, simd_Vector b) {
    SIMD_JOIN(_mm256_inserti128_si256(SIMD_RAW(a), _mm256_castsi256_si128(SIMD_RAW(b)), 1), a.low, b.low);
}
SIMD_INLINE simd_Vector simd_high_halves(simd_Vector a, simd_Vector b) {
    SIMD_JOIN(_mm256_permute2x128_si256(SIMD_RAW(a), SIMD_RAW(b), 0x31), a.high, b.high);
}
SIMD_INLINE simd_Vector simd_load_widened(const void *from) {
#if defined(SIMD_WHOLE)
    SIMD_JOIN(_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *) from)), , );
#else
    simd_Part a = simd_part_load(from);
    SIMD_JOIN(, simd_part_shift_right32(simd_part_zip_low16(a, a), 16),
        simd_part_shift_right32(simd_part_zip_high16(a, a), 16));
#endif
}
SIMD_INLINE simd_Vector simd_reverse32(simd_Vector a) {
    SIMD_JOIN(_mm256_permutevar8x32_epi32(SIMD_RAW(a), _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0)),
        simd_part_reverse32(a.high), simd_part_reverse32(a.low));
}
SIMD_INLINE int simd_total32(simd_Vector a) {
    int lanes[4];
    a = simd_add32(a, simd_high_halves(a, a));
    a = simd_add32(a, simd_zip_high64(a, a));
    a = simd_zip_low32(a, a);
    simd_store_low(lanes, simd_add32(a, simd_zip_high64(a, a)));
    return lanes[0];
}
SIMD_INLINE int simd_has_bits(simd_Vector a) {
#if defined(SIMD_WHOLE)
    return !_mm256_testz_si256(SIMD_RAW(a), SIMD_RAW(a));
#else
    simd_Part both = simd_part_or_bits(a.low, a.high);
    return SIMD_FOR(_mm_movemask_epi8(_mm_cmpeq_epi8(both, _mm_setzero_si128())) != 0xFFFF,
        vmaxvq_u32(vreinterpretq_u32_s16(both)) != 0, wasm_v128_any_true(both), (both.s64[0] | both.s64[1]) != 0);
#endif
}
SIMD_INLINE int simd_sign_bits16(simd_Vector a) {
#if defined(SIMD_WHOLE)
    __m256i whole = SIMD_RAW(a);
    return _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
#else
    static const short bits[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, -32768};
    simd_Vector own = simd_and_bits(simd_shift_right16(a, 15), simd_load_vector(bits));
    simd_Part r = simd_part_or_bits(own.low, own.high);
    (void) r;
    return SIMD_FOR(_mm_movemask_epi8(_mm_packs_epi16(a.low, a.high)), vaddvq_u16(vreinterpretq_u16_s16(r)),
        (int) wasm_i8x16_bitmask(wasm_i8x16_narrow_i16x8(a.low, a.high)),
        r.u16[0] | r.u16[1] | r.u16[2] | r.u16[3] | r.u16[4] | r.u16[5] | r.u16[6] | r.u16[7]);
#endif
}
SIMD_INLINE int simd_count_true16(simd_Vector a, simd_Vector b) {
#if defined(SIMD_WHOLE)
    return _mm_popcnt_u32((unsigned) _mm256_movemask_epi8(_mm256_packs_epi16(SIMD_RAW(a), SIMD_RAW(b))));
#else
    simd_Vector both = simd_add16(a, b);
    simd_Part r = simd_part_subtract16(simd_part_subtract16(simd_part_splat16(0), both.low), both.high);
    return SIMD_FOR(_mm_cvtsi128_si32(_mm_sad_epu8(_mm_packs_epi16(r, r), _mm_setzero_si128())), vaddvq_s16(r),
        (int) (wasm_i64x2_extract_lane(wasm_i8x16_narrow_i16x8(r, r), 0) * 0x0101010101010101ULL >> 56),
        r.s16[0] + r.s16[1] + r.s16[2] + r.s16[3] + r.s16[4] + r.s16[5] + r.s16[6] + r.s16[7]);
#endif
}
SIMD_INLINE int simd_trailing_zeros(unsigned long long bits) {
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#else
    double lowest = (double) (bits & (0 - bits));
    memcpy(&bits, &lowest, 8);
    return (int) (bits >> 52) - 1023;
#endif
}

#undef SIMD_AS
#undef SIMD_BINARY
#undef SIMD_B_IF
#undef SIMD_EACH
#undef SIMD_FOR
#undef SIMD_INLINE
#undef SIMD_JOIN
#undef SIMD_NEON
#undef SIMD_PART
#undef SIMD_RAW
#undef SIMD_SATURATED
#undef SIMD_SHIFT
#undef SIMD_SINCE_SSE2
#undef SIMD_SPLAT
#undef SIMD_UNARY
#undef SIMD_WHOLE
#undef SIMD_WRAPPING
#undef SIMD_X86
#undef SIMD_X86_BITS
