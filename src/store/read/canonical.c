#include "store/read/canonical.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/plural.h"
#include "job/branch.h"
#include "job/job_file.h"
#include "store/file_names.h"
#include "store/folder_contents.h"
#include "store/format_version.h"
#include "store/hdf5/metadata.h"
#include "store/parts/encoded_block.h"
#include "store/read/keys.h"
#include "store/read/schema.h"

_Static_assert(LOG_COLUMN_REAL + 1 == LOG_COLUMN_COUNT, "a cursor numbers all of LOG_COLUMN_SPECS");

static const ColumnSpec RUNS[RUNS_PARAMS] = {
    [RUNS_RUN] = {"run", CELL_I64, 0},
    [RUNS_POINT] = {"point", CELL_I64, 0},
    [RUNS_REPLICATE] = {"replicate", CELL_I64, 0},
    [RUNS_SEED] = {"seed", CELL_I64, 0},
    [RUNS_STATUS] = {"status", CELL_TEXT, 0},
    [RUNS_TURNS] = {"turns", CELL_I64, 0},
    [RUNS_STEPS] = {"steps", CELL_I64, 0},
    [RUNS_DELIVERED] = {"messages_delivered", CELL_I64, 0},
    [RUNS_DROPPED] = {"messages_dropped", CELL_I64, 0},
    [RUNS_MAILBOX_DROPS] = {"mailbox_drops", CELL_I64, 0},
    [RUNS_CASCADE_LOOPS] = {"cascade_loops_detected", CELL_I64, 0},
    [RUNS_FINGERPRINT] = {"fingerprint", CELL_TEXT, 0},
    [RUNS_ERROR] = {"error", CELL_TEXT, 0},
};

static const ColumnSpec INDEX[] = {
    [INDEX_RUN] = {"run", CELL_I64, 0},     [INDEX_PARTITION] = {"partition", CELL_I64, 0},
    [INDEX_START] = {"start", CELL_I64, 0}, [INDEX_ROWS] = {"rows", CELL_I64, 0},
    [INDEX_HASH] = {"hash", CELL_U64, 0},   [INDEX_STATE_HASH] = {"state_hash", CELL_U64, 0},
    [INDEX_TURN] = {"turn", CELL_I64, 0},   [INDEX_FAILED] = {"failed", CELL_U8, 0},
};

static const ColumnSpec SERIES[] = {
    [SERIES_RUN] = {"run", CELL_I64, 0},
    [SERIES_TURN] = {"turn", CELL_I64, 0},
    [SERIES_VALUE] = {"value", CELL_F64, 0},
};

static orr_status find_file(const char *path, Path *file, Error *error)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return path_format(file, error, "%s", path);
    TRY(folder_refuse_study(path, error));
    bool has_slash = path[strlen(path) - 1] == '/';
    TRY(path_format(file, error, "%s%s" CANONICAL_NAME, path, has_slash ? "" : "/"));
    if (stat(file->text, &info) != 0)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' holds no " CANONICAL_NAME "; if its job is unfinished, `orrery "
                         "status` shows what is left",
                         path);
    return ORR_OK;
}

_Static_assert(LOG_NONE < LOG_CHANGES && LOG_CHANGES < LOG_FULL, "the levels are tried in order");

static orr_status read_log_level(Canonical *canonical, Error *error)
{
    const char *name = NULL;
    TRY(file_view_text(&canonical->file, "log_level", &name, error));
    for (LogLevel level = LOG_NONE; level <= LOG_FULL; level++) {
        canonical->log_level = level;
        if (strcmp(name, JOB_LOG_LEVELS[level]) == 0)
            return ORR_OK;
    }
    return file_view_damaged(&canonical->file, error, "'%s' is not a log level", name);
}

static orr_status read_revision(Canonical *canonical, Error *error)
{
    FileView *file = &canonical->file;
    canonical->revision = REVISION_1;
    if (file_view_has(file, "revision"))
        TRY(file_view_number(file, "revision", &canonical->revision, error));
    if (canonical->revision < REVISION_1)
        return file_view_damaged(file, error, "there is no revision %" PRId64, canonical->revision);
    return ORR_OK;
}

static orr_status read_root(Canonical *canonical, Error *error)
{
    FileView *file = &canonical->file;
    if (!file_view_has(file, "format_version") || !file_view_has(file, "orrery_version"))
        return error_set(error, ORR_DAMAGED,
                         "'%s' is not an Orrery log: it is an HDF5 file without the attributes "
                         "format_version and orrery_version",
                         file->path);
    TRY(file_view_number(file, "format_version", &canonical->format_version, error));
    TRY(file_view_text(file, "orrery_version", &canonical->orrery_version, error));
    if (canonical->format_version > LATEST_FORMAT_VERSION)
        return error_set(error, ORR_DAMAGED,
                         "'%s' has format version %" PRId64 ", which is newer than this program "
                         "reads (%d); it was written by Orrery %s",
                         file->path, canonical->format_version, LATEST_FORMAT_VERSION,
                         canonical->orrery_version);
    if (canonical->format_version < 1)
        return file_view_damaged(file, error, "there is no format version %" PRId64,
                                 canonical->format_version);
    TRY(file_view_number(file, "stream_version", &canonical->stream_version, error));
    TRY(read_revision(canonical, error));
    TRY(file_view_text(file, "identity", &canonical->identity, error));
    canonical->partial = file_view_has(file, "partial");
    return read_log_level(canonical, error);
}

