/* A log row with its numbers turned into the schema's names. */
#ifndef ORRERY_WORLD_LOG_NAMES_H
#define ORRERY_WORLD_LOG_NAMES_H

#include "base/value.h"
#include "model/schema.h"
#include "world/log.h"

/* How to show a stored word to a person. */
typedef enum ShowAs {
    SHOW_AS_ABSENT, /* this kind of row has no value */
    SHOW_AS_INT,
    SHOW_AS_FLOAT,
    SHOW_AS_BOOL,
    SHOW_AS_ENTITY, /* -1 is none */
    SHOW_AS_WAKE    /* perhaps TURN_FOREVER */
} ShowAs;

ShowAs show_as_of(TypeKind type);

typedef struct NamedRow {
    LogRow raw;
    const char *kind, *machine;
    const char *slot; /* the state, field, event or message; NULL for a drop or a wake */
    ShowAs show_as;
    Value value;
    const char *value_machine; /* of a value that is an entity, else NULL */
    double position;           /* in a list, if row_has_position */
} NamedRow;

/* False if the row names something that the schema lacks. */
bool row_name(const Schema *schema, LogRow row, NamedRow *named);

#endif
