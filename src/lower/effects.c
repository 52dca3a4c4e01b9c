#include "lower/effects.h"

#include <assert.h>

#include "base/array.h"
#include "lower/facts.h"
#include "model/network.h"
#include "model/space.h"

typedef struct Summarizer {
    const Model *model;
    const Program *program;
    RegisterFacts facts;
    /* By subject and kind: the last routine found to have that effect, so that each is listed once
     * with no search. Routine 0 is empty, so a zero means that none has. */
    uint32_t (*listed_in)[EFFECT_KIND_COUNT];
    uint32_t subject_count;
    uint32_t routine, site;
    ARRAY(Effect) found;
    int64_t least_delay;
    uint32_t quickest_send;
    bool failed; /* memory ran out */
} Summarizer;

static void add(Summarizer *s, EffectKind kind, uint32_t subject)
{
    assert(s->routine != 0 && subject < s->subject_count);
    if (s->listed_in[subject][kind] == s->routine)
        return;
    s->listed_in[subject][kind] = s->routine;
    s->failed |= !array_push(&s->found, (Effect){kind, subject, s->site});
}

/* A read from the entity in the register `owner`, which is no effect if that is `self`. */
static void add_read(Summarizer *s, EffectKind kind, uint32_t subject, uint32_t owner)
{
    if (!facts_is_self(&s->facts, owner))
        add(s, kind, subject);
}

/* Storing or comparing one of a field's entities asks whether that entity is still alive. */
static void add_liveness_of_values(Summarizer *s, uint32_t field)
{
    const Schema *schema = &s->model->schema;
    Type type = schema->fields[field].type;
    if (type.kind == TYPE_ENTITY && schema->machines[type.machine].droppable)
        add(s, EFFECT_READ_LIVENESS, type.machine);
}

static void add_stored_value(Summarizer *s, uint32_t field)
{
    add_liveness_of_values(s, field);
    if (s->model->schema.fields[field].kind == FIELD_INVERTED)
        add(s, EFFECT_WRITE_INVERSE, field);
}

/* A negative delay fails the run, so no message is quicker than 0. */
static void add_send(Summarizer *s, uint32_t route, int64_t least_delay)
{
    add(s, EFFECT_SEND, route);
    least_delay = least_delay < 0 ? 0 : least_delay;
    if (least_delay < s->least_delay) {
        s->least_delay = least_delay;
        s->quickest_send = s->site;
    }
}

static void add_matching_referrers(Summarizer *s, const Instruction *instruction)
{
    assert(s->program->is_literal[instruction->d]);
    add(s, EFFECT_READ_INVERSE, instruction->k);
    add(s, EFFECT_READ_FIELD, (uint32_t)s->program->registers[instruction->d].i);
}

static void add_link_read(Summarizer *s, uint32_t side)
{
    if (network_changes(&s->model->schema, side_network(side)))
        add(s, EFFECT_READ_LINKS, side_network(side));
}

/* The one state whose members are in the instruction's subset, or ANY_STATE for a whole group. */
static uint32_t state_of_subset(const Summarizer *s, const Instruction *instruction)
{
    const Schema *schema = &s->model->schema;
    const Machine *machine = &schema->machines[schema->groupings[instruction->k].machine];
    assert(s->program->is_literal[instruction->b]);
    uint32_t place = (uint32_t)s->program->registers[instruction->b].i % subsets_per_group(machine);
    return place == 0 ? ANY_STATE : machine->first_state + place - 1;
}

/* Finding an entity's group, or a group's members, reads each key of the grouping. */
static void add_key_reads(Summarizer *s, const Grouping *grouping)
{
    add(s, EFFECT_SEARCH_MACHINE, grouping->machine);
    for (const GroupKey *key = grouping->keys; key < grouping->keys + grouping->key_count; key++)
        if (key->field == STATE_KEY)
            add(s, EFFECT_READ_STATE, grouping->machine);
        else
            add(s, EFFECT_READ_FIELD, key->field);
}

