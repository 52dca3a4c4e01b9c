/* A partition's life: made, advanced, ended and freed. */
#include "engine/partition.h"

#include <inttypes.h>

#include "base/pages.h"
#include "engine/agent/agent.h"
#include "engine/due.h"
#include "engine/interpreter.h"
#include "engine/observe.h"
#include "engine/parallel/view.h"
#include "engine/resource/resource.h"
#include "engine/settings.h"
#include "engine/shuffle_ahead.h"
#include "engine/space.h"
#include "engine/staging.h"
#include "engine/warp/warp.h"

_Static_assert((int)WHEEL_TIERS == METRIC_TIERS && (int)WHEEL_TIER_SLOTS == METRIC_SLOTS,
               "the metrics describe the wheel");

void partition_key_streams(Partition *part, uint32_t machine, uint64_t seed)
{
    const char *name = part->model->schema.machines[machine].name;
    part->runtimes[machine].stream_key = stream_key(seed, "entity", name);
    part->runtimes[machine].shuffle_key = stream_key(seed, "shuffle", name);
}

static bool add_runtime(Partition *part, uint32_t machine)
{
    World *world = &part->world;
    MachineRuntime *runtime = &part->runtimes[machine];
    const Regime *regime = &part->spec.regime;
    partition_key_streams(part, machine, part->seed);
    runtime->max_count =
        settings_int(part->settings, part->model->populations[machine].max_count, INT64_MAX);
    return array_push(&part->machines, machine) && partition_place(part, machine) &&
           world_add_row_array(world, machine, &runtime->streams, sizeof(Stream), FILL_ANY) &&
           (regime->work == WORK_TURN ||
            world_add_row_array(world, machine, &runtime->pending, sizeof(bool), FILL_ANY)) &&
           ((regime->update == UPDATE_ASYNC && !part->model->schema.machines[machine].is_sync) ||
            world_add_row_array(world, machine, &runtime->next_state, sizeof(uint16_t), FILL_ANY));
}

static bool add_entities(Partition *part, uint32_t index)
{
    const Schema *schema = &part->model->schema;
    part->runtimes = pages_calloc_sparse(schema->machine_count + 1, sizeof *part->runtimes);
    part->guards = calloc(schema->route_count + 1, sizeof *part->guards);
    bool added = world_init(&part->world, &part->spec.layout, index) && part->runtimes &&
                 part->guards && staging_init(part);
    for (uint32_t machine = 0; added && machine < schema->machine_count; machine++)
        if (schema->machines[machine].partition == index)
            added = add_runtime(part, machine);
    for (uint32_t i = 0; added && i < schema->route_count; i++) {
        uint32_t machine = schema->routes[i].recipient;
        if (schema->routes[i].watched && part->spec.routes[i].watched_as == i &&
            schema->machines[machine].partition == index)
            added = world_add_row_array(&part->world, machine, &part->guards[i].marks,
                                        sizeof(LoopMark), 0);
    }
    return added;
}

static bool add_observers(Partition *part, uint32_t index)
{
    const Observers *observers = &part->model->observers;
    int64_t warmup = settings_int(part->settings, observers->warmup, 0);
    part->observers = &part->program->partitions[index];
    part->first_recorded = warmup > 0 ? warmup + 1 : 0;
    part->next_sample = part->observers->series ? 0 : TURN_FOREVER;
    part->outcome.every = settings_int(part->settings, observers->every, 1);
    part->outcome.results = part->results = calloc(observers->result_count + 1, sizeof(Value));
    part->outcome.series = part->series = calloc(observers->series_count + 1, sizeof(Samples));
    part->averages = calloc(observers->average_count + 1, sizeof(TimeAverage));
    part->tallies = calloc(observers->tally_count + 1, sizeof(Tally));
    if (part->spec.metrics)
        part->outcome.queue.slots = part->slot_counts = calloc(WHEEL_SLOTS, sizeof(int64_t));
    return part->results && part->series && part->averages && part->tallies &&
           (!part->spec.metrics || part->slot_counts);
}

/* The outcome of a run that cannot go on. */
static void end_failed(Partition *part)
{
    Outcome *outcome = &part->outcome;
    part->ended = outcome->failed = true;
    outcome->turn = part->world.turn < 0 ? 0 : part->world.turn;
    partition_date_failure(part, NO_MACHINE, HANDLE_NONE);
    if (!outcome->failure || !due_discount_repeats(part) || !partition_collect_warnings(part)) {
        lane_out_of_memory(&part->lane);
        outcome->failure = part->lane.failure.cause;
    }
}

