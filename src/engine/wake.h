/* Wakes. The world's wake column says when each entity steps next, and the agenda is only an index
 * to it. Arming an entity again leaves its old entry on the agenda. That entry is stale, and is
 * thrown away when its turn comes or when there are many like it. */
#ifndef ORRERY_ENGINE_WAKE_H
#define ORRERY_ENGINE_WAKE_H

#include "engine/warp/post.h"

/* Replaces the agenda's wakes, and any scans, with an entry for each armed entity. The metrics see
 * none of it. */
bool wake_rebuild(Partition *part);
/* Rebuilds if stale entries outnumber entities and envelopes, so each costs O(1) on average. */
bool wake_purge_stale(Partition *part);

enum { STALE_WAKES_IGNORED = 256 };

/* All turns beyond the last that a run can have become TURN_MAX + 1, so the sum cannot overflow. */
ALWAYS_INLINE int64_t turn_after(int64_t turn, int64_t delay)
{
    uint64_t sum = (uint64_t)turn + (uint64_t)delay;
    return LIKELY(sum <= TURN_MAX) ? (int64_t)sum : TURN_MAX + 1;
}

/* The metrics come from the turn, not from the wheel's own position, so that they are the same
 * after a resume and under the heap. */
ALWAYS_INLINE void count_placement(Partition *part, const Specialization *spec, int64_t due)
{
    part->queued++;
    bool overflows = !wheel_reaches(part->world.turn, due);
    if (LIKELY(!overflows && !spec->metrics))
        return;
    uint32_t slot = overflows ? WHEEL_SLOTS : (uint32_t)wheel_slot_for(part->world.turn, due);
    if (partition_speculates(part, spec))
        warp_note(part->warp_lane, NOTE_PLACEMENT, slot, (Value){0}, (Value){0});
    else if (overflows)
        part->outcome.queue.overflowed++;
    else
        part->slot_counts[slot]++;
}

/* As agenda_push. The entry waits in a journal if other lanes share the agenda. */
ALWAYS_INLINE Entry *schedule(Partition *part, const Specialization *spec, int64_t due,
                              uint32_t tag, Handle target)
{
    if (partition_speculates(part, spec))
        return warp_post(part, spec, tag, target, due);
    return LIKELY(!part->journals) ? agenda_push(&part->agenda, due, tag, spec->width)
                                   : journal_entry(part->journals, due, tag, spec->width);
}

ALWAYS_INLINE bool wake_enqueue(Partition *part, const Specialization *spec, uint32_t machine,
                                Handle who, int64_t when)
{
    if (UNLIKELY(when > TURN_MAX)) /* It can never come, and would only crowd the agenda. */
        return true;
    if (when == part->runtimes[machine].scan_turn) { /* see engine/scan.h */
        part->stale--;
        return true;
    }
    Entry *entry = schedule(part, spec, when, TAG_WAKE | machine, who);
    if (UNLIKELY(!entry))
        return lane_out_of_memory(&part->lane);
    entry->target = who;
    return true;
}

/* Counts one of the agenda's entries as stale from now on. */
ALWAYS_INLINE void wake_mark_stale(Partition *part)
{
    part->queued--;
    part->stale++;
}

/* For a wake that is about to be replaced, or dropped with its entity. */
ALWAYS_INLINE void wake_cancel(Partition *part, int64_t when)
{
    if (when > part->world.turn && when != TURN_FOREVER)
        wake_mark_stale(part);
}

/* The only way to arm a wake, so the agenda can never miss an armed entity. The entity must have
 * no valid entry, as at the end of its step. */
ALWAYS_INLINE bool wake_arm(Partition *part, const Specialization *spec, uint32_t machine,
                            Handle who, int64_t when)
{
    assert(when > part->world.turn);
    world_set_wake(&part->world, &spec->layout, machine, who, when);
    if (when == TURN_FOREVER)
        return true;
    count_placement(part, spec, when);
    return wake_enqueue(part, spec, machine, who, when);
}

/* For an entity that may be armed already. */
ALWAYS_INLINE bool wake_rearm(Partition *part, const Specialization *spec, uint32_t machine,
                              Handle who, int64_t when)
{
    int64_t armed = part->world.tables[machine].wake[handle_row(who)];
    if (armed == when)
        return true;
    wake_cancel(part, armed);
    return wake_arm(part, spec, machine, who, when);
}

#endif
