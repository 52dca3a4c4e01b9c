/* Turns the tables of a canonical log back into the records of tasks. A run's position is its row
 * of /runs. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "store/merge/task_tables.h"
#include "store/read/checksums.h"
#include "store/reuse/old_runs.h"

enum { METRICS_PEAK_QUEUED, METRICS_PROCESSED, METRICS_OVERFLOWED };

static const ColumnSpec METRICS[] = {
    [METRICS_PEAK_QUEUED] = {"peak_queued", CELL_I64, 0},
    [METRICS_PROCESSED] = {"processed", CELL_I64, 0},
    [METRICS_OVERFLOWED] = {"overflowed", CELL_I64, 0},
};

typedef struct SeriesReader {
    Cursor cursor;
    uint64_t row; /* the first of the run that was last read */
} SeriesReader;

/* A table that the log lacks has no rows. */
typedef struct CostTables {
    TableView metrics, timings, ignored, slots;
} CostTables;

typedef struct OldLog {
    OldRuns runs;
    const Experiment *experiment;
    Canonical *canonical;
    CostTables tables;
    bool is_duplicate; /* the file is then another's to close */

    RunReader reader;
    Cursor metrics, timings, ignored, slots;
    uint64_t slots_row; /* the first of the run that was last read */
    int64_t histogram[WHEEL_STATS_SLOTS];
    SeriesReader *series;
    Samples *samples;
    Value *results;
    LogBlock block;
    Arena arena;
} OldLog;

static orr_status read_run(OldRuns *runs, uint64_t position, OldRun *run, Error *error)
{
    OldLog *log = (OldLog *)runs;
    *run = (OldRun){.position = NO_OLD_RUN};
    if (position >= log->canonical->runs.rows)
        return ORR_OK;
    StoredRun stored;
    TRY(run_reader_run(&log->reader, position, &stored, error));
    if (stored.run.index >= log->experiment->run_count)
        return file_view_damaged(&log->canonical->file, error, "its job has no run %" PRIu64,
                                 stored.run.index);
    for (uint32_t i = 0; i < log->canonical->observers.result_count; i++)
        log->results[i] = run_reader_result(&log->reader, position, i);
    *run = (OldRun){position, stored.run.index, stored.counters, log->results,
                    stored.failed ? cursor_text(&log->reader.runs, RUNS_ERROR, position) : NULL};
    return cursor_status(&log->reader.runs, error);
}

/* A search would inflate a chunk at each probe, so a table that goes by run is walked. */
static uint64_t skip_to_run(Cursor *cursor, uint32_t column, uint64_t row, uint64_t run)
{
    while (row < cursor->table->rows && (uint64_t)cursor_int(cursor, column, row) < run)
        row++;
    return row;
}

static bool is_of_run(Cursor *cursor, uint32_t column, uint64_t row, uint64_t run)
{
    return row < cursor->table->rows && (uint64_t)cursor_int(cursor, column, row) == run;
}

/* A record does not hold the turns of its samples, but the interval from which they follow. */
static orr_status read_samples(SeriesReader *series, uint64_t run, Samples *samples, int64_t *every,
                               Error *error)
{
    Cursor *cursor = &series->cursor;
    series->row = skip_to_run(cursor, SERIES_RUN, series->row, run);
    for (uint64_t row = series->row; is_of_run(cursor, SERIES_RUN, row, run); row++) {
        if (samples->count == 1)
            *every = cursor_int(cursor, SERIES_TURN, row);
        if (!array_push(samples, cursor_value(cursor, SERIES_VALUE, row).f))
            return error_no_memory(error);
    }
    return cursor_status(cursor, error);
}

static orr_status read_series(OldLog *log, StoredPartition stored, Outcome *outcome, Error *error)
{
    const Observers *observers = &log->canonical->observers;
    outcome->series = log->samples;
    for (uint32_t i = 0; i < observers->series_count; i++) {
        log->samples[i].count = 0;
        if (observers->series[i].partition == stored.partition)
            TRY(read_samples(&log->series[i], stored.run, &log->samples[i], &outcome->every,
                             error));
    }
    return ORR_OK;
}

