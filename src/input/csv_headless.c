/* Lays out the files in which no known name marks a header: edge lists, matrices, and files whose
 * header the scenario gives. */
#include <string.h>
#include <strings.h>

#include "base/utf8.h"
#include "input/csv_layout.h"
#include "input/csv_numbers.h"

static LineStart first_row(const CsvRows *rows)
{
    return csv_skip_comments(rows, (LineStart){utf8_skip_mark(rows->source->text), 1});
}

static LineStart row_after(const CsvRows *rows, LineStart row)
{
    return csv_skip_comments(rows, line_after(row));
}

static size_t count_rows(const CsvRows *rows, LineStart row)
{
    size_t count = 0;
    for (; *row.text; row = row_after(rows, row))
        count++;
    return count;
}

/* Returns a row that is past any title: the last, or in a long file an early one. */
static LineStart sample_row(const CsvRows *rows)
{
    LineStart row = first_row(rows);
    for (int i = 0; i <= MOST_TITLE_ROWS && *row_after(rows, row).text; i++)
        row = row_after(rows, row);
    return row;
}

/* Whether a cell is really several, as in "1 2 0" of "1 2 0,5" or "a b {'w': 1" from networkx. */
static bool holds_several_cells(const char *text)
{
    size_t length = strspn(text, "0123456789.-");
    return strstr(text, " {") ||
           (length > 0 && text[length] == ' ' && !text[strspn(text, "0123456789.- ")]);
}

/* Sets the separator, and leaves the sample row as the present one. */
static orr_status find_separator(const CsvSurvey *survey, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    LineStart sample = sample_row(rows);
    *layout = (CsvLayout){.data = first_row(rows)};
    for (const char *separator = "\t;, |"; *separator; separator++) {
        layout->separator = *separator;
        TRY(csv_rows_split_line(rows, sample, *separator, survey->error));
        bool splits = *separator == '\t' ? csv_rows_width(rows) > 1 : rows->cells.count > 1;
        bool is_grouped = *separator == ';' && survey->request->form == CSV_MATRIX &&
                          csv_number_ungroup(csv_rows_cell(rows, 0), &(Ungrouped){0});
        if (splits && (is_grouped || !holds_several_cells(csv_rows_cell(rows, 0))))
            return ORR_OK;
    }
    layout->separator = BLANKS;
    return csv_rows_split_line(rows, sample, BLANKS, survey->error);
}

static orr_status split(const CsvSurvey *survey, const CsvLayout *layout, LineStart row)
{
    return csv_rows_split_line(survey->rows, row, layout->separator, survey->error);
}

static bool is_matrix_market(const CsvRows *rows)
{
    const char *text = utf8_skip_mark(rows->source->text);
    return *text == '%' && strncasecmp(text + strspn(text, "%"), "MatrixMarket", 12) == 0;
}

/* Its first row gives the size of the matrix, and the others are the cells that are not 0. */
static orr_status skip_matrix_size(const CsvSurvey *survey, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    TRY(split(survey, layout, layout->data));
    for (size_t i = 0; i < 2; i++) {
        Value size;
        if (csv_rows_width(rows) != 3 || scalar_parse(csv_rows_cell(rows, i), SCALAR_INT, &size) ||
            size.i < 0 || size.i > INT32_MAX)
            return error_at(survey->error, csv_rows_position(rows, layout->data, 0),
                            "expected the rows, columns and entries of a Matrix Market file in "
                            "the coordinate format");
        layout->declared[i] = size.i;
    }
    layout->data = row_after(rows, layout->data);
    return ORR_OK;
}

