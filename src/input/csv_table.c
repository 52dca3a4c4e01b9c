/* Finds the header and the separator, maps cells to the caller's columns, and settles what a
 * point or a comma in a number means. */
#include "input/csv_table.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/utf8.h"
#include "input/csv_rows.h"
#include "input/suggest.h"

enum { MOST_TITLE_ROWS = 100, LONGEST_NUMBER = 128 };
#define DIGITS "0123456789"
#define NOWHERE SIZE_MAX

typedef enum DecimalMark { MARK_POINT, MARK_COMMA } DecimalMark;

/* 0,5 proves that the comma is the decimal mark. In 1,250 it might separate thousands. */
typedef struct MarkEvidence {
    bool proven;
    char ambiguous[sizeof "-123,456"]; /* the first such number */
    Position at;
} MarkEvidence;

struct CsvTable {
    CsvRows rows;
    CsvColumns columns;
    const char *const **by_name; /* pointers into the names, sorted without regard to case */
    size_t *cell_of;             /* by column */
    ARRAY(size_t) nameless;      /* cells that must stay empty */
    size_t width;                /* the header's cells, up to the last that has a name */
    MarkEvidence marks[2];
};

/* Folds the letters of ASCII and Latin-1, with no help from the locale. */
static int folded(const char *text, size_t i)
{
    unsigned char byte = (unsigned char)text[i];
    bool accented = i > 0 && text[i - 1] == '\xC3' && byte >= 0x80 && byte <= 0x9E;
    return accented || (byte >= 'A' && byte <= 'Z') ? byte + ('a' - 'A') : byte;
}

static int compare_folded(const char *a, const char *b)
{
    size_t i = 0;
    while (a[i] && folded(a, i) == folded(b, i))
        i++;
    return folded(a, i) - folded(b, i);
}

static int compare_names(const void *a, const void *b)
{
    return compare_folded(**(const char *const *const *)a, **(const char *const *const *)b);
}

