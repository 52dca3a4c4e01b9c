#include "store/read/run_reader.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { FINGERPRINT_DIGITS = 16 };

void run_reader_init(RunReader *reader, const Canonical *canonical)
{
    *reader = (RunReader){.canonical = canonical,
                          .runs = {.table = &canonical->runs},
                          .index = {.table = &canonical->index},
                          .log = {.table = &canonical->log},
                          .branches = {.table = &canonical->branches},
                          .futures = {.table = &canonical->futures},
                          .trunk_runs = {.table = &canonical->runs},
                          .trunk_index = {.table = &canonical->index},
                          .trunk_log = {.table = &canonical->log}};
}

void run_reader_free(RunReader *reader)
{
    cursor_free(&reader->runs);
    cursor_free(&reader->index);
    cursor_free(&reader->log);
    cursor_free(&reader->branches);
    cursor_free(&reader->futures);
    cursor_free(&reader->trunk_runs);
    cursor_free(&reader->trunk_index);
    cursor_free(&reader->trunk_log);
}

orr_status canonical_find_runs(const Canonical *canonical, int64_t run, RunRows *rows, Error *error)
{
    uint64_t count = canonical->runs.rows;
    *rows = (RunRows){0, count};
    if (run < 0)
        return ORR_OK;
    Cursor runs = {.table = &canonical->runs};
    rows->first = cursor_search(&runs, RUNS_RUN, 0, count, run);
    rows->end = rows->first + 1;
    bool found = rows->first < count && cursor_int(&runs, RUNS_RUN, rows->first) == run;
    int64_t last = found ? 0 : cursor_int(&runs, RUNS_RUN, count - 1);
    cursor_free(&runs);
    TRY(cursor_status(&runs, error));
    if (!found)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' has no run %" PRId64 ": it has %" PRIu64
                         ", of which the last is run %" PRId64,
                         canonical->file.path, run, count, last);
    return ORR_OK;
}

static bool parse_fingerprint(const char *text, uint64_t *fingerprint)
{
    *fingerprint = strtoull(text, NULL, 16);
    return strspn(text, "0123456789abcdef") == FINGERPRINT_DIGITS && !text[FINGERPRINT_DIGITS];
}

orr_status run_reader_run(RunReader *reader, uint64_t row, StoredRun *run, Error *error)
{
    Cursor *runs = &reader->runs;
    int64_t before = row > 0 ? cursor_int(runs, RUNS_RUN, row - 1) : -1;
    int64_t number = cursor_int(runs, RUNS_RUN, row);
    const char *status = cursor_text(runs, RUNS_STATUS, row);
    *run = (StoredRun){
        .run = {.index = (uint64_t)number,
                .point = (uint64_t)cursor_int(runs, RUNS_POINT, row),
                .replicate = (uint64_t)cursor_int(runs, RUNS_REPLICATE, row),
                .seed = (uint64_t)cursor_int(runs, RUNS_SEED, row)},
        .failed = strcmp(status, "failed") == 0 || strcmp(status, "timeout") == 0,
        .turns = cursor_int(runs, RUNS_TURNS, row),
        .counters = {.steps = cursor_int(runs, RUNS_STEPS, row),
                     .messages_delivered = cursor_int(runs, RUNS_DELIVERED, row),
                     .messages_dropped = cursor_int(runs, RUNS_DROPPED, row),
                     .mailbox_drops = cursor_int(runs, RUNS_MAILBOX_DROPS, row),
                     .cascade_loops_detected = cursor_int(runs, RUNS_CASCADE_LOOPS, row)}};
    const char *fault = NULL;
    if (number < 0 || number <= before)
        fault = "is out of order";
    else if (!run->failed && strcmp(status, "ok") != 0)
        fault = "has a status that is neither ok nor failed, nor timeout";
    else if (!parse_fingerprint(cursor_text(runs, RUNS_FINGERPRINT, row), &run->fingerprint))
        fault = "has a fingerprint that is not 16 hex digits";
    if (run->failed)
        run->cutoff = failure_cutoff(cursor_text(runs, RUNS_ERROR, row));
    if (reader->canonical->futures.rows > 0)
        run->run.future = (uint64_t)cursor_int(&reader->futures, 0, row);
    TRY(cursor_status(&reader->futures, error));
    TRY(cursor_status(runs, error));
    if (fault)
        return file_view_damaged(&reader->canonical->file, error,
                                 "row %" PRIu64 " of /runs (run %" PRId64 ") %s", row, number,
                                 fault);
    return ORR_OK;
}

