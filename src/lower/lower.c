/* Lowers a whole model. It has each routine emitted, fills the program's tables, and then runs the
 * analyses of the finished code. */
#include "lower/lower.h"

#include "lower/effects.h"
#include "lower/footprint.h"
#include "lower/lowering.h"
#include "lower/order.h"
#include "lower/phases.h"
#include "lower/warp.h"
#include "model/agent.h"

/* How many neighbours a cell in the interior has, or 0 if native code is not to rely on that. */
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

static RouteProgram lower_route(Lowering *lowering, uint32_t route)
{
    const Route *routes = lowering->model->schema.routes;
    RouteProgram lowered = {.deliver = lower_delivery(lowering, route)};
    lowered.screened_states = screened_states(lowering, route);
    lowered.watched_as =
        routes[route].watched ? lowering->tree->routes[route].first_with_same_inbox : route;
    lowered.payload = arena_copy(lowering->arena, lowering->tree->routes[route].payload,
                                 routes[route].payload_count, sizeof(Type));
    lowering->emitter.failed |= !lowered.payload;
    if (lowering->program->payload_words < routes[route].payload_count)
        lowering->program->payload_words = routes[route].payload_count;
    return lowered;
}

static orr_status finish_code(Lowering *lowering, Model *model, Error *error)
{
    Program *program = lowering->program;
    if (program->output_count > SCHEMA_MAX_NAMES ||
        first_tally_result(&model->observers) > SCHEMA_MAX_NAMES ||
        program->payload_words > SCHEMA_MAX_NAMES || program->buffer_count > SCHEMA_MAX_NAMES)
        return error_at(error, lowering->emitter.at,
                        "the scenario has more than the limit of %d results, series, counts, "
                        "computed collections or values in a payload",
                        SCHEMA_MAX_NAMES);
    program->staged =
        arena_copy(&model->arena, lowering->staged.items, lowering->staged.count, sizeof(uint32_t));
    program->staged_count = (uint32_t)lowering->staged.count;
    program->texts =
        arena_copy(&model->arena, lowering->texts.items, lowering->texts.count, sizeof(char *));
    lowering->emitter.failed |= !program->staged || !program->texts;
    model->program = program;
    mark_loops_over_near(lowering);
    pack_searched_fields(lowering, model);
    return emitter_finish(&lowering->emitter, &model->arena, program, error);
}

/* Later analyses read what earlier ones found. `machines` and `routes` are the program's own. */
static orr_status analyze_code(const Lowering *lowering, Model *model, MachineProgram *machines,
                               RouteProgram *routes, Error *error)
{
    TRY(summarize_effects(model, lowering->program, error));
    TRY(find_footprints(model, machines, routes, error));
    TRY(plan_time_warp(model, lowering->program, error));
    TRY(find_phase_obstacles(model, lowering->program, machines, error));
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        machines[i].stages_state = stages_state(lowering, i);
        machines[i].steps_commute = steps_commute(model, i);
    }
    return ORR_OK;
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
        routes[i] = lower_route(lowering, i);
    lower_initial_link_values(lowering);
    lower_resources(lowering);
    lower_observers(lowering, partitions);
    TRY(finish_code(lowering, model, error));
    return analyze_code(lowering, model, machines, routes, error);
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