static orr_status read_rows(OldLog *log, StoredPartition stored, const RowSink *rows, Error *error)
{
    uint64_t hash = 0;
    for (uint64_t row = stored.start; row < stored.end; row += log->block.count) {
        TRY(run_reader_block(&log->reader, row, stored.end, &log->block, error));
        hash = log_hash(hash, &log->block);
        TRY(rows->take(rows->context, &log->block, 0, log->block.count, error));
    }
    if (hash != stored.hash)
        return file_view_damaged(&log->canonical->file, error,
                                 "the log of run %" PRIu64 " does not match its hash", stored.run);
    return ORR_OK;
}

static orr_status read_slots(OldLog *log, StoredPartition stored, Outcome *outcome, Error *error)
{
    Cursor *slots = &log->slots;
    uint64_t rows = log->tables.slots.rows;
    if (rows == 0)
        return ORR_OK;
    outcome->queue.slots = memset(log->histogram, 0, sizeof log->histogram);
    log->slots_row = skip_to_run(slots, SLOTS_RUN, log->slots_row, stored.run);
    for (uint64_t row = log->slots_row; is_of_run(slots, SLOTS_RUN, row, stored.run); row++)
        if (cursor_int(slots, SLOTS_PARTITION, row) == stored.partition)
            log->histogram[(uint64_t)cursor_int(slots, SLOTS_SLOT, row) % WHEEL_STATS_SLOTS] =
                cursor_int(slots, SLOTS_COUNT, row);
    return cursor_status(slots, error);
}

/* Only a whole run's CPU time is stored, so the first partition is given all of it. */
static orr_status read_costs(OldLog *log, uint64_t row, uint32_t partition, TaskRecord *record,
                             Error *error)
{
    uint64_t entry = row * log->canonical->partition_count + partition;
    record->outcome.queue =
        (QueueMetrics){.peak_queued = cursor_int(&log->metrics, METRICS_PEAK_QUEUED, entry),
                       .processed = cursor_int(&log->metrics, METRICS_PROCESSED, entry),
                       .overflowed = cursor_int(&log->metrics, METRICS_OVERFLOWED, entry)};
    if (log->tables.ignored.rows > 0)
        record->outcome.messages_ignored = cursor_int(&log->ignored, 0, entry);
    if (partition == 0)
        record->cpu_seconds =
            log->tables.timings.rows > 0 ? cursor_value(&log->timings, 0, row).f : NAN;
    TRY(cursor_status(&log->metrics, error));
    TRY(cursor_status(&log->ignored, error));
    return cursor_status(&log->timings, error);
}

static orr_status read_task(OldRuns *runs, const OldRun *run, uint32_t partition,
                            const RowSink *rows, TaskRecord *record, Error *error)
{
    OldLog *log = (OldLog *)runs;
    StoredPartition stored;
    TRY(run_reader_partition(&log->reader, run->position, partition, &stored, error));
    if (stored.failed && !run->failure)
        return file_view_damaged(&log->canonical->file, error,
                                 "a partition of run %" PRIu64 " failed, but the run did not",
                                 stored.run);
    *record = (TaskRecord){.outcome = {.failed = stored.failed,
                                       .turn = stored.turn,
                                       .state_hash = stored.state_hash,
                                       .every = 1}};
    TRY(read_series(log, stored, &record->outcome, error));
    TRY(read_costs(log, run->position, partition, record, error));
    TRY(read_slots(log, stored, &record->outcome, error));
    return rows ? read_rows(log, stored, rows, error) : ORR_OK;
}