orr_status csv_lay_out_given(const CsvSurvey *survey, const YamlNode *header, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    TRY(find_separator(survey, layout));
    if (header->count == 1 && !survey->request->others_ignored)
        layout->separator = ';';
    if (is_matrix_market(rows))
        TRY(skip_matrix_size(survey, layout));
    TRY(split(survey, layout, layout->data));
    size_t spare = survey->request->others_ignored ? csv_rows_width(rows) : 0, same = 0;
    layout->width = header->count > spare ? header->count : spare;
    layout->headings = ARENA_NEW(survey->arena, const char *, layout->width);
    if (!layout->headings)
        return error_no_memory(survey->error);
    for (size_t i = 0; i < layout->width; i++) {
        const YamlNode *name = i < header->count ? header->entries[i].value : NULL;
        bool is_skipped = !name || node_is_empty(name) || (i > 0 && !*name->text);
        layout->headings[i] = is_skipped ? "x-" : name->text;
        same += name && strcasecmp(name->text, csv_rows_cell(rows, i)) == 0;
    }
    if (same == header->count) /* the file has that very header after all */
        layout->data = rows->next;
    layout->label_cells = !*layout->headings[0];
    return ORR_OK;
}

/* Other formats for graphs would pass for lists of named nodes. */
static orr_status refuse_other_format(const CsvSurvey *survey, LineStart row)
{
    static const struct {
        const char *start, *format;
    } FORMATS[] = {{"*Vertices", "Pajek"}, {"*Network", "Pajek"},   {"<?xml", "XML"},
                   {"<graphml", "XML"},    {"<gexf", "XML"},        {"graph [", "GML"},
                   {"graph\n", "GML"},     {"Creator \"", "GML"},   {"graph {", "DOT"},
                   {"digraph ", "DOT"},    {"strict graph", "DOT"}, {"{", "JSON"},
                   {"[", "JSON"},          {"p edge ", "DIMACS"},   {"nodedef>", "GDF"}};
    for (size_t i = 0; i < LENGTH_OF(FORMATS); i++)
        if (strncasecmp(row.text, FORMATS[i].start, strlen(FORMATS[i].start)) == 0)
            return error_at(survey->error, csv_rows_position(survey->rows, row, 0),
                            "this is a %s file; save the graph as an edge list, with the two ends "
                            "of an edge on each line",
                            FORMATS[i].format);
    return ORR_OK;
}

/* Returns a bit for each of the present row's first cells that holds a number. */
static uint64_t numeric_cells(const CsvRows *rows)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < rows->cells.count && i < 64; i++)
        bits |= (uint64_t)csv_is_number(csv_rows_cell(rows, i)) << i;
    return bits;
}

/* Moves `data` past titles, which are the rows of words with fewer than `least` cells. */
static orr_status skip_titles(const CsvSurvey *survey, size_t least, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    for (LineStart sample = sample_row(rows);; layout->data = row_after(rows, layout->data)) {
        TRY(split(survey, layout, layout->data));
        if (layout->data.line >= sample.line || csv_rows_width(rows) >= least ||
            csv_is_number(csv_rows_cell(rows, 0)))
            return ORR_OK;
    }
}

/* Many graphs open with their numbers of nodes and edges, on one line or two. Such lines are
 * certainly no edges if they have another width than those, and the last number counts the rest. */
static orr_status skip_sizes(const CsvSurvey *survey, size_t width, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    LineStart row = layout->data;
    for (int line = 0; line < 2; line++) {
        Value edges;
        TRY(split(survey, layout, row));
        size_t cells = csv_rows_width(rows);
        if (cells == width || cells == 0 || cells > 3 || !csv_is_number(csv_rows_cell(rows, 0)) ||
            scalar_parse(csv_rows_cell(rows, cells - 1), SCALAR_INT, &edges))
            break;
        row = row_after(rows, row);
        if (edges.i > 1 && (size_t)edges.i == count_rows(rows, row))
            layout->data = row;
    }
    return ORR_OK;
}

/* Between blanks or commas, a title may have any number of cells. So where the ends are numbers,
 * the data starts at the first row that has such ends, and the row above may be a header. */
static orr_status skip_words_above_numbers(const CsvSurvey *survey, size_t width, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    LineStart header = {0}, row = layout->data;
    for (;; row = row_after(rows, row)) {
        TRY(split(survey, layout, row));
        if ((numeric_cells(rows) & 3) == 3 || !*row.text)
            break;
        if (csv_rows_width(rows) != width && csv_rows_width(rows) != width - 1)
            continue;
        if (header.text && csv_rows_width(rows) == width && numeric_cells(rows) & 3)
            return ORR_OK; /* some nodes have names, and some numbers */
        header = row;
    }
    layout->data = header.text ? header : row;
    return ORR_OK;
}

