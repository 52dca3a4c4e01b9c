/* Opening a turn: finding the next turn with work, who is due in it, and their order. */
#ifndef ORRERY_ENGINE_DUE_H
#define ORRERY_ENGINE_DUE_H

#include "engine/messages.h"
#include "engine/scan.h"
#include "engine/shuffle_ahead.h"

/* Only the row and the turn are compared. So an entry left by a dropped entity may wake the row's
 * next owner, but only in a turn in which that one is due anyway. */
ALWAYS_INLINE bool due_is_stale(const Partition *part, const Entry *wake, int64_t turn)
{
    return part->world.tables[entry_tag(wake) & TAG_INDEX].wake[handle_row(wake->target)] != turn;
}

ALWAYS_INLINE bool due_take_wake(Partition *part, const Entry *wake, int64_t turn, int64_t *taken)
{
    if (UNLIKELY(due_is_stale(part, wake, turn))) {
        part->stale--;
        return true;
    }
    ++*taken;
    return array_push(&part->runtimes[entry_tag(wake) & TAG_INDEX].due, handle_row(wake->target));
}

ALWAYS_INLINE bool due_take_envelope(Partition *part, const Specialization *spec,
                                     const Entry *envelope)
{
    Entry *outbox = outbox_append(part, spec);
    if (LIKELY(outbox))
        entry_copy(outbox, envelope, spec->width);
    return outbox != NULL;
}

ALWAYS_INLINE bool due_take_entry(Partition *part, const Specialization *spec, const Entry *entry,
                                  int64_t turn, int64_t *taken)
{
    if (entry_tag(entry) & TAG_WAKE)
        return due_take_wake(part, entry, turn, taken);
    *taken += !(entry_tag(entry) & TAG_JOINED);
    return due_take_envelope(part, spec, entry);
}

ALWAYS_INLINE void due_count_taken(Partition *part, int64_t taken)
{
    part->queued -= taken;
    part->outcome.queue.processed += taken;
}

/* Moves the entries of the turn just found to the lists of due entities and to the outbox. Returns
 * how many were not stale, or -1 when memory runs out. */
ALWAYS_INLINE int64_t due_take_all(Partition *part, const Specialization *spec, int64_t turn)
{
    int64_t taken =
        UNLIKELY(part->parallel.next_outbox.envelopes.count > 0) ? next_outbox_hand_over(part) : 0;
    for (bool more = true; more;) {
        EntrySpan span;
        more = agenda_take(&part->agenda, spec->width, &span);
        for (const Entry *entry = span.first; entry != span.end;
             entry = entry_after(entry, 1, spec->width))
            if (!due_take_entry(part, spec, entry, turn, &taken))
                return -1;
    }
    if (spec->regime.work != WORK_TURN && UNLIKELY(turn == part->scan_turn)) {
        int64_t found = 0; /* If the call had its address, `taken` would be kept in memory. */
        if (!scan_list_due(part, &found))
            return -1;
        taken += found;
    }
    due_count_taken(part, taken);
    return taken;
}

/* As agenda_take_lone, but it passes over stale wakes. */
ALWAYS_INLINE SeekResult due_take_lone(Partition *part, const Specialization *spec, int64_t limit,
                                       const Entry **entry)
{
    for (;; part->stale--) {
        SeekResult found = agenda_take_lone(&part->agenda, limit, spec->width, entry);
        if (UNLIKELY(found != SEEK_FOUND))
            return found;
        if (!(entry_tag(*entry) & TAG_WAKE) ||
            LIKELY(!due_is_stale(part, *entry, agenda_now(&part->agenda)))) {
            due_count_taken(part, 1);
            return SEEK_FOUND;
        }
    }
}

/* Takes the earliest turn that has a valid entry, unless it is after `limit`. */
ALWAYS_INLINE SeekResult due_find(Partition *part, const Specialization *spec, int64_t limit)
{
    for (;;) {
        SeekResult found = agenda_seek(&part->agenda, limit, spec->width);
        if (found != SEEK_FOUND)
            return found;
        int64_t taken = due_take_all(part, spec, agenda_now(&part->agenda));
        if (LIKELY(taken != 0))
            return taken > 0 ? SEEK_FOUND : SEEK_NO_MEMORY;
    }
}

