/* Maps the caller's columns to the cells of a file's rows, and says what is wrong with a header. */
#include <string.h>
#include <strings.h>

#include "base/utf8.h"
#include "input/csv_table_private.h"
#include "input/suggest.h"

typedef struct Mapping {
    CsvTable *table;
    const CsvFile *file;
    CsvSurvey survey;
    CsvNames names;
    Error *error;
} Mapping;

static Position heading_position(const Mapping *mapping, size_t cell)
{
    const CsvLayout *layout = &mapping->table->layout;
    const YamlNode *given = mapping->file->header;
    if (given)
        return cell < given->count ? given->entries[cell].value->at : given->at;
    return csv_rows_position(&mapping->table->rows,
                             layout->header.text ? layout->header : layout->data,
                             cell - (cell > 0 && layout->short_header));
}

static orr_status check_encoding(const Mapping *mapping, size_t cell)
{
    if (utf8_is_valid(mapping->table->layout.headings[cell]))
        return ORR_OK;
    return error_at(mapping->error, heading_position(mapping, cell),
                    "this heading is not UTF-8 text; name the file's encoding, as in {file: ..., "
                    "encoding: windows-1252}");
}

static orr_status refuse_heading(const Mapping *mapping, size_t cell)
{
    const CsvRequest *request = &mapping->table->request;
    TRY(check_encoding(mapping, cell));
    Suggestion suggestion = {.typed = mapping->table->layout.headings[cell]};
    for (size_t i = 0; i < request->count; i++)
        if (request->columns[i].name && *request->columns[i].name)
            suggestion_offer(&suggestion, request->columns[i].name);
    const char *advice = suggestion_text(&suggestion);
    return error_at(mapping->error, heading_position(mapping, cell),
                    "unknown column '%.80s' in the header%s%s", suggestion.typed, advice,
                    suggestion.nearest ? ""
                                       : "; to pass over other columns, write {file: ..., rename: "
                                         "{}}, or start their names with 'x-'");
}

/* One cell may serve several columns, as when a field is also the key. */
static orr_status map_heading(Mapping *mapping, size_t cell)
{
    CsvTable *table = mapping->table;
    const char *heading = table->layout.headings[cell];
    const CsvName *first = *heading || cell == 0 ? csv_names_find(&mapping->names, heading) : NULL;
    const CsvName *end = mapping->names.items + mapping->names.count;
    table->must_be_empty[cell] = !*heading && cell > 0;
    if (!first && *heading && !table->request.others_ignored && strncasecmp(heading, "x-", 2) != 0)
        return refuse_heading(mapping, cell);
    for (const CsvName *name = first;
         name && name < end && strcmp(name->heading, first->heading) == 0; name++) {
        if (csv_table_has(table, name->column) &&
            table->request.columns[name->column].content != CSV_NOTES)
            return error_at(mapping->error, heading_position(mapping, cell),
                            "duplicate column '%s' in the header", name->heading);
        table->cell_of[name->column] = cell;
    }
    return ORR_OK;
}

static orr_status refuse_absent(const Mapping *mapping, const char *heading)
{
    const CsvLayout *layout = &mapping->table->layout;
    Position at = heading_position(mapping, 0);
    if (!layout->headings)
        return error_at(mapping->error, at,
                        "the file has no header, so no column '%.80s'; name its columns in order, "
                        "as in {file: ..., header: [...]}",
                        heading);
    if (!*heading)
        return error_at(mapping->error, at,
                        "\"\" means a first column with no name, but this one "
                        "is named '%.80s'",
                        layout->headings[0]);
    Suggestion suggestion = {.typed = heading};
    for (size_t cell = 0; cell < layout->width; cell++)
        if (*layout->headings[cell])
            suggestion_offer(&suggestion, layout->headings[cell]);
    const char *listed = suggestion_text(&suggestion);
    return error_at(mapping->error, at,
                    "the header needs a column '%.80s'%s%s it has another name here, write {file: "
                    "..., rename: {NAME: HEADING}}",
                    heading, suggestion.nearest ? listed : "", suggestion.nearest ? " If" : "; if");
}

/* A heading in another encoding would hide a column whose name is not ASCII. */
static orr_status check_absent(const Mapping *mapping, const CsvName *name)
{
    const CsvTable *table = mapping->table;
    size_t length = strlen(name->heading);
    bool is_ascii = utf8_count(name->heading, length) == length;
    for (size_t cell = 0; !is_ascii && table->layout.headings && cell < table->layout.width; cell++)
        TRY(check_encoding(mapping, cell));
    bool required = name->renamed || table->request.columns[name->column].required;
    return required ? refuse_absent(mapping, name->heading) : ORR_OK;
}

static orr_status refuse_empty(const Mapping *mapping)
{
    return error_at(
        mapping->error, ((Position){mapping->file->source, 1, 1}), "the file is empty%s",
        mapping->table->request.form == CSV_RECORDS ? "; it needs a header that names its columns"
                                                    : "");
}

