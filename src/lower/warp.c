#include "lower/warp.h"

#include "model/agent.h"

/* Whatever no step and no handler writes is constant after turn 0. */
typedef struct Changes {
    const Model *model;
    const Program *program;
    bool *of_field; /* by field */
    bool *of_state; /* by machine */
} Changes;

/* Steps and handlers are numbered together: each machine's step, and then each route's handlers. */
static uint32_t count_event_routines(const Schema *schema)
{
    return schema->machine_count + schema->route_count;
}

static uint32_t event_routine(const Changes *changes, uint32_t number)
{
    uint32_t machines = changes->model->schema.machine_count;
    return number < machines ? changes->program->machines[number].step
                             : changes->program->routes[number - machines].deliver;
}

static uint32_t list_written(const Changes *changes, uint32_t routine, bool lists, uint32_t *fields)
{
    const RoutineEffects *effects = &changes->program->effects[routine];
    uint32_t count = 0;
    for (const Effect *at = effects->items; at < effects->items + effects->count; at++)
        if (at->kind == EFFECT_WRITE_FIELD &&
            (changes->model->schema.fields[at->subject].kind == FIELD_LIST) == lists)
            fields[count++] = at->subject;
    return count;
}

/* `fields` has room for all of the routine's effects. */
static RoutineWrites find_writes(const Changes *changes, uint32_t routine, uint32_t *fields)
{
    const Program *program = changes->program;
    RoutineWrites writes = {.fields = fields};
    writes.field_count = list_written(changes, routine, false, fields);
    writes.list_count = list_written(changes, routine, true, fields + writes.field_count);
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++) {
        Opcode op = program->code[site].op;
        writes.stream |= (OPCODES[op].traits & OP_DRAWS) != 0;
        writes.state |= op == OP_SET_STATE;
        writes.moves |= op == OP_SET_STATE || op == OP_SET_REFERENCE;
        writes.wake |= op == OP_ARM || op == OP_REARM || op == OP_DISARM || op == OP_APPLY_WAKE;
    }
    return writes;
}

static void mark_writes(Changes *changes, uint32_t routine, const RoutineWrites *writes)
{
    for (uint32_t i = 0; i < writes->field_count + writes->list_count; i++)
        changes->of_field[writes->fields[i]] = true;
    if (writes->state)
        changes->of_state[changes->program->routines[routine].machine] = true;
}

static void mark_agents(Changes *changes)
{
    const Schema *schema = &changes->model->schema;
    for (uint32_t machine = 0; machine < schema->machine_count; machine++)
        changes->of_state[machine] |= model_is_agent(changes->model, machine);
    for (uint32_t field = 0; field < schema->field_count; field++)
        changes->of_field[field] |= model_is_agent(changes->model, schema->fields[field].machine);
}

static bool reads_changing_field(const Changes *changes, const Effect *effect)
{
    return effect->kind == EFFECT_READ_FIELD && changes->of_field[effect->subject];
}

static bool reads_changing_members(const Changes *changes, const Effect *effect)
{
    if (effect->kind == EFFECT_SEARCH_STATE || effect->kind == EFFECT_PICK_STATE)
        return changes->of_state[changes->model->schema.states[effect->subject].machine];
    return effect->kind == EFFECT_READ_STATE && changes->of_state[effect->subject];
}

static ObstacleKind obstacle_of_effect(const Changes *changes, const Effect *effect)
{
    const State *states = changes->model->schema.states;
    if (reads_changing_field(changes, effect) ||
        (effect->kind == EFFECT_READ_INVERSE && changes->of_field[effect->subject]))
        return OBSTACLE_WARP_READS_FIELD;
    if (reads_changing_members(changes, effect) ||
        (effect->kind == EFFECT_COUNT_STATE && changes->of_state[states[effect->subject].machine]))
        return OBSTACLE_WARP_READS_STATE;
    return OBSTACLE_NONE;
}

static ObstacleKind obstacle_of_instruction(const Schema *schema, const Instruction *instruction)
{
    /* clang-format off */
    switch (instruction->op) {
    case OP_SPAWN: case OP_DROP: return OBSTACLE_WARP_POPULATION;
    RESOURCE_OPERATIONS(AS_CASE_LABEL) return OBSTACLE_RESOURCE;
    default: break;
    }
    /* clang-format on */
    return write_obstacle(schema, instruction) != OBSTACLE_NONE ? OBSTACLE_WARP_SHARED_WRITE
                                                                : OBSTACLE_NONE;
}

static Obstacle judge_routine(const Changes *changes, uint32_t routine)
{
    const Program *program = changes->program;
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++) {
        ObstacleKind kind = obstacle_of_instruction(&changes->model->schema, &program->code[site]);
        if (kind != OBSTACLE_NONE)
            return (Obstacle){kind, site};
    }
    const RoutineEffects *effects = &program->effects[routine];
    for (const Effect *at = effects->items; at < effects->items + effects->count; at++)
        if (obstacle_of_effect(changes, at) != OBSTACLE_NONE)
            return (Obstacle){obstacle_of_effect(changes, at), at->site};
    return (Obstacle){0};
}

