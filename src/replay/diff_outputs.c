/* Compares the runs, log rows and series of two canonical logs. Each kind of difference is reported
 * once, where it first shows, because all that follows may differ as a result. */
#include <inttypes.h>
#include <string.h>

#include "job/job_file.h"
#include "replay/diff.h"
#include "replay/row.h"

enum { A, B, SIDES };
enum { UNMATCHED = -1 };

/* The comparison's position in one of the two logs. */
typedef struct Side {
    RunReader reader;
    uint64_t row; /* of /runs */
    StoredPartition stored;
    uint64_t at; /* in /log */
} Side;

typedef struct Comparison {
    Diff *diff;
    Side sides[SIDES];
    LogLevel level;
    uint32_t first_column; /* the first column of /runs that is compared */
    int64_t *matches;      /* for each of A's columns of /runs, B's of that name and type */
    uint64_t runs, differing, unpaired[SIDES], first_unpaired[SIDES];
    bool log_differs;
} Comparison;

static int64_t match_column(const ColumnView *column, const TableView *table, uint32_t guess)
{
    for (uint32_t i = 0; i < table->column_count; i++) {
        uint32_t at = (guess + i) % table->column_count;
        const ColumnView *other = &table->columns[at];
        if (other->type == column->type && strcmp(other->name, column->name) == 0)
            return at;
    }
    return UNMATCHED;
}

static void list_unmatched(Diff *diff, const TableView *table, const TableView *other, bool is_a)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        if (match_column(&table->columns[i], other, i) == UNMATCHED)
            diff_add(diff, phrase_of("column %s differs", table->columns[i].path).text,
                     is_a ? "present" : "absent, or of another type",
                     is_a ? "absent, or of another type" : "present");
}

static bool same_cell(Cursor *a, uint32_t column_a, uint64_t row_a, Cursor *b, uint32_t column_b,
                      uint64_t row_b)
{
    if (a->table->columns[column_a].type == CELL_TEXT)
        return strcmp(cursor_text(a, column_a, row_a), cursor_text(b, column_b, row_b)) == 0;
    return cursor_int(a, column_a, row_a) == cursor_int(b, column_b, row_b);
}

static Phrase cell_phrase(Cursor *cursor, uint32_t column, uint64_t row)
{
    CellType type = cursor->table->columns[column].type;
    if (type == CELL_TEXT)
        return phrase_of("%s", cursor_text(cursor, column, row));
    return value_phrase(type == CELL_F64 ? SHOW_AS_FLOAT : SHOW_AS_INT,
                        cursor_value(cursor, column, row));
}

/* Compares two rows of /runs. The column `error` is skipped, because it names the scenario's file,
 * and the logs may differ in that name alone. */
static orr_status compare_cells(Comparison *comparison, uint64_t run, Error *error)
{
    Side *a = &comparison->sides[A];
    Side *b = &comparison->sides[B];
    const TableView *table = a->reader.runs.table;
    Phrase cells[SIDES] = {{""}, {""}};
    for (uint32_t i = comparison->first_column; i < table->column_count; i++) {
        uint32_t match = (uint32_t)comparison->matches[i];
        if (comparison->matches[i] == UNMATCHED || i == RUNS_ERROR ||
            same_cell(&a->reader.runs, i, a->row, &b->reader.runs, match, b->row))
            continue;
        const char *comma = cells[A].text[0] ? ", " : "";
        phrase_append(&cells[A], "%s%s = %s", comma, table->columns[i].name,
                      cell_phrase(&a->reader.runs, i, a->row).text);
        phrase_append(&cells[B], "%s%s = %s", comma, table->columns[i].name,
                      cell_phrase(&b->reader.runs, match, b->row).text);
    }
    TRY(cursor_status(&a->reader.runs, error));
    TRY(cursor_status(&b->reader.runs, error));
    if (cells[A].text[0] && comparison->differing++ == 0)
        diff_add(comparison->diff, phrase_of("first run that differs, run %" PRIu64, run).text,
                 cells[A].text, cells[B].text);
    return ORR_OK;
}

/* Moves on to the side's next row that is logged at `level`. Returns false at the end of the
 * partition, and after a failure. */
static bool find_row(Side *side, LogLevel level)
{
    Cursor *log = &side->reader.log;
    for (; log->status == ORR_OK; side->at++) {
        if (side->at == side->stored.trunk_end) /* A branch's own rows follow its trunk's. */
            side->at = side->stored.start;
        if (side->at == side->stored.end)
            break;
        if (row_level(cursor_int(log, LOG_COLUMN_KIND, side->at)) <= level)
            return true;
    }
    return false;
}

static Phrase side_phrase(Side *side)
{
    if (side->at == side->stored.end)
        return phrase_of("no more rows");
    Phrase phrase =
        row_phrase(&side->reader.canonical->schema, run_reader_row(&side->reader, side->at));
    phrase_append(&phrase, " (row %" PRIu64 " of /log)", side->at);
    return phrase;
}

