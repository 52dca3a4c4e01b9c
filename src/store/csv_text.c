#include "store/csv_text.h"

#include <assert.h>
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

/* Writes at least `least` digits, ending just before `end`, and returns their start. */
static char *digits_before(char *end, uint64_t number, int least)
{
    for (; number > 0 || least > 0; number /= 10, least--)
        *--end = (char)('0' + number % 10);
    return end;
}

void csv_put_int(Buffer *line, int64_t number)
{
    char text[24], *end = text + sizeof text;
    char *start = digits_before(end, number < 0 ? -(uint64_t)number : (uint64_t)number, 1);
    if (number < 0)
        *--start = '-';
    buffer_put(line, start, (size_t)(end - start));
}

/* The number digits / 10^places. */
typedef struct FixedPoint {
    uint64_t digits;
    int places;
} FixedPoint;

/* Returns the shortest decimal that reads back as `number`, which is mantissa / 2^shift.
 *
 * The search starts with so few places that decimals lie further apart than floats. Only the
 * nearest decimal can then read back, and any shorter one is that decimal without its trailing
 * zeros. With one more place, decimals lie closer than floats, so the nearest must read back. */
static FixedPoint shortest_decimal(double number)
{
    assert(number >= 1e-4 && number < 1e15);
    typedef unsigned __int128 Wide;
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(number, &exponent) * 0x1p53);
    int shift = DBL_MANT_DIG - exponent;
    FixedPoint decimal = {.places = (int)(shift * (M_LN2 / M_LN10))};
    Wide scale = 1;
    for (int i = 0; i < decimal.places; i++)
        scale *= 10;
    for (;; scale *= 10, decimal.places++) {
        Wide exact = mantissa * scale;
        decimal.digits = (uint64_t)((exact + ((Wide)1 << (shift - 1))) >> shift);
        Wide rounded = (Wide)decimal.digits << shift;
        if (2 * (rounded > exact ? rounded - exact : exact - rounded) < scale)
            break;
    }
    for (; decimal.places > 0 && decimal.digits % 10 == 0; decimal.places--)
        decimal.digits /= 10;
    return decimal;
}

static const char *plain_float_text(double number, char text[static CSV_FLOAT_SIZE])
{
    FixedPoint decimal = number == 0 ? (FixedPoint){0} : shortest_decimal(fabs(number));
    if (decimal.places == 0)
        decimal = (FixedPoint){decimal.digits * 10, 1};
    char digits[CSV_FLOAT_SIZE], *end = digits + sizeof digits, *next = text;
    if (signbit(number))
        *next++ = '-';
    for (char *digit = digits_before(end, decimal.digits, decimal.places + 1); digit < end;
         digit++) {
        if (end - digit == decimal.places)
            *next++ = '.';
        *next++ = *digit;
    }
    *next = '\0';
    return text;
}

/* printf would be most of what a tiny run costs, so it formats only very large and very small
 * numbers. Fifteen digits show such a number as it was typed, and seventeen always read back. */
const char *csv_float_text(double number, char text[static CSV_FLOAT_SIZE])
{
    if (number == 0 || (fabs(number) >= 1e-4 && fabs(number) < 1e15))
        return plain_float_text(number, text);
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