static ObstacleKind judge_agents(const Model *model, uint32_t machine)
{
    const orr_agent_type *type = model->agents[machine].supply.type;
    if (!type || !type->safe_on_threads)
        return OBSTACLE_WARP_AGENT;
    const Machine *about = &model->schema.machines[machine];
    for (uint32_t i = 0; i < about->field_count; i++)
        if (model->schema.fields[about->first_field + i].is_group_key)
            return OBSTACLE_WARP_SHARED_WRITE;
    return OBSTACLE_NONE;
}

static ObstacleKind judge_machine(const Model *model, uint32_t machine)
{
    if (model->regime.order != ORDER_KEYED)
        return OBSTACLE_WARP_ORDER;
    if (model_steps_frozen(model, machine))
        return OBSTACLE_WARP_SYNC;
    if (model->regime.delivery == DELIVERY_STEP)
        return OBSTACLE_WARP_DELIVERY;
    return model_is_agent(model, machine) ? judge_agents(model, machine) : OBSTACLE_NONE;
}

/* An entity may be dropped, or hold a resource, though no step and no handler says so. */
static ObstacleKind judge_remainder(const Model *model, uint32_t machine)
{
    if (model->schema.machines[machine].droppable)
        return OBSTACLE_WARP_POPULATION;
    return model->resources.count > 0 ? OBSTACLE_RESOURCE : OBSTACLE_NONE;
}

static void keep_first_obstacle(const Model *model, WarpPlan *plans, uint32_t machine,
                                Obstacle obstacle)
{
    WarpPlan *plan = &plans[model->schema.machines[machine].partition];
    if (plan->obstacle.kind == OBSTACLE_NONE)
        plan->obstacle = obstacle;
}

static void find_obstacles(const Changes *changes, WarpPlan *plans)
{
    const Model *model = changes->model;
    for (uint32_t i = 0; i < model->schema.machine_count; i++)
        keep_first_obstacle(model, plans, i, (Obstacle){judge_machine(model, i), NO_SITE});
    for (uint32_t i = 0; i < count_event_routines(&model->schema); i++) {
        uint32_t routine = event_routine(changes, i);
        if (routine)
            keep_first_obstacle(model, plans, changes->program->routines[routine].machine,
                                judge_routine(changes, routine));
    }
    for (uint32_t i = 0; i < model->schema.machine_count; i++)
        keep_first_obstacle(model, plans, i, (Obstacle){judge_remainder(model, i), NO_SITE});
}

static bool scans(const Changes *changes, uint32_t routine)
{
    const RoutineEffects *effects = &changes->program->effects[routine];
    for (const Effect *at = effects->items; at < effects->items + effects->count; at++)
        if (reads_changing_field(changes, at) || reads_changing_members(changes, at))
            return true;
    return false;
}

static bool reads_time(const Program *program, uint32_t routine)
{
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++) {
        Opcode op = program->code[site].op;
        if (op == OP_TURN || op == OP_COUNT_SAMPLES || op == OP_SAMPLE_AT || op == OP_PRINT)
            return true;
    }
    return false;
}

static void plan_measures(const Changes *changes, const PartitionProgram *observers, WarpPlan *plan)
{
    const uint32_t routines[] = {observers->averages, observers->invariants, observers->stop_when};
    for (size_t i = 0; i < LENGTH_OF(routines); i++) {
        plan->has_turn_measures |= routines[i] != 0;
        plan->turn_measures_scan |= scans(changes, routines[i]);
        plan->turn_measures_read_time |= reads_time(changes->program, routines[i]);
    }
    plan->series_scan = scans(changes, observers->series);
}

static bool find_all_writes(Changes *changes, RoutineWrites *writes, Arena *arena)
{
    for (uint32_t i = 0; i < count_event_routines(&changes->model->schema); i++) {
        uint32_t routine = event_routine(changes, i);
        uint32_t *fields = ARENA_NEW(arena, uint32_t, changes->program->effects[routine].count);
        if (!fields)
            return false;
        writes[routine] = find_writes(changes, routine, fields);
        mark_writes(changes, routine, &writes[routine]);
    }
    mark_agents(changes);
    return true;
}

orr_status plan_time_warp(Model *model, Program *program, Error *error)
{
    Arena *arena = &model->arena;
    RoutineWrites *writes = ARENA_NEW(arena, RoutineWrites, program->routine_count);
    WarpPlan *plans = ARENA_NEW(arena, WarpPlan, model->partition_count);
    Changes changes = {model, program, ARENA_NEW(arena, bool, model->schema.field_count),
                       ARENA_NEW(arena, bool, model->schema.machine_count)};
    if (!writes || !plans || !changes.of_field || !changes.of_state ||
        !find_all_writes(&changes, writes, arena))
        return error_no_memory(error);
    find_obstacles(&changes, plans);
    for (uint32_t i = 0; i < model->partition_count; i++)
        plan_measures(&changes, &program->partitions[i], &plans[i]);
    program->writes = writes;
    program->warp_plans = plans;
    return ORR_OK;
}
