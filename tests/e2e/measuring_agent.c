/* Agent types for test_agent_measures.py. */
#include <string.h>

#include "orrery/agent.h"

typedef struct Reader {
    int64_t steps, whole;
    double real;
    bool odd;
} Reader;

static const orr_field FIELDS[] = {{"steps", ORR_INT64, offsetof(Reader, steps)},
                                   {"whole", ORR_INT64, offsetof(Reader, whole)},
                                   {"real", ORR_DOUBLE, offsetof(Reader, real)},
                                   {"odd", ORR_BOOL, offsetof(Reader, odd)}};
static const orr_field PARAMS[] = {{"question", ORR_INT64, 0}};
static const char *const TALLIES[] = {"turn_seen", "id_seen"};

static double answer(orr_context *context, int64_t question)
{
    switch (question) {
    case 0: return (double)orr_table_rows(context, "plan");
    case 1: return (double)orr_table_columns(context, "payoff");
    case 2: return orr_table_double(context, "weights", 0, 1);
    case 3: return (double)orr_table_int(context, "payoff", 1, 2);
    case 4: return (double)orr_table_find(context, "plan", 15);
    case 5: return orr_table_lookup(context, "plan", 15, orr_table_column(context, "plan", "rate"));
    case 6: return (double)orr_table_find(context, "risk", 0);
    case 7:
        return orr_table_lookup(context, "risk", (double)orr_enum_position(context, "Band", "65+"),
                                orr_table_column(context, "risk", "death"));
    case 8: return (double)orr_enum_count(context, "Band");
    case 9: return (double)strlen(orr_enum_label(context, "Band", 1));
    case 10: return (double)orr_table_rows(context, "plam");
    case 11: return orr_table_double(context, "payoff", 2, 0);
    case 12: return (double)orr_table_int(context, "weights", 0, 0);
    case 13: return (double)orr_table_find(context, "payoff", 0);
    case 14: return orr_table_lookup(context, "risk", 0, 1);
    case 15: return (double)orr_table_column(context, "payoff", "rate");
    case 16: return (double)orr_enum_position(context, "Band", "66+");
    case 17: return (double)strlen(orr_enum_label(context, "Band", -1));
    default: orr_record(context, 2, 0); return 0;
    }
}

static orr_next ask(orr_context *context, void *state, int64_t id)
{
    (void)id;
    ((Reader *)state)->real = answer(context, *(const int64_t *)orr_params(context));
    return orr_done();
}

static orr_next wander(orr_context *context, void *state, int64_t id)
{
    Reader *reader = state;
    reader->steps++;
    reader->whole += orr_uniform_int(context, 0, 9);
    reader->real += orr_random(context);
    reader->odd = reader->whole % 2;
    orr_record(context, 0, (double)orr_now(context));
    orr_record(context, 1, (double)id);
    return orr_sleep(1 + id);
}

static orr_next flood(orr_context *context, void *state, int64_t id)
{
    (void)state, (void)id;
    orr_send(context, 1, NULL, 1);
    return orr_sleep(1);
}

#define TYPE(...)                                                                                  \
    {                                                                                              \
        .state_size = sizeof(Reader), .fields = FIELDS, .field_count = 4, .mailbox_capacity = 3,   \
        __VA_ARGS__                                                                                \
    }

static const orr_agent_type TYPES[] = {
    TYPE(.version = ORR_AGENT_VERSION, .name = "Asker", .step = ask, .params = PARAMS,
         .params_size = sizeof(int64_t), .param_count = 1),
    TYPE(.version = ORR_AGENT_VERSION, .name = "Wanderer", .step = wander, .tallies = TALLIES,
         .tally_count = 2),
    TYPE(.version = ORR_AGENT_VERSION, .name = "Strict", .step = flood, .fail_on_full_inbox = true),
    /* A type of version 1 ends before these members, so whatever lies there must not be read. */
    TYPE(.version = 1, .name = "Old", .step = flood, .tally_count = 7, .fail_on_full_inbox = true)};

const orr_agent_type *const *orr_plugin_types(void)
{
    static const orr_agent_type *const LIST[] = {TYPES, TYPES + 1, TYPES + 2, TYPES + 3, NULL};
    return LIST;
}
