/* A log row with its numbers turned into the schema's names. */
#ifndef ORRERY_WORLD_LOG_NAMES_H
#define ORRERY_WORLD_LOG_NAMES_H

#include "base/value.h"
#include "model/schema.h"
#include "world/log.h"

/* What a stored word means. */
typedef enum Reading {
    READING_ABSENT, /* this kind of row has no value */
    READING_INT,
    READING_FLOAT,
    READING_BOOL,
    READING_ENTITY, /* -1 is none */
    READING_WAKE    /* perhaps TURN_FOREVER */
} Reading;

Reading reading_of(TypeKind type);

typedef struct NamedRow {
    LogRow raw;
    const char *kind, *machine;
    const char *slot; /* the state, field, event or message; NULL for a drop or a wake */
    Reading reading;
    Value value;
    const char *value_machine; /* of a value that is an entity, else NULL */
} NamedRow;

/* False if the row names something that the schema lacks. */
bool row_name(const Schema *schema, LogRow row, NamedRow *named);

#endif