static bool same_row(Side *a, Side *b)
{
    NamedRow in_a;
    NamedRow in_b;
    /* Events of two states may share a name. Within one experiment, their numbers tell them apart.
     */
    return row_name(&a->reader.canonical->schema, run_reader_row(&a->reader, a->at), &in_a) &&
           row_name(&b->reader.canonical->schema, run_reader_row(&b->reader, b->at), &in_b) &&
           row_equals(&in_a, &in_b) &&
           (in_a.raw.slot == in_b.raw.slot ||
            strcmp(a->reader.canonical->identity, b->reader.canonical->identity) != 0);
}

static bool same_rows(Side *a, Side *b, LogLevel level)
{
    for (;; a->at++, b->at++) {
        bool in_a = find_row(a, level);
        bool in_b = find_row(b, level);
        if (!in_a || !in_b)
            return in_a == in_b;
        if (!same_row(a, b))
            return false;
    }
}

/* A partition that only the other side has is empty here. */
static orr_status start_partition(Side *side, uint32_t partition, Error *error)
{
    if (partition < side->reader.canonical->partition_count)
        TRY(run_reader_partition(&side->reader, side->row, partition, &side->stored, error));
    else
        side->stored = (StoredPartition){0};
    side->at = side->stored.trunk_start;
    return ORR_OK;
}

static orr_status compare_log(Comparison *comparison, uint64_t run, uint32_t partition,
                              Error *error)
{
    Side *a = &comparison->sides[A];
    Side *b = &comparison->sides[B];
    TRY(start_partition(a, partition, error));
    TRY(start_partition(b, partition, error));
    if (a->stored.lacks_trunk || b->stored.lacks_trunk)
        return ORR_OK;
    comparison->log_differs = !same_rows(a, b, comparison->level);
    if (comparison->log_differs) {
        Phrase heading = phrase_of("first log row that differs, in run %" PRIu64 ", partition %u",
                                   run, partition);
        diff_add(comparison->diff, heading.text, side_phrase(a).text, side_phrase(b).text);
    }
    TRY(cursor_status(&a->reader.log, error));
    return cursor_status(&b->reader.log, error);
}

static orr_status compare_run(Comparison *comparison, uint64_t run, Error *error)
{
    uint32_t in_a = comparison->sides[A].reader.canonical->partition_count;
    uint32_t in_b = comparison->sides[B].reader.canonical->partition_count;
    comparison->runs++;
    TRY(compare_cells(comparison, run, error));
    for (uint32_t i = 0; i < in_a || i < in_b; i++)
        if (comparison->level != LOG_NONE && !comparison->log_differs)
            TRY(compare_log(comparison, run, i, error));
    return ORR_OK;
}

/* Gives the number of the side's next run, or UINT64_MAX if it has no more. */
static orr_status next_run(Side *side, uint64_t *number, Error *error)
{
    StoredRun run = {.run.index = UINT64_MAX};
    if (side->row < side->reader.canonical->runs.rows)
        TRY(run_reader_run(&side->reader, side->row, &run, error));
    *number = run.run.index;
    return ORR_OK;
}

static orr_status compare_runs(Comparison *comparison, Error *error)
{
    for (;;) {
        uint64_t next[SIDES];
        TRY(next_run(&comparison->sides[A], &next[A], error));
        TRY(next_run(&comparison->sides[B], &next[B], error));
        if (next[A] == UINT64_MAX && next[B] == UINT64_MAX)
            return ORR_OK;
        if (next[A] == next[B]) {
            TRY(compare_run(comparison, next[A], error));
            comparison->sides[A].row++;
            comparison->sides[B].row++;
            continue;
        }
        int behind = next[A] < next[B] ? A : B;
        if (comparison->unpaired[behind]++ == 0)
            comparison->first_unpaired[behind] = next[behind];
        comparison->sides[behind].row++;
    }
}

static void summarise(const Comparison *comparison)
{
    Buffer *text = &comparison->diff->differences;
    if (comparison->differing > 0)
        buffer_format(text, "runs that differ: %" PRIu64 " of %" PRIu64 "\n", comparison->differing,
                      comparison->runs);
    for (int side = A; side < SIDES; side++)
        if (comparison->unpaired[side] > 0)
            buffer_format(text, "runs only in %c: %" PRIu64 ", the first of them run %" PRIu64 "\n",
                          'A' + side, comparison->unpaired[side], comparison->first_unpaired[side]);
}

static Phrase sample_phrase(Cursor *series, uint64_t row)
{
    if (row == series->table->rows)
        return phrase_of("no more samples");
    return phrase_of("run %" PRId64 ", turn %" PRId64 ": %s", cursor_int(series, SERIES_RUN, row),
                     cursor_int(series, SERIES_TURN, row),
                     cell_phrase(series, SERIES_VALUE, row).text);
}

