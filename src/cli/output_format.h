/* Prints a log's names and values as CSV cells or as JSON. */
#ifndef ORRERY_CLI_OUTPUT_FORMAT_H
#define ORRERY_CLI_OUTPUT_FORMAT_H

#include "base/arena.h"
#include "base/error.h"
#include "replay/value_phrase.h"
#include "store/read/keys.h"

typedef enum OutputFormat { OUTPUT_CSV, OUTPUT_JSON } OutputFormat;

/* Makes a copy of the schema whose names are already quoted, and so can be printed as they are. */
orr_status output_quote_schema(const Schema *schema, OutputFormat format, Arena *arena,
                               Schema *quoted, Error *error);

/* Prints `none` as an empty cell or as null. A value that JSON has no number for, such as nan,
 * becomes a string. */
void output_print_value(OutputFormat format, ShowAs show_as, Value value);
/* The same, unless there is a `label`, which must be one of a quoted schema. */
void output_print_labelled(OutputFormat format, const char *label, ShowAs show_as, Value value);

/* Prints no key as an empty cell or as null. */
orr_status output_print_key(OutputFormat format, StoredKey key, Error *error);

#endif
