/* Queries of an inventory: which tasks are done, where their logs lie, and what their records hold.
 * inventory_scan.c builds it. */
#include <assert.h>

#include "store/parts/inventory_internal.h"
#include "store/parts/record_pack.h"

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

int log_mark_compare(const void *a, const void *b)
{
    const LogMark *left = a, *right = b;
    if (left->task != right->task)
        return compare_numbers(left->task, right->task);
    if (left->blocks != right->blocks)
        return compare_numbers(left->blocks, right->blocks);
    return compare_numbers(left->hash, right->hash);
}

bool inventory_trace_log(const Inventory *inventory, LogMark mark, LocatedBlock *chain)
{
    if (mark.blocks > inventory->blocks.count)
        return false;
    while (mark.blocks > 0) {
        const LocatedBlock *block = bsearch(&mark, inventory->blocks.items, inventory->blocks.count,
                                            sizeof *block, log_mark_compare);
        if (!block)
            return false;
        mark = (LogMark){mark.task, mark.blocks - 1, block->entry.hash_before};
        if (chain)
            chain[mark.blocks] = *block;
    }
    return true;
}

/* The index of the first span that ends after the task. */
static size_t find_span(const Inventory *inventory, uint64_t task)
{
    size_t low = 0, high = inventory->spans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (span_end(&inventory->spans.items[middle]) <= task)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* As inventory_next_undone, but looks no further than it must to pass `limit`. */
static uint64_t skip_done(const Inventory *inventory, uint64_t task, uint64_t limit)
{
    for (size_t i = find_span(inventory, task); i < inventory->spans.count && task < limit; i++) {
        if (inventory->spans.items[i].entry.first.task > task)
            break;
        task = span_end(&inventory->spans.items[i]);
    }
    return task;
}

uint64_t inventory_next_undone(const Inventory *inventory, uint64_t task)
{
    return skip_done(inventory, task, UINT64_MAX);
}

uint64_t inventory_next_done(const Inventory *inventory, uint64_t task)
{
    size_t i = find_span(inventory, task);
    if (i == inventory->spans.count)
        return UINT64_MAX;
    uint64_t first = inventory->spans.items[i].entry.first.task;
    return first > task ? first : task;
}

const uint64_t *inventory_checkpoints(const Inventory *inventory, size_t *count)
{
    *count = inventory->checkpoints.count;
    return inventory->checkpoints.items;
}

bool inventory_has_run(const Inventory *inventory, uint64_t run)
{
    uint64_t partitions = inventory->experiment->model->partition_count;
    uint64_t end = (run + 1) * partitions;
    return skip_done(inventory, run * partitions, end) >= end;
}

static orr_status load_span(Inventory *inventory, const LocatedSpan *span, Error *error)
{
    inventory->span = NULL;
    TRY(part_file_switch_to(&inventory->part, inventory->folder.text, span->part, error));
    TRY(part_file_read(&inventory->part, span->entry.records, &inventory->stored, error));
    inventory->packed = records_are_packed(&inventory->stored);
    Buffer *records = inventory->packed ? &inventory->unpacked : &inventory->stored;
    if (inventory->packed && !records_unpack(&inventory->stored, records))
        return records->failed ? error_no_memory(error)
                               : part_file_damaged(&inventory->part, error);
    inventory->span = span;
    inventory->reader = (Reader){.next = records->bytes, .left = records->size};
    inventory->next_task = span->entry.first.task;
    return ORR_OK;
}

orr_status inventory_read_record(Inventory *inventory, uint64_t task, Error *error)
{
    assert(inventory_next_done(inventory, task) == task);
    const Experiment *experiment = inventory->experiment;
    if (!inventory->span || task + 1 < inventory->next_task || task >= span_end(inventory->span))
        TRY(load_span(inventory, &inventory->spans.items[find_span(inventory, task)], error));
    for (; inventory->next_task <= task; inventory->next_task++)
        task_record_load(&inventory->reader, &experiment->model->observers,
                         experiment_task(experiment, inventory->next_task).partition,
                         inventory->packed, &inventory->record);
    inventory->record.outcome.reused = inventory->span->reused;
    return inventory->reader.failed ? part_file_damaged(&inventory->part, error) : ORR_OK;
}

orr_status inventory_read_task(Inventory *inventory, uint64_t task, bool *failed, Value *results,
                               Error *error)
{
    TRY(inventory_read_record(inventory, task, error));
    RunTotals totals = {.results = results};
    run_totals_add(&totals, &inventory->experiment->model->observers,
                   experiment_task(inventory->experiment, task).partition,
                   &inventory->record.outcome);
    *failed = totals.failed;
    return ORR_OK;
}

orr_status inventory_read_run(Inventory *inventory, uint64_t run, RunTotals *totals, Error *error)
{
    const Model *model = inventory->experiment->model;
    *totals = (RunTotals){.results = totals->results};
    for (uint32_t partition = 0; partition < model->partition_count; partition++) {
        TRY(inventory_read_record(inventory, run * model->partition_count + partition, error));
        run_totals_add(totals, &model->observers, partition, &inventory->record.outcome);
    }
    run_totals_seal(totals, &model->observers);
    return ORR_OK;
}