/* A row is a header if it has no first cell, or has words above numbers and no number as an end. */
orr_status csv_lay_out_edges(const CsvSurvey *survey, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    TRY(find_separator(survey, layout));
    uint64_t numeric = numeric_cells(rows);
    size_t width = csv_rows_width(rows);
    TRY(refuse_other_format(survey, layout->data));
    TRY(is_matrix_market(rows) ? skip_matrix_size(survey, layout)
                               : skip_sizes(survey, width, layout));
    if ((numeric & 3) == 3)
        TRY(skip_words_above_numbers(survey, width, layout));
    TRY(skip_titles(survey, 2, layout));
    uint64_t words = 0;
    for (size_t i = 0; i < rows->cells.count && i < 64; i++)
        words |= (uint64_t)!csv_is_value(csv_rows_cell(rows, i)) << i;
    bool has_corner = !*csv_rows_cell(rows, 0) && csv_rows_width(rows) > 2;
    if (has_corner || ((words & 3) == 3 && words & numeric))
        return csv_take_header(survey, layout->data, layout);
    layout->width = csv_rows_width(rows) > width ? csv_rows_width(rows) : width;
    return ORR_OK;
}

/* Whether the present row is 0, 1, 2, ..., which pandas writes above columns that have no names. */
static bool counts_from_zero(const CsvRows *rows)
{
    Value number;
    for (size_t i = 0; i < csv_rows_width(rows); i++)
        if (strpbrk(csv_rows_cell(rows, i), ".,") ||
            scalar_parse(csv_rows_cell(rows, i), SCALAR_INT, &number) || number.i != (int64_t)i)
            return false;
    return csv_rows_width(rows) > 2;
}

static bool is_word(const char *text)
{
    return !csv_is_number(text) && !csv_is_missing(text) &&
           !csv_number_ungroup(text, &(Ungrouped){0});
}

/* Whether the present row heads the matrix. A row that mixes words and numbers, as "0,18,65+" does,
 * may be data with a mistake in it, so it must have a square below it. */
static bool is_heading_row(const CsvRows *rows, size_t width)
{
    size_t words = 0, numbers = 0;
    for (size_t i = 1; i < rows->cells.count; i++) {
        words += is_word(csv_rows_cell(rows, i));
        numbers += csv_is_number(csv_rows_cell(rows, i));
    }
    if (words > 0 && numbers == 0 && is_word(csv_rows_cell(rows, 0)))
        return true;
    size_t square = is_word(csv_rows_cell(rows, 0)) ? width : width + 1;
    return (words > 0 || counts_from_zero(rows)) && count_rows(rows, rows->start) == square;
}

orr_status csv_lay_out_matrix(const CsvSurvey *survey, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    if (is_matrix_market(rows))
        return error_at(survey->error, ((Position){rows->source, 1, 1}),
                        "a Matrix Market file can be read as 'edges'; for a 'matrix', save it with "
                        "a row on each line");
    TRY(find_separator(survey, layout));
    size_t width = layout->width = csv_rows_width(rows);
    bool has_labels = is_word(csv_rows_cell(rows, 0));
    TRY(skip_titles(survey, width > 2 ? width - 1 : width, layout));
    const char *corner = csv_rows_cell(rows, 0);
    /* A word in the corner, with numbers beside and below it, heads labels that are numbers. */
    bool has_corner =
        !*corner || (!has_labels && is_word(corner) && !strpbrk(corner, "0123456789!?") &&
                     (width == 1 || csv_is_number(csv_rows_cell(rows, 1))));
    bool is_short = has_labels && csv_rows_width(rows) + 1 == width;
    bool has_header = has_corner || is_short || is_heading_row(rows, width);
    has_labels &= has_header || is_word(corner);
    if (has_header && *layout->data.text)
        TRY(csv_take_header(survey, layout->data, layout));
    layout->label_cells |= layout->width > 1 && (has_labels || has_corner);
    return ORR_OK;
}