/* Finds the column with exactly this name, or else the only one whose name differs just in case. */
static size_t find_column(const CsvTable *table, const char *name)
{
    size_t low = 0, count = table->columns.count;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_folded(*table->by_name[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    size_t end = low;
    for (; end < count && compare_folded(*table->by_name[end], name) == 0; end++)
        if (strcmp(*table->by_name[end], name) == 0)
            return (size_t)(table->by_name[end] - table->columns.names);
    return end - low == 1 ? (size_t)(table->by_name[low] - table->columns.names) : NOWHERE;
}

typedef struct HeaderCandidate {
    LineStart line;
    char separator;
    size_t known, unknown;
} HeaderCandidate;

static orr_status rate_candidate(CsvTable *table, HeaderCandidate *candidate, Error *error)
{
    TRY(csv_rows_split_line(&table->rows, candidate->line, candidate->separator, error));
    for (size_t i = 0; i < table->rows.cells.count; i++) {
        const char *name = csv_rows_cell(&table->rows, i);
        if (find_column(table, name) != NOWHERE)
            candidate->known++;
        else if (*name)
            candidate->unknown++;
    }
    return ORR_OK;
}

/* Where no row names a known column, the widest is the likeliest header to complain of. */
static bool is_better(const HeaderCandidate *a, const HeaderCandidate *b)
{
    if (a->known != b->known)
        return a->known > b->known;
    return a->known > 0 ? a->unknown < b->unknown : a->unknown > b->unknown;
}

/* The semicolon comes first so that a file of one column may have decimal commas. */
static orr_status find_header(CsvTable *table, Error *error)
{
    HeaderCandidate best = {0};
    LineStart line = table->rows.next;
    for (int seen = 0; *line.text && seen <= MOST_TITLE_ROWS; line = line_after(line)) {
        if (strchr("\r\n", line.text[strspn(line.text, " \t,;")]))
            continue;
        for (const char *separator = ";,\t"; *separator; separator++) {
            HeaderCandidate candidate = {.line = line, .separator = *separator};
            TRY(rate_candidate(table, &candidate, error));
            best = is_better(&candidate, &best) ? candidate : best;
        }
        seen++;
    }
    if (!best.separator)
        return error_at(error, ((Position){table->rows.source, 1, 1}),
                        "the file is empty; it needs a header that names its columns");
    return csv_rows_split_line(&table->rows, best.line, best.separator, error);
}

static Position cell_position(const CsvTable *table, size_t cell)
{
    return csv_rows_position(&table->rows, table->rows.start, cell);
}

static orr_status check_encoding(const CsvTable *table, size_t cell, Error *error)
{
    if (utf8_is_valid(csv_rows_cell(&table->rows, cell)))
        return ORR_OK;
    return error_at(error, cell_position(table, cell),
                    "this cell is not UTF-8 text; save the file as CSV in UTF-8");
}

static orr_status refuse_column(const CsvTable *table, size_t cell, Error *error)
{
    TRY(check_encoding(table, cell, error));
    Suggestion suggestion = {.typed = csv_rows_cell(&table->rows, cell)};
    for (size_t i = 0; i < table->columns.count; i++)
        suggestion_offer(&suggestion, table->columns.names[i]);
    const char *advice = suggestion_text(&suggestion);
    return error_at(error, cell_position(table, cell), "unknown column '%.80s' in the header%s%s",
                    suggestion.typed, advice,
                    suggestion.nearest ? "" : "; a name that starts with 'x-' is skipped");
}

static orr_status read_heading(CsvTable *table, size_t cell, Error *error)
{
    const char *name = csv_rows_cell(&table->rows, cell);
    if (!*name)
        return cell == 0 || array_push(&table->nameless, cell) ? ORR_OK : error_no_memory(error);
    table->width = cell + 1;
    size_t column = find_column(table, name);
    bool skipped = table->columns.others_ignored || strncasecmp(name, "x-", 2) == 0;
    if (column == NOWHERE)
        return skipped ? ORR_OK : refuse_column(table, cell, error);
    if (csv_table_has(table, column))
        return error_at(error, cell_position(table, cell), "duplicate column '%s' in the header",
                        table->columns.names[column]);
    table->cell_of[column] = cell;
    return ORR_OK;
}

static orr_status read_header(CsvTable *table, Error *error)
{
    TRY(find_header(table, error));
    for (size_t i = 0; i < table->rows.cells.count; i++)
        TRY(read_heading(table, i, error));
    while (table->nameless.count &&
           table->nameless.items[table->nameless.count - 1] > table->width - 1)
        table->nameless.count--;
    for (size_t i = 0; i < table->columns.count && table->columns.all_required; i++)
        if (!csv_table_has(table, i))
            return error_at(error, cell_position(table, 0), "the header needs a column '%s'",
                            table->columns.names[i]);
    return ORR_OK;
}

static orr_status index_columns(CsvTable *table, Error *error)
{
    size_t count = table->columns.count;
    table->by_name = calloc(count + 1, sizeof *table->by_name);
    table->cell_of = calloc(count + 1, sizeof *table->cell_of);
    if (!table->by_name || !table->cell_of)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        table->by_name[i] = &table->columns.names[i];
        table->cell_of[i] = NOWHERE;
    }
    qsort(table->by_name, count, sizeof *table->by_name, compare_names);
    return ORR_OK;
}

orr_status csv_table_open(const Source *source, CsvColumns columns, CsvTable **table, Error *error)
{
    *table = NULL;
    CsvTable *opened = calloc(1, sizeof *opened);
    if (!opened)
        return error_no_memory(error);
    opened->columns = columns;
    orr_status status = csv_rows_init(&opened->rows, source, error);
    if (status == ORR_OK)
        status = index_columns(opened, error);
    if (status == ORR_OK)
        status = read_header(opened, error);
    if (status == ORR_OK)
        *table = opened;
    else
        csv_table_close(opened);
    return status;
}

void csv_table_close(CsvTable *table)
{
    if (!table)
        return;
    csv_rows_free(&table->rows);
    array_free(&table->nameless);
    free(table->by_name);
    free(table->cell_of);
    free(table);
}

bool csv_table_has(const CsvTable *table, size_t column)
{
    assert(column < table->columns.count);
    return table->cell_of[column] != NOWHERE;
}

/* A row has a separator between each two cells, so the file's size also bounds the rows. Without
 * that, a wide header over many short lines could make the caller allocate far more than the file
 * holds. */
size_t csv_table_row_bound(const CsvTable *table)
{
    size_t count = 0;
    for (LineStart line = table->rows.next; *line.text; line = line_after(line))
        count += *line.text != '\r' && *line.text != '\n';
    size_t most = table->rows.source->size / table->width;
    return count < most ? count : most;
}

static orr_status check_marks(const CsvTable *table, Error *error)
{
    bool semicolons = table->rows.separator == ';' && table->width > 1;
    DecimalMark customary = semicolons ? MARK_COMMA : MARK_POINT;
    for (DecimalMark mark = MARK_POINT; mark <= MARK_COMMA; mark++) {
        const MarkEvidence *use = &table->marks[mark];
        if (*use->ambiguous && (table->marks[!mark].proven || (mark != customary && !use->proven)))
            return error_at(error, use->at,
                            "'%s' is ambiguous: the %s may be a decimal mark or separate "
                            "thousands; leave it out of a whole number, or add a 0 to a fraction",
                            use->ambiguous, mark == MARK_COMMA ? "comma" : "point");
    }
    return ORR_OK;
}

static orr_status refuse_if_filled(const CsvTable *table, size_t cell, Error *error)
{
    if (!*csv_rows_cell(&table->rows, cell))
        return ORR_OK;
    return error_at(error, cell_position(table, cell), "this cell has no name in the header%s",
                    table->rows.separator == ','
                        ? "; with decimal commas, separate the cells with semicolons"
                        : "");
}

static orr_status check_row(const CsvTable *table, Error *error)
{
    size_t count = table->rows.cells.count;
    if (count < table->width)
        return error_at(error, cell_position(table, 0),
                        "this row has %zu cell%s, and the header has %zu", count,
                        count == 1 ? "" : "s", table->width);
    for (size_t cell = table->width; cell < count; cell++)
        TRY(refuse_if_filled(table, cell, error));
    for (size_t i = 0; i < table->nameless.count; i++)
        TRY(refuse_if_filled(table, table->nameless.items[i], error));
    for (size_t cell = 0; cell < count && !table->columns.others_ignored; cell++)
        TRY(check_encoding(table, cell, error));
    return ORR_OK;
}

orr_status csv_table_next(CsvTable *table, bool *found, Error *error)
{
    *found = false;
    TRY(csv_rows_next(&table->rows, error));
    *found = table->rows.cells.count > 0;
    return *found ? check_row(table, error) : check_marks(table, error);
}

const char *csv_table_text(const CsvTable *table, size_t column)
{
    size_t cell = table->cell_of[column];
    return cell < table->rows.cells.count ? csv_rows_cell(&table->rows, cell) : "";
}

static bool might_group_thousands(const char *text, const char *mark)
{
    text += *text == '-' || *text == '+';
    ptrdiff_t before = mark - text;
    return before >= 1 && before <= 3 && *text != '0' && strspn(mark + 1, DIGITS) == 3 && !mark[4];
}

/* Whether the text seems to have a thousands separator, as 1,500 has for an int, and 1.500,5 or 1
 * 500 for any number. */
static bool looks_grouped(const char *text)
{
    const char *mark = text + strspn(text, "+-" DIGITS);
    return mark > text && *mark && strchr(".,' ", *mark) && strspn(mark + 1, DIGITS) == 3;
}

static void note_mark(CsvTable *table, size_t column, const char *mark)
{
    const char *text = csv_table_text(table, column);
    MarkEvidence *use = &table->marks[*mark == ',' ? MARK_COMMA : MARK_POINT];
    if (!might_group_thousands(text, mark)) {
        use->proven = true;
    } else if (!*use->ambiguous) {
        (void)snprintf(use->ambiguous, sizeof use->ambiguous, "%s", text);
        use->at = csv_table_position(table, column);
    }
}

orr_status csv_table_value(CsvTable *table, size_t column, ScalarKind kind, Value *value,
                           Error *error)
{
    const char *text = csv_table_text(table, column), *number = text;
    const char *mark = strpbrk(text, ".,");
    char pointed[LONGEST_NUMBER];
    if (mark && *mark == ',' && snprintf(pointed, sizeof pointed, "%s", text) < LONGEST_NUMBER) {
        pointed[mark - text] = '.';
        number = pointed;
    }
    const char *fault = scalar_parse(number, kind, value);
    if (!fault) {
        if (mark)
            note_mark(table, column, mark);
        return ORR_OK;
    }
    const char *name = table->columns.names[column];
    if (!*text)
        return error_at(error, csv_table_position(table, column), "the cell for '%s' is empty",
                        name);
    return error_at(error, csv_table_position(table, column), "'%.80s' in the column '%s' %s", text,
                    name,
                    looks_grouped(text) ? "cannot be read; is that a thousands separator?" : fault);
}

Position csv_table_position(const CsvTable *table, size_t column)
{
    return cell_position(table, csv_table_has(table, column) ? table->cell_of[column] : 0);
}