static orr_status open_runs(Canonical *canonical, Error *error)
{
    const Observers *observers = &canonical->observers;
    uint32_t count = RUNS_PARAMS + canonical->param_count + observers->result_count;
    ColumnSpec *names = ARENA_NEW(&canonical->file.arena, ColumnSpec, count);
    if (!names)
        return error_no_memory(error);
    memcpy(names, RUNS, sizeof RUNS);
    ColumnSpec *next = names + RUNS_PARAMS;
    for (uint32_t i = 0; i < canonical->param_count; i++)
        *next++ = param_column(&canonical->params[i]);
    for (uint32_t i = 0; i < observers->result_count; i++)
        *next++ = column_of(observers->results[i].name, observers->results[i].type);
    return table_view_open(&canonical->file, "/runs", names, count, &canonical->runs, error);
}

static orr_status open_series(Canonical *canonical, Error *error)
{
    FileView *file = &canonical->file;
    TableView *tables = ARENA_NEW(&file->arena, TableView, canonical->observers.series_count);
    if (!tables)
        return error_no_memory(error);
    canonical->series = tables;
    for (uint32_t i = 0; i < canonical->observers.series_count; i++) {
        const char *group =
            arena_format(&file->arena, "/series/%s", canonical->observers.series[i].name);
        if (!group)
            return error_no_memory(error);
        TRY(table_view_open(file, group, SERIES, LENGTH_OF(SERIES), &tables[i], error));
    }
    return ORR_OK;
}

static orr_status open_branches(Canonical *canonical, Error *error)
{
    static const ColumnSpec BRANCHES[] = {
        [BRANCHES_FIRST_RUN] = {"first_run", CELL_I64, 0}, [BRANCHES_TURN] = {"turn", CELL_I64, 0}};
    static const ColumnSpec FUTURE = {FUTURE_COLUMN, CELL_I64, 0};
    FileView *file = &canonical->file;
    if (canonical->format_version < 2 || H5Lexists(file->id, "branches", file->links) <= 0)
        return ORR_OK;
    TRY(table_view_open(file, "/branches", BRANCHES, LENGTH_OF(BRANCHES), &canonical->branches,
                        error));
    if (canonical->branches.rows != canonical->runs.rows)
        return file_view_damaged(file, error, "/branches is not as long as /runs");
    return table_view_open(file, "/runs", &FUTURE, 1, &canonical->futures, error);
}

static orr_status open_tables(Canonical *canonical, Error *error)
{
    FileView *file = &canonical->file;
    TRY(canonical_read_schema(canonical, error));
    TRY(open_runs(canonical, error));
    TRY(open_branches(canonical, error));
    TRY(open_series(canonical, error));
    TRY(canonical_open_keys(canonical, error));
    TRY(table_view_open(file, "/log_index", INDEX, LENGTH_OF(INDEX), &canonical->index, error));
    TRY(table_view_open(file, "/log", LOG_COLUMN_SPECS, LOG_COLUMN_COUNT, &canonical->log, error));
    uint64_t runs = canonical->runs.rows;
    uint64_t entries = canonical->index.rows;
    uint32_t partitions = canonical->partition_count;
    if (runs == 0 || entries / partitions != runs || entries % partitions != 0)
        return file_view_damaged(
            file, error,
            "/log_index has %" PRIu64 " row%s, for %" PRIu64 " run%s of %u partition%s", entries,
            plural(entries), runs, plural(runs), partitions, plural(partitions));
    if (canonical->log_level == LOG_NONE && canonical->log.rows > 0)
        return file_view_damaged(file, error, "its log level is none, but /log has rows");
    return ORR_OK;
}

static orr_status open_root(Canonical *canonical, const char *path, Error *error)
{
    Path file;
    TRY(find_file(path, &file, error));
    TRY(file_view_open(&canonical->file, file.text, error));
    return read_root(canonical, error);
}

orr_status canonical_open(const char *path, Canonical **canonical, Error *error)
{
    *canonical = calloc(1, sizeof **canonical);
    if (!*canonical)
        return error_no_memory(error);
    orr_status status = open_root(*canonical, path, error);
    if (status == ORR_OK)
        status = open_tables(*canonical, error);
    if (status != ORR_OK) {
        canonical_close(*canonical);
        *canonical = NULL;
    }
    return status;
}

void canonical_close(Canonical *canonical)
{
    if (canonical)
        file_view_close(&canonical->file);
    free(canonical);
}

orr_status canonical_read_experiment(const char *path, const LogLevel *log, const char *plugin,
                                     Experiment **experiment, Error *error)
{
    Canonical canonical = {0};
    *experiment = NULL;
    orr_status status = open_root(&canonical, path, error);
    if (status == ORR_OK)
        status = canonical_experiment(&canonical, log, plugin, experiment, error);
    file_view_close(&canonical.file);
    return status;
}
