/* What the generated code asks of a compiler. With this it needs no flags. */
#include <stddef.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "nncodec needs a little-endian processor"
#endif

/* GCC for Windows does not align the stack for wide vectors. */
#if !defined(__GNUC__) || !defined(__x86_64__) || (defined(_WIN32) && !defined(__clang__)) || defined(NNCODEC_NO_AVX2)
#define NNCODEC_WIDEST_BUILD 1
#elif defined(NNCODEC_NO_AVX512)
#define NNCODEC_WIDEST_BUILD 2
#else
#define NNCODEC_WIDEST_BUILD 3
#endif
#if NNCODEC_WIDEST_BUILD > 1
#include <immintrin.h>
#endif

/* The kernels carve arenas into any types, and read arrays at other widths, so no access may be judged by its type.
   Clang is told so on each type, and GCC also by a pragma. */
#if defined(__GNUC__) || defined(__clang__)
#define NNCODEC_ANY_ALIAS __attribute__((may_alias))
#define NNCODEC_UNUSED __attribute__((unused))
#else
#define NNCODEC_ANY_ALIAS
#define NNCODEC_UNUSED
#endif
#if defined(__clang__)
#define NNCODEC_STRUCT NNCODEC_ANY_ALIAS
#else
#define NNCODEC_STRUCT
#endif
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC optimize("no-strict-aliasing")
#if !defined(__OPTIMIZE_SIZE__)
#pragma GCC optimize("O3", "no-strict-aliasing", "no-math-errno", "no-trapping-math")
#define NNCODEC_GCC_FOR_SPEED
#endif
#endif

#if defined(__clang__)
#define NNCODEC_ROLLED _Pragma("clang loop unroll(disable)")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define NNCODEC_ROLLED _Pragma("GCC unroll 1")
#else
#define NNCODEC_ROLLED
#endif

#if defined(__GNUC__)
#undef memcpy
#undef memset
#undef memcmp
#define memcpy __builtin_memcpy
#define memset __builtin_memset
#define memcmp __builtin_memcmp
#else
#include <string.h>
#endif
