/* Builds an inventory from the files in parts/. An audit also verifies the files that hold a range
 * of tasks, and removes those that are damaged or of no more use. */
#include <assert.h>
#include <errno.h>
#include <unistd.h>

#include "store/parts/inventory_internal.h"

typedef struct Scan {
    Inventory *inventory;
    WarningSink warnings;
    bool audit;
    uint64_t first_task, end_task; /* the tasks of interest */
    ARRAY(LogMark) checkpoints;
} Scan;

static bool concerns(const Scan *scan, uint64_t first_task, uint64_t count)
{
    return first_task < scan->end_task && first_task + count > scan->first_task;
}

static bool audits(const Scan *scan, uint64_t first_task, uint64_t count)
{
    return scan->audit && concerns(scan, first_task, count);
}

/* A shard leaves other shards' files alone: they are many, and are replaced while it looks. */
static bool concerns_file(const Scan *scan, PartFileName name)
{
    if (name.kind == FILE_CHECKPOINT)
        return concerns(scan, name.number, 1);
    return name.end_task == 0 || concerns(scan, name.first_task, name.end_task - name.first_task);
}

static void warn(const Scan *scan, const char *what)
{
    Error warning;
    error_format(&warning, "%s; its work %s", what,
                 scan->audit ? "will be done again" : "is not counted");
    if (scan->warnings.warn)
        scan->warnings.warn(scan->warnings.context, warning.text);
}

static bool audits_part(const Scan *scan, const PartIndex *index)
{
    for (size_t i = 0; i < index->blocks.count; i++)
        if (audits(scan, index->blocks.items[i].end.task, 1))
            return true;
    for (size_t i = 0; i < index->spans.count; i++)
        if (audits(scan, index->spans.items[i].first.task, index->spans.items[i].count))
            return true;
    return false;
}

static bool add_part_entries(Inventory *inventory, PartFileName name, const PartIndex *index)
{
    bool held = array_push(&inventory->loads, index->load);
    for (size_t i = 0; held && i < index->blocks.count; i++)
        held = array_push(&inventory->blocks, (LocatedBlock){index->blocks.items[i], name});
    for (size_t i = 0; held && i < index->spans.count; i++)
        held = array_push(&inventory->spans,
                          (LocatedSpan){index->spans.items[i], name, index->load.reused != 0});
    return held;
}

static orr_status scan_part(Scan *scan, PartFileName name, const PartFile *file, Error *error)
{
    PartIndex index = {0};
    orr_status status = part_index_read(&index, file, scan->inventory->experiment, error);
    if (status == ORR_OK && audits_part(scan, &index))
        status = part_file_verify(file, error);
    if (status == ORR_OK && !add_part_entries(scan->inventory, name, &index))
        status = error_no_memory(error);
    part_index_free(&index);
    return status;
}

static orr_status scan_checkpoint(Scan *scan, uint64_t task, const PartFile *file, Error *error)
{
    CheckpointIndex index;
    TRY(checkpoint_index_read(&index, file, scan->inventory->experiment, task, error));
    if (audits(scan, task, 1))
        TRY(part_file_verify(file, error));
    return array_push(&scan->checkpoints, index.log) ? ORR_OK : error_no_memory(error);
}

static orr_status scan_file(void *context, const char *text, const char *path, Error *error)
{
    Scan *scan = context;
    PartFileName name;
    if (!part_file_name_parse(text, &name) || !concerns_file(scan, name))
        return ORR_OK;
    PartFile file = {0};
    orr_status status = part_file_open(&file, path, error);
    bool vanished = status == ORR_DAMAGED; /* a live writer has removed it since the listing */
    if (status == ORR_OK)
        status = name.kind == FILE_PART ? scan_part(scan, name, &file, error)
                                        : scan_checkpoint(scan, name.number, &file, error);
    /* Over NFS, a file that another node replaces or removes goes stale, even while it is open. */
    bool stale = status == ORR_SYSTEM && errno == ESTALE && !scan->audit;
    scan->inventory->bytes += file.size;
    part_file_close(&file);
    if (status == ORR_DAMAGED && !vanished) {
        warn(scan, error->text);
        if (scan->audit)
            part_file_remove(scan->inventory->folder.text, name);
    }
    return status == ORR_DAMAGED || stale ? ORR_OK : status;
}

static orr_status scan_receipt(void *context, const char *text, const char *receipt, Error *error)
{
    (void)receipt;
    const Scan *scan = context;
    const char *folder = scan->inventory->folder.text;
    PartFileName name;
    Path path;
    if (!receipt_name_parse(text, &name) || !concerns_file(scan, name))
        return ORR_OK;
    TRY(part_file_path(folder, name, &path, error));
    if (access(path.text, F_OK) != 0 && errno == ENOENT && part_file_remove(folder, name)) {
        error_format(error, "'%s' is missing", path.text);
        warn(scan, error->text);
    }
    return ORR_OK;
}

