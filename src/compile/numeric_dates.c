#include "compile/numeric_dates.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "input/date.h"

enum { DAY = 86400, TEN_YEARS = 3653 * DAY, SERIAL_OF_1970 = 25569 };

/* Returns how the number spells a date near the start, or NULL. */
static const char *spelling_of_date(double start, double number)
{
    if (!(number > 0 && number < 1e13))
        return NULL;
    int64_t whole = (int64_t)number;
    double seconds;
    Phrase dashed = phrase_of("%04" PRId64 "-%02" PRId64 "-%02" PRId64, whole / 10000,
                              whole / 100 % 100, whole % 100);
    if (date_parse(dashed.text, &seconds) && fabs(seconds - start) < TEN_YEARS)
        return "dates without their dashes";
    if (fabs((number - SERIAL_OF_1970) * DAY - start) < TEN_YEARS)
        return "a spreadsheet's serial numbers for dates";
    bool is_unix = fabs(number - start) < TEN_YEARS || fabs(number / 1000 - start) < TEN_YEARS;
    return is_unix && number > TEN_YEARS ? "Unix times" : NULL;
}

/* One income may look like a date. A whole column of them, or a heading, makes that unlikely. */
static const char *spelling_of_column(double start, const CsvTable *table, size_t column)
{
    const char *heading = csv_table_heading(table, column);
    CsvRange range = csv_table_range(table, column);
    const char *first = spelling_of_date(start, range.lowest);
    const char *last = spelling_of_date(start, range.highest);
    if (strcasestr(heading, "date") || strcasestr(heading, "day") || strcasestr(heading, "time"))
        return first ? first : last;
    return range.count >= 3 && range.lowest < range.highest && first == last ? first : NULL;
}

orr_status check_numeric_dates(Checker *c, const CsvTable *table, const CsvRequest *request)
{
    const TimeScale *scale = &c->model->time;
    for (size_t column = 0; scale->start && column < request->count; column++) {
        const char *spelling = spelling_of_column(scale->start_seconds, table, column);
        if (spelling && request->columns[column].content == CSV_NUMBERS)
            TRY(checker_warn(c, csv_table_heading_position(table, column),
                             "this column is read as plain numbers; if they are %s, save them in "
                             "ISO 8601, as 2024-03-31, to read them as the time since the start",
                             spelling));
    }
    return ORR_OK;
}