/* Params that engine_check would refuse make a run that has already failed. */
static bool prepare(Partition *part, uint32_t index, const Value *params)
{
    Error error;
    if (settings_prepare(part, params) &&
        settings_check(part->model, part->settings, &error) != ORR_OK)
        lane_fail(&part->lane, "its params make a count, a topology or `turns` impossible");
    if (partition_ran_out_of_memory(part) || !add_entities(part, index) || !resources_init(part) ||
        (part->spec.has_agents && !agents_init(part, params)))
        return false;
    part->lane.durations.rounding = calloc(part->model->rounded_count + 1, sizeof(RoundingTotals));
    if (!part->lane.durations.rounding)
        return false;
    part->world.turn = -1;
    part->last_turn = settings_int(part->settings, part->model->turns, 0);
    return true;
}

orr_status partition_new(const Model *model, uint32_t index, const RunOptions *options,
                         Partition **partition, Error *error)
{
    Partition *part = *partition = calloc(1, sizeof *part);
    if (!part)
        return error_no_memory(error);
    part->model = model;
    part->spec = specialization_for(model, options->log, options->metrics);
    partition_set_backend(part, options->backend);
    part->print = options->print;
    part->seed = options->seed;
    part->parallel_from = SIZE_MAX;
    part->parallel.redo = options->redo;
    part->limits = model->limits;
    part->agenda.mode = model->regime.wake_queue == WAKE_QUEUE_HEAP ? AGENDA_HEAP : AGENDA_SMALL;
    part->lane.log.sink = options->sink;
    if (!prepare(part, index, options->branch ? options->branch->trunk_params : options->params) ||
        !add_observers(part, index) || !observe_init(part) ||
        (options->branch && !branch_init(part, options))) {
        partition_free(part);
        *partition = NULL;
        return error_no_memory(error);
    }
    part->world.log = &part->lane.log;
    if (part->lane.failure.kind != FAILURE_NONE)
        end_failed(part);
    return ORR_OK;
}

static void free_runtime(MachineRuntime *runtime)
{
    array_free(&runtime->due);
    shuffle_ahead_free(runtime);
    adjacency_free(&runtime->adjacency);
}

static void free_observers(Partition *part)
{
    const Observers *observers = &part->model->observers;
    for (uint32_t i = 0; part->series && i < observers->series_count; i++)
        free(part->series[i].items);
    for (uint32_t i = 0; part->tallies && i < observers->tally_count; i++)
        tally_free(&part->tallies[i]);
    free(part->results);
    free(part->series);
    free(part->averages);
    free(part->tallies);
    free(part->slot_counts);
}

void partition_free(Partition *part)
{
    if (!part)
        return;
    parallel_free(part);
    world_release(&part->world);
    agents_free(part);
    resources_free(part);
    for (size_t i = 0; i < part->machines.count; i++)
        free_runtime(&part->runtimes[part->machines.items[i]]);
    free_observers(part);
    observe_free(part);
    agenda_free(&part->agenda);
    arena_free(&part->texts);
    lane_release(&part->lane);
    array_free(&part->machines);
    array_free(&part->activations);
    array_free(&part->delivering);
    free(part->runtimes);
    free(part->guards);
    free(part->staged);
    free(part);
}

static bool finish(Partition *part)
{
    agents_publish_all(part);
    if (!observe_results(part) || !partition_collect_warnings(part))
        return false;
    part->ended = true;
    part->outcome.state_hash = world_state_hash(&part->world);
    return true;
}

/* The turn loop pauses once it has spent its effort. Giving it no more than the limit on work has
 * left makes it pause in the turn that passes the limit, so the limit costs it no test of its own.
 */
static bool run_turns(Partition *part, int64_t until, int64_t effort)
{
    Lane *lane = &part->lane;
    int64_t limit = part->limits.work;
    for (;;) {
        int64_t left = limit - counters_work(&lane->counters);
        if (left < 0)
            return lane_exceed_limit(lane, "work", limit);
        if (effort <= 0 || part->world.turn >= until || part->world.turn >= part->last_turn)
            return true;
        int64_t granted = left < effort ? left + 1 : effort;
        if (!lane_may_continue(lane) || (!part->parallel.team && !warp_leave(part)) ||
            !(part->parallel.team ? parallel_run_turns : part->backend->run_turns)(part, until,
                                                                                   granted))
            return false;
        bool paused = flag_is_set(&lane->pause_requested);
        __atomic_store_n(&lane->pause_requested, false, __ATOMIC_RELAXED);
        effort = paused ? 0 : effort - granted;
    }
}

