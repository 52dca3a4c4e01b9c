#include "input/csv_rows.h"

#include <string.h>

#include "base/utf8.h"

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI, PARSER_BLOCK = 4096 };

orr_status csv_rows_init(CsvRows *rows, const Source *source, Error *error)
{
    *rows = (CsvRows){.source = source, .next = {utf8_skip_mark(source->text), 1}};
    (void)csv_init(&rows->parser, 0);
    csv_set_blk_size(&rows->parser, PARSER_BLOCK);
    const char *nul = memchr(source->text, '\0', source->size);
    if (!nul)
        return ORR_OK;
    LineStart line_start = rows->next;
    while (line_start.text + strcspn(line_start.text, "\r\n") < nul)
        line_start = line_after(line_start);
    return error_at(error, ((Position){source, line_start.line, 1}),
                    "this is not UTF-8 text: it holds a NUL byte, as UTF-16 and spreadsheet files "
                    "do; save it as CSV in UTF-8");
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

static orr_status feed_line(CsvRows *rows, Error *error)
{
    LineStart line = rows->next;
    rows->next = line_after(line);
    if (rows->next.text - rows->start.text > ROW_MAX_BYTES)
        return error_at(error, csv_rows_position(rows, rows->start, 0),
                        "this row is too long: the limit is %d MiB; is a quote left open?",
                        ROW_MAX_BYTES >> 20);
    size_t size = (size_t)(rows->next.text - line.text);
    if (csv_parse(&rows->parser, line.text, size, take_cell, end_row, rows) == size)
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
    return finish_row(rows, error);
}

orr_status csv_rows_next(CsvRows *rows, Error *error)
{
    while (*rows->next.text) {
        begin_row(rows, rows->next, STRICT);
        const char *first = rows->next.text + strspn(rows->next.text, " \t");
        if (*first == '\r' || *first == '\n') {
            rows->next = line_after(rows->next);
            continue;
        }
        while (!rows->complete && *rows->next.text)
            TRY(feed_line(rows, error));
        if (!rows->complete)
            TRY(finish_row(rows, error));
        if (rows->text.size > rows->cells.count)
            return ORR_OK;
    }
    rows->cells.count = 0;
    return ORR_OK;
}

Position csv_rows_position(const CsvRows *rows, LineStart row, size_t cell)
{
    const char *at = row.text;
    for (bool quoted = false; cell > 0 && *at; at++) {
        quoted ^= *at == '"';
        cell -= !quoted && *at == rows->separator;
        if (*at == '\n')
            row = (LineStart){at + 1, row.line + 1};
    }
    at += strspn(at, " ");
    size_t before = utf8_count(row.text, (size_t)(at - row.text));
    return (Position){rows->source, row.line, (uint32_t)before + 1};
}