/* Whether the order should be random or keyed, but nothing short of a failure could show that it is
 * not. After a failure, the wheel's metrics would show which wakes had been armed. */
ALWAYS_INLINE bool due_skips_shuffle(const Specialization *spec, uint32_t machine)
{
    return spec->regime.order != ORDER_FIXED && spec->may_reorder &&
           spec->machines[machine].steps_commute &&
           (spec->regime.work == WORK_TURN || !spec->metrics);
}

/* Whether the rows due are simply 0, 1, 2, ..., in which case they are not written down. */
ALWAYS_INLINE bool due_is_everyone_in_order(const Specialization *spec, uint32_t machine)
{
    return spec->regime.work == WORK_TURN &&
           (spec->regime.order == ORDER_FIXED || due_skips_shuffle(spec, machine)) &&
           !spec->machines[machine].has_passive && !world_can_drop(&spec->layout, machine);
}

/* Whether the rows due are all the rows, shuffled. Then due_order needs no list to start from. */
ALWAYS_INLINE bool due_is_everyone_shuffled(const Specialization *spec, uint32_t machine)
{
    const MachineProgram *program = &spec->machines[machine];
    return spec->regime.work == WORK_TURN && spec->regime.order == ORDER_RANDOM &&
           !due_skips_shuffle(spec, machine) && !program->is_agent && !program->has_passive &&
           !world_can_drop(&spec->layout, machine);
}

/* Writes the rows of a machine's active entities in the order of their ids, and counts them. There
 * must be room for one more than the machine has. */
size_t due_write_active(const Partition *part, uint32_t machine, uint32_t *rows);

/* Under `work: turn`, every active entity is due. */
ALWAYS_INLINE bool due_list_active(Partition *part, const Specialization *spec, uint32_t machine)
{
    const EntityTable *table = &part->world.tables[machine];
    MachineRuntime *runtime = &part->runtimes[machine];
    if (!spec->machines[machine].step)
        return true;
    size_t count = runtime->due.count = table->count;
    if (due_is_everyone_in_order(spec, machine) ||
        (UNLIKELY(runtime->shuffle_ahead) && shuffle_ahead_is_ready(part, machine)))
        return true;
    if (!array_reserve(&runtime->due, count + 1))
        return lane_out_of_memory(&part->lane);
    if (count > 1 && due_is_everyone_shuffled(spec, machine))
        return true;
    runtime->due.count = due_write_active(part, machine, runtime->due.items);
    return true;
}

/* Puts a machine's due entities, two or more, in the order in which they step. */
bool due_order(Partition *part, uint32_t machine);

/* After a failure in the step of `row`, in a machine whose shuffle was skipped: takes the steps
 * that the shuffle puts before it, so that the run has the outcome that it would have had in that
 * order. Its world may still differ: see partition_keep_order. */
COLD void due_fail_in_order(Partition *part, uint32_t machine, size_t count, uint32_t row);

/* After a failure: takes repeated wakes out of the metrics, for the machines that had yet to step.
 * How many there are depends on where the run has paused. False when memory runs out. */
bool due_discount_repeats(Partition *part);

/* Under `delivery: step` a handler can drop an entity before its machine steps, and a spawn can
 * then take its row. So the order of every machine is settled before any message is delivered. */
bool due_order_all(Partition *part);

/* Whether the entity that was due in this row when the turn opened is still there, and due. */
ALWAYS_INLINE bool due_still(const Partition *part, const Specialization *spec, uint32_t machine,
                             uint32_t row)
{
    const EntityTable *table = &part->world.tables[machine];
    if (spec->regime.work != WORK_TURN)
        return table->wake[row] == part->world.turn;
    Handle who = world_handle(&part->world, &spec->layout, machine, row);
    if (world_can_drop(&spec->layout, machine) &&
        (who == HANDLE_NONE || handle_id(who) >= part->runtimes[machine].first_new_id))
        return false;
    return !spec->machines[machine].has_passive ||
           !spec->layout.schema.states[table->state[row]].passive;
}

#endif