/* A pause may not come between a branch's start and the close of its first turn, since no
 * checkpoint could tell that moment from the trunk's end. */
static bool run_branch(Partition *part, int64_t until, int64_t effort)
{
    int64_t at = part->branch.at;
    if (!run_turns(part, until < at ? until : at, effort))
        return false;
    if (until <= at || part->world.turn < at || part->last_turn == at)
        return true;
    if (!branch_start(part))
        return false;
    while (part->world.turn == at)
        if (!run_turns(part, at + 1, 1))
            return false;
    return run_turns(part, until, effort);
}

orr_status partition_advance(Partition *part, int64_t until, int64_t effort, Error *error)
{
    if (part->ended || until <= part->world.turn)
        return ORR_OK;
    part->lane.log.error = error;
    bool succeeded =
        (part->branch.params ? run_branch : run_turns)(part, until, effort > 0 ? effort : 1) &&
        (part->world.turn < part->last_turn || finish(part));
    part->outcome.turn = part->world.turn;
    if (!succeeded && part->lane.failure.kind == FAILURE_NONE)
        lane_fail(&part->lane, "its log could not be written");
    if (!succeeded)
        end_failed(part);
    if (part->ended)
        branch_end(part);
    return part->lane.log.status;
}

void partition_request_pause(Partition *part)
{
    __atomic_store_n(&part->lane.pause_requested, true, __ATOMIC_RELAXED);
}

/* The pause covers turns in which nothing steps. */
void partition_interrupt(Partition *part)
{
    __atomic_store_n(&part->lane.interrupted, true, __ATOMIC_SEQ_CST);
    views_interrupt(part);
    partition_request_pause(part);
}

/* This races with the turn loop on purpose. An aligned word is never read half written, and an
 * atomic clock would hold the compiler back everywhere that it is used. */
__attribute__((no_sanitize("thread"), noinline)) int64_t partition_peek_turn(const Partition *part)
{
    int64_t turn = *(const volatile int64_t *)&part->world.turn;
    return turn < 0 ? 0 : turn;
}

bool partition_was_interrupted(const Partition *part)
{
    return part->lane.failure.kind == FAILURE_OF_TIME;
}

void partition_set_backend(Partition *part, const Backend *backend)
{
    assert(!backend || part->spec.may_reorder == (part->spec.layout.log == LOG_NONE));
    part->backend = backend ? backend : &INTERPRETER;
}

/* Native code has its own copy of the specialization, as a constant. */
void partition_keep_order(Partition *part)
{
    part->spec.may_reorder = false;
    partition_set_backend(part, NULL);
}

int64_t partition_next_step(const Partition *part, uint32_t machine, int64_t id)
{
    const World *world = &part->world;
    if (part->spec.regime.work != WORK_TURN || part->spec.machines[machine].is_agent)
        return world_wake_of(world, machine, id);
    bool passive = part->model->schema.states[world_state_of(world, machine, id)].passive;
    return passive ? TURN_FOREVER : world->turn + 1;
}

void partition_step_entity(Partition *part, uint32_t machine, int64_t id)
{
    Handle who = world_find(&part->world, machine, id);
    if (!warp_leave(part)) {
        end_failed(part);
        return;
    }
    part->lane.counters.steps++;
    bool stepped = part->spec.machines[machine].is_agent ? agents_step_one(part, machine, who)
                                                         : interpreter_step_one(part, machine, who);
    if (!stepped || (part->observers->averages && !observe_averages(part)))
        end_failed(part);
}

const void *partition_agent(const Partition *part, uint32_t machine, int64_t id)
{
    return part->spec.machines[machine].is_agent ? agents_state(part, machine, id) : NULL;
}

bool partition_ended(const Partition *part)
{
    return part->ended;
}

bool partition_ran_out_of_memory(const Partition *part)
{
    return part->lane.failure.kind == FAILURE_OF_MEMORY;
}

int64_t partition_turn(const Partition *part)
{
    return part->world.turn;
}

int64_t partition_last_turn(const Partition *part)
{
    return part->last_turn;
}

bool partition_may_stop_early(const Partition *part)
{
    return part->observers->stop_when != 0;
}

const World *partition_world(Partition *part)
{
    agents_publish_all(part);
    return &part->world;
}

const Adjacency *partition_adjacency(const Partition *part, uint32_t machine)
{
    return &part->runtimes[machine].adjacency;
}

const Outcome *partition_outcome(Partition *part)
{
    part->outcome.counters = part->lane.counters;
    part->outcome.messages_ignored = part->lane.messages_ignored;
    return &part->outcome;
}
