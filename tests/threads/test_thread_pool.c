#include "support/suite.h"
#include "threads/thread_pool.h"

enum { THREADS = 4, CALLS = 200, ROUNDS = 20 };

static void submit(ThreadPool *pool, PoolFunction *function, void *context)
{
    Error error;
    assert_ok(thread_pool_submit(pool, function, context, &error), &error);
}

static void count_call(void *context, uint32_t thread)
{
    int *calls_by_thread = context;
    calls_by_thread[thread]++;
}

START_TEST(every_call_runs_before_the_pool_is_freed)
{
    int calls[THREADS] = {0};
    ThreadPool pool;
    thread_pool_init(&pool, THREADS);
    for (int i = 0; i < CALLS; i++)
        submit(&pool, count_call, calls);
    ck_assert_uint_le(pool.threads.count, THREADS);
    thread_pool_free(&pool);
    int total = 0;
    for (int thread = 0; thread < THREADS; thread++)
        total += calls[thread];
    ck_assert_int_eq(total, CALLS);
}

START_TEST(an_idle_thread_is_used_before_another_is_started)
{
    int calls[THREADS] = {0};
    ThreadPool pool;
    thread_pool_init(&pool, THREADS);
    for (int i = 1; i <= ROUNDS; i++) {
        submit(&pool, count_call, calls);
        thread_pool_wait(&pool);
        ck_assert_int_eq(calls[0], i);
    }
    ck_assert_uint_eq(pool.threads.count, 1);
    thread_pool_free(&pool);
}

typedef struct Ticket {
    int *next, drawn;
} Ticket;

static void draw_ticket(void *context, uint32_t thread)
{
    (void)thread;
    Ticket *ticket = context;
    ticket->drawn = (*ticket->next)++;
}

START_TEST(calls_start_in_the_order_submitted)
{
    int next = 0;
    Ticket tickets[CALLS];
    ThreadPool pool;
    thread_pool_init(&pool, 1);
    for (int i = 0; i < CALLS; i++) {
        tickets[i] = (Ticket){&next, -1};
        submit(&pool, draw_ticket, &tickets[i]);
    }
    thread_pool_free(&pool);
    for (int i = 0; i < CALLS; i++)
        ck_assert_int_eq(tickets[i].drawn, i);
}

typedef struct Meeting {
    pthread_barrier_t barrier;
    int calls[THREADS];
} Meeting;

static void meet(void *context, uint32_t thread)
{
    Meeting *meeting = context;
    pthread_barrier_wait(&meeting->barrier);
    meeting->calls[thread]++;
}

/* If two of the calls had to share a thread, the barrier would never open. */
START_TEST(as_many_calls_as_threads_run_at_once_under_distinct_numbers)
{
    Meeting meeting = {0};
    pthread_barrier_init(&meeting.barrier, NULL, THREADS);
    ThreadPool pool;
    thread_pool_init(&pool, THREADS);
    for (int round = 1; round <= ROUNDS; round++) {
        for (int i = 0; i < THREADS; i++)
            submit(&pool, meet, &meeting);
        thread_pool_wait(&pool);
        for (int thread = 0; thread < THREADS; thread++)
            ck_assert_int_eq(meeting.calls[thread], round);
    }
    thread_pool_free(&pool);
    pthread_barrier_destroy(&meeting.barrier);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_call_runs_before_the_pool_is_freed);
    tcase_add_test(tests, an_idle_thread_is_used_before_another_is_started);
    tcase_add_test(tests, calls_start_in_the_order_submitted);
    tcase_add_test(tests, as_many_calls_as_threads_run_at_once_under_distinct_numbers);
}
