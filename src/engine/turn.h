/* The turn, written once for both back ends. The file that includes this defines the two functions
 * declared first: the interpreter with calls into its loop, a native model with its own code. */
#ifndef ORRERY_ENGINE_TURN_H
#define ORRERY_ENGINE_TURN_H

#include "engine/agent.h"
#include "engine/birth.h"
#include "engine/due.h"
#include "engine/observe.h"
#include "engine/sync.h"

/* These call turn_step_due and turn_deliver, with a constant machine or route if they can. */
ALWAYS_INLINE bool step_machines(Partition *part, const Shape *shape);
ALWAYS_INLINE bool deliver(Partition *part, const Shape *shape, const Entry *envelope);

/* A machine's step, or a route's handlers. */
typedef bool EntityRoutine(Partition *part, Handle self, const Entry *envelope);

ALWAYS_INLINE void prefetch_entity(const Partition *part, const Shape *shape, uint32_t machine,
                                   const Footprint *footprint, uint32_t row)
{
    if (footprint->draws)
        __builtin_prefetch(part->cohorts[machine].streams + row, 1);
    if (footprint->reads_state)
        __builtin_prefetch(part->world.tables[machine].state + row, 1);
    if (footprint->arms)
        __builtin_prefetch(part->world.tables[machine].wake + row, 1);
    if (footprint->reads_network)
        __builtin_prefetch(part->cohorts[machine].adjacency.starts + row);
    for (uint32_t i = 0; i < footprint->field_count; i++) {
        const Column *column = &part->world.columns[footprint->fields[i]];
        bool narrow = shape->layout.schema.fields[footprint->fields[i]].type.kind == TYPE_BOOL;
        __builtin_prefetch(narrow ? (void *)(column->bools + row) : column->values + row, 1);
    }
}

/* Where an entity's neighbours are listed is itself a miss, so they are fetched in a second stage.
 */
ALWAYS_INLINE void prefetch_due(const Partition *part, const Shape *shape, uint32_t machine,
                                const uint32_t *rows)
{
    const Footprint *footprint = &shape->machines[machine].footprint;
    const Adjacency *network = &part->cohorts[machine].adjacency;
    prefetch_entity(part, shape, machine, footprint, rows[PREFETCH_DISTANCE]);
    if (footprint->reads_network)
        __builtin_prefetch(network->ids + network->starts[rows[PREFETCH_DISTANCE / 2]]);
}

/* An entity changes and drops only itself, so whoever was due at the open still is. */
ALWAYS_INLINE bool turn_step_due(Partition *part, const Shape *shape, uint32_t machine,
                                 EntityRoutine *step)
{
    if (shape->has_agents && shape->machines[machine].is_agent)
        return agents_step_due(part, machine);
    Cohort *cohort = &part->cohorts[machine];
    if (!shape->machines[machine].step || cohort->due.count == 0)
        return true;
    bool in_order = due_is_everyone_in_order(shape, machine);
    size_t fetched = 0;
    if (!in_order && cohort->due.count > 1) {
        if (!due_order(part, machine))
            return false;
        fetched = part->world.live >= PREFETCH_FROM_LIVE ? cohort->due.count : 0;
    }
    const uint32_t *rows = cohort->due.items;
    size_t count = cohort->due.count;
    cohort->due.count = 0;
    part->outcome.counters.steps += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < fetched)
            prefetch_due(part, shape, machine, rows + i);
        uint32_t row = in_order ? (uint32_t)i : rows[i];
        if (UNLIKELY(!step(part, world_handle(&part->world, &shape->layout, machine, row), NULL))) {
            part->outcome.counters.steps -= (int64_t)(count - i - 1);
            return false;
        }
    }
    return true;
}

ALWAYS_INLINE bool turn_deliver(Partition *part, const Shape *shape, uint32_t route,
                                const Entry *envelope, EntityRoutine *handlers)
{
    return !post_admits(part, shape, route, envelope) || handlers(part, envelope->target, envelope);
}

ALWAYS_INLINE void prefetch_recipient(const Partition *part, const Shape *shape,
                                      const Entry *envelope)
{
    uint32_t route = shape->layout.schema.route_count > 1 ? envelope_route(envelope) : 0;
    if (envelope->target != HANDLE_NONE)
        prefetch_entity(part, shape, shape->layout.schema.routes[route].recipient,
                        &shape->routes[route].footprint, handle_row(envelope->target));
}