static void close_log(OldRuns *runs)
{
    OldLog *log = (OldLog *)runs;
    for (uint32_t i = 0; log->series && log->samples && i < log->canonical->observers.series_count;
         i++) {
        cursor_free(&log->series[i].cursor);
        array_free(&log->samples[i]);
    }
    cursor_free(&log->metrics);
    cursor_free(&log->timings);
    cursor_free(&log->ignored);
    cursor_free(&log->slots);
    run_reader_free(&log->reader);
    arena_free(&log->arena);
    if (!log->is_duplicate)
        canonical_close(log->canonical);
    free(log);
}

static orr_status check_schema(Canonical *canonical, const Model *model, Error *error)
{
    if (canonical->partition_count != model->partition_count ||
        canonical->observers.result_count != model->observers.result_count ||
        canonical->observers.series_count != model->observers.series_count)
        return file_view_damaged(&canonical->file, error, "its /schema is not that of its inputs");
    return ORR_OK;
}

static orr_status open_costs(OldLog *log, Error *error)
{
    FileView *file = &log->canonical->file;
    if (H5Lexists(file->id, TASK_SLOTS_PATH, file->links) > 0)
        TRY(table_view_open(file, "/" TASK_SLOTS_PATH, TASK_SLOTS_SPECS, SLOTS_COLUMN_COUNT,
                            &log->tables.slots, error));
    else
        log->runs.has_slots = false;
    if (log->experiment->model->observers.ignored)
        TRY(table_view_open(file, "/ignored", &INT_COLUMN("messages"), 1, &log->tables.ignored,
                            error));
    if (H5Lexists(file->id, "timings", file->links) > 0)
        TRY(table_view_open(file, "/timings", &FLOAT_COLUMN("cpu_seconds"), 1, &log->tables.timings,
                            error));
    return table_view_open(file, "/metrics", METRICS, LENGTH_OF(METRICS), &log->tables.metrics,
                           error);
}

static orr_status start_reading(OldLog *log, Error *error)
{
    Canonical *canonical = log->canonical;
    Arena *arena = &log->arena;
    run_reader_init(&log->reader, canonical);
    log->metrics.table = &log->tables.metrics;
    log->timings.table = &log->tables.timings;
    log->ignored.table = &log->tables.ignored;
    log->slots.table = &log->tables.slots;
    log->results = ARENA_NEW(arena, Value, canonical->observers.result_count);
    log->series = ARENA_NEW(arena, SeriesReader, canonical->observers.series_count);
    log->samples = ARENA_NEW(arena, Samples, canonical->observers.series_count);
    if (!log->results || !log->series || !log->samples)
        return error_no_memory(error);
    for (uint32_t i = 0; i < canonical->observers.series_count; i++)
        log->series[i].cursor.table = &canonical->series[i];
    return ORR_OK;
}

static orr_status duplicate(const OldRuns *runs, OldRuns **copy, Error *error)
{
    const OldLog *original = (const OldLog *)runs;
    OldLog *log = calloc(1, sizeof *log);
    if (!log)
        return error_no_memory(error);
    log->runs = *runs;
    log->experiment = original->experiment;
    log->canonical = original->canonical;
    log->tables = original->tables;
    log->is_duplicate = true;
    *copy = &log->runs;
    return start_reading(log, error);
}

orr_status old_log_open(const char *path, const Experiment *experiment, OldRuns **runs,
                        Error *error)
{
    OldLog *log = calloc(1, sizeof *log);
    if (!log)
        return error_no_memory(error);
    log->runs =
        (OldRuns){read_run, read_task, duplicate, close_log, .has_slots = experiment->metrics};
    log->experiment = experiment;
    *runs = &log->runs;
    TRY(canonical_open(path, &log->canonical, error));
    TRY(canonical_verify_checksums(log->canonical, (RunRows){0, log->canonical->runs.rows}, error));
    TRY(check_schema(log->canonical, experiment->model, error));
    TRY(open_costs(log, error));
    return start_reading(log, error);
}
