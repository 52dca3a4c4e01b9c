/* Agents' part of a checkpoint, whole and damaged. */
#include <stdlib.h>

#include "api/objects.h"
#include "support/suite.h"

typedef struct Note {
    int64_t first, middle[10], last;
} Note;

/* It leaves mail unread, so its ring wraps. */
static orr_next step(orr_context *context, void *state, int64_t id)
{
    uint64_t *digest = state;
    Note note = {0};
    if (orr_receive(context, &note))
        digest[1] = 31 * digest[1] + (uint64_t)(note.first ^ note.last);
    digest[0] = digest[1] >> 1;
    note = (Note){.first = id, .last = orr_uniform_int(context, 0, 999)};
    for (int64_t after = 1; after <= 2; after++)
        orr_send(context, orr_uniform_int(context, 0, orr_agent_count(context) - 1), &note, after);
    return orr_sleep(2);
}

static const orr_field FIELD = {"digest", ORR_INT64, 0};
static const orr_agent_type TYPE = {.version = ORR_AGENT_VERSION,
                                    .name = "Clerk",
                                    .state_size = 2 * sizeof(uint64_t),
                                    .fields = &FIELD,
                                    .field_count = 1,
                                    .message_size = sizeof(Note),
                                    .mailbox_capacity = 3,
                                    .step = step};

static orr_builder *builder;
static orr_sim *sim;
static Buffer saved;

static void save_at_turn_nine(void)
{
    Error error;
    assert_ok(orr_builder_new(20, 1, &builder, &error), &error);
    assert_ok(orr_builder_add_type(builder, &TYPE, NULL, &error), &error);
    assert_ok(orr_builder_add_agents(builder, &TYPE, 3, NULL, &error), &error);
    assert_ok(orr_builder_build(builder, NULL, &sim, &error), &error);
    assert_ok(orr_sim_advance(sim, 9, &error), &error);
    assert_ok(partition_save(sim->partitions[0], &saved, &error), &error);
    assert_ok(orr_sim_run(sim, &error), &error);
}

static void free_all(void)
{
    buffer_free(&saved);
    orr_sim_free(sim);
    orr_builder_free(builder);
}

/* The last state hash, or 0 if the checkpoint is refused. */
static uint64_t resume(const char *bytes, size_t size)
{
    Error error;
    Partition *part;
    assert_ok(partition_new(sim->model, 0, &(RunOptions){.seed = 1}, &part, &error), &error);
    orr_status status = partition_load(part, &(Reader){.next = bytes, .left = size}, &error);
    ck_assert(status == ORR_OK || status == ORR_DAMAGED);
    if (status == ORR_OK)
        assert_ok(partition_advance(part, INT64_MAX, INT64_MAX, &error), &error);
    uint64_t hash = partition_outcome(part)->state_hash;
    partition_free(part);
    return hash;
}

START_TEST(a_resume_has_the_undeclared_state_and_the_unread_mail)
{
    ck_assert_int_gt(orr_sim_counters(sim).mailbox_drops, 0);
    ck_assert_uint_eq(resume(saved.bytes, saved.size),
                      partition_outcome(sim->partitions[0])->state_hash);
}
END_TEST

START_TEST(a_short_checkpoint_is_refused)
{
    for (size_t size = 0; size < saved.size; size += 7)
        ck_assert_uint_eq(resume(saved.bytes, size), 0);
}
END_TEST

/* A sanitizer sees the rest. */
START_TEST(any_word_may_be_wrong)
{
    static const int64_t WORDS[] = {-1, 0, 1, 3, 4, 10, INT64_MAX};
    size_t refused = 0;
    for (size_t at = 0; at < saved.size; at += sizeof(int64_t)) {
        int64_t original;
        memcpy(&original, saved.bytes + at, sizeof original);
        for (size_t i = 0; i < LENGTH_OF(WORDS); i++) {
            memcpy(saved.bytes + at, &WORDS[i], sizeof original);
            refused += resume(saved.bytes, saved.size) == 0;
        }
        memcpy(saved.bytes + at, &original, sizeof original);
    }
    ck_assert_uint_gt(refused, 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, save_at_turn_nine, free_all);
    tcase_add_test(tests, a_resume_has_the_undeclared_state_and_the_unread_mail);
    tcase_add_test(tests, a_short_checkpoint_is_refused);
    tcase_add_test(tests, any_word_may_be_wrong);
}
