/* Finds a header by the names in it, and checks that no data lies above it. */
#include <string.h>

#include "base/utf8.h"
#include "input/csv_layout.h"
#include "input/csv_numbers.h"

#define FILLER " \t,;"

typedef struct Candidate {
    LineStart line;
    char separator;
    size_t known, unknown;
} Candidate;

LineStart csv_skip_comments(const CsvRows *rows, LineStart line)
{
    while (*line.text && (line_has_only(line, FILLER) || csv_rows_after_mark(rows, line)))
        line = line_after(line);
    return line;
}

static LineStart first_line(const CsvRows *rows)
{
    return (LineStart){utf8_skip_mark(rows->source->text), 1};
}

static const CsvName *name_in_cell(const CsvSurvey *survey, size_t cell)
{
    const char *text = csv_rows_cell(survey->rows, cell);
    const CsvName *name = *text ? csv_names_find(survey->names, text) : NULL;
    return name && survey->request->columns[name->column].content != CSV_NOTES ? name : NULL;
}

static orr_status rate(const CsvSurvey *survey, Candidate *candidate)
{
    TRY(csv_rows_split_line(survey->rows, candidate->line, candidate->separator, survey->error));
    for (size_t i = 0; i < survey->rows->cells.count; i++) {
        if (name_in_cell(survey, i))
            candidate->known++;
        else if (*csv_rows_cell(survey->rows, i))
            candidate->unknown++;
    }
    return ORR_OK;
}

/* Where no row names a known column, the widest is the likeliest header to complain of. */
static bool is_better(const Candidate *a, const Candidate *b)
{
    if (a->known != b->known)
        return a->known > b->known;
    return a->known > 0 ? a->unknown < b->unknown : a->unknown > b->unknown;
}

/* Prose can name columns too. So a comment, or a line of words, is a header only if the row `below`
 * it has as many cells as the present row. It may start with `labels` more. */
static orr_status fits_row(const CsvSurvey *survey, LineStart below, size_t labels, bool *fits)
{
    CsvRows *rows = survey->rows;
    size_t width = csv_rows_width(rows);
    TRY(csv_rows_split_line(rows, below, rows->separator, survey->error));
    *fits = !*below.text || (rows->cells.count >= width && csv_rows_width(rows) <= width + labels);
    return ORR_OK;
}

/* The semicolon comes first so that a file of one column may have decimal commas. */
static orr_status offer_line(const CsvSurvey *survey, LineStart line, LineStart below,
                             bool commented, Candidate *best)
{
    for (const char *separator = ";,\t |"; *separator; separator++) {
        Candidate candidate = {.line = line, .separator = *separator};
        bool doubtful = commented || *separator == BLANKS, fits = true;
        TRY(rate(survey, &candidate));
        if (!is_better(&candidate, best) || (doubtful && candidate.known == 0))
            continue;
        if (doubtful)
            TRY(fits_row(survey, below, !commented, &fits));
        if (fits)
            *best = candidate;
    }
    return ORR_OK;
}

/* A heading such as "% ill" starts as a comment does. */
static bool starts_with_name(const CsvSurvey *survey, LineStart line)
{
    Phrase start = phrase_of("%.*s", (int)strcspn(line.text, ",;\t\r\n"), line.text);
    return csv_names_find(survey->names, start.text) != NULL;
}

/* Finds the best header among the comments, and the best among the other lines. */
static orr_status rate_lines(const CsvSurvey *survey, Candidate *commented, Candidate *plain)
{
    LineStart line = first_line(survey->rows), below = line;
    for (int seen = 0; *line.text && seen <= MOST_TITLE_ROWS; line = line_after(line)) {
        const char *remark = csv_rows_after_mark(survey->rows, line);
        if (line_has_only(line, FILLER))
            continue;
        if (below.line <= line.line)
            below = csv_skip_comments(survey->rows, line_after(line));
        if (remark && !starts_with_name(survey, line)) {
            TRY(offer_line(survey, (LineStart){remark, line.line}, below, true, commented));
        } else {
            TRY(offer_line(survey, line, below, false, plain));
            seen++;
        }
    }
    return ORR_OK;
}

orr_status csv_find_header(const CsvSurvey *survey, CsvLayout *layout, bool *named)
{
    Candidate commented = {0}, best = {0};
    TRY(rate_lines(survey, &commented, &best));
    bool is_on_top =
        best.line.line == csv_skip_comments(survey->rows, first_line(survey->rows)).line;
    if (commented.known > best.known && (best.known == 0 || !is_on_top))
        best = commented;
    *named = best.known > 0;
    *layout = (CsvLayout){.separator = best.separator};
    return best.separator ? csv_take_header(survey, best.line, layout) : ORR_OK;
}

/* R writes no heading above its row labels, which it quotes or else counts from 1. Numbers with
 * decimal commas make rows too long as well, and must not pass for that. */
