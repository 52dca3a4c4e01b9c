/* One pass over the runs that count, in order. Each task's record goes to the tables at once, and
 * its log is cut into pieces for others to splice. */
#include "store/merge/merge.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "job/stopping.h"
#include "store/merge/manifest.h"
#include "store/merge/merge_job.h"
#include "store/merge/result_tables.h"
#include "store/merge/task_tables.h"
#include "store/parts/inventory_internal.h"

/* The driver gets its turn this often, even where the runs have no log. */
enum { TASKS_PER_CALL = 1 << 16 };

struct Merge {
    const Experiment *experiment;
    Folder *folder;
    Inventory *inventory;
    double started;

    TableFile canonical;
    TableWriter *log;
    ResultTables results;
    TaskTables tasks;

    /* The next task, and its run and point so far. */
    uint64_t task;
    RunTotals totals;
    Value *params;
    Buffer failure;
    StoppingState stopping;

    /* What is left of the last task's log: some blocks, then a tail. */
    ARRAY(LocatedBlock) blocks;
    size_t next_block;
    RowRange tail;
    RowRange rest; /* of the one that did not fit in the last piece */

    /* The piece being filled. */
    ARRAY(RowRange) ranges;
    uint64_t first_row, rows;
};

static orr_status require_every_run(Inventory *inventory, Error *error)
{
    RunCounts counts;
    TRY(inventory_count_runs(inventory, (RunRange){0, inventory->experiment->run_count}, &counts,
                             error));
    if (counts.left == 0)
        return ORR_OK;
    return error_set(error, ORR_DAMAGED,
                     "cannot merge '%s': %s%" PRIu64 " of %" PRIu64 " runs missing: %s. Run the "
                     "sweep again to finish them",
                     inventory->folder.text, inventory->experiment->adaptive ? "up to " : "",
                     counts.left, counts.left + counts.done, counts.missing);
}

static orr_status output_path(const Merge *merge, const char *name, Path *path, Error *error)
{
    return path_format(path, error, "%s/%s", merge->folder->path.text, name);
}

static orr_status open_outputs(Merge *merge, Error *error)
{
    const Experiment *experiment = merge->experiment;
    TableFile *file = &merge->canonical;
    merge->params = ARENA_NEW(&file->arena, Value, experiment->model->param_count);
    merge->totals.results =
        ARENA_NEW(&file->arena, Value, experiment->model->observers.result_count);
    if (!merge->params || !merge->totals.results)
        return error_no_memory(error);
    Path path;
    TRY(output_path(merge, CANONICAL_NAME, &path, error));
    TRY(table_file_open(file, path.text, error));
    metadata_write_inputs(file, experiment);
    metadata_write_schema(file, experiment);
    merge->log = table_create(file, "log", LOG_COLUMN_SPECS, LOG_COLUMN_COUNT);
    table_set_rows(merge->log, 0);
    TRY(result_tables_open(&merge->results, experiment, merge->folder->path.text, file,
                           merge->inventory->longest_failure, error));
    return task_tables_open(&merge->tasks, experiment, file, error);
}

orr_status merge_new(const Experiment *experiment, Folder *folder, Inventory *inventory,
                     Merge **merge, Error *error)
{
    *merge = NULL;
    TRY(require_every_run(inventory, error));
    Merge *created = calloc(1, sizeof *created);
    if (!created)
        return error_no_memory(error);
    created->experiment = experiment;
    created->folder = folder;
    created->inventory = inventory;
    created->started = manifest_clock();
    orr_status status = open_outputs(created, error);
    if (status == ORR_OK)
        *merge = created;
    else
        merge_free(created);
    return status;
}

void merge_free(Merge *merge)
{
    if (!merge)
        return;
    table_file_free(&merge->canonical);
    result_tables_free(&merge->results);
    task_tables_free(&merge->tasks);
    buffer_free(&merge->failure);
    array_free(&merge->blocks);
    array_free(&merge->ranges);
    free(merge);
}