/* Drops each span whose log has a gap, and each whose tasks are all in earlier spans. */
static void keep_complete_spans(Inventory *inventory)
{
    size_t kept = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < inventory->spans.count; i++) {
        LocatedSpan span = inventory->spans.items[i];
        if (span_end(&span) <= end || !inventory_trace_log(inventory, span.entry.first, NULL))
            continue;
        assert(kept == 0 ||
               inventory->spans.items[kept - 1].entry.first.task <= span.entry.first.task);
        end = span_end(&span);
        inventory->spans.items[kept++] = span;
        inventory->any_failed |= span.entry.failed > 0;
        if (span.entry.longest_failure > inventory->longest_failure)
            inventory->longest_failure = span.entry.longest_failure;
    }
    inventory->spans.count = kept;
}

/* A checkpoint is of no use if its task is done or its log has a gap. A gap needs no warning here,
 * because the damaged or missing part has had its own. */
static orr_status keep_resumable_checkpoints(const Scan *scan, Error *error)
{
    Inventory *inventory = scan->inventory;
    for (size_t i = 0; i < scan->checkpoints.count; i++) {
        LogMark mark = scan->checkpoints.items[i];
        bool wanted = inventory_next_undone(inventory, mark.task) == mark.task &&
                      inventory_trace_log(inventory, mark, NULL);
        if (wanted && !array_push(&inventory->checkpoints, mark.task))
            return error_no_memory(error);
        if (!wanted && audits(scan, mark.task, 1))
            part_file_remove(inventory->folder.text,
                             (PartFileName){.kind = FILE_CHECKPOINT, .number = mark.task});
    }
    return ORR_OK;
}

_Static_assert(offsetof(LocatedBlock, entry.end) == 0 && offsetof(LocatedSpan, entry.first) == 0,
               "blocks and spans are compared as the LogMarks that they start with");

#define sort_by_mark(array)                                                                        \
    ((array)->count > 0                                                                            \
         ? qsort((array)->items, (array)->count, sizeof *(array)->items, log_mark_compare)         \
         : (void)0)

static orr_status scan_folder(Scan *scan, const char *folder, Error *error)
{
    Inventory *inventory = scan->inventory;
    const Observers *observers = &inventory->experiment->model->observers;
    inventory->record.results = calloc(observers->result_count + 1, sizeof(Value));
    inventory->record.series = calloc(observers->series_count + 1, sizeof(Samples));
    inventory->run_results = calloc(observers->result_count + 1, sizeof(Value));
    if (!inventory->record.results || !inventory->record.series || !inventory->run_results)
        return error_no_memory(error);
    TRY(path_format(&inventory->folder, error, "%s", folder));
    TRY(list_files(folder, PARTS_NAME, scan_file, scan, error));
    if (scan->audit)
        TRY(list_files(folder, PRIVATE_NAME, scan_receipt, scan, error));
    sort_by_mark(&inventory->blocks);
    sort_by_mark(&inventory->spans);
    sort_by_mark(&scan->checkpoints);
    keep_complete_spans(inventory);
    return keep_resumable_checkpoints(scan, error);
}

static orr_status build_inventory(Scan scan, const Experiment *experiment, const char *folder,
                                  Inventory **inventory, Error *error)
{
    *inventory = scan.inventory = calloc(1, sizeof(Inventory));
    if (!scan.inventory)
        return error_no_memory(error);
    scan.inventory->experiment = experiment;
    orr_status status = scan_folder(&scan, folder, error);
    array_free(&scan.checkpoints);
    if (status != ORR_OK) {
        inventory_free(*inventory);
        *inventory = NULL;
    }
    return status;
}

orr_status inventory_scan(const Experiment *experiment, const char *folder, WarningSink warnings,
                          Inventory **inventory, Error *error)
{
    return build_inventory((Scan){.warnings = warnings, .end_task = UINT64_MAX}, experiment, folder,
                           inventory, error);
}

static Scan scan_of_claim(const Experiment *experiment, const Folder *folder, WarningSink warnings)
{
    RunRange runs = folder_claimed_runs(folder->claim, experiment);
    uint32_t partitions = experiment->model->partition_count;
    return (Scan){.warnings = warnings,
                  .first_task = runs.first * partitions,
                  .end_task = runs.end * partitions};
}

orr_status inventory_scan_claim(const Experiment *experiment, const Folder *folder,
                                WarningSink warnings, Inventory **inventory, Error *error)
{
    return build_inventory(scan_of_claim(experiment, folder, warnings), experiment,
                           folder_of_parts(folder->claim, folder->path.text), inventory, error);
}

orr_status inventory_audit(const Experiment *experiment, const Folder *folder, WarningSink warnings,
                           Inventory **inventory, Error *error)
{
    Scan scan = scan_of_claim(experiment, folder, warnings);
    scan.audit = true;
    return build_inventory(scan, experiment, folder->path.text, inventory, error);
}

void inventory_free(Inventory *inventory)
{
    if (!inventory)
        return;
    array_free(&inventory->blocks);
    array_free(&inventory->spans);
    array_free(&inventory->checkpoints);
    array_free(&inventory->loads);
    part_file_close(&inventory->part);
    buffer_free(&inventory->stored);
    buffer_free(&inventory->unpacked);
    free(inventory->record.results);
    free(inventory->record.series);
    free(inventory->run_results);
    free(inventory);
}
