#include "input/csv_numbers.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "input/date.h"

#define DIGITS "0123456789"

bool csv_is_missing(const char *text)
{
    static const char *const WORDS[] = {"NA", "N/A", "#N/A", "NULL", "NaN"};
    for (size_t i = 0; i < LENGTH_OF(WORDS) && strchr("Nn#", *text); i++)
        if (strcasecmp(text, WORDS[i]) == 0)
            return true;
    return !*text;
}

/* As 1,500 is for an int. */
static bool looks_grouped(const char *text)
{
    const char *digits = scalar_after_sign(text), *mark = digits + strspn(digits, DIGITS);
    return mark > digits && *mark && strchr(".,", *mark) && strspn(mark + 1, DIGITS) == 3;
}

const char *csv_number_parse(const char *text, ScalarKind kind, Value *value)
{
    const char *number = text, *mark = strpbrk(text, ".,");
    char pointed[LONGEST_NUMBER];
    if (kind == SCALAR_BOOL && *text && !text[1] && strchr("TtYyFfNn", *text))
        number = strchr("TtYy", *text) ? "true" : "false";
    if (mark && *mark == ',' && snprintf(pointed, sizeof pointed, "%s", text) < LONGEST_NUMBER) {
        pointed[mark - text] = '.';
        number = pointed;
    }
    const char *fault = scalar_parse(number, kind, value);
    return fault && looks_grouped(text) ? "cannot be read; is that a thousands separator?" : fault;
}

/* The bytes of the thousands separator at `text`, or 0 if none is there. */
static size_t separator_width(const char *text)
{
    static const char *const SEPARATORS[] = {",", ".",      "'",      "\u2019",
                                             " ", "\u00A0", "\u2009", "\u202F"};
    for (size_t i = 0; i < LENGTH_OF(SEPARATORS); i++)
        if (starts_with(text, SEPARATORS[i]))
            return strlen(SEPARATORS[i]);
    return 0;
}

bool csv_number_ungroup(const char *text, Ungrouped *number)
{
    const char *digits = scalar_after_sign(text), *separator = digits + strspn(digits, DIGITS);
    size_t width = separator_width(separator), groups = 0;
    if (separator == digits || separator - digits > 3 || *digits == '0' || width == 0 ||
        strlen(text) >= sizeof number->text)
        return false;
    char *end = mempcpy(number->text, text, (size_t)(separator - text));
    const char *rest = separator;
    for (; strncmp(rest, separator, width) == 0 && strspn(rest + width, DIGITS) == 3; groups++) {
        end = mempcpy(end, rest + width, 3);
        rest += width + 3;
    }
    memcpy(end, rest, strlen(rest) + 1);
    bool has_fraction = (*rest == '.' || *rest == ',') && *rest != *separator;
    if (groups == 0 || rest[has_fraction + (has_fraction ? strspn(rest + 1, DIGITS) : 0)])
        return false;
    number->proves = *separator == ',' ? MARK_POINT : *separator == '.' ? MARK_COMMA : MARK_COUNT;
    return number->proves == MARK_COUNT || groups > 1 || has_fraction;
}

bool csv_is_number(const char *text)
{
    return !csv_number_parse(text, SCALAR_FLOAT, &(Value){0});
}

bool csv_is_value(const char *text)
{
    return csv_is_missing(text) || csv_is_number(text) ||
           !scalar_parse(text, SCALAR_BOOL, &(Value){0}) || date_parse_cell(text, &(double){0});
}

AmbiguousNumber *csv_number_note(NumberEvidence *evidence, size_t column, ScalarKind kind,
                                 const char *text)
{
    ColumnEvidence *seen = &evidence->columns[column];
    const char *digits = scalar_after_sign(text), *mark = strpbrk(digits, ".,");
    size_t whole = strspn(digits, DIGITS);
    seen->wants_int = kind == SCALAR_INT;
    seen->ungrouped |= whole > 3;
    seen->unmarked |= !digits[whole];
    if (!mark)
        return NULL;
    DecimalMark which = *mark == ',' ? MARK_COMMA : MARK_POINT;
    ptrdiff_t before = mark - digits;
    if (before < 1 || before > 3 || *digits == '0' || strspn(mark + 1, DIGITS) != 3 || mark[4]) {
        evidence->proven[which] = true;
        return NULL;
    }
    seen->padded |= mark[3] == '0';
    AmbiguousNumber *first = &seen->ambiguous[which];
    if (*first->text)
        return NULL;
    (void)snprintf(first->text, sizeof first->text, "%s", text);
    return first;
}

typedef enum Verdict { ACCEPT, WARN, REFUSE } Verdict;

/* Judges the reading of a column's ambiguous numbers as decimals. Where commas separate cells, the
 * point is the decimal mark by custom, and where semicolons do, the comma. */
static Verdict weigh(const NumberEvidence *evidence, const ColumnEvidence *seen, DecimalMark mark,
                     char separator, bool as_first_release)
{
    DecimalMark customary = separator == ';' ? MARK_COMMA : MARK_POINT;
    if (evidence->proven[!mark] || (mark != customary && !evidence->proven[mark]))
        return REFUSE;
    if (evidence->proven[mark] || seen->ungrouped || as_first_release)
        return ACCEPT;
    bool has_custom = separator == ',' || separator == ';';
    if (seen->padded && seen->unmarked)
        return seen->wants_int || !has_custom ? REFUSE : WARN;
    return seen->wants_int || (seen->unmarked && !has_custom) ? WARN : ACCEPT;
}

orr_status csv_numbers_check(const NumberEvidence *evidence, char separator, bool as_first_release,
                             CsvWarning *warning, Error *error)
{
    for (size_t i = 0; i < evidence->column_count * MARK_COUNT; i++) {
        const ColumnEvidence *seen = &evidence->columns[i / MARK_COUNT];
        DecimalMark mark = (DecimalMark)(i % MARK_COUNT);
        const AmbiguousNumber *number = &seen->ambiguous[mark];
        const char *name = mark == MARK_COMMA ? "comma" : "point";
        Verdict verdict =
            *number->text ? weigh(evidence, seen, mark, separator, as_first_release) : ACCEPT;
        if (verdict == REFUSE)
            return error_at(error, number->at,
                            "'%s' is ambiguous: the %s may be a decimal mark or a thousands "
                            "separator; leave it out of a whole number, or add a 0 to a fraction",
                            number->text, name);
        if (verdict == WARN && !warning->at.source)
            *warning = (CsvWarning){number->at,
                                    phrase_of("the %s in '%s' is read as a decimal mark; if it is "
                                              "a thousands separator, save the file without them",
                                              name, number->text)};
    }
    return ORR_OK;
}
