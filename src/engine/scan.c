#include "engine/scan.h"

#include "engine/wake.h"

/* A machine is busy in a turn if at least one of its entities in so many is due. A scan pays with
 * fewer, so long as they then need no entries; if they did, that is not tried for some turns. */
enum { BUSY_ONE_IN = 4, FAIRLY_BUSY_ONE_IN = 16, TURNS_AFTER_POOR_SCAN = 32 };

/* It takes two busy turns running. One would also fit entities that sleep and wake together. */
bool scan_plan(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    int64_t turn = part->world.turn;
    size_t one_in = turn < runtime->poor_scan_until ? BUSY_ONE_IN : FAIRLY_BUSY_ONE_IN;
    if (runtime->due.count * one_in < part->world.tables[machine].count)
        return true;
    bool was_busy = runtime->busy_turn == turn - 1;
    runtime->busy_turn = turn;
    if (!was_busy || turn >= part->last_turn)
        return true;
    Handle any = world_handle(&part->world, &part->spec.layout, machine, runtime->due.items[0]);
    if (!wake_enqueue(part, &part->spec, machine, any, turn + 1))
        return false;
    part->stale++; /* That is the spare entry. */
    runtime->scan_turn = part->scan_turn = turn + 1;
    return true;
}

/* No CPU could predict who is due, so these two store each row, and then count it or not. */
static size_t scan_rows(const EntityTable *table, int64_t turn, uint32_t *rows)
{
    const int64_t *wake = table->wake;
    size_t found = 0;
    for (uint32_t row = 0, end = table->count; row < end; row++) {
        rows[found] = row;
        found += wake[row] == turn;
    }
    return found;
}

static size_t scan_ids(const EntityTable *table, int64_t turn, uint32_t *rows)
{
    const int64_t *wake = table->wake;
    const Handle *handles = table->handles, *listed = table->id_index.items;
    size_t found = 0;
    for (size_t at = table->id_index.start, end = table->id_index.count; at < end; at++) {
        uint32_t row = rows[found] = handle_row(listed[at]);
        found += ((handles[row] ^ listed[at]) | (wake[row] ^ turn)) == 0;
    }
    return found;
}

bool scan_list_due(Partition *part, int64_t *taken)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        const EntityTable *table = &part->world.tables[machine];
        RowList *due = &part->runtimes[machine].due;
        if (part->runtimes[machine].scan_turn != part->scan_turn)
            continue;
        if (!array_reserve(due, (size_t)table->count + 1))
            return false;
        size_t found = (world_can_drop(&part->spec.layout, machine) ? scan_ids : scan_rows)(
            table, part->scan_turn, due->items);
        int64_t without_entry = (int64_t)found - (int64_t)due->count;
        if (without_entry * FAIRLY_BUSY_ONE_IN < table->count)
            part->runtimes[machine].poor_scan_until = part->scan_turn + TURNS_AFTER_POOR_SCAN;
        due->count = found;
        part->stale += without_entry;
        *taken += without_entry;
    }
    return true;
}
