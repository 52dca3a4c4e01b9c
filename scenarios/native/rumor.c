/* A plug-in: Maki and Thompson's rumor. A spreader rings people at random, and loses interest on
 * reaching one who knows already. In a large crowd, 20.3% never hear it. This is both C and C++:
 *
 *     cc -O2 -shared -fPIC -Wl,-Bsymbolic rumor.c $(pkg-config --cflags orrery) -o librumor.so
 *     orrery sweep rumor_job.yaml
 */
#include <orrery/agent.h>

typedef struct Params {
    int64_t sources, patience;
    double pause;
} Params;

typedef struct Person {
    bool knows;
    int64_t calls, snubs;
    int64_t next_call; /* not declared: it is checkpointed, but never logged */
} Person;

/* A call; or the answer to one, that it is old news. */
typedef struct Word {
    int64_t from;
    bool is_snub;
} Word;

static bool is_spreading(const Person *person, const Params *params)
{
    return person->knows && person->snubs < params->patience;
}

/* It allows for an answer, which takes two turns. */
static void plan_call(orr_context *context, Person *person, const Params *params)
{
    person->next_call = orr_now(context) + 1 + orr_geometric(context, params->pause);
}

static void learn(orr_context *context, Person *person, const Params *params)
{
    person->knows = true;
    plan_call(context, person, params);
}

static orr_next rest(orr_context *context, const Person *person, const Params *params)
{
    return is_spreading(person, params) ? orr_sleep(person->next_call - orr_now(context))
                                        : orr_wait();
}

static orr_next start(orr_context *context, void *state, int64_t id)
{
    const Params *params = (const Params *)orr_params(context);
    Person *person = (Person *)state;
    if (id < params->sources)
        learn(context, person, params);
    return rest(context, person, params);
}

static orr_next step(orr_context *context, void *state, int64_t id)
{
    const Params *params = (const Params *)orr_params(context);
    Person *person = (Person *)state;
    const Word call = {id, false}, snub = {id, true};
    Word word;
    while (orr_receive(context, &word)) {
        if (word.is_snub)
            person->snubs++;
        else if (person->knows)
            orr_send(context, word.from, &snub, 1);
        else
            learn(context, person, params);
    }
    if (is_spreading(person, params) && person->next_call == orr_now(context)) {
        orr_send(context, orr_uniform_int(context, 0, orr_agent_count(context) - 1), &call, 1);
        person->calls++;
        plan_call(context, person, params);
    }
    return rest(context, person, params);
}

static const orr_field FIELDS[] = {
    {"knows", ORR_BOOL, offsetof(Person, knows)},
    {"calls", ORR_INT64, offsetof(Person, calls)},
    {"snubs", ORR_INT64, offsetof(Person, snubs)},
};

static const orr_field PARAMS[] = {
    {"sources", ORR_INT64, offsetof(Params, sources)},
    {"patience", ORR_INT64, offsetof(Params, patience)},
    {"pause", ORR_DOUBLE, offsetof(Params, pause)},
};

static const orr_agent_type GOSSIP = {
    .version = ORR_AGENT_VERSION,
    .name = "Gossip",
    .state_size = sizeof(Person),
    .fields = FIELDS,
    .field_count = sizeof FIELDS / sizeof *FIELDS,
    .message_size = sizeof(Word),
    .mailbox_capacity = 16,
    .step = step,
    .init = start,
    .params_size = sizeof(Params),
    .params = PARAMS,
    .param_count = sizeof PARAMS / sizeof *PARAMS,
};

const orr_agent_type *const *orr_plugin_types(void)
{
    static const orr_agent_type *const TYPES[] = {&GOSSIP, NULL};
    return TYPES;
}
