/* Reads the finished runs in an unfinished folder's parts. It changes nothing there, so the folder
 * may have a live writer. A run's position is its number. */
#include <string.h>

#include "store/parts/encoded_block.h"
#include "store/parts/inventory_internal.h"
#include "store/reuse/old_runs.h"

typedef struct OldParts {
    OldRuns runs;
    Inventory *inventory;
    Buffer failure, encoded;
    ARRAY(LocatedBlock) chain;
    PartFile file;
    Extent decoded; /* what `block` holds; many tasks' tails share one */
    int64_t slots[METRIC_TIERS * METRIC_SLOTS];
    Planes planes;
    LogBlock block;
} OldParts;

static orr_status read_run(OldRuns *runs, uint64_t position, OldRun *run, Error *error)
{
    OldParts *parts = (OldParts *)runs;
    Inventory *inventory = parts->inventory;
    uint64_t index = inventory_next_done_run(inventory, position);
    *run = (OldRun){.position = NO_OLD_RUN};
    if (index >= inventory->experiment->run_count)
        return ORR_OK;
    RunTotals totals = {.results = inventory->run_results};
    TRY(inventory_read_run(inventory, index, &totals, error));
    *run = (OldRun){index, index, totals.counters, totals.results, NULL};
    if (!totals.failed)
        return ORR_OK;
    uint64_t first_task = index * inventory->experiment->model->partition_count;
    TRY(inventory_read_record(inventory, first_task + totals.failed_partition, error));
    parts->failure.size = 0;
    buffer_format(&parts->failure, "%s", inventory->record.outcome.failure);
    run->failure = parts->failure.bytes;
    return parts->failure.failed ? error_no_memory(error) : ORR_OK;
}

static orr_status decode(OldParts *parts, PartFileName part, Extent extent, Error *error)
{
    if (memcmp(&extent, &parts->decoded, sizeof extent) == 0)
        return ORR_OK;
    TRY(part_file_switch_to(&parts->file, parts->inventory->folder.text, part, error));
    TRY(part_file_read(&parts->file, extent, &parts->encoded, error));
    Reader encoded = {.next = parts->encoded.bytes, .left = parts->encoded.size};
    if (!encoded_block_inflate(encoded, &parts->planes))
        return part_file_damaged(&parts->file, error);
    log_block_from_planes(&parts->block, &parts->planes);
    parts->decoded = extent;
    return ORR_OK;
}

/* Passes on the log of the task that the inventory has just read. */
static orr_status read_rows(OldParts *parts, const RowSink *rows, Error *error)
{
    const Inventory *inventory = parts->inventory;
    const LocatedSpan *span = inventory->span;
    LogTail tail = inventory->record.tail;
    if ((uint64_t)tail.skip + tail.rows > LOG_BLOCK_ROWS)
        return part_file_damaged(&inventory->part, error);
    if (!array_reserve(&parts->chain, span->entry.first.blocks))
        return error_no_memory(error);
    inventory_trace_log(inventory, span->entry.first, parts->chain.items);
    for (uint64_t i = 0; i < span->entry.first.blocks; i++) {
        TRY(decode(parts, parts->chain.items[i].part, parts->chain.items[i].entry.encoded, error));
        TRY(rows->take(rows->context, &parts->block, 0, LOG_BLOCK_ROWS, error));
    }
    if (tail.rows == 0)
        return ORR_OK;
    TRY(decode(parts, span->part, span->entry.tails, error));
    return rows->take(rows->context, &parts->block, tail.skip, tail.rows, error);
}

static orr_status read_task(OldRuns *runs, const OldRun *run, uint32_t partition,
                            const RowSink *rows, TaskRecord *record, Error *error)
{
    OldParts *parts = (OldParts *)runs;
    Inventory *inventory = parts->inventory;
    uint64_t task = run->index * inventory->experiment->model->partition_count + partition;
    TRY(inventory_read_record(inventory, task, error));
    *record = inventory->record;
    if (record->slot_count > 0) {
        record->outcome.queue.slots = memset(parts->slots, 0, sizeof parts->slots);
        task_record_add_slots(record, parts->slots);
    }
    return rows ? read_rows(parts, rows, error) : ORR_OK;
}

static orr_status duplicate(const OldRuns *runs, OldRuns **copy, Error *error)
{
    const Inventory *inventory = ((const OldParts *)runs)->inventory;
    return old_parts_open(inventory->folder.text, inventory->experiment, copy, error);
}

static void close_parts(OldRuns *runs)
{
    OldParts *parts = (OldParts *)runs;
    inventory_free(parts->inventory);
    buffer_free(&parts->failure);
    buffer_free(&parts->encoded);
    array_free(&parts->chain);
    part_file_close(&parts->file);
    free(parts);
}

orr_status old_parts_open(const char *folder, const Experiment *experiment, OldRuns **runs,
                          Error *error)
{
    OldParts *parts = calloc(1, sizeof *parts);
    if (!parts)
        return error_no_memory(error);
    parts->runs =
        (OldRuns){read_run, read_task, duplicate, close_parts, .has_slots = experiment->metrics};
    *runs = &parts->runs;
    return inventory_scan(experiment, folder, (WarningSink){0}, &parts->inventory, error);
}
