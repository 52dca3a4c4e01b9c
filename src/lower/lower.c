/* Lowers a whole model: the program's tables, and the routines of settings and measures, which
 * belong to no entity. */
#include "lower/lower.h"

#include "lower/effects.h"
#include "lower/footprint.h"
#include "lower/lowering.h"
#include "lower/network.h"
#include "lower/order.h"
#include "lower/phases.h"
#include "lower/warp.h"
#include "model/agent.h"

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t stencil_size(const Lowering *lowering, const Topology *topology)
{
    enum { WIDEST = 2 }; /* A wider neighbourhood is not worth unrolling. */
    const Expr *setting = topology->radius ? lowering->tree->settings[topology->radius - 1] : NULL;
    int64_t radius = !setting ? 1 : setting->kind == EXPR_LITERAL ? setting->value.i : 0;
    if (topology->kind != TOPOLOGY_GRID || radius < 1 || radius + topology->has_depth > WIDEST)
        return 0;
    if (topology->has_depth)
        return topology->von_neumann ? 6 : 26;
    return (uint32_t)((topology->von_neumann ? 2 : 4) * radius * (radius + 1));
}

static MachineProgram lower_machine(Lowering *lowering, uint32_t machine)
{
    if (model_is_agent(lowering->model, machine))
        return (MachineProgram){.is_agent = true};
    const Machine *declared = &lowering->machines[machine];
    MachineProgram lowered = {.init = lower_init(lowering, machine)};
    lowered.on_create = lower_on_create(lowering, machine);
    lowered.arm = lower_arm(lowering, machine);
    lowered.step = lower_step(lowering, machine);
    lowered.is_spawned = lowering->is_spawned[machine];
    const Topology *topology = &lowering->model->populations[machine].topology;
    lowered.stencil = stencil_size(lowering, topology);
    lowered.has_depth = topology->has_depth;
    for (uint32_t i = 0; i < declared->state_count; i++)
        lowered.has_passive |= lowering->model->schema.states[declared->first_state + i].passive;
    return lowered;
}

/* The states in which a message is dropped, and nothing else happens. If any of the route's drops
 * are ignored, all the screened ones must be, even of an entity that is gone by its turn. */
static uint64_t screened_states(const Lowering *lowering, uint32_t route)
{
    const Model *model = lowering->model;
    const RouteCode *code = &lowering->tree->routes[route];
    uint32_t recipient = model->schema.routes[route].recipient;
    const Machine *machine = &lowering->machines[recipient];
    const bool *ignored = model->observers.ignored ? model->observers.ignored[route] : NULL;
    if (code->fallback || machine->state_count >= 64 || model->schema.routes[route].watched ||
        model->resources.count > 0 || model_is_agent(model, recipient) ||
        (ignored && machine->droppable && !ignored[machine->state_count]))
        return 0;
    uint64_t states = 0;
    for (uint32_t i = 0; i < machine->state_count; i++)
        states |= (uint64_t)(!ignored || ignored[i]) << i;
    for (uint32_t i = 0; i < code->group_count; i++)
        states &= ~(UINT64_C(1) << (code->groups[i].state - machine->first_state));
    return states;
}

static RouteProgram lower_route(Lowering *lowering, Arena *arena, uint32_t route)
{
    const Route *routes = lowering->model->schema.routes;
    RouteProgram lowered = {.deliver = lower_delivery(lowering, route)};
    lowered.screened_states = screened_states(lowering, route);
    lowered.watched_as =
        routes[route].watched ? lowering->tree->routes[route].first_with_same_inbox : route;
    lowered.payload = arena_copy(arena, lowering->tree->routes[route].payload,
                                 routes[route].payload_count, sizeof(Type));
    lowering->emitter.failed |= !lowered.payload;
    lowering->program->payload_words =
        larger(lowering->program->payload_words, routes[route].payload_count);
    return lowered;
}

/* A routine that computes outputs. It is started only when its first output is added. */
typedef struct Outputs {
    Lowering *lowering;
    bool started;
} Outputs;

static void add_instruction(Outputs *outputs, Opcode op, const Expr *operand, uint32_t k)
{
    Lowering *lowering = outputs->lowering;
    if (!outputs->started)
        emit_routine_start(&lowering->emitter, NO_MACHINE);
    outputs->started = true;
    Reg value = lower_value(lowering, operand);
    lowering->emitter.at = operand->at;
    emit(&lowering->emitter, (PendingInstruction){.op = op, .a = value, .k = k});
    lowering->emitter.top = 0;
}

