/* The turn, written once for both back ends. The file that includes this defines the functions
 * declared first: the interpreter with calls into its loop, a native model with its own code.
 *
 * A lane does its share of a phase by executing a turn on its view, in which only that share is due
 * and all else is skipped. So a model's code is compiled once, for one thread and for many. */
#ifndef ORRERY_ENGINE_TURN_H
#define ORRERY_ENGINE_TURN_H

#include "engine/agent/agent.h"
#include "engine/due.h"
#include "engine/kernel.h"
#include "engine/keyed.h"
#include "engine/observe.h"
#include "engine/parallel/phases.h"
#include "engine/population.h"
#include "engine/prefetch.h"
#include "engine/resource/state.h"
#include "engine/screen.h"
#include "engine/spawn.h"
#include "engine/sync.h"
#include "world/links.h"
#include "world/space.h"

/* These call turn_step_due and turn_deliver, with a constant machine or route if they can. */
ALWAYS_INLINE bool step_machines(Partition *part, const Specialization *spec);
ALWAYS_INLINE bool deliver(Partition *part, const Specialization *spec, const Entry *envelope);
/* Backend.drain. It is not inline, so the handlers are compiled once for all its callers. */
static bool drain(Partition *part, int64_t depth);
/* Backend.run, with no call if the routine is a constant. */
ALWAYS_INLINE bool run_known(Partition *part, uint32_t routine, Handle self);

/* How many steps may pass between two checks for an interrupt. A check before each would keep the C
 * compiler from moving loads out of the loop. */
enum { STEPS_UNCHECKED = 256 };

/* Delivers what has been sent so far, if the regime does not leave that until all have stepped. */
ALWAYS_INLINE bool turn_drain_early(Partition *part, const Specialization *spec)
{
    return spec->regime.delivery != DELIVERY_STEP || part->lane.outbox.count == 0 ||
           part->is_view || drain(part, 0);
}

/* For a failure at the step numbered `at` of `count`, all of which were counted beforehand. */
ALWAYS_INLINE bool turn_abandon_steps(Partition *part, const Specialization *spec, uint32_t machine,
                                      size_t at, size_t count, uint32_t row)
{
    part->lane.counters.steps -= (int64_t)(count - at - 1);
    if (due_skips_shuffle(spec, machine))
        due_fail_in_order(part, machine, count, row);
    return false;
}

/* Steps the due entities, which are in their order. An entity changes and drops only itself, so all
 * who were due when the turn opened still are, unless handlers have run since. */
ALWAYS_INLINE bool turn_step_rows(Partition *part, const Specialization *spec, uint32_t machine,
                                  EntityRoutine *step, Kernel *kernel)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    bool in_order = due_is_everyone_in_order(spec, machine);
    bool by_step = spec->regime.delivery == DELIVERY_STEP;
    const uint32_t *rows = runtime->due.items;
    size_t first = spec->machines[machine].steps_in_parallel ? runtime->due_from : 0;
    size_t count = runtime->due.count;
    size_t fetched = !in_order && part->world.live >= PREFETCH_FROM_LIVE ? count : 0;
    bool in_large_space =
        spec->layout.schema.machines[machine].space && part->world.live >= PREFETCH_FROM_LIVE;
    runtime->due.count = 0;
    part->lane.counters.steps += (int64_t)(count - first);
    if (kernel && !in_order) {
        uint32_t at =
            kernel_step_listed(part, spec, machine, (uint32_t)first, (uint32_t)count, step, kernel);
        return at == count || turn_abandon_steps(part, spec, machine, at, count, rows[at]);
    }
    if (kernel) {
        uint32_t reached =
            kernel_step_all(part, spec, machine, (uint32_t)first, (uint32_t)count, step, kernel);
        return reached == count || turn_abandon_steps(part, spec, machine, reached, count, reached);
    }
    for (size_t i = first, end = 0; i < count;) {
        if (end > 0 && !lane_may_continue(&part->lane))
            return turn_abandon_steps(part, spec, machine, i, count,
                                      in_order ? (uint32_t)i : rows[i]);
        for (end = count - i > STEPS_UNCHECKED ? i + STEPS_UNCHECKED : count; i < end; i++) {
            if (i + PREFETCH_DISTANCE < fetched)
                prefetch_due(part, spec, machine, rows + i);
            if (in_large_space && i + PREFETCH_DISTANCE < count)
                prefetch_space(part, machine, in_order ? NULL : rows, i);
            uint32_t row = in_order ? (uint32_t)i : rows[i];
            if (by_step && !due_still(part, spec, machine, row)) {
                part->lane.counters.steps--;
                continue;
            }
            if (UNLIKELY(
                    !step(part, world_handle(&part->world, &spec->layout, machine, row), NULL) ||
                    (by_step && !part->frozen && !turn_drain_early(part, spec))))
                return turn_abandon_steps(part, spec, machine, i, count, row);
        }
    }
    return true;
}