static bool same_sample(Cursor *a, Cursor *b, uint64_t row)
{
    for (uint32_t i = 0; i < a->table->column_count; i++)
        if (!same_cell(a, i, row, b, i, row))
            return false;
    return a->status == ORR_OK && b->status == ORR_OK;
}

static orr_status compare_samples(Diff *diff, const char *name, const TableView *of_a,
                                  const TableView *of_b, Error *error)
{
    Cursor a = {.table = of_a};
    Cursor b = {.table = of_b};
    uint64_t row = 0;
    while (row < of_a->rows && row < of_b->rows && same_sample(&a, &b, row))
        row++;
    if (row < of_a->rows || row < of_b->rows)
        diff_add(diff, phrase_of("first sample that differs, in series %s", name).text,
                 sample_phrase(&a, row).text, sample_phrase(&b, row).text);
    cursor_free(&a);
    cursor_free(&b);
    TRY(cursor_status(&a, error));
    return cursor_status(&b, error);
}

static const TableView *find_series(const Canonical *canonical, const char *name)
{
    for (uint32_t i = 0; i < canonical->observers.series_count; i++)
        if (strcmp(canonical->observers.series[i].name, name) == 0)
            return &canonical->series[i];
    return NULL;
}

static orr_status compare_series(Diff *diff, const Canonical *a, const Canonical *b, Error *error)
{
    for (uint32_t i = 0; i < a->observers.series_count; i++) {
        const char *name = a->observers.series[i].name;
        const TableView *other = find_series(b, name);
        if (other)
            TRY(compare_samples(diff, name, &a->series[i], other, error));
        else
            diff_add(diff, phrase_of("series %s differs", name).text, "present", "absent");
    }
    for (uint32_t i = 0; i < b->observers.series_count; i++) {
        const char *name = b->observers.series[i].name;
        if (!find_series(a, name))
            diff_add(diff, phrase_of("series %s differs", name).text, "absent", "present");
    }
    return ORR_OK;
}

/* Call comparison_end after a failure too. */
static orr_status comparison_start(Comparison *comparison, Diff *diff, const Canonical *a,
                                   const Canonical *b, Error *error)
{
    _Static_assert(LOG_NONE < LOG_CHANGES && LOG_CHANGES < LOG_FULL, "a higher level logs more");
    *comparison = (Comparison){.diff = diff,
                               .level = a->log_level < b->log_level ? a->log_level : b->log_level,
                               .matches = calloc(a->runs.column_count, sizeof(int64_t))};
    run_reader_init(&comparison->sides[A].reader, a);
    run_reader_init(&comparison->sides[B].reader, b);
    if (!comparison->matches)
        return error_no_memory(error);
    for (uint32_t i = 0; i < a->runs.column_count; i++)
        comparison->matches[i] = match_column(&a->runs.columns[i], &b->runs, i);
    list_unmatched(diff, &a->runs, &b->runs, true);
    list_unmatched(diff, &b->runs, &a->runs, false);
    if (a->log_level != b->log_level)
        buffer_format(&diff->notes, "the log level is %s in A and %s in B, so %s compared\n",
                      JOB_LOG_LEVELS[a->log_level], JOB_LOG_LEVELS[b->log_level],
                      comparison->level == LOG_NONE ? "no log rows were" : "only changes were");
    return ORR_OK;
}

static orr_status comparison_end(Comparison *comparison, orr_status status, Error *error)
{
    const Diff *diff = comparison->diff;
    run_reader_free(&comparison->sides[A].reader);
    run_reader_free(&comparison->sides[B].reader);
    free(comparison->matches);
    TRY(status);
    return diff->differences.failed || diff->notes.failed ? error_no_memory(error) : ORR_OK;
}

orr_status diff_outputs(Diff *diff, const Canonical *a, const Canonical *b, Error *error)
{
    Comparison comparison;
    orr_status status = comparison_start(&comparison, diff, a, b, error);
    if (status == ORR_OK)
        status = compare_runs(&comparison, error);
    if (status == ORR_OK)
        status = compare_series(diff, a, b, error);
    summarise(&comparison);
    return comparison_end(&comparison, status, error);
}

orr_status diff_one_run(Diff *diff, const Canonical *a, uint64_t row, const Canonical *b,
                        Error *error)
{
    _Static_assert(RUNS_RUN == 0 && RUNS_POINT == 1 && RUNS_REPLICATE == 2 && RUNS_SEED == 3,
                   "only the columns that number a run come before its seed");
    Comparison comparison;
    orr_status status = comparison_start(&comparison, diff, a, b, error);
    comparison.first_column = RUNS_SEED;
    comparison.sides[A].row = row;
    uint64_t run = 0;
    if (status == ORR_OK)
        status = next_run(&comparison.sides[A], &run, error);
    if (status == ORR_OK)
        status = compare_run(&comparison, run, error);
    return comparison_end(&comparison, status, error);
}
