#include "compile/parallel_plan.h"

#include <string.h>

#include "base/array.h"
#include "model/agent.h"

typedef struct Planner {
    const Model *model;
    const Program *program;
    uint32_t partition;
    Arena *arena;
    ARRAY(PlannedPhase) phases;
    bool has_parallel_turns, failed;
} Planner;

/* Handlers of one message from several senders are listed once. */
static void add_phase(Planner *planner, const char *name, Obstacle obstacle)
{
    for (size_t i = 0; name && i < planner->phases.count; i++)
        if (planner->phases.items[i].obstacle.kind == obstacle.kind &&
            strcmp(planner->phases.items[i].name, name) == 0)
            return;
    planner->failed |= !name || !array_push(&planner->phases, (PlannedPhase){name, obstacle});
}

static Obstacle obstacle_to(const Planner *planner, uint32_t machine, uint32_t routine)
{
    return model_is_agent(planner->model, machine) ? (Obstacle){OBSTACLE_AGENT, NO_SITE}
                                                   : planner->program->obstacles[routine];
}

static Obstacle obstacle_to_making(const Planner *planner, uint32_t machine)
{
    const MachineProgram *program = &planner->program->machines[machine];
    const uint32_t routines[] = {program->on_create, program->arm};
    for (size_t i = 0; i < LENGTH_OF(routines); i++)
        if (obstacle_to(planner, machine, routines[i]).kind != OBSTACLE_NONE)
            return obstacle_to(planner, machine, routines[i]);
    return planner->program->init_obstacles[machine];
}

static void add_machine(Planner *planner, uint32_t machine)
{
    const char *name = planner->model->schema.machines[machine].name;
    const MachineProgram *program = &planner->program->machines[machine];
    add_phase(planner, arena_format(planner->arena, "making %s", name),
              obstacle_to_making(planner, machine));
    if (program->step || program->is_agent)
        add_phase(planner, arena_format(planner->arena, "steps of %s", name),
                  obstacle_to(planner, machine, program->step));
    planner->has_parallel_turns |= program->steps_in_parallel;
}

static void add_route(Planner *planner, uint32_t index)
{
    const Schema *schema = &planner->model->schema;
    const Route *route = &schema->routes[index];
    Obstacle obstacle =
        obstacle_to(planner, route->recipient, planner->program->routes[index].deliver);
    add_phase(planner,
              arena_format(planner->arena, "'%s' to %s", route->name,
                           schema->machines[route->recipient].name),
              obstacle);
    planner->has_parallel_turns |= obstacle.kind == OBSTACLE_NONE;
}

static bool is_ours(const Planner *planner, uint32_t machine)
{
    return machine != NO_MACHINE &&
           planner->model->schema.machines[machine].partition == planner->partition;
}

/* What the routines that run in a frozen world leave for the commit. */
typedef struct Commit {
    bool has_writes;
    Obstacle obstacle;
} Commit;

static void note_deferred_writes(const Planner *planner, uint32_t routine, Commit *commit)
{
    const Routine *code = &planner->program->routines[routine];
    for (uint32_t site = code->start; site < code->end && !commit->obstacle.kind; site++) {
        const Instruction *at = &planner->program->code[site];
        commit->has_writes |= at->op == OP_DEFER || at->op == OP_SPAWN;
        if (at->op == OP_SPAWN)
            commit->obstacle = (Obstacle){OBSTACLE_SHARED_COMMIT, site};
        else if (at->op == OP_DEFER && write_obstacle(&planner->model->schema, at + 1))
            commit->obstacle = (Obstacle){OBSTACLE_SHARED_COMMIT, site + 1};
    }
}

/* `on_create` is frozen only within a spawn, which is an obstacle already. */
static void add_commit(Planner *planner)
{
    const Schema *schema = &planner->model->schema;
    bool all_sync = planner->model->regime.update == UPDATE_SYNC;
    Commit commit = {.obstacle = {OBSTACLE_NONE, NO_SITE}};
    for (uint32_t i = 0; i < schema->machine_count; i++)
        if (is_ours(planner, i) && (all_sync || schema->machines[i].is_sync))
            note_deferred_writes(planner, planner->program->machines[i].step, &commit);
    for (uint32_t i = 0; all_sync && i < schema->route_count; i++)
        if (is_ours(planner, schema->routes[i].recipient))
            note_deferred_writes(planner, planner->program->routes[i].deliver, &commit);
    if (commit.has_writes)
        add_phase(planner, "commit", commit.obstacle);
}

static void add_measures(Planner *planner, const char *name, uint32_t routine)
{
    const Program *program = planner->program;
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++) {
        const Instruction *at = &program->code[site];
        if (at->op == OP_FORK_PASS) {
            uint32_t pass = program->first_pass + (uint32_t)program->registers[at->b].i;
            add_phase(planner, name, program->obstacles[pass]);
            planner->has_parallel_turns |= program->obstacles[pass].kind == OBSTACLE_NONE;
            site = at->target;
        } else if (at->op == OP_OPEN_ENTITIES || at->op == OP_STASH_STATE ||
                   at->op == OP_SUBSET_MEMBER) {
            add_phase(planner, name, (Obstacle){OBSTACLE_MEASURE_PASS, site});
        }
    }
}

static void list_phases(Planner *planner)
{
    const Schema *schema = &planner->model->schema;
    for (uint32_t i = 0; i < schema->machine_count; i++)
        if (is_ours(planner, i))
            add_machine(planner, i);
    for (uint32_t i = 0; i < schema->route_count; i++)
        if (is_ours(planner, schema->routes[i].recipient))
            add_route(planner, i);
    add_commit(planner);
    const PartitionProgram *measures = &planner->program->partitions[planner->partition];
    add_measures(planner, "series", measures->series);
    add_measures(planner, "time averages", measures->averages);
    add_measures(planner, "invariants", measures->invariants);
    add_measures(planner, "stop_when", measures->stop_when);
}

bool parallel_plan(const Model *model, uint32_t partition, Arena *arena, ParallelPlan *plan)
{
    Planner planner = {
        .model = model, .program = model->program, .partition = partition, .arena = arena};
    list_phases(&planner);
    ParallelMethod by_phases = planner.has_parallel_turns ? PARALLEL_PHASES : PARALLEL_OFF;
    *plan =
        (ParallelPlan){.method = model_prefers_warp(model, partition) ? PARALLEL_WARP : by_phases,
                       .to_warp = model->program->warp_plans[partition].obstacle,
                       .phases = arena_copy(arena, planner.phases.items, planner.phases.count,
                                            sizeof(PlannedPhase)),
                       .phase_count = planner.phases.count};
    array_free(&planner.phases);
    return !planner.failed && plan->phases;
}

const char *obstacle_place(const Model *model, Obstacle obstacle, Arena *arena)
{
    Position at =
        obstacle.site == NO_SITE ? (Position){0} : model->program->positions[obstacle.site];
    return at.source ? arena_format(arena, "%s:%u:%u", at.source->path, at.line, at.column) : "";
}
