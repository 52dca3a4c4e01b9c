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

/* Native code has the numbers of a model as constants. Each struct that holds such numbers declares
 * them through a list, and codegen/specialization.c writes them out from the same list, so that a
 * new member cannot be missing from native code. */
#define AS_MEMBER(Type, name) Type name;

typedef enum TypeKind {
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_BOOL,
    TYPE_ENTITY, /* of one machine, or none */
    TYPE_STATE,  /* of one machine; never stored in a field */
    TYPE_ENUM,   /* a label of one enum, as its position */
    TYPE_LINK,   /* of one side of a network, or none; never stored in a field */
    TYPE_ROW     /* of one table, or none; never stored in a field. See engine/ops/table.h. */
} TypeKind;

typedef struct Type {
    TypeKind kind;
    union { /* One number, with a name for each kind that has one. It is 0 for the others. */
        uint32_t machine, enumeration, side, table;
    };
} Type;

#define TYPE_MEMBERS(X) X(TypeKind, kind) X(uint32_t, machine)

/* For these kinds, -1 stands for none. */
static inline bool type_can_be_none(Type type)
{
    return type.kind == TYPE_ENTITY || type.kind == TYPE_LINK || type.kind == TYPE_ROW;
}

typedef struct Enum {
    const char *name;
    const char *const *labels;
    uint32_t label_count; /* at least one */
} Enum;

/* The position of a label as a file or a command line spells it, or -1. Letter case matters only
 * where two labels differ in nothing else. It takes time in proportion to the labels. */
int64_t enum_find(const Enum *enumeration, const char *text);

typedef enum FieldKind {
    FIELD_SCALAR,   /* one value, or a reference */
    FIELD_INVERTED, /* a reference whose targets know who points at them */
    FIELD_LIST
} FieldKind;

/* clang-format off */
#define MACHINE_MEMBERS(X) \
    X(uint32_t, partition) \
    X(uint32_t, first_state) X(uint32_t, state_count) /* at least one */ \
    X(uint32_t, first_field) X(uint32_t, field_count) \
    X(uint32_t, space)    /* its number from 1, or 0 if it is in none */ \
    X(uint32_t, packed_width) /* the values in a packed record; see lower/space.c */ \
    X(bool, is_sync)      /* its steps alone are synchronous, in a scenario that is not */ \
    X(bool, droppable)    /* some action drops it, so its rows are used again */ \
    X(bool, is_grouped)   /* some grouping counts it: see world/census.h */ \
    X(bool, lists_states) /* some code needs the members of one of its states, not just a count */

#define STATE_MEMBERS(X) X(uint32_t, machine) X(bool, passive)

#define FIELD_MEMBERS(X) X(uint32_t, machine) X(FieldKind, kind) \
    X(uint32_t, axis) /* 1, 2 or 3 if it is the x, y or z of a space, and otherwise 0 */ \
    X(uint32_t, packed_at) /* its place from 1 in its machine's packed records, or 0 */ \
    X(bool, is_group_key)

#define ROUTE_MEMBERS(X) \
    X(uint32_t, message) /* routes of one message share this number */ \
    X(uint32_t, sender) X(uint32_t, recipient) \
    X(uint32_t, payload_count) \
    X(bool, watched)     /* (recipient, message) is on a cycle of handlers whose delays may be 0 */

#define SCHEMA_MEMBERS(X) \
    X(uint32_t, machine_count) X(uint32_t, state_count) X(uint32_t, field_count) \
    X(uint32_t, event_count) X(uint32_t, route_count) X(uint32_t, enum_count) \
    X(uint32_t, network_count) X(uint32_t, link_field_count)
/* clang-format on */

typedef struct Machine {
    const char *name;
    MACHINE_MEMBERS(AS_MEMBER)
} Machine;

typedef struct State {
    const char *name;
    STATE_MEMBERS(AS_MEMBER)
} State;

/* A field, a reference (TYPE_ENTITY) or a list. */
typedef struct Field {
    const char *name;
    Type type; /* of a list, its elements' */
    FIELD_MEMBERS(AS_MEMBER)
} Field;

typedef struct Event {
    const char *name;
    uint32_t machine, state;
} Event;

/* A message as one machine sends it to another, so both ends of an envelope have a known type. */
typedef struct Route {
    const char *name; /* the message's */
    ROUTE_MEMBERS(AS_MEMBER)
} Route;

typedef struct Schema {
    const Machine *machines;
    const State *states;
    const Field *fields;
    const Event *events;
    const Route *routes;
    const Enum *enums;
    const struct Network *networks; /* these two are in model/network.h */
    const struct LinkField *link_fields;
    const struct Grouping *groupings; /* only measures need these, so a replay has none */
    uint32_t grouping_count;
    SCHEMA_MEMBERS(AS_MEMBER)
} Schema;

/* Machines, states, fields, events, routes, params, results and series each start with their name,
 * so one loop can serve an array of any of them. */
static inline const char *name_at(const void *items, size_t item_size, size_t index)
{
    return *(const char *const *)((const char *)items + index * item_size);
}

#endif
