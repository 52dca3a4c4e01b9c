/* A log's names and values as CSV cells or as JSON. */
#ifndef ORRERY_CLI_SPELLING_H
#define ORRERY_CLI_SPELLING_H

#include "base/arena.h"
#include "base/error.h"
#include "replay/phrase.h"

typedef enum Spelling { SPELLING_CSV, SPELLING_JSON } Spelling;

/* A copy of the schema whose names are quoted once and for all, and can be printed as they are. */
orr_status spell_schema(const Schema *schema, Spelling spelling, Arena *arena, Schema *spelt,
                        Error *error);

/* None is an empty cell or null. Words that JSON has no number for, such as nan, are strings. */
void print_value(Spelling spelling, Reading reading, Value value);

#endif
