#include "engine/due.h"

#include "engine/keyed.h"
#include "engine/shuffle.h"

/* Takes rows from the order of their ids to that of the regime, which is not `fixed`. */
static bool rearrange(Partition *part, uint32_t machine, uint32_t *rows, size_t count)
{
    if (part->spec.regime.order == ORDER_KEYED)
        return keyed_order_steps(part, machine, rows, count);
    shuffle_rows(part->runtimes[machine].shuffle_key, part->world.turn, rows, count);
    return true;
}

/* Whether the machine's due come from the agenda, and not from a list of all that are active. */
static bool is_woken(const Specialization *spec, uint32_t machine)
{
    return spec->regime.work != WORK_TURN || spec->machines[machine].is_agent;
}

/* Sorting also removes repeats. An entity that was armed for one turn, then for another, and then
 * for the first again has two entries that look valid. */
static bool sort_woken(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    size_t taken = runtime->due.count;
    if (!world_sort_rows(&part->world, &part->lane.sort_scratch, machine, runtime->due.items,
                         &runtime->due.count))
        return lane_out_of_memory(&part->lane);
    int64_t repeats = (int64_t)(taken - runtime->due.count);
    part->stale -= repeats;
    part->queued += repeats;
    part->outcome.queue.processed -= repeats;
    return true;
}

/* Who is dropped or passive follows no pattern, so neither this nor remove_passive branches on it.
 * Each writes every row, and counts only those that it keeps. */
static size_t write_live(const EntityTable *table, uint32_t *rows)
{
    size_t count = 0;
    for (size_t at = table->id_index.start; at < table->id_index.count; at++) {
        Handle who = table->id_index.items[at];
        rows[count] = handle_row(who);
        count += table->handles[handle_row(who)] == who;
    }
    return count;
}

static size_t remove_passive(const World *world, uint32_t machine, uint32_t *rows, size_t count)
{
    const uint16_t *states = world->tables[machine].state;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows[kept] = rows[i];
        kept += !world->layout.schema.states[states[row]].passive;
    }
    return kept;
}

size_t due_write_active(const Partition *part, uint32_t machine, uint32_t *rows)
{
    const EntityTable *table = &part->world.tables[machine];
    uint32_t count = table->count;
    if (world_can_drop(&part->spec.layout, machine))
        count = (uint32_t)write_live(table, rows);
    else
        for (uint32_t row = 0; row < count; row++)
            rows[row] = row;
    return part->spec.machines[machine].has_passive
               ? remove_passive(&part->world, machine, rows, count)
               : count;
}

bool due_order(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    if (UNLIKELY(shuffle_ahead_is_ready(part, machine))) {
        shuffle_ahead_take(runtime);
        return true;
    }
    if (due_is_everyone_shuffled(&part->spec, machine)) {
        shuffle_all_rows(runtime->shuffle_key, part->world.turn, runtime->due.items,
                         runtime->due.count);
        return true;
    }
    bool was_scanned = runtime->scan_turn == part->world.turn;
    if (is_woken(&part->spec, machine) && !was_scanned && !sort_woken(part, machine))
        return false;
    bool may_scan = part->spec.regime.work != WORK_TURN && !part->spec.machines[machine].is_agent;
    if (may_scan && runtime->due.count >= SCAN_LEAST_DUE && !scan_plan(part, machine))
        return false;
    return part->spec.regime.order == ORDER_FIXED || due_skips_shuffle(&part->spec, machine) ||
           rearrange(part, machine, runtime->due.items, runtime->due.count);
}

/* Gives how many of the rows come up to and including the first that fails. Those below `failed`
 * have stepped already. */
static size_t step_until_failure(Partition *part, uint32_t machine, const uint32_t *rows,
                                 uint32_t failed)
{
    Failure failure = part->lane.failure;
    const char *description = part->outcome.failure;
    part->lane.failure = (Failure){0};
    part->outcome.failure = NULL;
    size_t at = 0;
    for (; rows[at] != failed; at++)
        if (rows[at] > failed &&
            !part->backend->run(part, part->spec.machines[machine].step, rows[at]))
            return at + 1;
    part->lane.failure = failure;
    part->outcome.failure = description;
    return at + 1;
}

void due_fail_in_order(Partition *part, uint32_t machine, size_t count, uint32_t row)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    if (part->lane.failure.kind != FAILURE_OF_MODEL || part->is_view)
        return;
    if (!array_reserve(&runtime->due, count)) {
        lane_out_of_memory(&part->lane);
        return;
    }
    uint32_t *rows = runtime->due.items;
    for (uint32_t i = 0; due_is_everyone_in_order(&part->spec, machine) && i < count; i++)
        rows[i] = i;
    for (size_t i = 0; i < count; i++) /* The steps are counted again, in the right order. */
        part->lane.counters.steps -= rows[i] <= row;
    if (rearrange(part, machine, rows, count))
        part->lane.counters.steps += (int64_t)step_until_failure(part, machine, rows, row);
}

bool due_order_all(Partition *part)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        MachineRuntime *runtime = &part->runtimes[machine];
        runtime->first_new_id = part->world.tables[machine].next_id;
        if (runtime->due.count > 1 && !part->spec.machines[machine].is_agent &&
            !due_is_everyone_in_order(&part->spec, machine) && !due_order(part, machine))
            return false;
    }
    return true;
}

/* Under `delivery: step`, due_order_all has sorted all but agents, and some may since have been
 * dropped. */
bool due_discount_repeats(Partition *part)
{
    const Specialization *spec = &part->spec;
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        bool is_sorted =
            spec->regime.delivery == DELIVERY_STEP && !spec->machines[machine].is_agent;
        if (part->runtimes[machine].due.count > 1 && is_woken(spec, machine) && !is_sorted &&
            !sort_woken(part, machine))
            return false;
    }
    return true;
}
