/* A relay's target gets each block whole and in order, whichever thread passes it on. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runner/log_relay.h"
#include "support/suite.h"

typedef struct Fixture {
    LogRelay relay;
    LogSink sink;
    LogBlock block;
    pthread_t task;
    int given;
    uint64_t given_hash;
    /* The target's. */
    int taken, taken_elsewhere, fails_at;
    uint64_t taken_hash;
} Fixture;

/* It is slow, so that the ring fills. */
static orr_status take(void *context, const LogBlock *block, Error *error)
{
    Fixture *fixture = context;
    usleep(500);
    fixture->taken_elsewhere += !pthread_equal(pthread_self(), fixture->task);
    fixture->taken_hash = log_hash(fixture->taken_hash, block);
    return ++fixture->taken == fixture->fails_at ? error_set(error, ORR_DAMAGED, "no room")
                                                 : ORR_OK;
}

static Fixture *fixture_new(int fails_at)
{
    Fixture *fixture = calloc(1, sizeof *fixture);
    ck_assert_ptr_nonnull(fixture);
    fixture->task = pthread_self();
    fixture->fails_at = fails_at;
    fixture->sink = log_relay_sink(&fixture->relay, (LogSink){&fixture->block, take, fixture});
    return fixture;
}

static void fixture_free(Fixture *fixture)
{
    log_relay_free(&fixture->relay);
    free(fixture);
}

/* Each block differs from the last in its first cell and in its last. */
static orr_status give(Fixture *fixture, int blocks, Error *error)
{
    LogBlock *block = fixture->sink.block;
    for (int i = 0; i < blocks; i++) {
        block->turn[0] = ++fixture->given;
        block->kind[LOG_BLOCK_ROWS - 1] = (uint8_t)fixture->given;
        block->count = LOG_BLOCK_ROWS;
        fixture->given_hash = log_hash(fixture->given_hash, block);
        TRY(fixture->sink.take(fixture->sink.context, block, error));
        block->count = 0;
    }
    return ORR_OK;
}

START_TEST(only_an_open_relay_uses_another_thread)
{
    Error error;
    Fixture *fixture = fixture_new(0);
    for (int slice = 1; slice <= 3; slice++) {
        assert_ok(give(fixture, 2, &error), &error);
        log_relay_open(&fixture->relay);
        assert_ok(give(fixture, _i, &error), &error);
        assert_ok(log_relay_close(&fixture->relay, &error), &error);
        ck_assert_int_eq(fixture->taken_elsewhere, slice * _i);
        ck_assert_uint_eq(fixture->taken_hash, fixture->given_hash);
    }
    fixture_free(fixture);
}
END_TEST

START_TEST(a_failure_reaches_the_task_and_does_not_outlast_the_slice)
{
    enum { FAILS_AT = 3 };
    bool is_last = _i;
    Error error, at_close;
    Fixture *fixture = fixture_new(FAILS_AT);
    log_relay_open(&fixture->relay);
    ck_assert_int_eq(give(fixture, is_last ? FAILS_AT : FAILS_AT + RELAY_BLOCKS, &error),
                     is_last ? ORR_OK : ORR_DAMAGED);
    ck_assert_int_eq(log_relay_close(&fixture->relay, &at_close), ORR_DAMAGED);
    assert_contains((is_last ? &at_close : &error)->text, "no room");
    ck_assert_int_eq(fixture->taken, FAILS_AT);

    log_relay_open(&fixture->relay);
    assert_ok(give(fixture, 1, &error), &error);
    assert_ok(log_relay_close(&fixture->relay, &error), &error);
    ck_assert_int_eq(fixture->taken, FAILS_AT + 1);
    fixture_free(fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_an_open_relay_uses_another_thread, 0, 2 * RELAY_BLOCKS);
    tcase_add_loop_test(tests, a_failure_reaches_the_task_and_does_not_outlast_the_slice, 0, 2);
}