Value run_reader_param(RunReader *reader, uint64_t row, uint32_t param)
{
    assert(param < reader->canonical->param_count);
    return cursor_value(&reader->runs, RUNS_PARAMS + param, row);
}

const char *run_reader_label(RunReader *reader, uint64_t row, uint32_t param)
{
    assert(reader->canonical->params[param].type == TYPE_ENUM);
    return cursor_text(&reader->runs, RUNS_PARAMS + param, row);
}

Value run_reader_result(RunReader *reader, uint64_t row, uint32_t result)
{
    assert(result < reader->canonical->observers.result_count);
    return cursor_value(&reader->runs, RUNS_PARAMS + reader->canonical->param_count + result, row);
}

/* Where the rows of the entry before this one end. */
static uint64_t end_before(Cursor *index, uint64_t entry)
{
    if (entry == 0)
        return 0;
    return (uint64_t)cursor_int(index, INDEX_START, entry - 1) +
           (uint64_t)cursor_int(index, INDEX_ROWS, entry - 1);
}

/* `entry` is the row of /log_index of the trunk's first branch, and `at` the trunk's last turn. */
static orr_status find_trunk_rows(RunReader *reader, uint64_t entry, int64_t at,
                                  StoredPartition *stored, Error *error)
{
    Cursor *index = &reader->trunk_index;
    uint64_t start = (uint64_t)cursor_int(index, INDEX_START, entry);
    uint64_t rows = (uint64_t)cursor_int(index, INDEX_ROWS, entry);
    int64_t reached = cursor_int(index, INDEX_TURN, entry);
    bool failed_in_trunk = cursor_int(index, INDEX_FAILED, entry) && reached <= at;
    TRY(cursor_status(index, error));
    if (start > stored->start || rows > stored->start - start)
        return file_view_damaged(&reader->canonical->file, error,
                                 "the trunk of run %" PRIu64 " does not lie before it in /log",
                                 stored->run);
    stored->lacks_trunk = failed_in_trunk && !(stored->failed && stored->turn <= reached);
    if (stored->lacks_trunk)
        return ORR_OK;
    stored->trunk_start = start;
    stored->trunk_end = cursor_search(&reader->trunk_log, LOG_COLUMN_TURN, start, start + rows,
                                      (at < stored->turn ? at : stored->turn) + 1);
    return cursor_status(&reader->trunk_log, error);
}

static orr_status find_trunk(RunReader *reader, uint64_t row, StoredPartition *stored, Error *error)
{
    const Canonical *canonical = reader->canonical;
    if (canonical->branches.rows == 0 || canonical->log_level == LOG_NONE)
        return ORR_OK;
    int64_t first = cursor_int(&reader->branches, BRANCHES_FIRST_RUN, row);
    int64_t at = cursor_int(&reader->branches, BRANCHES_TURN, row);
    TRY(cursor_status(&reader->branches, error));
    if ((uint64_t)first == stored->run)
        return ORR_OK;
    /* Only a partial merge has gaps among its runs. */
    uint64_t first_row = canonical->partial
                             ? cursor_search(&reader->trunk_runs, RUNS_RUN, 0, row, first)
                             : (uint64_t)first;
    stored->lacks_trunk =
        first_row >= row || cursor_int(&reader->trunk_runs, RUNS_RUN, first_row) != first;
    TRY(cursor_status(&reader->trunk_runs, error));
    if (stored->lacks_trunk && !canonical->partial)
        return file_view_damaged(&canonical->file, error,
                                 "/branches gives run %" PRIu64 " a trunk that is not there",
                                 stored->run);
    if (stored->lacks_trunk)
        return ORR_OK;
    return find_trunk_rows(reader, first_row * canonical->partition_count + stored->partition, at,
                           stored, error);
}

