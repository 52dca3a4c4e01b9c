#include "runner/work_queue.h"
#include "support/suite.h"

typedef struct Fixture {
    Wakeup wakeup;
    WorkQueue queue;
} Fixture;

static void fixture_init(Fixture *fixture, uint32_t threads, TaskRange first_batch)
{
    fixture->wakeup = (Wakeup){0};
    monitor_init(&fixture->wakeup.monitor);
    ck_assert(work_queue_init(&fixture->queue, threads, &fixture->wakeup));
    work_queue_add(&fixture->queue, &first_batch, 1);
}

static void fixture_free(Fixture *fixture)
{
    work_queue_free(&fixture->queue);
    monitor_free(&fixture->wakeup.monitor);
}

static uint64_t take(WorkQueue *queue, uint32_t worker)
{
    TaskRange task;
    ck_assert(work_queue_take(queue, worker, 0, &task));
    return task.first;
}

static uint64_t tasks_wanted_after_one_of(double seconds)
{
    Fixture fixture;
    fixture_init(&fixture, 1, (TaskRange){0, 1, false});
    take(&fixture.queue, 0);
    work_queue_release(&fixture.queue, &(ProgressCounts){.finished = 1}, NULL, seconds);
    RankReport report;
    ck_assert(work_queue_collect_report(&fixture.queue, false, &report));
    rank_report_free(&report);
    fixture_free(&fixture);
    return report.header.tasks_wanted;
}

START_TEST(short_tasks_are_fetched_in_bulk_and_long_ones_singly)
{
    ck_assert_uint_gt(tasks_wanted_after_one_of(1e-5), 5000);
    ck_assert_uint_eq(tasks_wanted_after_one_of(10), 1);
}

START_TEST(workers_keep_to_consecutive_tasks)
{
    Fixture fixture;
    fixture_init(&fixture, 2, (TaskRange){10, 15, false});
    const uint64_t expected[] = {10, 13, 11, 14, 12};
    for (uint32_t i = 0; i < LENGTH_OF(expected); i++) {
        ck_assert_uint_eq(take(&fixture.queue, i % 2), expected[i]);
        work_queue_release(&fixture.queue, &(ProgressCounts){0}, NULL, 1);
    }
    ck_assert(!work_queue_take(&fixture.queue, 0, 0, &(TaskRange){0}));
    fixture_free(&fixture);
}

START_TEST(tasks_stuck_behind_a_long_one_go_back)
{
    Fixture fixture;
    fixture_init(&fixture, 1, (TaskRange){0, 100, false});
    take(&fixture.queue, 0);
    fixture.queue.last_batch_at -= 60;
    RankReport report;
    ck_assert(work_queue_collect_report(&fixture.queue, false, &report));
    ck_assert_uint_eq(report.returned.size, sizeof(TaskRange));
    const TaskRange *returned = (const TaskRange *)report.returned.bytes;
    ck_assert(returned->first == 1 && returned->end == 100);
    ck_assert(!work_queue_take(&fixture.queue, 0, 0, &(TaskRange){0}));
    rank_report_free(&report);
    fixture_free(&fixture);
}

START_TEST(no_task_starts_beside_an_isolated_one)
{
    Fixture fixture;
    fixture_init(&fixture, 2, (TaskRange){0, 2, false});
    take(&fixture.queue, 0);
    ck_assert(work_queue_isolate(&fixture.queue));
    ck_assert(!work_queue_take(&fixture.queue, 1, 0, &(TaskRange){0}));
    work_queue_release(&fixture.queue, &(ProgressCounts){0}, NULL, 1);
    ck_assert_uint_eq(take(&fixture.queue, 1), 1);
    fixture_free(&fixture);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, short_tasks_are_fetched_in_bulk_and_long_ones_singly);
    tcase_add_test(tests, workers_keep_to_consecutive_tasks);
    tcase_add_test(tests, tasks_stuck_behind_a_long_one_go_back);
    tcase_add_test(tests, no_task_starts_beside_an_isolated_one);
}
