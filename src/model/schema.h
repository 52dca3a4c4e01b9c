/* The names and types of a model: all that a world needs, and so all that a replay needs.
 *
 * States, fields, events and routes are each numbered across the whole model, a machine's states
 * and fields in one stretch, so that one number names one thing in the code and in the log. */
#ifndef ORRERY_MODEL_SCHEMA_H
#define ORRERY_MODEL_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most machines, states, fields, events or routes: instructions hold their numbers. */
enum { SCHEMA_MAX_NAMES = 65535 };

#define TURN_FOREVER INT64_MAX
#define TURN_MAX (INT64_MAX / 2)

typedef enum TypeKind {
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_BOOL,
    TYPE_ENTITY, /* of one machine, or none */
    TYPE_STATE   /* of one machine; never stored in a field */
} TypeKind;

typedef struct Type {
    TypeKind kind;
    uint32_t machine; /* of an entity or a state */
} Type;

typedef struct Machine {
    const char *name;
    uint32_t partition;
    uint32_t first_state, state_count; /* at least one */
    uint32_t first_field, field_count;
    bool droppable;    /* some action drops it, so its rows are used again */
    bool lists_states; /* some code needs the members of one of its states, not just their count */
} Machine;

typedef struct State {
    const char *name;
    uint32_t machine;
    bool passive;
} State;

typedef enum FieldKind {
    FIELD_SCALAR,   /* one value, or a reference */
    FIELD_INVERTED, /* a reference whose targets know who points at them */
    FIELD_LIST
} FieldKind;

/* A field, a reference (TYPE_ENTITY) or a list. */
typedef struct Field {
    const char *name;
    uint32_t machine;
    Type type; /* of a list, its elements' */
    FieldKind kind;
} Field;

typedef struct Event {
    const char *name;
    uint32_t machine, state;
} Event;

/* A message as one machine sends it to another, so both ends of an envelope have a known type. */
typedef struct Route {
    const char *name; /* the message's */
    uint32_t message; /* routes of one message share this number */
    uint32_t sender, recipient;
    uint32_t payload_count;
    bool watched; /* (recipient, message) lies on a cycle of handlers whose delays may be 0 */
} Route;

typedef struct Schema {
    const Machine *machines;
    const State *states;
    const Field *fields;
    const Event *events;
    const Route *routes;
    uint32_t machine_count, state_count, field_count, event_count, route_count;
} Schema;

/* Machines, states, fields, events, routes, params, results and series each start with their name,
 * so one loop can serve an array of any of them. */
static inline const char *name_at(const void *items, size_t item_size, size_t index)
{
    return *(const char *const *)((const char *)items + index * item_size);
}

#endif
