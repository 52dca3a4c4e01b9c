/* One turn after another.
 *
 * Where time is fine, most turns have one entry and no other. Such a *lone turn* has nothing to
 * list, order, prefetch or share out, and those would be most of its cost. So it takes a short
 * path, which leaves exactly what turn_open and turn_execute would. */
#ifndef ORRERY_ENGINE_TURN_LOOP_H
#define ORRERY_ENGINE_TURN_LOOP_H

#include "engine/turn.h"

/* The file that includes this defines these too. The first executes the step of one entity. */
ALWAYS_INLINE bool step_one(Partition *part, const Specialization *spec, uint32_t machine,
                            uint32_t row);
/* turn_open and turn_execute, which a native model keeps apart from the code of lone turns. */
static bool open_turn(Partition *part, int64_t until, bool *opened);
static bool execute_turn(Partition *part);

/* After a turn with so many entries, it is not worth asking whether the next is a lone one. */
enum { CROWDED_TURN = 4 };

/* Where the loop is to return: at the close of the turn `until`, or of that in which the steps,
 * deliveries and turns since it started reach the effort. */
typedef struct TurnBudget {
    int64_t until;
    int64_t work; /* what Counters may reach; each turn takes one from it */
} TurnBudget;

ALWAYS_INLINE TurnBudget turn_budget(const Partition *part, int64_t until, int64_t effort)
{
    int64_t done = counters_work(&part->lane.counters);
    return (TurnBudget){until < part->last_turn ? until : part->last_turn,
                        effort > INT64_MAX - done ? INT64_MAX : done + effort};
}

/* `stop_when` lowers the last turn to the present one. */
ALWAYS_INLINE bool turn_is_last(const Partition *part, const Specialization *spec,
                                const TurnBudget *budget)
{
    return part->world.turn >= budget->until ||
           (observers_of(part, spec)->stop_when && part->world.turn >= part->last_turn) ||
           counters_work(&part->lane.counters) >= budget->work ||
           flag_is_set(&part->lane.pause_requested);
}

/* Delivers for as long as each depth has one envelope, and leaves the rest to `drain`. */
ALWAYS_INLINE bool lone_drain(Partition *part, const Specialization *spec)
{
    ValueArray *outbox = &part->lane.outbox;
    if (spec->layout.schema.route_count == 0 || outbox->count == 0)
        return true;
    part->first_generation = part->generation + 1;
    int64_t depth = 0;
    do {
        if (UNLIKELY(outbox->count != spec->width || depth > spec->regime.max_cascade_depth))
            return drain(part, depth);
        Value words[LONE_MAX_WIDTH]; /* A copy, as what the handler sends takes its place. */
        entry_copy((Entry *)words, (const Entry *)outbox->items, spec->width);
        outbox->count = 0;
        part->generation++;
        part->envelopes--;
        depth++;
        if (UNLIKELY(!lane_may_continue(&part->lane) || !deliver(part, spec, (Entry *)words)))
            return false;
    } while (outbox->count > 0);
    return true;
}

/* `entry` is good until the agenda's next push. */
ALWAYS_INLINE bool lone_execute(Partition *part, const Specialization *spec, const Entry *entry)
{
    if (!turn_skip_to(part, spec, agenda_now(&part->agenda), true))
        return false;
    if (spec->layout.schema.route_count == 0 || entry_tag(entry) & TAG_WAKE) {
        part->lane.counters.steps++;
        if (UNLIKELY(
                !step_one(part, spec, entry_tag(entry) & TAG_INDEX, handle_row(entry->target))))
            return false;
    } else if (UNLIKELY(!due_take_envelope(part, spec, entry))) {
        return lane_out_of_memory(&part->lane);
    }
    return lone_drain(part, spec) && turn_end(part, spec);
}

typedef enum LoneResult { LONE_FAILED, LONE_WAS_LAST, LONE_NO_MORE } LoneResult;

/* After LONE_NO_MORE the agenda may be ahead of the clock, so turn_open must come next. */
ALWAYS_INLINE LoneResult lone_turns(Partition *part, const Specialization *spec, TurnBudget *budget)
{
    if (part->branch.opens_turn || part->parallel_from <= 1 || scan_is_planned(part))
        return LONE_NO_MORE;
    while (LIKELY(part->activations.count == 0)) {
        const Entry *entry;
        SeekResult found = due_take_lone(part, spec, budget->until, &entry);
        if (UNLIKELY(found == SEEK_NOTHING))
            break;
        if (UNLIKELY(found == SEEK_FOUND ? !lone_execute(part, spec, entry)
                                         : !lane_out_of_memory(&part->lane)))
            return LONE_FAILED;
        budget->work--;
        if (UNLIKELY(turn_is_last(part, spec, budget)))
            return LONE_WAS_LAST;
    }
    return LONE_NO_MORE;
}

/* A view executes the turn that it is in. */
ALWAYS_INLINE bool turn_loop(Partition *part, const Specialization *spec, int64_t until,
                             int64_t effort)
{
    bool opened = part->world.turn < 0 || part->is_view;
    if (part->world.turn < 0) {
        part->world.turn = 0;
        if (!population_create(part))
            return false;
    }
    bool may_be_lone = spec->has_lone_turns;
    for (TurnBudget budget = turn_budget(part, until, effort > 0 ? effort : 1);; budget.work--) {
        if (opened && !execute_turn(part))
            return false;
        if (turn_is_last(part, spec, &budget))
            return true;
        LoneResult lone = may_be_lone ? lone_turns(part, spec, &budget) : LONE_NO_MORE;
        if (lone != LONE_NO_MORE)
            return lone == LONE_WAS_LAST;
        int64_t processed = part->outcome.queue.processed;
        if (!open_turn(part, budget.until, &opened))
            return false;
        may_be_lone =
            spec->has_lone_turns && part->outcome.queue.processed - processed < CROWDED_TURN;
    }
}

#endif
