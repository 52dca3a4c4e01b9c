/* The merge's last step: it adds the manifest, gives each output its final name, and removes the
 * parts. */
#include <assert.h>
#include <sys/stat.h>

#include "store/merge/manifest.h"
#include "store/merge/merge_internal.h"

static orr_status save_metrics(const Merge *merge, Error *error)
{
    Path path;
    TRY(merge_output_path(merge, METRICS_JSON_NAME, &path, error));
    TRY(wheel_stats_save_json(&merge->tasks.stats, WHEEL_STATS_TOP, sealed_open, path.text, error));
    TRY(merge_output_path(merge, METRICS_CSV_NAME, &path, error));
    return wheel_stats_save_csv(&merge->tasks.stats, sealed_open, path.text, error);
}

/* The large files are written in full before any output takes its name. The manifest is sealed
 * first, because it marks the other files as Orrery's, and the canonical log last, because it marks
 * the folder as finished. */
static orr_status seal_outputs(Merge *merge, const Buffer *manifest, Error *error)
{
    if (manifest->failed)
        return error_no_memory(error);
    if (merge->experiment->compares)
        TRY(comparison_write(&merge->results.comparison, merge->experiment,
                             merge->folder->path.text, &merge->canonical, error));
    table_file_put_text(&merge->canonical, "manifest", manifest->bytes);
    TRY(table_file_close(&merge->canonical, error));
    TRY(text_file_flush(&merge->results.results, error));
    TRY(text_file_flush(&merge->results.summary, error));
    Path path;
    TRY(merge_output_path(merge, MANIFEST_NAME, &path, error));
    TRY(sealed_save(path.text, manifest->bytes, manifest->size, error));
    TRY(sealed_commit(&merge->results.results.sealed, error));
    TRY(sealed_commit(&merge->results.summary.sealed, error));
    if (merge->experiment->compares)
        TRY(sealed_commit(&merge->results.comparison.text.sealed, error));
    if (merge->experiment->metrics)
        TRY(save_metrics(merge, error));
    return sealed_commit(&merge->canonical.writer.sealed, error);
}

orr_status merge_finish(Merge *merge, const Provenance *provenance, const MergeReport **report,
                        Error *error)
{
    /* Every task has been read, and /log has every row that /log_index lists. */
    assert(merge->task == merge->experiment->task_count && merge->rows == 0);
    assert(merge->first_row == merge->tasks.log_rows);
    assert(merge->chunks_written == (merge->first_row + CHUNK_ROWS - 1) / CHUNK_ROWS);
    MergeReport *merged = &merge->results.report;
    merged->log_rows = merge->first_row;
    task_tables_end(&merge->tasks);
    Buffer manifest = {0};
    manifest_write(merge->inventory, provenance, merged, merge->started, &manifest);
    orr_status status = seal_outputs(merge, &manifest, error);
    buffer_free(&manifest);
    TRY(status);
    part_file_close(&merge->inventory->part);
    folder_clean_up(merge->folder);
    struct stat info;
    if (stat(merge->canonical.writer.sealed.path.text, &info) == 0)
        merged->canonical_bytes = (uint64_t)info.st_size;
    *report = merged;
    return ORR_OK;
}
