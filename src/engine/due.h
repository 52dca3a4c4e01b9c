/* A turn's open: finding the turn, and who steps in it in what order. */
#ifndef ORRERY_ENGINE_DUE_H
#define ORRERY_ENGINE_DUE_H

#include "engine/post.h"

/* Far enough ahead to hide a miss, and only for machines too large for the nearest caches. */
enum { PREFETCH_DISTANCE = 8, PREFETCH_FROM_LIVE = 8192 };

ALWAYS_INLINE bool due_take_wake(Partition *part, const Entry *wake, int64_t turn, int64_t *taken)
{
    uint32_t machine = entry_tag(wake) & TAG_INDEX, row = handle_row(wake->target);
    /* A dropped entity's entry may stand in for its row's next owner, if their wakes agree. */
    if (UNLIKELY(part->world.tables[machine].wake[row] != turn)) {
        part->stale--;
        return true;
    }
    ++*taken;
    return array_push(&part->cohorts[machine].due, row);
}

ALWAYS_INLINE bool due_take_envelope(Partition *part, const Shape *shape, const Entry *envelope,
                                     int64_t *taken)
{
    Entry *posted = post_append(part, shape);
    if (UNLIKELY(!posted))
        return false;
    entry_copy(posted, envelope, shape->width);
    *taken += !(entry_tag(envelope) & TAG_JOINED);
    return true;
}

/* Moves the entries of the turn just found to the due and to the cascade queue. Returns how many
 * were not stale, or -1 when memory runs out. */
ALWAYS_INLINE int64_t due_take_all(Partition *part, const Shape *shape, int64_t turn)
{
    int64_t taken = 0;
    for (bool more = true; more;) {
        EntrySpan span;
        more = agenda_take(&part->agenda, shape->width, &span);
        for (const Entry *entry = span.first; entry != span.end;
             entry = entry_after(entry, 1, shape->width))
            if (!(entry_tag(entry) & TAG_WAKE ? due_take_wake(part, entry, turn, &taken)
                                              : due_take_envelope(part, shape, entry, &taken)))
                return -1;
    }
    part->queued -= taken;
    part->outcome.queue.processed += taken;
    return taken;
}

/* Takes the earliest turn that has a valid entry, unless it is after `limit`. */
ALWAYS_INLINE Sought due_find(Partition *part, const Shape *shape, int64_t limit)
{
    for (;;) {
        Sought sought = agenda_seek(&part->agenda, limit, shape->width);
        if (sought != SOUGHT_FOUND)
            return sought;
        int64_t taken = due_take_all(part, shape, agenda_now(&part->agenda));
        if (LIKELY(taken != 0))
            return taken > 0 ? SOUGHT_FOUND : SOUGHT_NO_MEMORY;
    }
}

/* Whether the rows due are simply 0, 1, 2, ..., in which case they are not written down. */
ALWAYS_INLINE bool due_is_everyone_in_order(const Shape *shape, uint32_t machine)
{
    return shape->regime.work == WORK_TURN && shape->regime.order == ORDER_FIXED &&
           !shape->machines[machine].has_passive && !world_can_drop(&shape->layout, machine);
}

/* Under `work: turn`, every active entity is due. */
ALWAYS_INLINE bool due_list_active(Partition *part, const Shape *shape, uint32_t machine)
{
    const Table *table = &part->world.tables[machine];
    Cohort *cohort = &part->cohorts[machine];
    if (!shape->machines[machine].step)
        return true;
    size_t count = cohort->due.count = table->count;
    if (due_is_everyone_in_order(shape, machine))
        return true;
    if (!array_reserve(&cohort->due, count))
        return partition_starve(part);
    uint32_t *rows = cohort->due.items;
    bool has_passive = shape->machines[machine].has_passive;
    if (!has_passive && !world_can_drop(&shape->layout, machine)) {
        for (uint32_t row = 0; row < count; row++)
            rows[row] = row;
        return true;
    }
    int64_t at = 0;
    count = 0;
    for (Handle who;
         (who = world_walk(&part->world, &shape->layout, machine, &at)) != HANDLE_NONE;) {
        rows[count] = handle_row(who);
        count +=
            !has_passive || !shape->layout.schema.states[table->state[handle_row(who)]].passive;
    }
    cohort->due.count = count;
    return true;
}

/* Puts two or more of the due in the order in which they step. */
bool due_order(Partition *part, uint32_t machine);

#endif