/* Traces in the Standard Workload Format start so. */
static orr_status check_semicolon_comment(const Mapping *mapping)
{
    const Source *source = mapping->file->source;
    const char *text = utf8_skip_mark(source->text);
    if (mapping->file->comment || strncmp(text, "; ", 2) != 0 ||
        text[1 + strcspn(text + 1, ";\r\n")] == ';')
        return ORR_OK;
    return error_at(mapping->error, ((Position){source, 1, 1}),
                    "if this line is a comment, write {file: ..., comment: \";\"}");
}

/* For a file whose likeliest header names no known column. */
static orr_status check_unnamed(const Mapping *mapping)
{
    CsvTable *table = mapping->table;
    CsvLayout by_shape;
    if (!table->layout.headings)
        return refuse_empty(mapping);
    TRY(csv_lay_out_edges(&mapping->survey, &by_shape));
    TRY(csv_rows_split_line(&table->rows, by_shape.data, by_shape.separator, mapping->error));
    bool has_numbers = false;
    for (size_t cell = 0; cell < table->rows.cells.count; cell++)
        has_numbers |= csv_is_number(csv_rows_cell(&table->rows, cell));
    bool is_skipped = strncasecmp(table->layout.headings[table->layout.label_cells], "x-", 2) == 0;
    if (!is_skipped)
        TRY(check_semicolon_comment(mapping));
    if (has_numbers && !by_shape.headings && by_shape.data.line <= table->layout.header.line &&
        !is_skipped)
        return error_at(mapping->error, csv_rows_position(&table->rows, by_shape.data, 0),
                        "the file has no header; add one, or name its columns in order, as in "
                        "{file: ..., header: [...]}");
    if (by_shape.headings && !is_skipped)
        table->layout = by_shape;
    return ORR_OK;
}

static orr_status lay_out_records(Mapping *mapping)
{
    CsvTable *table = mapping->table;
    bool named;
    TRY(csv_find_header(&mapping->survey, &table->layout, &named));
    if (!named)
        return check_unnamed(mapping);
    return table->request.as_first_release ? ORR_OK
                                           : csv_check_titles(&mapping->survey, &table->layout);
}

static bool names_both_ends(const Mapping *mapping)
{
    const CsvLayout *layout = &mapping->table->layout;
    bool named[2] = {false, false};
    for (size_t cell = 0; layout->headings && cell < layout->width; cell++) {
        const CsvName *name = csv_names_find(&mapping->names, layout->headings[cell]);
        if (name && name->column < 2)
            named[name->column] = true;
    }
    return named[0] && named[1];
}

/* Whether a first column is the edge's own number, or its time. */
static bool heads_no_end(const char *heading)
{
    static const char *const HEADINGS[] = {"id",   "index",     "Unnamed: 0", "t",
                                           "time", "timestamp", "date",       "day"};
    for (size_t i = 0; i < LENGTH_OF(HEADINGS); i++)
        if (strcasecmp(heading, HEADINGS[i]) == 0)
            return true;
    return false;
}

/* The ends are the first two cells that can be. */
static orr_status map_ends_by_place(Mapping *mapping)
{
    CsvTable *table = mapping->table;
    const CsvLayout *layout = &table->layout;
    size_t first =
        layout->label_cells || (layout->width > 2 && heads_no_end(csv_table_first_heading(table)));
    table->ends_by_place = true;
    if (layout->width == 0)
        return refuse_empty(mapping);
    if (layout->width < first + 2)
        return error_at(
            mapping->error, heading_position(mapping, 0),
            "an edge needs two cells, its ends, between commas, semicolons, tabs, spaces or bars");
    for (const CsvName *name = mapping->names.items;
         name < mapping->names.items + mapping->names.count; name++) {
        if (name->column >= 2 || csv_table_has(table, name->column))
            continue;
        size_t other = table->cell_of[!name->column];
        if (name->renamed || (other != NOWHERE && other != first + !name->column))
            return refuse_absent(mapping, name->heading);
        table->cell_of[name->column] = first + name->column;
    }
    return ORR_OK;
}

static void name_ends(Mapping *mapping, const char *source, const char *target)
{
    csv_names_replace(&mapping->names, 0, source);
    csv_names_replace(&mapping->names, 1, target);
}

static orr_status find_header(Mapping *mapping)
{
    const YamlNode *given = mapping->file->header;
    CsvLayout *layout = &mapping->table->layout;
    return given ? csv_lay_out_given(&mapping->survey, given, layout)
                 : csv_find_header(&mapping->survey, layout, &(bool){false});
}

