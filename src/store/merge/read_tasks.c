/* The merge reads the tasks' records in one pass, in order, and adds each to the tables at once.
 * With adaptive replicates it applies the stopping rule again, and skips the runs that a point
 * turned out not to need. */
#include <assert.h>
#include <string.h>

#include "store/merge/merge_internal.h"

/* Makes the log of the task that the inventory has just read the next to be divided into jobs. */
static orr_status queue_log(Merge *merge, uint64_t task, Error *error)
{
    const Inventory *inventory = merge->inventory;
    const LocatedSpan *span = inventory->span;
    LogTail tail = inventory->record.tail;
    if ((uint64_t)tail.skip + tail.rows > CHUNK_ROWS)
        return part_file_damaged(&inventory->part, error);
    if (!array_reserve(&merge->blocks, span->entry.first.blocks))
        return error_no_memory(error);
    /* An inventory keeps only the spans whose logs have no gap. */
    assert(inventory_trace_log(inventory, span->entry.first, NULL));
    inventory_trace_log(inventory, span->entry.first, merge->blocks.items);
    merge->blocks.count = span->entry.first.blocks;
    merge->next_block = 0;
    merge->tail = (RowRange){.part = span->part,
                             .encoded = span->entry.tails,
                             .task = task,
                             .source_row = tail.skip,
                             .rows = tail.rows};
    return ORR_OK;
}

/* Passes over the runs that a point does not need, and in a partial merge those that are not done.
 * The stopping rule needs every earlier replicate, so after a gap it is off until the next point.
 */
static orr_status move_to_next_run(Merge *merge, Run run, Error *error)
{
    const Experiment *experiment = merge->experiment;
    const RunTotals *totals = &merge->totals;
    bool settled =
        merge->stopping.seen == run.index % experiment->replicates &&
        stopping_add(&merge->stopping, experiment, totals->failed ? NULL : totals->results);
    uint64_t next_point = (run.point + 1) * experiment->replicates;
    uint64_t next = settled ? next_point : run.index + 1;
    if (merge->results.report.missing > 0)
        next = inventory_next_done_run(merge->inventory, next);
    merge->task = next * experiment->model->partition_count;
    if (next < next_point)
        return ORR_OK;
    merge->stopping = (StoppingState){0};
    return result_tables_end_point(&merge->results, error);
}

static orr_status end_run(Merge *merge, uint64_t index, Error *error)
{
    const Experiment *experiment = merge->experiment;
    RunTotals *totals = &merge->totals;
    Run run = experiment_run(experiment, index, merge->params);
    TRY(experiment_expect_run(experiment, run, merge->params, error));
    run_totals_seal(totals, &experiment->model->observers);
    TRY(result_tables_add_run(&merge->results, run, merge->params, totals,
                              totals->failed ? merge->failure.bytes : "", error));
    TRY(task_tables_end_run(&merge->tasks, run, &totals->counters, error));
    TRY(move_to_next_run(merge, run, error));
    *totals = (RunTotals){.results = totals->results};
    return h5_writer_check(&merge->canonical.writer, error);
}

orr_status merge_read_task(Merge *merge, Error *error)
{
    assert(merge->task < merge->experiment->task_count);
    assert(merge->rest.rows == 0 && merge->tail.rows == 0 &&
           merge->next_block == merge->blocks.count);
    const Model *model = merge->experiment->model;
    const TaskRecord *record = &merge->inventory->record;
    Task task = experiment_task(merge->experiment, merge->task);
    TRY(inventory_read_record(merge->inventory, merge->task, error));
    TRY(queue_log(merge, merge->task++, error));
    TRY(task_tables_add(&merge->tasks, task, record,
                        merge->blocks.count * LOG_BLOCK_ROWS + merge->tail.rows, error));
    run_totals_add(&merge->totals, &model->observers, task.partition, &record->outcome);
    if (record->outcome.failed && merge->totals.failed_partition == task.partition) {
        merge->failure.size = 0;
        buffer_put(&merge->failure, record->outcome.failure, strlen(record->outcome.failure));
        if (merge->failure.failed)
            return error_no_memory(error);
    }
    return task.partition + 1 == model->partition_count ? end_run(merge, task.run, error) : ORR_OK;
}
