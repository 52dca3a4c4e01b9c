#include "lower/phases.h"

#include <stdlib.h>

/* A phase has a number, and each thing that it changes is marked with that number. So no mark needs
 * to be cleared for the next. */
typedef struct Analysis {
    const Model *model;
    const Program *program;
    uint32_t phase;
    uint32_t *field_written_in, *inverse_written_in; /* by field */
    uint32_t *state_written_in;                      /* by machine */
} Analysis;

static void mark_writes(Analysis *analysis, uint32_t routine)
{
    const RoutineEffects *effects = &analysis->program->effects[routine];
    for (const Effect *at = effects->items; at < effects->items + effects->count; at++) {
        if (at->kind == EFFECT_WRITE_FIELD)
            analysis->field_written_in[at->subject] = analysis->phase;
        else if (at->kind == EFFECT_WRITE_INVERSE)
            analysis->inverse_written_in[at->subject] = analysis->phase;
        else if (at->kind == EFFECT_WRITE_STATE)
            analysis->state_written_in[at->subject] = analysis->phase;
    }
}

/* The machine whose entities an effect reads, or NO_MACHINE. */
static uint32_t machine_read_by(const Schema *schema, const Effect *effect)
{
    switch (effect->kind) {
    case EFFECT_READ_FIELD:
    case EFFECT_READ_INVERSE: return schema->fields[effect->subject].machine;
    case EFFECT_READ_STATE:
    case EFFECT_READ_LIVENESS:
    case EFFECT_COUNT_MACHINE:
    case EFFECT_SEARCH_MACHINE:
    case EFFECT_PICK_MACHINE: return effect->subject;
    case EFFECT_COUNT_STATE:
    case EFFECT_SEARCH_STATE:
    case EFFECT_PICK_STATE: return schema->states[effect->subject].machine;
    default: return NO_MACHINE;
    }
}

static ObstacleKind conflict_of(const Analysis *analysis, const Effect *effect)
{
    uint32_t phase = analysis->phase, machine = machine_read_by(&analysis->model->schema, effect);
    switch (effect->kind) {
    case EFFECT_READ_FIELD:
        return analysis->field_written_in[effect->subject] == phase ? OBSTACLE_READS_CHANGED_FIELD
                                                                    : OBSTACLE_NONE;
    case EFFECT_READ_INVERSE:
        return analysis->inverse_written_in[effect->subject] == phase
                   ? OBSTACLE_READS_CHANGED_INVERSE
                   : OBSTACLE_NONE;
    case EFFECT_READ_STATE:
    case EFFECT_COUNT_STATE:
    case EFFECT_SEARCH_STATE:
    case EFFECT_PICK_STATE:
        return analysis->state_written_in[machine] == phase ? OBSTACLE_READS_CHANGED_STATE
                                                            : OBSTACLE_NONE;
    default: return OBSTACLE_NONE;
    }
}

/* In a frozen world every write waits for the commit. */
static ObstacleKind obstacle_of(const Schema *schema, const Instruction *instruction, bool frozen)
{
    /* clang-format off */
    switch (instruction->op) {
    case OP_SPAWN: return OBSTACLE_SPAWN;
    case OP_PRINT: return OBSTACLE_PRINT;
    case OP_SUBSET_MEMBER: return OBSTACLE_GROUP_MEMBERS;
    RESOURCE_OPERATIONS(AS_CASE_LABEL) return OBSTACLE_RESOURCE;
    default: return frozen ? OBSTACLE_NONE : write_obstacle(schema, instruction);
    }
    /* clang-format on */
}

/* The writes of the routine's phase must have been marked. */
static Obstacle judge(const Analysis *analysis, uint32_t routine, bool frozen)
{
    const Program *program = analysis->program;
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++) {
        ObstacleKind kind = obstacle_of(&analysis->model->schema, &program->code[site], frozen);
        if (kind != OBSTACLE_NONE)
            return (Obstacle){kind, site};
    }
    const RoutineEffects *effects = &program->effects[routine];
    for (const Effect *at = effects->items; !frozen && at < effects->items + effects->count; at++)
        if (conflict_of(analysis, at) != OBSTACLE_NONE)
            return (Obstacle){conflict_of(analysis, at), at->site};
    return (Obstacle){0};
}

/* For a routine that is alone in its phase. */
static Obstacle judge_alone(Analysis *analysis, uint32_t routine, bool frozen)
{
    analysis->phase++;
    mark_writes(analysis, routine);
    return judge(analysis, routine, frozen);
}

