/* Reads the rows of a table whose layout is known, and tells them from comments and empty rows. */
#include <string.h>
#include <strings.h>

#include "base/plural.h"
#include "base/utf8.h"
#include "input/csv_table_private.h"

orr_status csv_table_open(const CsvFile *file, CsvRequest request, CsvTable **table, Error *error)
{
    *table = NULL;
    CsvTable *opened = calloc(1, sizeof *opened);
    if (!opened)
        return error_no_memory(error);
    opened->request = request;
    orr_status status = csv_rows_init(&opened->rows, file->source, file->comment, error);
    if (status == ORR_OK)
        status = csv_table_map_columns(opened, file, error);
    if (status != ORR_OK) {
        csv_table_close(opened);
        return status;
    }
    csv_table_rewind(opened);
    *table = opened;
    return ORR_OK;
}

void csv_table_close(CsvTable *table)
{
    if (!table)
        return;
    csv_rows_free(&table->rows);
    buffer_free(&table->attribute_text);
    arena_free(&table->arena);
    free(table);
}

void csv_table_rewind(CsvTable *table)
{
    const CsvLayout *layout = &table->layout;
    csv_rows_seek(&table->rows, layout->data);
    table->warning_count = 0;
    table->started = false;
    table->rows.width = layout->width;
    memset(table->warned, 0, sizeof table->warned);
    table->empty_row = (Position){0};
    memset(table->numbers.proven, 0, sizeof table->numbers.proven);
    memset(table->numbers.columns, 0, table->numbers.column_count * sizeof(ColumnEvidence));
}

bool csv_table_has(const CsvTable *table, size_t column)
{
    return table->cell_of[column] != NOWHERE;
}

size_t csv_table_column_count(const CsvTable *table)
{
    return table->request.count;
}

size_t csv_table_width(const CsvTable *table)
{
    return table->layout.width;
}

bool csv_table_has_labels(const CsvTable *table)
{
    return table->layout.label_cells > 0;
}

bool csv_table_has_header(const CsvTable *table)
{
    return table->layout.headings != NULL;
}

const char *csv_table_heading(const CsvTable *table, size_t column)
{
    bool has_one = csv_table_has_header(table) && csv_table_has(table, column);
    return has_one ? table->layout.headings[table->cell_of[column]] : "";
}

const char *csv_table_first_heading(const CsvTable *table)
{
    return csv_table_has_header(table) && table->layout.width > 0 ? table->layout.headings[0] : "";
}

static bool is_read(const CsvTable *table, size_t cell)
{
    for (size_t column = 0; column < table->request.count; column++)
        if (table->cell_of[column] == cell)
            return true;
    return false;
}

const char *csv_table_spare_heading(const CsvTable *table)
{
    for (size_t cell = 0; csv_table_has_header(table) && cell < table->layout.width; cell++) {
        const char *heading = table->layout.headings[cell];
        if (*heading && strncasecmp(heading, "x-", 2) != 0 && utf8_is_valid(heading) &&
            !is_read(table, cell))
            return heading;
    }
    return NULL;
}

bool csv_table_ends_are_named(const CsvTable *table)
{
    return !table->ends_by_place;
}

char csv_table_separator(const CsvTable *table)
{
    return table->layout.separator;
}

CsvRange csv_table_range(const CsvTable *table, size_t column)
{
    return table->numbers.columns[column].range;
}

int64_t csv_table_declared_nodes(const CsvTable *table, size_t end)
{
    return table->layout.declared[end];
}

size_t csv_table_warnings(const CsvTable *table, const CsvWarning **warnings)
{
    *warnings = table->warnings;
    return table->warning_count;
}

/* A row needs a separator between each two cells, so a wide header over many short lines cannot
 * make the caller allocate much more than the file's size. */
size_t csv_table_row_bound(const CsvTable *table)
{
    size_t count = 0;
    for (LineStart line = table->rows.next; *line.text; line = line_after(line))
        count += *line.text != '\r' && *line.text != '\n';
    size_t most = (table->rows.source->size + 1) / table->layout.width;
    return count < most ? count : most;
}

static Position cell_position(const CsvTable *table, size_t cell)
{
    return csv_rows_position(&table->rows, table->rows.start, cell);
}

static CsvContent content_of(const CsvTable *table, size_t column)
{
    return table->request.columns ? table->request.columns[column].content : CSV_NUMBERS;
}

/* Whether the present row, which starts with # or %, can be data, as "#ff0000,3" can under a first
 * column that is skipped or holds keys. */
