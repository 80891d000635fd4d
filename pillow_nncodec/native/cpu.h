/* What the processor runs, and its operating system saves. The build defines NNCODEC_BUILDS. */
#define cpu_builds() NNCODEC_BUILDS

#if defined(_MSC_VER) && defined(_M_X64) && !defined(_M_ARM64EC)
#include <intrin.h>
static int cpu_has_avx2(void) {
    const int fma_osxsave_avx = 1 << 12 | 1 << 27 | 1 << 28, bmi_avx2_bmi2 = 1 << 3 | 1 << 5 | 1 << 8, xmm_ymm = 6;
    int abcd[4];
    __cpuid(abcd, 0);
    if (abcd[0] < 7) return 0;
    __cpuid(abcd, 1);
    if ((abcd[2] & fma_osxsave_avx) != fma_osxsave_avx || (_xgetbv(0) & xmm_ymm) != xmm_ymm) return 0;
    __cpuidex(abcd, 7, 0);
    return (abcd[1] & bmi_avx2_bmi2) == bmi_avx2_bmi2;
}
#define cpu_has_avx512() 0
#elif defined(__GNUC__) && defined(__x86_64__)
#define CPU_HAS(feature) __builtin_cpu_supports(feature)
#define cpu_has_avx2() (CPU_HAS("avx2") && CPU_HAS("fma") && CPU_HAS("bmi") && CPU_HAS("bmi2"))
#define cpu_has_avx512() (CPU_HAS("avx512f") && CPU_HAS("avx512bw") && CPU_HAS("avx512dq") && CPU_HAS("avx512vl"))
#else
#define cpu_has_avx2() 0
#define cpu_has_avx512() 0
#endif