static orr_status find_short_header(const CsvSurvey *survey, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    size_t cells = rows->cells.count;
    LineStart row = csv_skip_comments(rows, layout->data);
    TRY(csv_rows_split_line(rows, row, layout->separator, survey->error));
    const char *label = csv_rows_cell(rows, 0);
    bool is_label = survey->request->form == CSV_MATRIX
                        ? *row.text == '"' || !csv_is_number(label)
                        : *row.text == '"' && *layout->header.text == '"';
    is_label |= strchr(" \t", layout->separator) && strcmp(label, "1") == 0;
    layout->short_header = is_label && cells == layout->width &&
                           csv_rows_width(rows) == cells + 1 && *csv_rows_cell(rows, cells) != '{';
    return ORR_OK;
}

orr_status csv_take_header(const CsvSurvey *survey, LineStart line, CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    TRY(csv_rows_split_line(rows, line, layout->separator, survey->error));
    layout->header = line;
    layout->data = rows->next;
    layout->width = csv_rows_width(rows);
    const char **headings = ARENA_NEW(survey->arena, const char *, layout->width + 1);
    const char *text = arena_copy(survey->arena, rows->text.bytes, rows->text.size, 1);
    if (!headings || !text)
        return error_no_memory(survey->error);
    headings[0] = "";
    for (size_t i = 0; i < layout->width; i++)
        headings[i + 1] = text + rows->cells.items[i];
    TRY(find_short_header(survey, layout));
    layout->headings = headings + !layout->short_header;
    layout->width += layout->short_header;
    layout->label_cells = layout->width > 0 && !*layout->headings[0];
    return ORR_OK;
}

/* How the present row compares with the header. */
typedef struct RowShape {
    bool is_heading; /* it has one of the header's names */
    bool fits;       /* it has the header's width, and values wherever the header needs numbers */
    size_t numbers;  /* the cells that hold one */
} RowShape;

static RowShape shape_of_row(const CsvSurvey *survey, const CsvLayout *layout)
{
    const CsvRows *rows = survey->rows;
    size_t width = csv_rows_width(rows);
    RowShape shape = {.fits = rows->cells.count >= layout->width && width <= layout->width};
    for (size_t i = 0; i < width; i++) {
        const char *text = csv_rows_cell(rows, i);
        const char *heading = i < layout->width ? layout->headings[i] : "";
        const CsvName *name = *heading ? csv_names_find(survey->names, heading) : NULL;
        shape.is_heading |= name_in_cell(survey, i) || (*text && strcmp(text, heading) == 0);
        shape.numbers += csv_is_number(text);
        if (name && survey->request->columns[name->column].content == CSV_NUMBERS)
            shape.fits &= csv_is_value(text);
    }
    return shape;
}

static orr_status refuse_second_header(const CsvSurvey *survey, const CsvLayout *layout,
                                       LineStart first)
{
    CsvRows *rows = survey->rows;
    TRY(csv_rows_split_line(rows, first, layout->separator, survey->error));
    size_t cell = 0, width = csv_rows_width(rows);
    while (cell < width && (name_in_cell(survey, cell) || !*csv_rows_cell(rows, cell)))
        cell++;
    Phrase unknown = phrase_of(" (with the unknown column '%.80s')", csv_rows_cell(rows, cell));
    return error_at(survey->error, csv_rows_position(rows, first, cell < width ? cell : 0),
                    "this header%s has rows of data, and line %u is another header; keep one, "
                    "above all the rows",
                    cell < width ? unknown.text : "", layout->header.line);
}

/* A title may hold a number, as "Year,2024" does. So a row is data only if it lies under an earlier
 * header, or is nothing but numbers, and more than one of them. */
orr_status csv_check_titles(const CsvSurvey *survey, const CsvLayout *layout)
{
    CsvRows *rows = survey->rows;
    LineStart heading = {0}, line = csv_skip_comments(rows, first_line(rows));
    for (size_t numbers = 0; line.line < layout->header.line && *line.text;
         line = csv_skip_comments(rows, line_after(line))) {
        TRY(csv_rows_split_line(rows, line, layout->separator, survey->error));
        RowShape shape = shape_of_row(survey, layout);
        bool is_full = csv_rows_width(rows) == layout->width;
        if (heading.text && shape.fits && !shape.is_heading && (shape.numbers > 0 || is_full))
            return refuse_second_header(survey, layout, heading);
        if (shape.is_heading && shape.numbers == 0)
            heading = line;
        numbers = shape.fits && shape.numbers == layout->width ? numbers + shape.numbers : 0;
        if (numbers > 1)
            return error_at(survey->error, csv_rows_position(rows, line, 0),
                            "this row of data lies above the header, which is line %u; move the "
                            "header up, or start the row with # if it is a title",
                            layout->header.line);
    }
    return ORR_OK;
}
