#include "input/date.h"

#include <ctype.h>
#include <time.h>

static bool skip(const char **at, char wanted)
{
    bool found = **at == wanted;
    *at += found;
    return found;
}

/* Reads exactly `count` digits, whose number must not pass `most`. */
static bool read_digits(const char **at, int count, int most, int *number)
{
    for (*number = 0; count > 0; count--, ++*at) {
        if (!isdigit((unsigned char)**at))
            return false;
        *number = 10 * *number + (**at - '0');
    }
    return *number <= most;
}

/* Reads a month, a day or an hour, whose leading 0 only ISO 8601 insists on. */
static bool read_part(const char **at, bool strict, int most, int *number)
{
    bool has_two = strict || (**at && isdigit((unsigned char)(*at)[1]));
    return read_digits(at, has_two ? 2 : 1, most, number);
}

static bool read_day(const char **at, bool strict, double *seconds)
{
    int year, month, day;
    if (!read_digits(at, 4, 9999, &year))
        return false;
    char mark = !strict && **at == '/' ? '/' : '-';
    if (!skip(at, mark) || !read_part(at, strict, 12, &month) || !skip(at, mark) ||
        !read_part(at, strict, 31, &day))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = (double)timegm(&date);
    return date.tm_mon == month - 1 && date.tm_mday == day; /* timegm moves 30 February on */
}

static double read_fraction(const char **at)
{
    double digits = 0, scale = 1;
    for (; isdigit((unsigned char)**at); ++*at) {
        if (scale < 1e15) {
            digits = 10 * digits + (**at - '0');
            scale *= 10;
        }
    }
    return digits / scale;
}

static bool add_time_of_day(const char **at, bool strict, double *seconds)
{
    int hour, minute, second = 0;
    if (!read_part(at, strict, 24, &hour) || !skip(at, ':') || !read_digits(at, 2, 59, &minute))
        return false;
    bool has_seconds = skip(at, ':');
    if (has_seconds && !read_digits(at, 2, 60, &second))
        return false;
    *seconds += 3600 * hour + 60 * minute + second;
    if (has_seconds && (skip(at, '.') || skip(at, ',')))
        *seconds += read_fraction(at);
    return hour < 24 || minute + second == 0;
}

static bool remove_offset(const char **at, double *seconds)
{
    if (!**at || skip(at, 'Z'))
        return true;
    int sign = skip(at, '+') ? 1 : skip(at, '-') ? -1 : 0, hours, minutes = 0;
    if (sign == 0 || !read_digits(at, 2, 23, &hours))
        return false;
    if ((skip(at, ':') || **at) && !read_digits(at, 2, 59, &minutes))
        return false;
    *seconds -= sign * (3600 * hours + 60 * minutes);
    return true;
}

static bool parse(const char *text, bool strict, double *seconds)
{
    if (!read_day(&text, strict, seconds))
        return false;
    if (!skip(&text, 'T') && !skip(&text, ' '))
        return !*text;
    return add_time_of_day(&text, strict, seconds) && remove_offset(&text, seconds) && !*text;
}

bool date_parse(const char *text, double *seconds)
{
    return parse(text, true, seconds);
}

bool date_parse_cell(const char *text, double *seconds)
{
    return parse(text, false, seconds);
}