/* Lines up the log of the task that the inventory has just read. */
static orr_status queue_log(Merge *merge, Error *error)
{
    const Inventory *inventory = merge->inventory;
    const LocatedSpan *span = inventory->span;
    LogTail tail = inventory->record.tail;
    if ((uint64_t)tail.skip + tail.rows > CHUNK_ROWS)
        return part_file_damaged(&inventory->part, error);
    if (!array_reserve(&merge->blocks, span->entry.first.blocks))
        return error_no_memory(error);
    inventory_trace_log(inventory, span->entry.first, merge->blocks.items);
    merge->blocks.count = span->entry.first.blocks;
    merge->next_block = 0;
    merge->tail = (RowRange){span->part, span->entry.tails, tail.skip, tail.rows, 0};
    return ORR_OK;
}

/* After a point's last run that counts, the next task is the next point's first. */
static orr_status end_run(Merge *merge, uint64_t index, Error *error)
{
    const Experiment *experiment = merge->experiment;
    RunTotals *totals = &merge->totals;
    Run run = experiment_run(experiment, index, merge->params);
    run_totals_seal(totals, &experiment->model->observers);
    TRY(result_tables_add_run(&merge->results, run, merge->params, totals,
                              totals->failed ? merge->failure.bytes : "", error));
    TRY(task_tables_end_run(&merge->tasks, run, error));
    if (stopping_add(&merge->stopping, experiment, totals->failed ? NULL : totals->results)) {
        TRY(result_tables_end_point(&merge->results, error));
        merge->stopping = (StoppingState){0};
        merge->task = (run.point + 1) * experiment->replicates * experiment->model->partition_count;
    }
    *totals = (RunTotals){.results = totals->results};
    return h5_writer_check(&merge->canonical.writer, error);
}

static orr_status take_task(Merge *merge, Error *error)
{
    const Model *model = merge->experiment->model;
    const TaskRecord *record = &merge->inventory->record;
    Task task = experiment_task(merge->experiment, merge->task);
    TRY(inventory_read_record(merge->inventory, merge->task++, error));
    TRY(queue_log(merge, error));
    task_tables_add(&merge->tasks, task, record,
                    merge->blocks.count * LOG_BLOCK_ROWS + merge->tail.rows);
    run_totals_add(&merge->totals, &model->observers, task.partition, &record->outcome);
    if (record->outcome.failed && merge->totals.failed_partition == task.partition) {
        merge->failure.size = 0;
        buffer_put(&merge->failure, record->outcome.failure, strlen(record->outcome.failure));
        if (merge->failure.failed)
            return error_no_memory(error);
    }
    return task.partition + 1 == model->partition_count ? end_run(merge, task.run, error) : ORR_OK;
}

/* Makes `rest` the next rows of the task in hand, if it has any. */
static bool has_rows(Merge *merge)
{
    if (merge->rest.rows > 0)
        return true;
    if (merge->next_block < merge->blocks.count) {
        const LocatedBlock *block = &merge->blocks.items[merge->next_block++];
        merge->rest = (RowRange){block->part, block->entry.encoded, 0, LOG_BLOCK_ROWS, 0};
    } else {
        merge->rest = merge->tail;
        merge->tail.rows = 0;
    }
    return merge->rest.rows > 0;
}

/* Takes as much of `rest` as fits. Tails that lie side by side make one cut. */
static bool add_range(Merge *merge)
{
    RowRange range = merge->rest;
    range.at = merge->rows;
    if (range.rows > JOB_ROWS - range.at)
        range.rows = JOB_ROWS - range.at;
    merge->rest.skip += range.rows;
    merge->rest.rows -= range.rows;
    merge->rows += range.rows;
    if (merge->ranges.count > 0) {
        RowRange *last = &merge->ranges.items[merge->ranges.count - 1];
        if (ranges_share_block(last, &range) && last->skip + last->rows == range.skip) {
            last->rows += range.rows;
            return true;
        }
    }
    return array_push(&merge->ranges, range);
}