ALWAYS_INLINE bool turn_deliver_depth(Partition *part, const Shape *shape, bool too_deep)
{
    const Value *words = part->delivering.items;
    size_t count = part->delivering.count, ahead = PREFETCH_DISTANCE * (size_t)shape->width;
    size_t fetched = part->world.live >= PREFETCH_FROM_LIVE ? count : 0;
    for (size_t at = 0; at < count; at += shape->width) {
        if (at + ahead < fetched)
            prefetch_recipient(part, shape, (const Entry *)(words + at + ahead));
        part->envelopes--;
        if (UNLIKELY(too_deep))
            post_skip(part, (const Entry *)(words + at), ROW_CASCADE_DEPTH_EXCEEDED);
        else if (UNLIKELY(!deliver(part, shape, (const Entry *)(words + at))))
            return false;
    }
    return true;
}

/* First in, first out is the same as a depth at a time, so no envelope need carry its depth. */
ALWAYS_INLINE bool turn_drain(Partition *part, const Shape *shape)
{
    if (shape->layout.schema.route_count == 0 || part->posted.count == 0)
        return true;
    part->first_generation = part->generation + 1;
    for (int64_t depth = 0; part->posted.count > 0; depth++) {
        Words full = part->posted;
        part->posted = (Words){part->delivering.items, 0, part->delivering.capacity};
        part->delivering = full;
        part->generation++;
        if (!turn_deliver_depth(part, shape, depth > shape->regime.max_cascade_depth))
            return false;
    }
    return true;
}

ALWAYS_INLINE bool turn_close(Partition *part, const Shape *shape)
{
    if (shape->watches_turns && !observe_turn(part))
        return false;
    QueueMetrics *metrics = &part->outcome.queue;
    metrics->peak_queued =
        part->queued > metrics->peak_queued ? part->queued : metrics->peak_queued;
    if (UNLIKELY(part->stale > STALE_WAKES_IGNORED) && !wake_sweep(part))
        return false;
    return shape->layout.log == LOG_NONE || part->world.sink_status == ORR_OK;
}

/* Stages 1 and 2. If nothing is due up to `until`, the clock goes there and nothing opens. */
ALWAYS_INLINE bool turn_open(Partition *part, const Shape *shape, int64_t until, bool *opened)
{
    bool by_one = shape->regime.clock == CLOCK_TICK || part->activations.count > 0;
    if (by_one) {
        until = ++part->world.turn;
        if (part->activations.count > 0 && !birth_activate_pending(part))
            return false;
    }
    Sought sought = due_find(part, shape, until);
    if (UNLIKELY(sought == SOUGHT_NO_MEMORY))
        return partition_starve(part);
    *opened = by_one || sought == SOUGHT_FOUND;
    if (!by_one) {
        int64_t turn = *opened ? agenda_now(&part->agenda) : until, last_skipped = turn - *opened;
        if (shape->watches_turns && part->next_sample <= last_skipped &&
            !observe_series(part, last_skipped))
            return false;
        part->world.turn = turn;
    }
    for (size_t i = 0; shape->regime.work == WORK_TURN && i < part->machines.count; i++)
        if (!due_list_active(part, shape, part->machines.items[i]))
            return false;
    return true;
}

/* Stages 3 to 8. Turn 0 comes here with nobody due, and is never frozen. */
ALWAYS_INLINE bool turn_execute(Partition *part, const Shape *shape)
{
    if (shape->has_agents && part->posted.count > 0 && !agents_deliver(part))
        return false;
    bool sync = shape->regime.update == UPDATE_SYNC && part->world.turn > 0;
    if (sync)
        sync_freeze(part);
    return step_machines(part, shape) && turn_drain(part, shape) && (!sync || sync_commit(part)) &&
           turn_close(part, shape);
}

ALWAYS_INLINE int64_t work_done(const Partition *part)
{
    return part->outcome.counters.steps + part->outcome.counters.messages_delivered;
}

ALWAYS_INLINE bool turn_loop(Partition *part, const Shape *shape, int64_t until, int64_t effort)
{
    bool opened = part->world.turn < 0;
    if (opened) {
        part->world.turn = 0;
        if (!birth_populate(part))
            return false;
    }
    for (int64_t before = work_done(part);; before--) {
        if (opened && !turn_execute(part, shape))
            return false;
        int64_t end = until < part->last_turn ? until : part->last_turn;
        if (part->world.turn >= end || (opened && work_done(part) - before >= effort))
            return true;
        if (!turn_open(part, shape, end, &opened))
            return false;
    }
}

#endif
