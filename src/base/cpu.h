/* Wide vectors. A few inner loops have a second form for CPUs with AVX2, which is chosen as the
 * program runs. */
#ifndef ORRERY_BASE_CPU_H
#define ORRERY_BASE_CPU_H

#include <stdbool.h>

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))
#else
#define WITH_AVX2
#endif

static inline bool cpu_has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

/* Call this after a library that may leave wide vectors in the registers, as Debian's xxHash and
 * ISA-L do. Until they are cleared, an Intel core runs this thread, and any that it starts, at its
 * clock for such vectors, which can be a quarter lower. */
void cpu_clear_wide_vectors(void);

#endif
