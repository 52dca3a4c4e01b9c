#include "job/axis.h"

#include <assert.h>
#include <math.h>

#include "base/hash.h"

__extension__ typedef unsigned __int128 Wide;

/* A keyed permutation of 0 .. count - 1 with no table: a Feistel network on the next even number of
 * bits, applied again until the result is in range. */
static uint64_t permute(uint64_t key, uint64_t index, uint64_t count)
{
    enum { ROUNDS = 8, LEAST_HALF = 2 };
    int half = (65 - __builtin_clzll(count)) / 2;
    half = half < LEAST_HALF ? LEAST_HALF : half;
    uint64_t mask = (UINT64_C(1) << half) - 1;
    do {
        for (uint64_t round = 0; round < ROUNDS; round++) {
            uint64_t left = index >> half, right = index & mask;
            index = right << half | ((left ^ hash_u64(key, right * ROUNDS + round)) & mask);
        }
    } while (index >= count);
    return index;
}

static Value sample_value(const Axis *axis, uint64_t level)
{
    uint64_t fraction = hash_u64(axis->key, level); /* of 2^64 */
    if (axis->kind == AXIS_LATIN) {
        Wide stratum = permute(~axis->key, level, axis->levels);
        fraction = (uint64_t)((stratum << 64 | fraction) / axis->levels);
    }
    if (axis->param->type != TYPE_FLOAT) {
        Wide span = (Wide)((uint64_t)axis->high.i - (uint64_t)axis->low.i) + 1;
        Value drawn = {.i = (int64_t)((uint64_t)axis->low.i + (uint64_t)(span * fraction >> 64))};
        return axis->values ? axis->values[drawn.i] : drawn;
    }
    double share = (double)(fraction >> 11) * 0x1p-53;
    double value = axis->low.f * (1 - share) + axis->high.f * share;
    return (Value){.f = fmin(fmax(value, axis->low.f), axis->high.f)};
}

Value axis_value(const Axis *axis, uint64_t level)
{
    assert(level < axis->levels);
    if (axis->kind == AXIS_LIST)
        return axis->values[level];
    if (axis->kind != AXIS_STEPS)
        return sample_value(axis, level);
    int64_t digits = (int64_t)((uint64_t)axis->first + level * (uint64_t)axis->step);
    if (axis->param->type == TYPE_FLOAT)
        return (Value){.f = decimal_to_float((Decimal){digits, axis->exponent})};
    return (Value){.i = digits};
}
