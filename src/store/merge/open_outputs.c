/* The merge's first step: it checks that no run is missing, and opens the outputs under temporary
 * names. */
#include <assert.h>
#include <inttypes.h>

#include "base/plural.h"
#include "store/format_version.h"
#include "store/merge/manifest.h"
#include "store/merge/merge_internal.h"

static orr_status check_runs(const Folder *folder, const Inventory *inventory, RunCounts counts,
                             Error *error)
{
    if (folder->claim.partial_from && counts.done == 0)
        return error_set(error, ORR_BAD_INPUT,
                         "no run of '%s' is done yet, so there is nothing to merge",
                         inventory->folder.text);
    if (folder->claim.partial_from || counts.left == 0)
        return ORR_OK;
    return error_set(error, ORR_DAMAGED,
                     "cannot merge '%s': %s%" PRIu64 " of %" PRIu64 " run%s missing: %s. Run the "
                     "sweep again to finish them, or see the others with --partial",
                     inventory->folder.text, inventory->experiment->adaptive ? "up to " : "",
                     counts.left, counts.left + counts.done, plural(counts.left + counts.done),
                     counts.missing);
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
    TRY(merge_output_path(merge, CANONICAL_NAME, &path, error));
    TRY(table_file_open(file, path.text, error));
    const MergeReport *report = &merge->results.report;
    metadata_write_inputs(file, experiment, report->format_version);
    metadata_write_schema(file, experiment, report->format_version);
    if (report->missing > 0)
        metadata_mark_partial(file);
    merge->log = table_create(file, "log", LOG_COLUMN_SPECS, LOG_COLUMN_COUNT);
    table_set_rows(merge->log, 0);
    TRY(result_tables_open(&merge->results, experiment, merge->folder->path.text, file,
                           merge->inventory->longest_failure, error));
    return task_tables_open(&merge->tasks, experiment, file, error);
}

orr_status merge_new(const Experiment *experiment, Folder *folder, Inventory *inventory,
                     Merge **merge, Error *error)
{
    assert(inventory->experiment == experiment);
    assert(folder->claim.shard_count == 1 && !folder->finished);
    *merge = NULL;
    RunCounts counts;
    TRY(inventory_count_runs(inventory, (RunRange){0, experiment->run_count}, &counts, error));
    TRY(check_runs(folder, inventory, counts, error));
    Merge *created = calloc(1, sizeof *created);
    if (!created)
        return error_no_memory(error);
    created->experiment = experiment;
    created->folder = folder;
    created->inventory = inventory;
    created->started = manifest_clock();
    created->task = inventory_next_done_run(inventory, 0) * experiment->model->partition_count;
    /* A reader of version 1 would refuse the status `timeout`. */
    created->results.report =
        (MergeReport){.timed_out = counts.timed_out,
                      .missing = counts.left,
                      .format_version = counts.timed_out > 0 ? 2 : format_version_of(experiment)};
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