static void add_output(Outputs *outputs, const Expr *expr, uint32_t place)
{
    Program *program = outputs->lowering->program;
    add_instruction(outputs, OP_OUTPUT, expr, place);
    program->output_count = larger(program->output_count, place + 1);
}

static uint32_t end_outputs(Outputs *outputs)
{
    bool started = outputs->started;
    outputs->started = false;
    return started ? emit_routine_end(&outputs->lowering->emitter) : 0;
}

typedef enum MeasureKind { MEASURE_SERIES, MEASURE_AVERAGE, MEASURE_FINAL } MeasureKind;

typedef struct Measure {
    uint32_t partition, place;
    MeasureKind kind;
    const Expr *code;
} Measure;

static int compare_measures(const void *a, const void *b)
{
    const Measure *first = a, *second = b;
    if (first->partition != second->partition)
        return first->partition < second->partition ? -1 : 1;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return (first->place > second->place) - (first->place < second->place);
}

/* Returns the measures in the order in which they are lowered, ended by one with no code; or NULL
 * if memory runs out. */
static Measure *list_measures(const Lowering *lowering)
{
    const Observers *observers = &lowering->model->observers;
    const Tree *tree = lowering->tree;
    uint32_t finals = observers->final_count, results = finals + observers->average_count;
    size_t count = (size_t)results + observers->series_count;
    Measure *measures = calloc(count + 1, sizeof *measures);
    if (!measures)
        return NULL;
    for (uint32_t i = 0; i < results; i++)
        measures[i] = (Measure){observers->results[i].partition, i < finals ? i : i - finals,
                                i < finals ? MEASURE_FINAL : MEASURE_AVERAGE,
                                i < finals ? tree->finals[i] : tree->averages[i - finals]};
    for (uint32_t i = 0; i < observers->series_count; i++)
        measures[results + i] =
            (Measure){observers->series[i].partition, i, MEASURE_SERIES, tree->series[i]};
    qsort(measures, count, sizeof *measures, compare_measures);
    return measures;
}

/* Lowers the measures from `*next` on that have this partition and kind into one routine, and
 * returns its number. */
static uint32_t lower_measures(Lowering *lowering, const Measure **next, uint32_t partition,
                               MeasureKind kind)
{
    Outputs outputs = {.lowering = lowering};
    for (; (*next)->code && (*next)->partition == partition && (*next)->kind == kind; ++*next)
        if (kind == MEASURE_AVERAGE)
            add_instruction(&outputs, OP_AVERAGE, (*next)->code, (*next)->place);
        else
            add_output(&outputs, (*next)->code, (*next)->place);
    return end_outputs(&outputs);
}

static uint32_t lower_invariants(Lowering *lowering, uint32_t partition)
{
    const Observers *observers = &lowering->model->observers;
    Outputs outputs = {.lowering = lowering};
    for (uint32_t i = 0; i < observers->invariant_count; i++)
        if (observers->invariants[i].partition == partition)
            add_instruction(&outputs, OP_CHECK_INVARIANT, lowering->tree->invariants[i], i);
    return end_outputs(&outputs);
}

static void lower_observers(Lowering *lowering, PartitionProgram *partitions)
{
    Measure *measures = list_measures(lowering);
    const Measure *next = measures;
    lowering->emitter.failed |= !measures;
    for (uint32_t i = 0; measures && i < lowering->model->partition_count; i++) {
        lowering->has_read_turn = false;
        lowering->may_fork = true;
        partitions[i].series = lower_measures(lowering, &next, i, MEASURE_SERIES);
        partitions[i].series_read_turn = lowering->has_read_turn;
        partitions[i].averages = lower_measures(lowering, &next, i, MEASURE_AVERAGE);
        partitions[i].invariants = lower_invariants(lowering, i);
        lowering->may_fork = false;
        partitions[i].finals = lower_measures(lowering, &next, i, MEASURE_FINAL);
    }
    free(measures);
    Outputs outputs = {.lowering = lowering};
    lowering->may_fork = true;
    if (lowering->tree->stop_when) /* then there is one partition */
        add_output(&outputs, lowering->tree->stop_when, 0);
    partitions[0].stop_when = end_outputs(&outputs);
    lowering->may_fork = false;
    lower_passes(lowering);
}