static void add_subset_search(Summarizer *s, const Instruction *instruction)
{
    add_key_reads(s, &s->model->schema.groupings[instruction->k]);
    if (state_of_subset(s, instruction) != ANY_STATE)
        add(s, EFFECT_SEARCH_STATE, state_of_subset(s, instruction));
}

static void add_coordinate_reads(Summarizer *s, uint32_t machine)
{
    const Machine *placed = &s->model->schema.machines[machine];
    for (uint32_t field = placed->first_field; field < placed->first_field + placed->field_count;
         field++)
        if (s->model->schema.fields[field].axis)
            add(s, EFFECT_READ_FIELD, field);
}

static void add_space_search(Summarizer *s, const Instruction *instruction)
{
    assert(s->program->is_literal[instruction->d]);
    SpaceSearch search = {.literal = s->program->registers[instruction->d]};
    if (search.state == ANY_STATE)
        add(s, EFFECT_SEARCH_MACHINE, search.machine);
    else
        add(s, EFFECT_SEARCH_STATE, search.state);
    add_coordinate_reads(s, search.machine);
    if (!facts_is_self(&s->facts, instruction->b))
        add_coordinate_reads(s, search.centre_machine);
}

/* The switch has no default, so that the compiler asks for the effects of any new opcode. */
static void add_effects_of(Summarizer *s, const Instruction *instruction, uint32_t machine)
{
    uint32_t k = instruction->k;
    /* clang-format off */
    switch ((Opcode)instruction->op) {
    case OP_GET_PACKED:
    case OP_GET: case OP_GET_BOOL: case OP_COUNT_IF_FIELD_IS: case OP_COUNT_ELEMENTS:
    case OP_ELEMENT: case OP_FIRST_ELEMENT: case OP_LAST_ELEMENT: case OP_PICK_ELEMENT:
        add_read(s, EFFECT_READ_FIELD, k, instruction->b);
        break;
    case OP_OPEN_ELEMENTS: add_read(s, EFFECT_READ_FIELD, k, instruction->c); break;
    case OP_SUM_NEIGHBOR_BOOLS: case OP_SUM_NEIGHBOR_INTS: add(s, EFFECT_READ_FIELD, k); break;
    case OP_STATE: case OP_COUNT_IF_STATE_IS:
        add_read(s, EFFECT_READ_STATE, k, instruction->b);
        break;
    case OP_LIVE_OR_NONE: add(s, EFFECT_READ_LIVENESS, k); break;
    case OP_COUNT_REFERRERS: case OP_OPEN_REFERRERS: case OP_REFERRER_AT:
        add(s, EFFECT_READ_INVERSE, k);
        break;
    case OP_COUNT_REFERRERS_WITH: add_matching_referrers(s, instruction); break;

    case OP_COUNT_ENTITIES: add(s, EFFECT_COUNT_MACHINE, k); break;
    case OP_OPEN_ENTITIES: case OP_LAST_ENTITY: case OP_BY_ID: case OP_CELL: case OP_CHECK_CREATED:
    case OP_LAYERED_CELL:
        add(s, EFFECT_SEARCH_MACHINE, k);
        break;
    case OP_NEAR: case OP_NEAREST: add_space_search(s, instruction); break;
    case OP_MEAN_OF_INTS:
        add(s, EFFECT_READ_FIELD, k);
        add(s, EFFECT_SEARCH_MACHINE, s->model->schema.fields[k].machine);
        break;
    case OP_PICK_ENTITY: case OP_SAMPLE_ENTITIES: add(s, EFFECT_PICK_MACHINE, k); break;
    case OP_COUNT_ENTRIES: add(s, EFFECT_COUNT_STATE, state_of_subset(s, instruction)); break;
    case OP_COUNT_SUBSET:
        add(s, EFFECT_SEARCH_MACHINE, s->model->schema.groupings[k].machine);
        break;
    case OP_SUBSET_MEMBER: add_subset_search(s, instruction); break;
    case OP_GROUP_OF: add_key_reads(s, &s->model->schema.groupings[k]); break;
    case OP_COUNT_IN_STATE: add(s, EFFECT_COUNT_STATE, k); break;
    case OP_STASH_STATE: add(s, EFFECT_SEARCH_STATE, k); break;
    case OP_PICK_IN_STATE: case OP_STATE_MEMBER_AT: add(s, EFFECT_PICK_STATE, k); break;

    case OP_SET_INT: case OP_SET_FLOAT: case OP_SET_BOOL: case OP_STORE_STAGED:
    case OP_INCREASE_INT: case OP_DECREASE_INT: case OP_INCREASE_FLOAT: case OP_DECREASE_FLOAT:
    case OP_INCREASE_ELEMENT: case OP_DECREASE_ELEMENT:
    MOVE_OPERATIONS(AS_CASE_LABEL)
    case OP_POP_FIRST: case OP_POP_LAST: case OP_CLEAR:
        add(s, EFFECT_WRITE_FIELD, k);
        break;
    case OP_SET_REFERENCE: case OP_PUSH: case OP_REMOVE: case OP_INSERT: case OP_SET_ELEMENT:
        add(s, EFFECT_WRITE_FIELD, k);
        add_stored_value(s, k);
        break;
    case OP_SET_STATE: case OP_SET_NEXT_STATE: case OP_STORE_STAGED_STATE:
        add(s, EFFECT_WRITE_STATE, machine);
        break;
    case OP_SPAWN_ARG: add_stored_value(s, k); break;
    LINK_READ_OPERATIONS(AS_CASE_LABEL) add_link_read(s, k); break;
    case OP_LINK: case OP_UNLINK: add(s, EFFECT_WRITE_LINKS, k); break;
    case OP_SPAWN: add(s, EFFECT_SPAWN, k); break;
    case OP_DROP: add(s, EFFECT_DROP, machine); break;
    RESOURCE_READ_OPERATIONS(AS_CASE_LABEL) add(s, EFFECT_READ_RESOURCE, k); break;
    RESOURCE_WRITE_OPERATIONS(AS_CASE_LABEL)
        if (machine != NO_MACHINE)
            add(s, EFFECT_USE_RESOURCES, machine);
        break;
    case OP_RECORD: case OP_RECORD_IN_GROUP: add(s, EFFECT_RECORD, k); break;
    case OP_SEND_NOW: add_send(s, k, 0); break;
    case OP_SEND_LATER: case OP_SEND_JOINING:
        add_send(s, k, facts_least_int(&s->facts, instruction->b));
        break;

    /* These use only registers, the entity's own data, and what never changes, as a topology. */
    NUMBER_OPERATIONS(AS_CASE_LABEL)
    FLOW_OPERATIONS(AS_CASE_LABEL)
    RESOURCE_OWN_OPERATIONS(AS_CASE_LABEL)
    TABLE_OPERATIONS(AS_CASE_LABEL)
    BUFFER_OPERATIONS(AS_CASE_LABEL)
    TEXT_OPERATIONS(AS_CASE_LABEL)
    case OP_BETA: case OP_PARETO: case OP_NEGATIVE_BINOMIAL: case OP_NEIGHBOR_AT:
    case OP_SELECT_ELEMENT:
    case OP_RANGE_AT: case OP_PICK_POSITION:
    case OP_RANDOM: case OP_CHANCE: case OP_UNIFORM: case OP_UNIFORM_INT: case OP_NORMAL:
    case OP_LOGNORMAL: case OP_EXPONENTIAL: case OP_GAMMA: case OP_WEIBULL: case OP_TRIANGULAR:
    case OP_POISSON: case OP_BINOMIAL: case OP_GEOMETRIC_SCALE: case OP_GEOMETRIC:
    case OP_DRAW_BY_WEIGHT: case OP_DRAW_BY_PROBABILITY:
    case OP_PICK_NEIGHBOR: case OP_PICK_IN_RANGE: case OP_PICK_STASHED:
    case OP_TURN: case OP_SELF: case OP_SENDER: case OP_PAYLOAD: case OP_GET_OWN:
    case OP_GET_OWN_BOOL: case OP_ID: case OP_GRID_X: case OP_GRID_Y:
    case OP_LAYERED_Y: case OP_LAYERED_Z: case OP_SHORTEST_WAY: case OP_INIT_COORDINATE:
    case OP_COUNT_NEIGHBORS: case OP_COUNT_RANGE: case OP_OPEN_RANGE: case OP_OPEN_NEIGHBORS:
    case OP_OPEN_STASH: case OP_STASH_MARK: case OP_STASH: case OP_STASH_RELEASE:
    case OP_OPEN_BUFFER: case OP_STAGE: case OP_STAGE_STATE: case OP_DEFER: case OP_INIT_FIELD:
    case OP_INIT_STATE: case OP_WAKE_AFTER: case OP_WAKE_AT:
    case OP_APPLY_WAKE: case OP_ARM: case OP_DISARM: case OP_REARM: case OP_ROUND_DURATION:
    /* These only continue what an earlier instruction began, or report on the routine itself. */
    case OP_NEXT_IN_RANGE: case OP_NEXT_ENTITY: case OP_NEXT_NEIGHBOR: case OP_NEXT_ELEMENT:
    case OP_NEXT_REFERRER: case OP_NEXT_STASHED: case OP_NEXT_BUFFERED: case OP_NEXT_NEARBY:
    case OP_SET_PAYLOAD:
    case OP_SET_LINK_FIELD: case OP_INIT_LINK_FIELD:
    case OP_FORK_PASS: case OP_COUNT_SAMPLES: case OP_SAMPLE_AT: case OP_RESULT:
    case OP_AVERAGE: case OP_CHECK_INVARIANT:
    case OP_LOG_EVENT: case OP_COUNT_DELIVERED: case OP_COUNT_UNHANDLED: case OP_OUTPUT:
    case OPCODE_COUNT: break;
    }
    /* clang-format on */
}

