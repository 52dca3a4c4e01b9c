#include "runner/desk.h"
#include "support/suite.h"

typedef struct Office {
    Bell bell;
    Desk desk;
} Office;

static void open_office(Office *office, uint32_t threads, TaskRange first_batch)
{
    office->bell = (Bell){0};
    monitor_init(&office->bell.monitor);
    ck_assert(desk_init(&office->desk, threads, &office->bell));
    desk_deal(&office->desk, &first_batch, 1);
}

static void close_office(Office *office)
{
    desk_free(&office->desk);
    monitor_free(&office->bell.monitor);
}

static uint64_t take(Desk *desk, uint32_t worker)
{
    TaskRange task;
    ck_assert(desk_take(desk, worker, 0, &task));
    return task.first;
}

static uint64_t want_after_a_task_of(double seconds)
{
    Office office;
    open_office(&office, 1, (TaskRange){0, 1, false});
    take(&office.desk, 0);
    desk_release(&office.desk, &(Figures){.finished = 1}, NULL, seconds);
    News news;
    ck_assert(desk_collect(&office.desk, false, &news));
    news_free(&news);
    close_office(&office);
    return news.head.want;
}

START_TEST(short_tasks_are_fetched_in_bulk_and_long_ones_singly)
{
    ck_assert_uint_gt(want_after_a_task_of(1e-5), 5000);
    ck_assert_uint_eq(want_after_a_task_of(10), 1);
}

START_TEST(workers_keep_to_consecutive_tasks)
{
    Office office;
    open_office(&office, 2, (TaskRange){10, 15, false});
    const uint64_t expected[] = {10, 13, 11, 14, 12};
    for (uint32_t i = 0; i < LENGTH_OF(expected); i++)
        ck_assert_uint_eq(take(&office.desk, i % 2), expected[i]);
    ck_assert(!desk_take(&office.desk, 0, 0, &(TaskRange){0}));
    close_office(&office);
}

START_TEST(tasks_stuck_behind_a_long_one_go_back)
{
    Office office;
    open_office(&office, 1, (TaskRange){0, 100, false});
    take(&office.desk, 0);
    office.desk.dealt_at -= 60;
    News news;
    ck_assert(desk_collect(&office.desk, false, &news));
    ck_assert_uint_eq(news.returned.size, sizeof(TaskRange));
    const TaskRange *returned = (const TaskRange *)news.returned.bytes;
    ck_assert(returned->first == 1 && returned->end == 100);
    ck_assert(!desk_take(&office.desk, 0, 0, &(TaskRange){0}));
    news_free(&news);
    close_office(&office);
}

START_TEST(no_task_starts_beside_an_isolated_one)
{
    Office office;
    open_office(&office, 2, (TaskRange){0, 2, false});
    take(&office.desk, 0);
    ck_assert(desk_isolate(&office.desk));
    ck_assert(!desk_take(&office.desk, 1, 0, &(TaskRange){0}));
    desk_release(&office.desk, &(Figures){0}, NULL, 1);
    ck_assert_uint_eq(take(&office.desk, 1), 1);
    close_office(&office);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, short_tasks_are_fetched_in_bulk_and_long_ones_singly);
    tcase_add_test(tests, workers_keep_to_consecutive_tasks);
    tcase_add_test(tests, tasks_stuck_behind_a_long_one_go_back);
    tcase_add_test(tests, no_task_starts_beside_an_isolated_one);
}