orr_status run_reader_partition(RunReader *reader, uint64_t row, uint32_t partition,
                                StoredPartition *stored, Error *error)
{
    assert(partition < reader->canonical->partition_count);
    const Canonical *canonical = reader->canonical;
    Cursor *index = &reader->index;
    uint64_t entry = row * canonical->partition_count + partition;
    uint64_t start = end_before(index, entry);
    uint64_t rows = (uint64_t)cursor_int(index, INDEX_ROWS, entry);
    *stored = (StoredPartition){.run = (uint64_t)cursor_int(&reader->runs, RUNS_RUN, row),
                                .partition = partition,
                                .start = start,
                                .end = start + rows,
                                .hash = (uint64_t)cursor_int(index, INDEX_HASH, entry),
                                .state_hash = (uint64_t)cursor_int(index, INDEX_STATE_HASH, entry),
                                .turn = cursor_int(index, INDEX_TURN, entry),
                                .failed = cursor_int(index, INDEX_FAILED, entry) != 0};
    const char *fault = NULL;
    if ((uint64_t)cursor_int(index, INDEX_RUN, entry) != stored->run ||
        cursor_int(index, INDEX_PARTITION, entry) != partition)
        fault = "names another run or partition";
    else if ((uint64_t)cursor_int(index, INDEX_START, entry) != start)
        fault = "does not start where the one before it ends";
    else if (start > canonical->log.rows || rows > canonical->log.rows - start)
        fault = "goes past the end of /log";
    else if (entry + 1 == canonical->index.rows && stored->end != canonical->log.rows)
        fault = "is the last, but /log goes on";
    else if (stored->turn < 0 || stored->turn > TURN_MAX)
        fault = "has an impossible turn";
    TRY(cursor_status(&reader->runs, error));
    TRY(cursor_status(index, error));
    if (fault)
        return file_view_damaged(&canonical->file, error,
                                 "row %" PRIu64 " of /log_index (run %" PRIu64 ", partition %u) %s",
                                 entry, stored->run, partition, fault);
    return find_trunk(reader, row, stored, error);
}

static orr_status read_block(Cursor *log, uint64_t first, uint64_t end, LogBlock *block,
                             Error *error)
{
    assert(first <= end && end <= log->table->rows);
    void *const columns[] = {
        [LOG_COLUMN_TURN] = block->turn,       [LOG_COLUMN_KIND] = block->kind,
        [LOG_COLUMN_MACHINE] = block->machine, [LOG_COLUMN_ENTITY] = block->entity,
        [LOG_COLUMN_SLOT] = block->slot,       [LOG_COLUMN_VALUE] = block->value,
        [LOG_COLUMN_REAL] = block->real};
    block->count = end - first < LOG_BLOCK_ROWS ? (uint32_t)(end - first) : LOG_BLOCK_ROWS;
    for (uint32_t i = 0; i < LENGTH_OF(columns); i++)
        cursor_copy(log, i, first, block->count, columns[i]);
    return cursor_status(log, error);
}

orr_status run_reader_block(RunReader *reader, uint64_t first, uint64_t end, LogBlock *block,
                            Error *error)
{
    return read_block(&reader->log, first, end, block, error);
}

orr_status run_reader_trunk_block(RunReader *reader, uint64_t first, uint64_t end, LogBlock *block,
                                  Error *error)
{
    return read_block(&reader->trunk_log, first, end, block, error);
}

LogRow run_reader_row(RunReader *reader, uint64_t row)
{
    Cursor *log = &reader->log;
    return (LogRow){.turn = cursor_int(log, LOG_COLUMN_TURN, row),
                    .kind = (uint8_t)cursor_int(log, LOG_COLUMN_KIND, row),
                    .machine = (uint16_t)cursor_int(log, LOG_COLUMN_MACHINE, row),
                    .entity = cursor_int(log, LOG_COLUMN_ENTITY, row),
                    .slot = (uint16_t)cursor_int(log, LOG_COLUMN_SLOT, row),
                    .value = cursor_int(log, LOG_COLUMN_VALUE, row),
                    .real = cursor_value(log, LOG_COLUMN_REAL, row).f};
}
