#include "base/error.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

enum { EXCERPT_BEFORE = 80, EXCERPT_WIDTH = 160 };

static void append_list(Error *error, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
static void append(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static void append_list(Error *error, const char *format, va_list arguments)
{
    size_t used = strlen(error->text);
    (void)vsnprintf(error->text + used, sizeof error->text - used, format, arguments);
}

static void append(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(error, format, arguments);
    va_end(arguments);
}

static bool ends_line(char byte)
{
    return byte == '\0' || byte == '\n' || byte == '\r';
}

static const char *find_line(const Source *source, uint32_t line)
{
    const char *at = utf8_skip_mark(source->text);
    for (; line > 1 && *at; line--) {
        at += strcspn(at, "\r\n");
        at += at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0';
    }
    return at;
}

static const char *skip_characters(const char *at, uint32_t count)
{
    for (; count > 0 && !ends_line(*at); count--) {
        do
            at++;
        while ((*at & 0xC0) == 0x80);
    }
    return at;
}

/* A very long line is cut to the part around the column. */
static void append_excerpt(Error *error, Position at)
{
    uint32_t before = at.column > 0 ? at.column - 1 : 0;
    uint32_t hidden = before > EXCERPT_BEFORE ? before - EXCERPT_BEFORE : 0;
    const char *start = skip_characters(find_line(at.source, at.line), hidden);
    const char *end = skip_characters(start, EXCERPT_WIDTH);
    if (end > start)
        append(error, "\n  %.*s\n  %*s^", (int)(end - start), start, (int)(before - hidden), "");
}

/* A message quotes users' files, whose bytes must not upset a terminal or a script. */
static void make_printable(char *text)
{
    while (*text) {
        size_t width = utf8_width(text);
        if (width == 0 || ((unsigned char)*text < ' ' && *text != '\n' && *text != '\t'))
            *text = '?';
        text += width ? width : 1;
    }
}

void error_describe(Error *error, Position at, const char *severity, const char *format,
                    va_list arguments)
{
    Error described = {""};
    if (at.source)
        append(&described, "%s:%u:%u: %s: ", at.source->path, at.line, at.column, severity);
    append_list(&described, format, arguments);
    if (at.source)
        append_excerpt(&described, at);
    make_printable(described.text);
    *error = described;
}

/* The text is built in a copy, so an argument may be the error's own text. */
void error_format(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_describe(error, (Position){0}, "error", format, arguments);
    va_end(arguments);
}

void error_format_at(Error *error, Position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_describe(error, at, "error", format, arguments);
    va_end(arguments);
}

void error_format_errno(Error *error, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    error_describe(error, (Position){0}, "error", format, arguments);
    va_end(arguments);
    append(error, ": %s", strerror(number));
}
