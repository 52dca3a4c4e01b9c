#include "store/csv_text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DRAIN_BYTES = 1 << 18 };

void csv_put_text(Buffer *line, const char *text)
{
    char first = text[strspn(text, " ")];
    bool formula = first != '\0' && strchr("=+-@\t\r", first);
    /* Where the separator is a semicolon or a tab, a spreadsheet would start a cell after one. */
    bool quoted = formula || strpbrk(text, ",;\t\"\r\n");
    buffer_put(line, "\"'", (size_t)quoted + formula);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buffer_put(line, text, (size_t)(quote - text));
        buffer_put(line, "\"\"", 2);
    }
    buffer_put(line, text, strlen(text));
    buffer_put(line, "\"", quoted);
}

void csv_put_int(Buffer *line, int64_t number)
{
    char text[24];
    buffer_put(line, text, (size_t)snprintf(text, sizeof text, "%lld", (long long)number));
}

/* Fifteen digits show a number as it was typed, and seventeen always read back. */
const char *csv_float_text(double number, char text[static CSV_FLOAT_SIZE])
{
    int length = snprintf(text, CSV_FLOAT_SIZE, "%.*g", DBL_DIG, isnan(number) ? NAN : number);
    if (!isnan(number) && strtod(text, NULL) != number)
        length = snprintf(text, CSV_FLOAT_SIZE, "%.*g", DBL_DECIMAL_DIG, number);
    if (!strpbrk(text, ".en"))
        memcpy(text + length, ".0", sizeof ".0");
    return text;
}

void csv_put_float(Buffer *line, double number)
{
    char text[CSV_FLOAT_SIZE];
    buffer_put(line, text, strlen(csv_float_text(number, text)));
}

orr_status text_file_flush(TextFile *file, Error *error)
{
    if (file->text.failed)
        return error_no_memory(error);
    TRY(sealed_write(&file->sealed, file->text.bytes, file->text.size, error));
    file->text.size = 0;
    return ORR_OK;
}

orr_status text_file_drain(TextFile *file, Error *error)
{
    return file->text.size >= DRAIN_BYTES ? text_file_flush(file, error) : ORR_OK;
}

void text_file_free(TextFile *file)
{
    sealed_discard(&file->sealed);
    buffer_free(&file->text);
}