static bool marked_row_is_data(const CsvTable *table)
{
    const CsvRows *rows = &table->rows;
    const char *first = csv_rows_cell(rows, 0);
    if (rows->cells.count < table->layout.width || csv_rows_width(rows) > table->layout.width)
        return false;
    bool may_be_key = !table->starts_with_number && first[0] && !strchr(" #%", first[1]);
    for (size_t column = 0; column < table->request.count; column++) {
        size_t cell = table->cell_of[column];
        const char *text = csv_rows_cell(rows, cell);
        CsvContent content = content_of(table, column);
        if (cell == table->attributes || content == CSV_NOTES || csv_is_missing(text))
            continue;
        if (cell == 0 ? content != CSV_KEYS || !may_be_key
                      : content == CSV_NUMBERS && !csv_is_value(text))
            return false;
    }
    return true;
}

static void note_empty_row(CsvTable *table, LineStart row)
{
    if (!table->empty_row.source)
        table->empty_row = (Position){table->rows.source, row.line, 1};
}

/* Moves to the next line that is neither blank nor a comment. */
static orr_status skip_to_row(CsvTable *table, Error *error)
{
    CsvRows *rows = &table->rows;
    for (LineStart line = rows->next; *line.text; line = rows->next = line_after(line)) {
        if (line_has_only(line, " \t")) {
            /* A spreadsheet saves an empty row so if it has one column, or tabs. */
            if (table->layout.width == 1 || (rows->separator == '\t' && *line.text == '\t'))
                note_empty_row(table, line);
        } else if (!csv_rows_after_mark(rows, line)) {
            break;
        } else if (!rows->comment) {
            TRY(csv_rows_split_line(rows, line, rows->separator, error));
            rows->next = line;
            if (marked_row_is_data(table))
                break;
        }
    }
    return ORR_OK;
}

/* Python writes "" for an empty cell that is alone in its row, so that the row is not lost. */
static bool is_quoted_empty_row(const CsvTable *table)
{
    return table->layout.width == 1 && table->rows.cells.count == 1 &&
           *table->rows.start.text == '"' && !table->request.as_first_release;
}

static orr_status refuse_nameless(const CsvTable *table, size_t cell, Error *error)
{
    return error_at(error, cell_position(table, cell), "this cell %s%s",
                    csv_table_has_header(table) ? "has no name in the header"
                                                : "makes the row longer than the others",
                    table->rows.separator == ','
                        ? "; with decimal commas, separate the cells with semicolons"
                        : "");
}

static orr_status check_row(const CsvTable *table, Error *error)
{
    const CsvRows *rows = &table->rows;
    size_t count = rows->cells.count, width = table->layout.width;
    if (count < width)
        return error_at(
            error, cell_position(table, 0),
            "this row has %zu cell%s, and %s %zu; start any line that is no data with #", count,
            plural(count), csv_table_has_header(table) ? "the header has" : "others have", width);
    for (size_t cell = 0; cell < count; cell++)
        if ((cell >= width || table->must_be_empty[cell]) && *csv_rows_cell(rows, cell))
            return refuse_nameless(table, cell, error);
    for (size_t column = 0; column < table->request.count; column++)
        if (content_of(table, column) != CSV_NOTES && !utf8_is_valid(csv_table_text(table, column)))
            return error_at(error, csv_table_position(table, column),
                            "this cell is not UTF-8 text; name the file's encoding, as in {file: "
                            "..., encoding: windows-1252}");
    return ORR_OK;
}

/* Finds each column in a Python dict such as {'weight': 4, 'kind': 'road'}. */
static orr_status read_attributes(CsvTable *table, Error *error)
{
    const char *dict = csv_rows_cell(&table->rows, table->attributes);
    Buffer *values = &table->attribute_text;
    values->size = 0;
    for (size_t column = 2; column < table->request.count; column++) {
        const char *name = table->attribute_names[column];
        Phrase key = phrase_of("'%s': ", name ? name : "");
        const char *value = strcasestr(dict, key.text);
        value = value ? value + strlen(key.text) : "";
        bool quoted = *value == '\'';
        buffer_put(values, value + quoted, strcspn(value + quoted, quoted ? "'" : ",}"));
        buffer_put(values, "", 1);
    }
    if (values->failed)
        return error_no_memory(error);
    const char *value = values->bytes;
    for (size_t column = 2; column < table->request.count; column++, value += strlen(value) + 1)
        table->attribute_of[column] = value;
    return ORR_OK;
}

/* Only the first warning of each kind is kept. */
static void warn(CsvTable *table, CsvDoubt kind, Position at, const char *text)
{
    table->warned[kind] = true;
    table->warnings[table->warning_count++] = (CsvWarning){at, phrase_of("%s", text)};
}