static Obstacle judge_step(Analysis *analysis, uint32_t machine)
{
    const Model *model = analysis->model;
    uint32_t step = analysis->program->machines[machine].step;
    bool frozen = model_steps_frozen(model, machine);
    const RoutineEffects *effects = &analysis->program->effects[step];
    if (model->regime.delivery == DELIVERY_STEP && !frozen && effects->least_delay == 0)
        return (Obstacle){OBSTACLE_DELIVERY_STEP, effects->quickest_send};
    return judge_alone(analysis, step, frozen);
}

/* Turn 0 is never frozen, so `update: sync` is no remedy for what it does. */
static Obstacle judge_at_start(Analysis *analysis, uint32_t routine)
{
    Obstacle obstacle = judge_alone(analysis, routine, false);
    /* clang-format off */
    switch (obstacle.kind) {
    case OBSTACLE_READS_CHANGED_FIELD: case OBSTACLE_READS_CHANGED_STATE:
    case OBSTACLE_READS_CHANGED_INVERSE:
        return (Obstacle){OBSTACLE_READS_CHANGED_AT_START, obstacle.site};
    case OBSTACLE_DROP: case OBSTACLE_LINK: case OBSTACLE_MOVE: case OBSTACLE_GROUP_KEY:
        return (Obstacle){OBSTACLE_SHARED_WRITE_AT_START, obstacle.site};
    default: return obstacle;
    }
    /* clang-format on */
}

/* A new entity is also given its place among the resources, which all lanes would share. */
static Obstacle judge_init(Analysis *analysis, uint32_t machine)
{
    if (analysis->model->resources.count > 0)
        return (Obstacle){OBSTACLE_RESOURCE, NO_SITE};
    uint32_t init = analysis->program->machines[machine].init;
    const RoutineEffects *effects = &analysis->program->effects[init];
    for (const Effect *at = effects->items; at < effects->items + effects->count; at++)
        if (machine_read_by(&analysis->model->schema, at) == machine)
            return (Obstacle){OBSTACLE_READS_EARLIER_ENTITY, at->site};
    return judge_at_start(analysis, init);
}

static void judge_handlers(Analysis *analysis, Obstacle *obstacles)
{
    const RouteProgram *routes = analysis->program->routes;
    uint32_t count = analysis->model->schema.route_count;
    analysis->phase++;
    for (uint32_t i = 0; i < count; i++)
        mark_writes(analysis, routes[i].deliver);
    for (uint32_t i = 0; i < count; i++)
        obstacles[routes[i].deliver] =
            judge(analysis, routes[i].deliver, analysis->model->regime.update == UPDATE_SYNC);
}

orr_status find_phase_obstacles(Model *model, Program *program, MachineProgram *machines,
                                Error *error)
{
    const Schema *schema = &model->schema;
    Obstacle *obstacles = ARENA_NEW(&model->arena, Obstacle, program->routine_count);
    Obstacle *init_obstacles = ARENA_NEW(&model->arena, Obstacle, schema->machine_count);
    uint32_t *marks =
        calloc(2 * (size_t)schema->field_count + schema->machine_count + 1, sizeof *marks);
    if (!obstacles || !init_obstacles || !marks) {
        free(marks);
        return error_no_memory(error);
    }
    Analysis analysis = {.model = model,
                         .program = program,
                         .field_written_in = marks,
                         .inverse_written_in = marks + schema->field_count,
                         .state_written_in = marks + 2 * (size_t)schema->field_count};
    for (uint32_t i = 0; i < schema->machine_count; i++) {
        MachineProgram *machine = &machines[i];
        init_obstacles[i] = judge_init(&analysis, i);
        obstacles[machine->on_create] = judge_at_start(&analysis, machine->on_create);
        obstacles[machine->arm] = judge_at_start(&analysis, machine->arm);
        obstacles[machine->step] = judge_step(&analysis, i);
        machine->steps_in_parallel = machine->step && !obstacles[machine->step].kind;
    }
    judge_handlers(&analysis, obstacles);
    for (uint32_t i = program->first_pass; i < program->first_pass + program->pass_count; i++)
        obstacles[i] = judge_alone(&analysis, i, true);
    program->obstacles = obstacles;
    program->init_obstacles = init_obstacles;
    free(marks);
    return ORR_OK;
}
