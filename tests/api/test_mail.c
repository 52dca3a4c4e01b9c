/* Agents that act at random, against a plain model of mail and sleep that is kept beside them. */
#include "base/array.h"
#include "base/buffer.h"
#include "support/sim.h"
#include "support/suite.h"

enum { AGENTS = 7, CAPACITY = 3, TURNS = 700 };

/* Its size is no multiple of a word. */
typedef struct Letter {
    int32_t number, double_number, triple_number;
} Letter;

typedef struct Sent {
    int64_t due, to, step;
} Sent;

typedef struct Shadow {
    int32_t inbox[CAPACITY];
    size_t count;
    int64_t wake;
    bool done, woken;
} Shadow;

typedef struct Ledger {
    ARRAY(Sent) sent; /* by a letter's number */
    Shadow agents[AGENTS];
    orr_counters expected;
    int64_t joined, last_stepped;
} Ledger;

typedef struct Params {
    Ledger *ledger;
} Params;

static void read_some(orr_context *context, Shadow *shadow)
{
    for (int64_t left = orr_uniform_int(context, 0, CAPACITY); left > 0; left--) {
        Letter letter;
        ck_assert_uint_eq(orr_inbox_count(context), shadow->count);
        ck_assert_int_eq(orr_receive(context, &letter), shadow->count > 0);
        if (shadow->count == 0)
            return;
        ck_assert_int_eq(letter.number, shadow->inbox[0]);
        ck_assert_int_eq(letter.triple_number, 3 * letter.number);
        memmove(shadow->inbox, shadow->inbox + 1, --shadow->count * sizeof *shadow->inbox);
    }
}

static void send_some(orr_context *context, Ledger *ledger)
{
    int64_t left = orr_chance(context, 0.01) ? 200 : orr_uniform_int(context, 0, 2);
    for (int64_t longest = left > 2 ? 300 : 3; left > 0; left--) {
        int32_t number = (int32_t)ledger->sent.count;
        int64_t after = orr_uniform_int(context, 0, longest);
        Sent sent = {orr_now(context) + (after > 0 ? after : 1),
                     orr_uniform_int(context, 0, AGENTS - 1), ledger->expected.steps};
        orr_send(context, sent.to, &(Letter){number, 2 * number, 3 * number}, after);
        if (!array_push(&ledger->sent, sent))
            ck_abort();
    }
}

static orr_next step(orr_context *context, void *state, int64_t id)
{
    (void)state;
    Ledger *ledger = ((const Params *)orr_params(context))->ledger;
    Shadow *shadow = &ledger->agents[id];
    ck_assert(shadow->woken && id > ledger->last_stepped);
    ledger->last_stepped = id;
    ledger->expected.steps++;
    shadow->woken = false;
    read_some(context, shadow);
    send_some(context, ledger);
    shadow->done = id == 0 && orr_now(context) > TURNS / 2;
    shadow->wake = ORR_NEVER;
    if (shadow->done || (id > 1 && orr_chance(context, 0.3)))
        return shadow->done ? orr_done() : orr_wait();
    int64_t turns = orr_uniform_int(context, 0, 6);
    shadow->wake = orr_now(context) + (turns > 0 ? turns : 1);
    return orr_sleep(turns);
}

static const orr_agent_type WRITER = {.version = ORR_AGENT_VERSION,
                                      .name = "Writer",
                                      .message_size = sizeof(Letter),
                                      .mailbox_capacity = CAPACITY,
                                      .step = step,
                                      .params_size = sizeof(Params)};

static bool joins_an_earlier(const Ledger *ledger, size_t number)
{
    const Sent *sent = &ledger->sent.items[number];
    for (size_t i = number; i-- > 0 && ledger->sent.items[i].step == sent->step;)
        if (ledger->sent.items[i].due == sent->due && ledger->sent.items[i].to == sent->to)
            return true;
    return false;
}