static bool is_total(const char *text)
{
    return strchr("TtGg", *text) &&
           (strcasecmp(text, "total") == 0 || strcasecmp(text, "totals") == 0 ||
            strcasecmp(text, "grand total") == 0);
}

/* An empty row matters only if rows follow it, and only where rows are known by their numbers. */
static orr_status take_row(CsvTable *table, Error *error)
{
    table->started = true;
    if (table->empty_row.source && !table->warned[DOUBT_EMPTY_ROW] &&
        table->request.form != CSV_EDGES)
        warn(table, DOUBT_EMPTY_ROW, table->empty_row,
             "this empty row is skipped, so the rows below it move up; to keep it as a row, write "
             "NA in a cell");
    if (!table->warned[DOUBT_TOTAL] && table->request.form != CSV_EDGES &&
        is_total(csv_table_cell(table, 0)))
        warn(table, DOUBT_TOTAL, cell_position(table, 0),
             "this row is read as data like any other; if it sums the others, remove it");
    if (table->attributes != NOWHERE)
        TRY(read_attributes(table, error));
    return check_row(table, error);
}

static orr_status finish(CsvTable *table, Error *error)
{
    CsvWarning warning = {0};
    table->rows.cells.count = 0;
    TRY(csv_numbers_check(&table->numbers,
                          (char)(table->layout.width > 1 ? table->rows.separator : 0),
                          table->request.as_first_release, &warning, error));
    if (warning.at.source && !table->warned[DOUBT_NUMBER])
        warn(table, DOUBT_NUMBER, warning.at, warning.text.text);
    return ORR_OK;
}

orr_status csv_table_next(CsvTable *table, bool *found, Error *error)
{
    CsvRows *rows = &table->rows;
    for (*found = false;; note_empty_row(table, rows->start)) {
        TRY(skip_to_row(table, error));
        if (!*rows->next.text)
            return finish(table, error);
        TRY(csv_rows_next(rows, error));
        *found = rows->text.size > rows->cells.count || is_quoted_empty_row(table);
        if (*found)
            return take_row(table, error);
    }
}

const char *csv_table_text(const CsvTable *table, size_t column)
{
    const char *attribute = table->attribute_of[column];
    return attribute ? attribute : csv_rows_cell(&table->rows, table->cell_of[column]);
}

const char *csv_table_cell(const CsvTable *table, size_t cell)
{
    return csv_rows_cell(&table->rows, cell);
}

static void widen(CsvRange *range, double number)
{
    if (range->count == 0 || number < range->lowest)
        range->lowest = number;
    if (range->count == 0 || number > range->highest)
        range->highest = number;
    range->count++;
}

orr_status csv_table_value(CsvTable *table, size_t column, ScalarKind kind, Value *value,
                           Error *error)
{
    const char *text = csv_table_text(table, column);
    const char *fault = csv_number_parse(text, kind, value), *number = text;
    Ungrouped ungrouped;
    if (fault && content_of(table, column) == CSV_NUMBERS && csv_number_ungroup(text, &ungrouped)) {
        fault = csv_number_parse(number = ungrouped.text, kind, value);
        if (ungrouped.proves != MARK_COUNT)
            table->numbers.proven[ungrouped.proves] = true;
    }
    if (!fault) {
        widen(&table->numbers.columns[column].range,
              kind == SCALAR_FLOAT ? value->f : (double)value->i);
        AmbiguousNumber *first = csv_number_note(&table->numbers, column, kind, number);
        if (first)
            first->at = csv_table_position(table, column);
        return ORR_OK;
    }
    Position at = csv_table_position(table, column);
    const char *name = table->request.columns ? table->request.columns[column].name : NULL;
    if (!name)
        return error_at(error, at, "'%.80s' %s", text, fault);
    if (csv_is_missing(text))
        return error_at(error, at, "the cell for '%s' is empty, and needs a value", name);
    if (*csv_table_heading(table, column) &&
        strcasecmp(text, csv_table_heading(table, column)) == 0)
        return error_at(error, at, "this is a second header; keep one, above all the rows");
    return error_at(error, at, "'%.80s' in the column '%s' %s", text, name, fault);
}

Position csv_table_heading_position(const CsvTable *table, size_t column)
{
    const CsvLayout *layout = &table->layout;
    size_t cell = csv_table_has(table, column) ? table->cell_of[column] : 0;
    return csv_rows_position(&table->rows, layout->header.text ? layout->header : layout->data,
                             cell - (cell > 0 && layout->short_header));
}

Position csv_table_position(const CsvTable *table, size_t column)
{
    if (!table->started)
        return csv_table_heading_position(table, column);
    return cell_position(table, csv_table_has(table, column) ? table->cell_of[column] : 0);
}