/* Stage 4 for one machine. The steps of a sync machine count as one for `delivery: step`. A view
 * has only a share of the steps, so the order, the freeze and the commit are left to the whole
 * partition. `kernel` may be NULL. */
ALWAYS_INLINE bool turn_step_due(Partition *part, const Specialization *spec, uint32_t machine,
                                 EntityRoutine *step, Kernel *kernel)
{
    if (spec->has_agents && spec->machines[machine].is_agent)
        return agents_step_due(part, machine);
    size_t count = part->runtimes[machine].due.count;
    if (!spec->machines[machine].step || count == 0)
        return true;
    bool is_parallel = spec->machines[machine].steps_in_parallel;
    bool is_whole = !is_parallel || LIKELY(!part->is_view);
    if (count > 1 && is_whole && spec->regime.delivery != DELIVERY_STEP &&
        !due_is_everyone_in_order(spec, machine) && !due_order(part, machine))
        return false;
    bool is_sync = spec->layout.schema.machines[machine].is_sync && is_whole;
    if (UNLIKELY(is_sync))
        sync_freeze(part, machine);
    bool stepped = is_parallel && UNLIKELY(count >= part->parallel_from)
                       ? phases_step(part, machine)
                       : turn_step_rows(part, spec, machine, step, kernel);
    return stepped && (LIKELY(!is_sync) || (sync_commit(part) && turn_drain_early(part, spec)));
}

ALWAYS_INLINE bool turn_deliver(Partition *part, const Specialization *spec, uint32_t route,
                                const Entry *envelope, EntityRoutine *handlers)
{
    return !message_is_deliverable(part, spec, route, envelope) ||
           handlers(part, envelope->target, envelope);
}

ALWAYS_INLINE bool turn_deliver_depth(Partition *part, const Specialization *spec, bool too_deep)
{
    size_t count = part->delivering.count;
    size_t ahead = PREFETCH_DELIVERY_DISTANCE * (size_t)spec->width;
    if (count == 0) /* as it may be in a view */
        return true;
    const Value *words = part->delivering.items, *end = words + count;
    const Value *fetched =
        count > ahead && part->world.live >= PREFETCH_FROM_LIVE ? end - ahead : words;
    if (UNLIKELY(count >= part->parallel_from) && !too_deep) {
        PhaseResult result = phases_deliver(part);
        if (result != PHASE_DECLINED)
            return result == PHASE_DONE;
    }
    bool marks = UNLIKELY(part->journals) && part->journals->next_mark;
    for (const Value *at = words; at < words + ahead && at < fetched; at += spec->width)
        prefetch_recipient(part, spec, (const Entry *)at);
    Screen screen = {.from = marks || too_deep ? end : words};
    for (const Value *at = words; at != end; at += spec->width) {
        if (spec->screens_messages && !screen.passed && at >= screen.from)
            screen_open(part, spec, &screen, at, end);
        if (spec->screens_messages && screen.passed)
            at = screen_skip(part, spec, &screen, at);
        else if (at < fetched)
            prefetch_recipient(part, spec, (const Entry *)(at + ahead));
        part->envelopes--;
        if (UNLIKELY(too_deep))
            message_skip(part, (const Entry *)at, ROW_CASCADE_DEPTH_EXCEEDED);
        else if (UNLIKELY(!lane_may_continue(&part->lane) ||
                          !deliver(part, spec, (const Entry *)at)))
            return false;
        if (UNLIKELY(marks))
            journals_mark(part->journals);
    }
    return true;
}

/* Makes what has been sent the depth to deliver. */
ALWAYS_INLINE bool turn_open_depth(Partition *part, const Specialization *spec)
{
    ValueArray full = part->lane.outbox;
    part->lane.outbox = (ValueArray){part->delivering.items, 0, part->delivering.capacity};
    part->delivering = full;
    part->generation++;
    return spec->regime.order != ORDER_KEYED || full.count == spec->width ||
           keyed_order_envelopes(part, &part->delivering);
}

