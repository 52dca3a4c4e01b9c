#include "input/csv_rows.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI, PARSER_BLOCK = 4096 };

orr_status csv_rows_init(CsvRows *rows, const Source *source, const char *comment, Error *error)
{
    *rows = (CsvRows){source, comment, .next = {utf8_skip_mark(source->text), 1}};
    (void)csv_init(&rows->parser, 0);
    csv_set_blk_size(&rows->parser, PARSER_BLOCK);
    const char *nul = memchr(source->text, '\0', source->size);
    if (!nul)
        return ORR_OK;
    LineStart line_start = rows->next;
    while (line_start.text + strcspn(line_start.text, "\r\n") < nul)
        line_start = line_after(line_start);
    return error_at(error, ((Position){source, line_start.line, 1}),
                    "this is not UTF-8 text: it holds a NUL byte. For UTF-16, write {file: ..., "
                    "encoding: utf-16}; save a spreadsheet as CSV, and unpack a compressed file");
}

void csv_rows_free(CsvRows *rows)
{
    csv_free(&rows->parser);
    buffer_free(&rows->text);
    array_free(&rows->cells);
}

LineStart line_after(LineStart line_start)
{
    const char *end = line_start.text + strcspn(line_start.text, "\r\n");
    end += end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0';
    return (LineStart){end, line_start.line + 1};
}

bool line_has_only(LineStart line, const char *filler)
{
    char after = line.text[strspn(line.text, filler)];
    return after == '\0' || after == '\r' || after == '\n';
}

/* Whether the text starts with a cell such as #REF! or #N/A, which a spreadsheet saves in place of
 * a value. */