/* A file may have `from` and `to` beside `source` and `target`, so the pairs are tried in turn. */
static orr_status lay_out_edges(Mapping *mapping)
{
    CsvTable *table = mapping->table;
    TRY(find_header(mapping));
    if (!names_both_ends(mapping)) {
        name_ends(mapping, "from", "to");
        TRY(find_header(mapping));
    }
    if (names_both_ends(mapping))
        return table->request.as_first_release ? ORR_OK
                                               : csv_check_titles(&mapping->survey, &table->layout);
    name_ends(mapping, "source", "target");
    return mapping->file->header ? ORR_OK : csv_lay_out_edges(&mapping->survey, &table->layout);
}

static orr_status lay_out_matrix(Mapping *mapping)
{
    CsvTable *table = mapping->table;
    const YamlNode *option = mapping->file->header ? mapping->file->header : mapping->file->rename;
    if (option)
        return error_at(mapping->error, option->at,
                        "a matrix's columns have no names, so it takes no 'header' or 'rename'");
    TRY(csv_lay_out_matrix(&mapping->survey, &table->layout));
    table->request.count = table->layout.width - table->layout.label_cells;
    return table->request.count > 0 ? ORR_OK : refuse_empty(mapping);
}

static orr_status lay_out(Mapping *mapping)
{
    CsvTable *table = mapping->table;
    if (table->request.form == CSV_MATRIX)
        return lay_out_matrix(mapping);
    TRY(csv_names_init(&mapping->names, &table->request, mapping->file->rename, &table->arena,
                       mapping->error));
    if (mapping->file->header)
        TRY(check_semicolon_comment(mapping));
    if (table->request.form == CSV_EDGES)
        return lay_out_edges(mapping);
    return mapping->file->header
               ? csv_lay_out_given(&mapping->survey, mapping->file->header, &table->layout)
               : lay_out_records(mapping);
}

/* In an edge list from networkx, the columns past the ends are looked for among the attributes. */
static orr_status map_first_row(Mapping *mapping)
{
    CsvTable *table = mapping->table;
    CsvRows *rows = &table->rows;
    TRY(csv_rows_split_line(rows, csv_skip_comments(rows, table->layout.data),
                            table->layout.separator, mapping->error));
    table->starts_with_number = csv_is_number(csv_rows_cell(rows, 0));
    if (table->request.form != CSV_EDGES || table->layout.headings ||
        *csv_rows_cell(rows, 2) != '{')
        return ORR_OK;
    table->attributes = 2;
    for (size_t column = 2; column < table->request.count; column++)
        table->cell_of[column] = table->attributes;
    table->attribute_names = ARENA_NEW(&table->arena, const char *, table->request.count);
    if (!table->attribute_names)
        return error_no_memory(mapping->error);
    for (size_t i = 0; i < mapping->names.count; i++)
        table->attribute_names[mapping->names.items[i].column] = mapping->names.items[i].heading;
    return ORR_OK;
}

static orr_status map_named_columns(Mapping *mapping)
{
    CsvTable *table = mapping->table;
    size_t found = 0;
    for (size_t cell = 0; table->layout.headings && cell < table->layout.width; cell++)
        TRY(map_heading(mapping, cell));
    if (table->request.form == CSV_EDGES && !(csv_table_has(table, 0) && csv_table_has(table, 1)))
        TRY(map_ends_by_place(mapping));
    for (size_t i = 0; i < mapping->names.count; i++) {
        if (csv_table_has(table, mapping->names.items[i].column))
            found++;
        else
            TRY(check_absent(mapping, &mapping->names.items[i]));
    }
    if (found == 0 && table->request.others_ignored)
        return error_at(mapping->error, heading_position(mapping, 0),
                        "this header names none of the columns to read; match them up with "
                        "'rename: {our name: the file's heading}'");
    return ORR_OK;
}

orr_status csv_table_map_columns(CsvTable *table, const CsvFile *file, Error *error)
{
    Mapping mapping = {table, file, .error = error};
    mapping.survey =
        (CsvSurvey){&table->rows, &table->request, &mapping.names, &table->arena, error};
    table->request.others_ignored |= file->rename != NULL;
    table->attributes = NOWHERE;
    TRY(lay_out(&mapping));
    size_t count = table->numbers.column_count = table->request.count;
    table->rows.separator = table->layout.separator;
    table->cell_of = ARENA_NEW(&table->arena, size_t, count);
    table->attribute_of = ARENA_NEW(&table->arena, const char *, count);
    table->numbers.columns = ARENA_NEW(&table->arena, ColumnEvidence, count);
    table->must_be_empty = ARENA_NEW(&table->arena, bool, table->layout.width);
    if (!table->cell_of || !table->attribute_of || !table->numbers.columns || !table->must_be_empty)
        return error_no_memory(error);
    bool is_matrix = table->request.form == CSV_MATRIX;
    for (size_t column = 0; column < count; column++)
        table->cell_of[column] = is_matrix ? table->layout.label_cells + column : NOWHERE;
    TRY(map_first_row(&mapping));
    return is_matrix ? ORR_OK : map_named_columns(&mapping);
}
