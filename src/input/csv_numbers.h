/* Numbers in cells, and what a point or a comma in them means. Private to this folder. */
#ifndef ORRERY_INPUT_CSV_NUMBERS_H
#define ORRERY_INPUT_CSV_NUMBERS_H

#include "input/csv_table.h"

enum { LONGEST_NUMBER = 128 };

typedef enum DecimalMark { MARK_POINT, MARK_COMMA, MARK_COUNT } DecimalMark;

/* The first number, such as 1,250, whose mark might separate thousands. Its text is "" if none. */
typedef struct AmbiguousNumber {
    char text[sizeof "\u2212123,456"];
    Position at;
} AmbiguousNumber;

/* What the numbers of one column show. */
typedef struct ColumnEvidence {
    AmbiguousNumber ambiguous[MARK_COUNT];
    CsvRange range;
    bool wants_int;
    bool padded;    /* an ambiguous number ends in 0, so a fraction would have a fixed width */
    bool unmarked;  /* there is a number such as 950, which a fixed width would have padded too */
    bool ungrouped; /* there is a number such as 1500, so thousands are not separated */
} ColumnEvidence;

typedef struct NumberEvidence {
    bool proven[MARK_COUNT]; /* 0,5 proves that the comma is the file's decimal mark */
    ColumnEvidence *columns;
    size_t column_count;
} NumberEvidence;

/* A number with its thousands separators taken out. */
typedef struct Ungrouped {
    char text[LONGEST_NUMBER];
    DecimalMark proves; /* the file's decimal mark, or MARK_COUNT if the separator does not tell */
} Ungrouped;

/* As scalar_parse, with a decimal comma too, and with T, F, Y and N as bools. */
const char *csv_number_parse(const char *text, ScalarKind kind, Value *value);
/* True if the text has separators that cannot be decimal marks: 1 250, 1,250.5 or 1.250.000. */
bool csv_number_ungroup(const char *text, Ungrouped *number);
bool csv_is_number(const char *text);
/* Whether the text could stand in a column of CSV_NUMBERS. */
bool csv_is_value(const char *text);

/* Takes note of a number that was read. If it is the column's first with an ambiguous mark, returns
 * the record of it, whose position the caller must set. */
AmbiguousNumber *csv_number_note(NumberEvidence *evidence, size_t column, ScalarKind kind,
                                 const char *text);

/* Once all is read, refuses numbers that may well have been misread, and sets `warning` for ones
 * that just might. `separator` is 0 for a file of one column. */
orr_status csv_numbers_check(const NumberEvidence *evidence, char separator, bool as_first_release,
                             CsvWarning *warning, Error *error);

#endif