static bool starts_with_formula_error(const char *text)
{
    size_t length = strspn(text, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    bool is_marked = length > 3 && text[length] && strchr("!?", text[length]);
    return (is_marked || (length == 4 && strncmp(text, "#N/A", length) == 0)) &&
           strchr(",;\t\r\n", text[length + is_marked]);
}

const char *csv_rows_after_mark(const CsvRows *rows, LineStart line)
{
    const char *text = line.text;
    while (*text == ' ' || *text == '\t')
        text++;
    if (!rows->comment)
        return *text == '%' || (*text == '#' && !starts_with_formula_error(text))
                   ? text + strspn(text, "#%")
                   : NULL;
    size_t length = strlen(rows->comment);
    return strncmp(text, rows->comment, length) == 0 ? text + length : NULL;
}

/* The bytes of a blank at `text`. Text pasted from a page often brings no-break spaces. */
static size_t blank_width(const char *text, size_t size)
{
    if (size >= 2 && text[0] == '\xC2' && text[1] == '\xA0')
        return 2;
    return size >= 1 && (text[0] == ' ' || text[0] == '\t');
}

static void take_cell(void *bytes, size_t size, void *context)
{
    CsvRows *rows = context;
    const char *text = bytes;
    for (size_t width; (width = blank_width(text, size)) > 0; size -= width)
        text += width;
    while (size > 0) {
        size_t width = size >= 2 && blank_width(text + size - 2, 2) == 2 ? 2 : 1;
        if (blank_width(text + size - width, width) == 0)
            break;
        size -= width;
    }
    if (!array_push(&rows->cells, rows->text.size))
        rows->text.failed = true;
    buffer_put(&rows->text, text, size);
    buffer_put(&rows->text, "", 1);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((CsvRows *)context)->complete = true;
}

static void begin_row(CsvRows *rows, LineStart start, unsigned char options)
{
    rows->start = rows->next = start;
    rows->text.size = rows->cells.count = 0;
    rows->complete = false;
    (void)csv_set_opts(&rows->parser, options);
    csv_set_delim(&rows->parser, (unsigned char)rows->separator);
}

/* Returns the end of the cell at `text`, in a line that blanks separate. A quote runs to the next
 * one, and a brace, which opens the attributes that networkx writes, to the end of the line. */
static const char *word_end(const char *text)
{
    if (*text == '"') {
        const char *closing = text + 1 + strcspn(text + 1, "\"\r\n");
        text = *closing == '"' ? closing : text;
    }
    return text + strcspn(text, *text == '{' ? "\r\n" : " \t\r\n");
}

/* Whether a note, which runs to the end of its line, starts at `text`. The # must stand alone, as
 * #ff0000 is a value. */
static bool starts_note(const CsvRows *rows, const char *text)
{
    return rows->comment ? starts_with(text, rows->comment)
                         : *text == '#' && strchr(" \t\r\n", text[1]);
}

/* libcsv cannot take a run of separators as one. */
static void split_at_blanks(CsvRows *rows, const char *text)
{
    for (text += strspn(text, " \t"); !strchr("\r\n", *text); text += strspn(text, " \t")) {
        if (rows->cells.count > 0 && rows->cells.count >= rows->width && starts_note(rows, text))
            break;
        const char *end = word_end(text);
        size_t size = (size_t)(end - text), quotes = size > 1 && *text == '"' && end[-1] == '"';
        take_cell((char *)text + quotes, size - 2 * quotes, rows);
        text = end;
    }
    rows->complete = true;
}

static size_t numeral_length(const char *text)
{
    return isdigit((unsigned char)text[*text == '-']) ? strspn(text, "0123456789+-.,eE") : 0;
}

/* Between other separators than blanks, text may well hold a #. So a note must follow a number, and
 * must leave the row all its cells. */
static void drop_note(CsvRows *rows)
{
    for (size_t cell = rows->width - (rows->width > 0); cell < rows->cells.count; cell++) {
        const char *text = csv_rows_cell(rows, cell);
        size_t length = numeral_length(text), gap = strspn(text + length, " \t");
        bool is_within = gap > 0 && starts_note(rows, text + length + gap);
        bool is_next = !text[length] && starts_note(rows, csv_rows_cell(rows, cell + 1));
        if (length == 0 || !(is_within || is_next))
            continue;
        rows->cells.count = cell + 1;
        rows->text.size = rows->cells.items[cell] + length + 1;
        rows->text.bytes[rows->text.size - 1] = '\0';
    }
}

static orr_status feed_line(CsvRows *rows, Error *error)
{
    LineStart line = rows->next;
    rows->next = line_after(line);
    if (rows->next.text - rows->start.text > ROW_MAX_BYTES)
        return error_at(error, csv_rows_position(rows, rows->start, 0),
                        "this row is too long: the limit is %d MiB; is a quote left open?",
                        ROW_MAX_BYTES >> 20);
    size_t size = (size_t)(rows->next.text - line.text);
    if (rows->separator == BLANKS)
        split_at_blanks(rows, line.text);
    if (rows->separator == BLANKS ||
        csv_parse(&rows->parser, line.text, size, take_cell, end_row, rows) == size)
        return rows->text.failed ? error_no_memory(error) : ORR_OK;
    if (csv_error(&rows->parser) != CSV_EPARSE)
        return error_no_memory(error);
    return error_at(error, csv_rows_position(rows, rows->start, rows->cells.count),
                    "this cell has a stray quote; quote the whole cell, and double a quote inside");
}

static orr_status finish_row(CsvRows *rows, Error *error)
{
    if (csv_fini(&rows->parser, take_cell, end_row, rows) != 0)
        return error_at(error, csv_rows_position(rows, rows->start, rows->cells.count),
                        "this quote is never closed");
    return rows->text.failed ? error_no_memory(error) : ORR_OK;
}

orr_status csv_rows_split_line(CsvRows *rows, LineStart line, char separator, Error *error)
{
    rows->separator = separator;
    begin_row(rows, line, 0);
    TRY(feed_line(rows, error));
    TRY(finish_row(rows, error));
    drop_note(rows);
    return ORR_OK;
}

void csv_rows_seek(CsvRows *rows, LineStart next)
{
    begin_row(rows, next, 0);
    (void)csv_fini(&rows->parser, NULL, NULL, NULL);
}

orr_status csv_rows_next(CsvRows *rows, Error *error)
{
    begin_row(rows, rows->next, STRICT);
    while (!rows->complete && *rows->next.text)
        TRY(feed_line(rows, error));
    if (!rows->complete)
        TRY(finish_row(rows, error));
    drop_note(rows);
    return ORR_OK;
}

size_t csv_rows_width(const CsvRows *rows)
{
    size_t width = rows->cells.count;
    while (width > 0 && !*csv_rows_cell(rows, width - 1))
        width--;
    return width;
}

Position csv_rows_position(const CsvRows *rows, LineStart row, size_t cell)
{
    const char *at = row.text;
    for (; rows->separator == BLANKS && cell > 0; cell--)
        at = word_end(at + strspn(at, " \t"));
    for (bool quoted = false; cell > 0 && *at; at++) {
        quoted ^= *at == '"';
        cell -= !quoted && *at == rows->separator;
        if (*at == '\n')
            row = (LineStart){at + 1, row.line + 1};
    }
    at += strspn(at, rows->separator == BLANKS ? " \t" : " ");
    const char *line = row.text; /* a commented header starts after its mark */
    while (line > utf8_skip_mark(rows->source->text) && line[-1] != '\n' && line[-1] != '\r')
        line--;
    return (Position){rows->source, row.line, (uint32_t)utf8_count(line, (size_t)(at - line)) + 1};
}