static RoutineEffects summarize_routine(Summarizer *s, uint32_t number, Arena *arena)
{
    const Routine *routine = &s->program->routines[number];
    bool builds_indexes = false;
    s->routine = number;
    s->found.count = 0;
    s->least_delay = TURN_FOREVER;
    for (s->site = routine->start; s->site < routine->end; s->site++) {
        const Instruction *instruction = &s->program->code[s->site];
        facts_arrive(&s->facts, s->site);
        add_effects_of(s, instruction, routine->machine);
        builds_indexes |= instruction->op == OP_NEAR || instruction->op == OP_NEAREST ||
                          instruction->op == OP_REFERRER_AT;
        facts_execute(&s->facts, s->site);
    }
    const Effect *items = arena_copy(arena, s->found.items, s->found.count, sizeof(Effect));
    s->failed |= !items;
    return (RoutineEffects){.items = items,
                            .count = (uint32_t)s->found.count,
                            .least_delay = s->least_delay,
                            .quickest_send = s->quickest_send,
                            .builds_indexes = builds_indexes};
}

static uint32_t count_subjects(const Model *model)
{
    const Schema *schema = &model->schema;
    const uint32_t counts[] = {schema->machine_count, schema->state_count,
                               schema->field_count,   schema->network_count,
                               schema->route_count,   model->observers.tally_count};
    uint32_t most = 0;
    for (size_t i = 0; i < LENGTH_OF(counts); i++)
        most = counts[i] > most ? counts[i] : most;
    return most;
}

orr_status summarize_effects(Model *model, Program *program, Error *error)
{
    Arena scratch = {0};
    Summarizer s = {.model = model, .program = program, .subject_count = count_subjects(model)};
    RoutineEffects *effects = ARENA_NEW(&model->arena, RoutineEffects, program->routine_count);
    s.listed_in = arena_alloc(&scratch, s.subject_count, sizeof *s.listed_in);
    s.failed = !effects || !s.listed_in || !facts_init(&s.facts, program, &scratch);
    for (uint32_t i = 0; !s.failed && i < program->routine_count; i++)
        effects[i] = summarize_routine(&s, i, &model->arena);
    program->effects = effects;
    array_free(&s.found);
    arena_free(&scratch);
    return s.failed ? error_no_memory(error) : ORR_OK;
}
