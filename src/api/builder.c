/* orr_builder: makes a sim from agent types written in C. It writes a scenario of plug-in
 * machines and compiles that, so there is only one way to make a model. */
#include <inttypes.h>
#include <string.h>

#include "api/objects.h"
#include "compile/plugin/agent_type.h"
#include "world/handle.h"

typedef struct DeclaredType {
    const orr_agent_type *type;
    void *params;
    size_t count;
    ARRAY(char) states; /* up to the last agent that was given one */
} DeclaredType;

struct orr_builder {
    int64_t terminal_time;
    uint64_t seed;
    bool batching, is_keyed;
    ARRAY(DeclaredType) types;
};

orr_status orr_builder_new(int64_t terminal_time, uint64_t seed, orr_builder **builder,
                           orr_error *error)
{
    if (builder)
        *builder = NULL;
    API_NEEDS(builder);
    if (terminal_time < 0 || terminal_time > TURN_MAX)
        return error_set(error, ORR_BAD_INPUT,
                         "the terminal time is %" PRId64 ", but must be from 0 to 2^62 - 1",
                         terminal_time);
    TRY(seed_check(seed, error));
    *builder = malloc(sizeof **builder);
    if (!*builder)
        return error_no_memory(error);
    **builder = (orr_builder){.terminal_time = terminal_time, .seed = seed, .batching = true};
    return ORR_OK;
}

void orr_builder_free(orr_builder *builder)
{
    if (!builder)
        return;
    for (size_t i = 0; i < builder->types.count; i++) {
        free(builder->types.items[i].params);
        array_free(&builder->types.items[i].states);
    }
    array_free(&builder->types);
    free(builder);
}

static bool has_type_called(const orr_builder *builder, const char *name)
{
    for (size_t i = 0; i < builder->types.count; i++)
        if (strcmp(builder->types.items[i].type->name, name) == 0)
            return true;
    return false;
}

orr_status orr_builder_add_type(orr_builder *builder, const orr_agent_type *type,
                                const void *params, orr_error *error)
{
    API_NEEDS(builder, type);
    TRY(agent_type_check(type, error));
    if (has_type_called(builder, type->name))
        return error_set(error, ORR_BAD_INPUT, "there is a type called %s already", type->name);
    DeclaredType declared = {.type = type, .params = calloc(1, type->params_size + 1)};
    if (!declared.params || !array_push(&builder->types, declared)) {
        free(declared.params);
        return error_no_memory(error);
    }
    if (params)
        memcpy(declared.params, params, type->params_size);
    return ORR_OK;
}

static bool keep_states(DeclaredType *declared, size_t count, const void *states)
{
    size_t start = declared->count * declared->type->state_size;
    size_t size = count * declared->type->state_size;
    if (!states || size == 0)
        return true;
    if (!array_reserve(&declared->states, start + size))
        return false;
    memset(declared->states.items + declared->states.count, 0, start - declared->states.count);
    memcpy(declared->states.items + start, states, size);
    declared->states.count = start + size;
    return true;
}

static DeclaredType *find_declared(const orr_builder *builder, const orr_agent_type *type)
{
    for (size_t i = 0; i < builder->types.count; i++)
        if (builder->types.items[i].type == type)
            return &builder->types.items[i];
    return NULL;
}

orr_status orr_builder_add_agents(orr_builder *builder, const orr_agent_type *type, size_t count,
                                  const void *states, orr_error *error)
{
    API_NEEDS(builder, type);
    DeclaredType *declared = find_declared(builder, type);
    if (!declared)
        return error_set(error, ORR_BAD_INPUT,
                         "these agents' type is not declared; call orr_builder_add_type first");
    if (count > MAX_ROWS - declared->count)
        return error_set(error, ORR_BAD_INPUT, "%s would pass the limit of %d agents of a type",
                         type->name, MAX_ROWS);
    if (!keep_states(declared, count, states))
        return error_no_memory(error);
    declared->count += count;
    return ORR_OK;
}

void orr_builder_set_batching(orr_builder *builder, bool batching)
{
    if (builder)
        builder->batching = batching;
}

void orr_builder_set_keyed_order(orr_builder *builder, bool keyed)
{
    if (builder)
        builder->is_keyed = keyed;
}

static void write_scenario(const orr_builder *builder, Buffer *text, AgentSupply *supplies)
{
    buffer_format(text,
                  "turns: %" PRId64 "\nseed: %" PRIu64 "\nlimits: {entities: %" PRId64 "}\n"
                  "scheduling: {clock: event, work: event, order: %s}\nmachines:\n",
                  builder->terminal_time, builder->seed, INT64_MAX,
                  builder->is_keyed ? "keyed" : "fixed");
    for (size_t i = 0; i < builder->types.count; i++) {
        const DeclaredType *declared = &builder->types.items[i];
        const orr_agent_type *type = declared->type;
        buffer_format(text, "  %s: {count: %zu, plugin: {}}\n", type->name, declared->count);
        size_t given = type->state_size > 0 ? declared->states.count / type->state_size : 0;
        supplies[i] = (AgentSupply){type, declared->params, declared->states.items, given};
    }
}

/* Removes the position from an error, since it points into a scenario that the caller never saw. */
static void drop_position(Error *error)
{
    static const char MARK[] = ": error: ";
    const char *reason = strstr(error->text, MARK);
    if (!reason)
        return;
    reason += sizeof MARK - 1;
    error_format(error, "%.*s", (int)strcspn(reason, "\n"), reason);
}

static orr_status check_peers(const orr_builder *builder, Error *error)
{
    for (size_t i = 0; i < builder->types.count; i++) {
        const orr_agent_type *type = builder->types.items[i].type;
        for (size_t k = 0; k < type->peer_count; k++)
            if (!has_type_called(builder, type->peers[k]))
                return error_set(error, ORR_BAD_INPUT,
                                 "%s has the peer %s, but no type of that name has been added",
                                 type->name, type->peers[k]);
    }
    return ORR_OK;
}

static orr_status compile(const orr_builder *builder, orr_scenario **scenario, Error *error)
{
    if (builder->types.count == 0)
        return error_set(error, ORR_BAD_INPUT, "there is nothing to build; add an agent type");
    TRY(check_peers(builder, error));
    AgentSupply *supplies = calloc(builder->types.count, sizeof *supplies);
    if (!supplies)
        return error_no_memory(error);
    Buffer text = {0};
    write_scenario(builder, &text, supplies);
    CompileOptions options = {.no_batching = !builder->batching, .supplies = supplies};
    orr_status status = text.failed
                            ? error_no_memory(error)
                            : scenario_new("<builder>", text.bytes, &options, scenario, error);
    if (status == ORR_BAD_INPUT)
        drop_position(error);
    buffer_free(&text);
    free(supplies);
    return status;
}

/* The model points at the builder's params and states, but nothing reads those after turn 0. */
orr_status orr_builder_build(const orr_builder *builder, const orr_options *options, orr_sim **sim,
                             orr_error *error)
{
    if (sim)
        *sim = NULL;
    API_NEEDS(builder, sim);
    orr_scenario *scenario;
    TRY(compile(builder, &scenario, error));
    orr_status status = orr_scenario_start(scenario, options, sim, error);
    if (status == ORR_OK)
        (*sim)->owned = scenario;
    else
        orr_scenario_free(scenario);
    return status;
}