static uint32_t lower_settings(Lowering *lowering)
{
    Outputs outputs = {.lowering = lowering};
    for (uint32_t i = 0; i < lowering->model->setting_count; i++)
        add_output(&outputs, lowering->tree->settings[i], i);
    return end_outputs(&outputs);
}

static orr_status lower_all(Lowering *lowering, Model *model, Error *error)
{
    const Schema *schema = &model->schema;
    Program *program = lowering->program;
    MachineProgram *machines = ARENA_NEW(&model->arena, MachineProgram, schema->machine_count);
    RouteProgram *routes = ARENA_NEW(&model->arena, RouteProgram, schema->route_count);
    PartitionProgram *partitions =
        ARENA_NEW(&model->arena, PartitionProgram, model->partition_count + 1);
    if (!program || !machines || !routes || !partitions)
        return error_no_memory(error);
    *program = (Program){.machines = machines, .routes = routes, .partitions = partitions};
    analyze_model(lowering);
    program->settings = lower_settings(lowering);
    for (uint32_t i = 0; i < schema->machine_count; i++)
        machines[i] = lower_machine(lowering, i);
    for (uint32_t i = 0; i < schema->route_count; i++)
        routes[i] = lower_route(lowering, &model->arena, i);
    lower_initial_link_values(lowering, &model->arena);
    lower_resources(lowering);
    lower_observers(lowering, partitions);
    uint32_t results = model->observers.final_count + model->observers.average_count;
    if (larger(program->output_count, results) > SCHEMA_MAX_NAMES ||
        program->payload_words > SCHEMA_MAX_NAMES || program->buffer_count > SCHEMA_MAX_NAMES)
        return error_at(error, lowering->emitter.at,
                        "the scenario has more than the limit of %d results, series, counts, "
                        "computed collections or "
                        "values in a payload",
                        SCHEMA_MAX_NAMES);
    program->staged =
        arena_copy(&model->arena, lowering->staged.items, lowering->staged.count, sizeof(uint32_t));
    program->staged_count = (uint32_t)lowering->staged.count;
    lowering->emitter.failed |= !program->staged;
    program->texts =
        arena_copy(&model->arena, lowering->texts.items, lowering->texts.count, sizeof(char *));
    lowering->emitter.failed |= !program->texts;
    model->program = program;
    mark_loops_over_near(lowering);
    pack_searched_fields(lowering, model);
    TRY(emitter_finish(&lowering->emitter, &model->arena, program, error));
    TRY(summarize_effects(model, program, error));
    TRY(find_footprints(model, machines, routes, error));
    TRY(plan_time_warp(model, program, error));
    TRY(find_phase_obstacles(model, program, machines, error));
    for (uint32_t i = 0; i < schema->machine_count; i++) {
        machines[i].stages_state = stages_state(lowering, i);
        machines[i].steps_commute = steps_commute(model, i);
    }
    return ORR_OK;
}

orr_status lower_program(Model *model, Machine *machines, const Tree *tree, Error *error)
{
    Arena scratch = {0};
    Lowering lowering = {.model = model,
                         .tree = tree,
                         .machines = machines,
                         .program = ARENA_NEW(&model->arena, Program, 1),
                         .locals = ARENA_NEW(&scratch, Reg, tree->local_count),
                         .has_few_values = ARENA_NEW(&scratch, bool, tree->local_count),
                         .arena = &model->arena,
                         .writes_per_turn = ARENA_NEW(&scratch, uint8_t, model->schema.field_count),
                         .staging = ARENA_NEW(&scratch, Staging, model->schema.field_count),
                         .is_spawned = ARENA_NEW(&scratch, bool, model->schema.machine_count),
                         .arm_labels = ARENA_NEW(&scratch, Label, model->schema.state_count)};
    emitter_init(&lowering.emitter, model->param_count);
    bool had_memory = lowering.locals && lowering.has_few_values && lowering.writes_per_turn &&
                      lowering.staging && lowering.is_spawned && lowering.arm_labels;
    orr_status status = had_memory ? lower_all(&lowering, model, error) : error_no_memory(error);
    emitter_free(&lowering.emitter);
    array_free(&lowering.arms_wanted);
    array_free(&lowering.staged);
    array_free(&lowering.passes);
    array_free(&lowering.texts);
    arena_free(&scratch);
    return status;
}
