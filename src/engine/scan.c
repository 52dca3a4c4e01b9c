#include "engine/scan.h"

#include <string.h>

#include "base/compare.h"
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
static size_t scan_rows(const EntityTable *table, int64_t turn, size_t first, size_t end,
                        uint32_t *rows)
{
    const int64_t *wake = table->wake;
    size_t found = 0;
    for (size_t row = first; row < end; row++) {
        rows[found] = (uint32_t)row;
        found += wake[row] == turn;
    }
    return found;
}

static size_t scan_ids(const EntityTable *table, int64_t turn, size_t first, size_t end,
                       uint32_t *rows)
{
    const int64_t *wake = table->wake;
    const Handle *handles = table->handles, *listed = table->id_index.items + table->id_index.start;
    size_t found = 0;
    for (size_t at = first; at < end; at++) {
        uint32_t row = rows[found] = handle_row(listed[at]);
        found += ((handles[row] ^ listed[at]) | (wake[row] ^ turn)) == 0;
    }
    return found;
}

/* So many places take about as long to scan as an entity takes to wake and step. */
enum { PLACES_A_STEP = 32 };
/* More would be held up by memory, and not by the cores. */
enum { MOST_SCANNING_LANES = 16 };

/* Each lane has a stretch of the places in the order of ids, and lists what it finds from the same
 * place of `rows` on. */
typedef struct Scan {
    const EntityTable *table;
    bool can_drop;
    int64_t turn;
    size_t places, lanes;
    uint32_t *rows;
    size_t found[MOST_SCANNING_LANES];
} Scan;

static void scan_stretch(void *context, uint32_t lane)
{
    Scan *scan = context;
    if (lane >= scan->lanes)
        return;
    size_t first = chunk_first_item(scan->places, scan->lanes, lane);
    size_t end = chunk_first_item(scan->places, scan->lanes, lane + 1);
    scan->found[lane] = (scan->can_drop ? scan_ids : scan_rows)(scan->table, scan->turn, first, end,
                                                                scan->rows + first);
}

static size_t join_stretches(const Scan *scan)
{
    size_t found = scan->found[0];
    for (size_t lane = 1; lane < scan->lanes; found += scan->found[lane++])
        memmove(scan->rows + found, scan->rows + chunk_first_item(scan->places, scan->lanes, lane),
                scan->found[lane] * sizeof *scan->rows);
    return found;
}

static bool scan_machine(const Partition *part, uint32_t machine, RowList *due)
{
    size_t places = world_id_places(&part->world, &part->spec.layout, machine);
    if (!array_reserve(due, places))
        return false;
    Team *team = partition_team_for(part, places / PLACES_A_STEP);
    Scan scan = {.table = &part->world.tables[machine],
                 .can_drop = world_can_drop(&part->spec.layout, machine),
                 .turn = part->scan_turn,
                 .places = places,
                 .lanes = (size_t)least(team_size(team), MOST_SCANNING_LANES),
                 .rows = due->items};
    team_run(team, scan_stretch, &scan);
    due->count = join_stretches(&scan);
    return true;
}

bool scan_list_due(Partition *part, int64_t *taken)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        const EntityTable *table = &part->world.tables[machine];
        RowList *due = &part->runtimes[machine].due;
        if (part->runtimes[machine].scan_turn != part->scan_turn)
            continue;
        size_t with_entry = due->count;
        if (!scan_machine(part, machine, due))
            return false;
        int64_t without_entry = (int64_t)due->count - (int64_t)with_entry;
        if (without_entry * FAIRLY_BUSY_ONE_IN < table->count)
            part->runtimes[machine].poor_scan_until = part->scan_turn + TURNS_AFTER_POOR_SCAN;
        part->stale += without_entry;
        *taken += without_entry;
    }
    return true;
}
