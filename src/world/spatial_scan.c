/* Every row is stored, and the test decides only whether it is kept, since a branch would often be
 * mispredicted. */
#include "world/spatial_scan.h"

#include "base/cpu.h"

typedef int32_t Ints __attribute__((vector_size(sizeof(IndexWords))));
typedef float Floats __attribute__((vector_size(sizeof(IndexWords))));

ALWAYS_INLINE Floats squared_ways(const Ball *ball, const IndexGroup *group, uint32_t axis)
{
    Ints units = (Ints)(group->at[axis] - ball->centre.at[axis]);
    Floats ways = __builtin_convertvector(units, Floats) * ball->steps[axis];
    return ways * ways;
}

static uint32_t *scan_singly(SpatialScan *scan, bool has_z, uint32_t *end)
{
    const Ball ball = scan->ball;
    Ints doubts = {0};
    for (size_t i = 0; i < scan->group_count; i++) {
        const IndexGroup *group = scan->groups[i];
        Floats squares = squared_ways(&ball, group, 0) + squared_ways(&ball, group, 1);
        if (has_z)
            squares += squared_ways(&ball, group, 2);
        IndexWords rows = group->at[INDEX_ROW_AXIS];
        Ints kept = (squares <= 1) & (rows != NO_ROW) & (rows != ball.centre.at[INDEX_ROW_AXIS]);
        doubts |= kept & (squares > ball.certain);
#pragma GCC unroll 4
        for (uint32_t lane = 0; lane < INDEX_GROUP_POINTS; lane++) {
            *end = rows[lane];
            end -= kept[lane]; /* A true comparison of vectors gives -1. */
        }
    }
    scan->has_doubts |= (doubts[0] | doubts[1] | doubts[2] | doubts[3]) != 0;
    return end;
}

#ifdef __x86_64__
#include <immintrin.h>

/* For each set of eight lanes, as bits: the numbers of those lanes, a byte each. */
#define LANE(set, n)                                                                               \
    ((uint64_t)((set) >> (n)&1) * (n) << 8 * __builtin_popcount((set) % (1 << (n))))
#define SETS_1(s)                                                                                  \
    (LANE(s, 1) | LANE(s, 2) | LANE(s, 3) | LANE(s, 4) | LANE(s, 5) | LANE(s, 6) | LANE(s, 7))
#define SETS_4(s) SETS_1(s), SETS_1((s) + 1), SETS_1((s) + 2), SETS_1((s) + 3)
#define SETS_16(s) SETS_4(s), SETS_4((s) + 4), SETS_4((s) + 8), SETS_4((s) + 12)
#define SETS_64(s) SETS_16(s), SETS_16((s) + 16), SETS_16((s) + 32), SETS_16((s) + 48)
static const uint64_t LANES_OF[256] = {SETS_64(0), SETS_64(64), SETS_64(128), SETS_64(192)};

WITH_AVX2 ALWAYS_INLINE __m256i load_pair(const IndexGroup *const *pair, uint32_t axis)
{
    return _mm256_set_m128i((__m128i)pair[1]->at[axis], (__m128i)pair[0]->at[axis]);
}

WITH_AVX2 ALWAYS_INLINE __m256 squared_ways_of_pair(const Ball *ball, const IndexGroup *const *pair,
                                                    uint32_t axis)
{
    __m256i centres = _mm256_set1_epi32((int)ball->centre.at[axis]);
    __m256 ways =
        _mm256_cvtepi32_ps(_mm256_sub_epi32(load_pair(pair, axis), centres)) * ball->steps[axis];
    return ways * ways;
}

/* Only the top bit of each lane of a mask counts, and NO_ROW is the one row that has it set. */
WITH_AVX2 static uint32_t *scan_in_pairs(SpatialScan *scan, bool has_z, uint32_t *end)
{
    const Ball ball = scan->ball;
    __m256i centres = _mm256_set1_epi32((int)ball.centre.at[INDEX_ROW_AXIS]);
    __m256 certain = _mm256_set1_ps(ball.certain), doubts = _mm256_setzero_ps();
    const IndexGroup **last = scan->groups + scan->group_count;
    for (const IndexGroup **pair = scan->groups; pair < last; pair += 2) {
        __m256 squares =
            squared_ways_of_pair(&ball, pair, 0) + squared_ways_of_pair(&ball, pair, 1);
        if (has_z)
            squares += squared_ways_of_pair(&ball, pair, 2);
        __m256i rows = load_pair(pair, INDEX_ROW_AXIS);
        __m256 kept = _mm256_andnot_ps((__m256)(rows | _mm256_cmpeq_epi32(rows, centres)),
                                       _mm256_cmp_ps(squares, _mm256_set1_ps(1), _CMP_LE_OQ));
        doubts =
            _mm256_or_ps(doubts, _mm256_and_ps(kept, _mm256_cmp_ps(squares, certain, _CMP_GT_OQ)));
        unsigned set = (unsigned)_mm256_movemask_ps(kept);
        __m256i lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)LANES_OF[set]));
        _mm256_storeu_si256((__m256i *)end, _mm256_permutevar8x32_epi32(rows, lanes));
        end += __builtin_popcount(set);
    }
    scan->has_doubts |= _mm256_movemask_ps(doubts) != 0;
    return end;
}
#else
#define scan_in_pairs scan_singly
#endif

bool spatial_scan_groups(const SpatialIndex *index, SpatialScan *scan, RowList *found)
{
    if (!array_reserve(found, found->count + (scan->group_count + 1) * INDEX_GROUP_POINTS))
        return false;
    scan->groups[scan->group_count] = index->leaves.items[0].groups; /* to fill the last pair */
    bool has_z = index->dimensions == SPACE_MAX_DIMENSIONS;
    uint32_t *end = found->items + found->count;
    end = index->uses_avx2 ? scan_in_pairs(scan, has_z, end) : scan_singly(scan, has_z, end);
    found->count = (size_t)(end - found->items);
    scan->group_count = 0;
    return true;
}