static void open_turn(Ledger *ledger, int64_t turn)
{
    ledger->last_stepped = -1;
    for (size_t id = 0; id < AGENTS; id++) {
        ck_assert(!ledger->agents[id].woken);
        ledger->agents[id].woken = ledger->agents[id].wake == turn;
        ledger->expected.processed += ledger->agents[id].woken;
    }
    for (size_t number = 0; number < ledger->sent.count; number++) {
        if (ledger->sent.items[number].due != turn)
            continue;
        Shadow *shadow = &ledger->agents[ledger->sent.items[number].to];
        ledger->expected.processed++;
        ledger->joined += joins_an_earlier(ledger, number);
        if (shadow->done) {
            ledger->expected.messages_dropped++;
        } else if (shadow->count == CAPACITY) {
            ledger->expected.mailbox_drops++;
        } else {
            ledger->expected.messages_delivered++;
            shadow->inbox[shadow->count++] = (int32_t)number;
            shadow->woken = true;
        }
    }
}

static orr_sim *build(Ledger *ledger, uint64_t seed, bool batching, Buffer *log)
{
    orr_builder *builder;
    orr_sim *sim;
    orr_error error;
    orr_options options = {.log = sim_log_to_buffer, .log_context = log};
    assert_ok(orr_builder_new(TURNS, seed, &builder, &error), &error);
    assert_ok(orr_builder_add_type(builder, &WRITER, &(Params){ledger}, &error), &error);
    assert_ok(orr_builder_add_agents(builder, &WRITER, AGENTS, NULL, &error), &error);
    orr_builder_set_batching(builder, batching);
    assert_ok(orr_builder_build(builder, &options, &sim, &error), &error);
    orr_builder_free(builder);
    for (size_t id = 0; id < AGENTS; id++)
        ledger->agents[id].wake = 1;
    return sim;
}

static void compare_counters(const Ledger *ledger, orr_counters counters, bool batching)
{
    const orr_counters *expected = &ledger->expected;
    ck_assert(ledger->joined && expected->mailbox_drops && expected->messages_dropped);
    ck_assert_int_eq(counters.steps, expected->steps);
    ck_assert_int_eq(counters.messages_delivered, expected->messages_delivered);
    ck_assert_int_eq(counters.messages_dropped, expected->messages_dropped);
    ck_assert_int_eq(counters.mailbox_drops, expected->mailbox_drops);
    ck_assert_int_eq(counters.processed, expected->processed - (batching ? ledger->joined : 0));
}

static int64_t count_in(const Buffer *log, const char *word)
{
    int64_t count = 0;
    const char *end = log->bytes + log->size;
    for (const char *at = log->bytes; (at = memmem(at, (size_t)(end - at), word, strlen(word)));
         at++)
        count++;
    return count;
}

static uint64_t follow(uint64_t seed, bool batching, Buffer *log)
{
    Ledger ledger = {0};
    orr_sim *sim = build(&ledger, seed, batching, log);
    orr_error error;
    for (int64_t turn = 1; turn <= TURNS; turn++) {
        open_turn(&ledger, turn);
        assert_ok(orr_sim_advance(sim, 1, &error), &error);
        ck_assert_int_eq(orr_sim_time(sim), turn);
    }
    compare_counters(&ledger, orr_sim_counters(sim), batching);
    ck_assert_int_eq(count_in(log, " mailbox_drop mail "), ledger.expected.mailbox_drops);
    assert_contains(orr_sim_warning(sim, 0), "mail to Writer found an inbox full");
    ck_assert_ptr_null(orr_sim_warning(sim, 1));
    uint64_t fingerprint;
    assert_ok(orr_sim_fingerprint(sim, &fingerprint, &error), &error);
    orr_sim_free(sim);
    array_free(&ledger.sent);
    return fingerprint;
}

START_TEST(mail_follows_the_model_and_batching_changes_only_the_entries)
{
    Buffer batched = {0}, single = {0};
    uint64_t fingerprint = follow((uint64_t)_i, true, &batched);
    ck_assert_uint_eq(follow((uint64_t)_i, false, &single), fingerprint);
    ck_assert(strcmp(batched.bytes, single.bytes) == 0);
    buffer_free(&batched);
    buffer_free(&single);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, mail_follows_the_model_and_batching_changes_only_the_entries, 0, 4);
}
