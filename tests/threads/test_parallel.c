#include <sched.h>

#include "support/suite.h"
#include "threads/parallel.h"

enum { THREADS = 4, COUNT = 5000 };

typedef struct Visits {
    int by_index[COUNT], by_thread[THREADS];
    uint64_t fail_from;
} Visits;

static orr_status visit(void *context, uint32_t thread, uint64_t index, Error *error)
{
    Visits *visits = context;
    visits->by_index[index]++;
    visits->by_thread[thread]++;
    return index < visits->fail_from ? ORR_OK : error_set(error, ORR_DAMAGED, "%d", (int)index);
}

START_TEST(each_index_is_visited_once)
{
    Visits visits = {.fail_from = COUNT};
    Error error;
    assert_ok(parallel_for(THREADS, COUNT, visit, &visits, &error), &error);
    int total = 0;
    for (int thread = 0; thread < THREADS; thread++)
        total += visits.by_thread[thread];
    ck_assert_int_eq(total, COUNT);
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(visits.by_index[i], 1);
}

START_TEST(the_lowest_failure_is_reported_and_ends_the_loop)
{
    Visits visits = {.fail_from = 3000};
    Error error;
    ck_assert_int_eq(parallel_for(THREADS, COUNT, visit, &visits, &error), ORR_DAMAGED);
    ck_assert_str_eq(error.text, "3000");
    ck_assert_int_eq(visits.by_index[3000 + THREADS], 0);
}

/* The scheduler is free to move the thread too, so a few tries may go either way. */
START_TEST(a_thread_leaves_a_core_if_it_can_and_stays_free_to_return)
{
    enum { TRIES = 40 };
    uint32_t cores = parallel_cores();
    int moves = 0;
    for (int i = 0; i < TRIES; i++) {
        int core = sched_getcpu();
        parallel_leave_core(core);
        moves += sched_getcpu() != core;
    }
    ck_assert_int_eq(moves > TRIES / 2, cores > 1);
    ck_assert_uint_eq(parallel_cores(), cores);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_index_is_visited_once);
    tcase_add_test(tests, the_lowest_failure_is_reported_and_ends_the_loop);
    tcase_add_test(tests, a_thread_leaves_a_core_if_it_can_and_stays_free_to_return);
}
