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

/* NULL unless the type is an enum that has a label at that position. */
const char *label_of(const Schema *schema, Type type, Value value);

typedef struct NamedRow {
    LogRow raw;
    const char *kind, *machine;
    const char *slot; /* a state, field, event, message or network; NULL for a drop or a wake */
    ShowAs show_as;
    Value value;
    const char *label;         /* of an enum's value, else NULL */
    const char *value_machine; /* of a value that is an entity, else NULL */
    double position;           /* in a list, if row_has_position */
    const char *network;       /* of a row that changes a link, else NULL */
    int64_t other;             /* the id at that link's other end */
} NamedRow;

/* What a row that changes a link says. */
typedef struct LinkRow {
    uint32_t network;
    int64_t other;
    Value value; /* of a field */
} LinkRow;

/* False if the schema lacks its network or its field, or its other end is no id. */
bool link_row_read(const Schema *schema, const LogRow *row, LinkRow *link);

/* False if the row names something that the schema lacks. */
bool row_name(const Schema *schema, LogRow row, NamedRow *named);

#endif
