#include "cluster/placement.h"
#include "support/suite.h"

START_TEST(ranks_share_out_the_cores_that_they_hold_together)
{
    RankPlacement placements[] = {
        {.rank = 0, .host = "a", .core_set = 1, .cores = 8},
        {.rank = 1, .host = "b", .core_set = 1, .cores = 8},
        {.rank = 2, .host = "a", .core_set = 1, .cores = 8},
        {.rank = 3, .host = "a", .core_set = 2, .cores = 4},
        {.rank = 4, .host = "a", .core_set = 1, .cores = 8},
        {.rank = 5, .host = "c", .core_set = 1, .cores = 1},
        {.rank = 6, .host = "c", .core_set = 1, .cores = 1},
        {.rank = 7, .host = "d", .core_set = 1, .cores = 64, .cpus_per_task = 6},
        {.rank = 8, .host = "e", .core_set = 1, .cores = 2, .threads = 5},
    };
    const uint32_t expected[] = {2, 8, 3, 4, 3, 1, 1, 6, 5};
    ck_assert_ptr_null(placement_assign_threads(placements, LENGTH_OF(placements)));
    for (uint32_t rank = 0; rank < LENGTH_OF(placements); rank++) {
        ck_assert_uint_eq(placements[rank].rank, rank);
        ck_assert_uint_eq(placements[rank].threads, expected[rank]);
    }
}

START_TEST(native_code_suits_the_oldest_cpu)
{
    RankPlacement placements[] = {{.instructions = INSTRUCTIONS_AVX2},
                                  {.instructions = INSTRUCTIONS_AVX2},
                                  {.instructions = INSTRUCTIONS_BASIC},
                                  {.instructions = INSTRUCTIONS_AVX2}};
    ck_assert_int_eq(placement_common_instructions(placements, 2), INSTRUCTIONS_AVX2);
    ck_assert_int_eq(placement_common_instructions(placements, 4), INSTRUCTIONS_BASIC);
}

static bool two_bound_ranks_are_pinned(uint32_t host_cores, uint32_t threads)
{
    RankPlacement placements[2];
    for (uint32_t rank = 0; rank < 2; rank++)
        placements[rank] = (RankPlacement){.rank = rank,
                                           .core_set = rank,
                                           .cores = 1,
                                           .launcher_cores = host_cores,
                                           .threads = threads};
    return placement_assign_threads(placements, 2) != NULL;
}

START_TEST(binding_is_reported_only_where_it_costs)
{
    ck_assert(!two_bound_ranks_are_pinned(2, 0));
    ck_assert(!two_bound_ranks_are_pinned(16, 1));
    ck_assert(two_bound_ranks_are_pinned(16, 0));
    ck_assert(two_bound_ranks_are_pinned(2, 4));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ranks_share_out_the_cores_that_they_hold_together);
    tcase_add_test(tests, native_code_suits_the_oldest_cpu);
    tcase_add_test(tests, binding_is_reported_only_where_it_costs);
}
