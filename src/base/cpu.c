#include "base/cpu.h"

WITH_AVX2 __attribute__((noinline)) static void clear_upper_halves(void)
{
#ifdef __x86_64__
    __builtin_ia32_vzeroupper();
#endif
}

void cpu_clear_wide_vectors(void)
{
    if (cpu_has_avx2())
        clear_upper_halves();
}