static orr_status emit_job(Merge *merge, Buffer *job, Error *error)
{
    if (merge->rows == 0)
        return ORR_OK;
    buffer_put_u64(job, merge->first_row);
    buffer_put(job, merge->ranges.items, merge->ranges.count * sizeof(RowRange));
    merge->first_row += merge->rows;
    merge->rows = merge->ranges.count = 0;
    table_set_rows(merge->log, merge->first_row);
    return job->failed ? error_no_memory(error) : h5_writer_check(&merge->canonical.writer, error);
}

orr_status merge_next_job(Merge *merge, Buffer *job, Error *error)
{
    job->size = 0;
    for (size_t taken = 0; merge->rows < JOB_ROWS;) {
        if (has_rows(merge)) {
            if (!add_range(merge))
                return error_no_memory(error);
        } else if (merge->task == merge->experiment->task_count) {
            break;
        } else if (taken++ < TASKS_PER_CALL) {
            TRY(take_task(merge, error));
        } else {
            buffer_put_u64(job, merge->first_row); /* with no cuts */
            return job->failed ? error_no_memory(error) : ORR_OK;
        }
    }
    return emit_job(merge, job, error);
}

orr_status merge_write_chunks(Merge *merge, const void *chunks, size_t size, Error *error)
{
    for (Reader reader = {.next = chunks, .left = size}; reader.left > 0;) {
        uint64_t first_row = reader_u64(&reader);
        for (size_t column = 0; column < LOG_COLUMN_COUNT; column++) {
            size_t chunk_size;
            const void *chunk = encoded_block_next_chunk(&reader, &chunk_size);
            if (!chunk)
                return error_set(error, ORR_DAMAGED, "a piece of the log is cut short");
            table_put_chunk(merge->log, column, first_row, chunk, chunk_size);
        }
    }
    return h5_writer_check(&merge->canonical.writer, error);
}

static orr_status save_metrics(const Merge *merge, Error *error)
{
    Path path;
    TRY(output_path(merge, METRICS_JSON_NAME, &path, error));
    TRY(wheel_stats_save_json(&merge->tasks.stats, WHEEL_STATS_TOP, sealed_open, path.text, error));
    TRY(output_path(merge, METRICS_CSV_NAME, &path, error));
    return wheel_stats_save_csv(&merge->tasks.stats, sealed_open, path.text, error);
}

/* The large files are written in full before any takes its name. The manifest is then first, for
 * it marks the others as ours, and the canonical log last, for it marks the folder as finished. */
static orr_status seal_outputs(Merge *merge, const Buffer *manifest, Error *error)
{
    if (manifest->failed)
        return error_no_memory(error);
    table_file_put_text(&merge->canonical, "manifest", manifest->bytes);
    TRY(table_file_close(&merge->canonical, error));
    TRY(text_file_flush(&merge->results.results, error));
    TRY(text_file_flush(&merge->results.summary, error));
    Path path;
    TRY(output_path(merge, MANIFEST_NAME, &path, error));
    TRY(sealed_save(path.text, manifest->bytes, manifest->size, error));
    TRY(sealed_commit(&merge->results.results.sealed, error));
    TRY(sealed_commit(&merge->results.summary.sealed, error));
    if (merge->experiment->metrics)
        TRY(save_metrics(merge, error));
    return sealed_commit(&merge->canonical.writer.sealed, error);
}

orr_status merge_finish(Merge *merge, const Provenance *provenance, const MergeReport **report,
                        Error *error)
{
    MergeReport *created = &merge->results.report;
    created->log_rows = merge->first_row;
    task_tables_end(&merge->tasks);
    Buffer manifest = {0};
    manifest_write(merge->inventory, provenance, created, merge->started, &manifest);
    orr_status status = seal_outputs(merge, &manifest, error);
    buffer_free(&manifest);
    TRY(status);
    part_file_close(&merge->inventory->part);
    folder_clean_up(merge->folder);
    struct stat info;
    if (stat(merge->canonical.writer.sealed.path.text, &info) == 0)
        created->canonical_bytes = (uint64_t)info.st_size;
    *report = created;
    return ORR_OK;
}
