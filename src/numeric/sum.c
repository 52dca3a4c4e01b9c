#include "numeric/sum.h"

/* Floats must be added one after another, but ints can be added many at a time. The two agree if no
 * total on the way can pass 2^53, which holds if every int lies within `bound` of 0. */
double float_sum_of_ints(const Value *ints, uint32_t count)
{
    uint64_t bound = UINT64_C(1) << (53 - (32 - __builtin_clz(count | 1)));
    uint64_t total = 0, bits = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++) {
        uint64_t raised = (uint64_t)ints[i].i + bound;
        total += raised;
        bits |= raised;
    }
    if (bits < 2 * bound)
        return (double)(int64_t)(total - count * bound);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (double)ints[i].i;
    return sum;
}