/* Delivers messages until none is left, from `depth` on. Delivering a whole depth at a time gives
 * the same order as one first-in, first-out queue, and no envelope has to carry its depth. A view
 * delivers only what it has been given. */
ALWAYS_INLINE bool turn_drain(Partition *part, const Specialization *spec, int64_t depth)
{
    bool is_whole = LIKELY(!part->is_view);
    if (spec->layout.schema.route_count == 0 || (is_whole && part->lane.outbox.count == 0))
        return true;
    if (is_whole && depth == 0)
        part->first_generation = part->generation + 1;
    do {
        if ((is_whole && !turn_open_depth(part, spec)) ||
            !turn_deliver_depth(part, spec, depth++ > spec->regime.max_cascade_depth))
            return false;
    } while (part->lane.outbox.count > 0 && is_whole);
    return true;
}

ALWAYS_INLINE bool turn_close(Partition *part, const Specialization *spec)
{
#ifndef NDEBUG
    partition_check(part);
#endif
    if (spec->observes_turns && !observe_turn(part, spec, run_known))
        return false;
    if (UNLIKELY(part->queued > part->outcome.queue.peak_queued))
        part->outcome.queue.peak_queued = part->queued;
    if (UNLIKELY(part->stale > STALE_WAKES_IGNORED) && !wake_purge_stale(part))
        return false;
    return spec->layout.log == LOG_NONE || part->lane.log.status == ORR_OK;
}

/* Moves the clock to a turn with work, or else to the last that it skips. */
ALWAYS_INLINE bool turn_skip_to(Partition *part, const Specialization *spec, int64_t turn,
                                bool has_work)
{
    if (spec->observes_turns && UNLIKELY(observe_is_due(part, turn - has_work)) &&
        !observe_skipped_turns(part, turn - has_work))
        return false;
    part->world.turn = turn;
    return true;
}

/* Stages 1 and 2 of a turn, as docs/reference/scheduling.md numbers them. If nothing is due up to
 * `until`, the clock goes there and no turn is opened. */
ALWAYS_INLINE bool turn_open(Partition *part, const Specialization *spec, int64_t until,
                             bool *opened)
{
    bool by_one = spec->regime.clock == CLOCK_TICK || part->activations.count > 0 ||
                  UNLIKELY(part->branch.opens_turn);
    if (by_one) {
        part->branch.opens_turn = false;
        until = ++part->world.turn;
        if (part->activations.count > 0 && !spawn_activate_pending(part))
            return false;
    }
    SeekResult found = due_find(part, spec, until);
    if (UNLIKELY(found == SEEK_NO_MEMORY))
        return lane_out_of_memory(&part->lane);
    *opened = by_one || found == SEEK_FOUND;
    if (!by_one && !turn_skip_to(part, spec, *opened ? agenda_now(&part->agenda) : until, *opened))
        return false;
    for (size_t i = 0; spec->regime.work == WORK_TURN && i < part->machines.count; i++)
        if (!due_list_active(part, spec, part->machines.items[i]))
            return false;
    return true;
}

ALWAYS_INLINE bool turn_is_frozen(const Partition *part, const Specialization *spec)
{
    return spec->regime.update == UPDATE_SYNC && part->world.turn > 0;
}

/* Stage 3, and all else that comes before the steps. */
ALWAYS_INLINE bool turn_begin(Partition *part, const Specialization *spec)
{
    if (spec->has_agents && part->lane.outbox.count > 0 && !agents_deliver(part))
        return false;
    if (spec->regime.delivery == DELIVERY_STEP &&
        (!due_order_all(part) || !turn_drain_early(part, spec)))
        return false;
    if (turn_is_frozen(part, spec))
        sync_freeze(part, NO_MACHINE);
    return true;
}

/* All that comes after the drain. */
ALWAYS_INLINE bool turn_end(Partition *part, const Specialization *spec)
{
    return (!turn_is_frozen(part, spec) || sync_commit(part)) &&
           (!spec->has_resources || !resources_need_settling(part) || resources_settle(part)) &&
           turn_close(part, spec);
}

/* Stages 3 to 8. Turn 0 comes here with nobody due, and is never frozen. */
ALWAYS_INLINE bool turn_execute(Partition *part, const Specialization *spec)
{
    if (!(UNLIKELY(part->is_view) || turn_begin(part, spec)) || !step_machines(part, spec))
        return false;
    if (UNLIKELY(part->is_view))
        return drain(part, 0);
    return (part->lane.outbox.count == 0 || drain(part, 0)) && turn_end(part, spec);
}

#endif
