/* One partition's entities, as columns with a row for each. This file reads them and makes room
 * for them; world/mutate.h holds every change.
 *
 * An entity is first created, which gives it a row and an id, and then admitted, which adds it to
 * its machine's and its state's members and to inverses. Under sync a turn lies between the two. */
#ifndef ORRERY_WORLD_WORLD_H
#define ORRERY_WORLD_WORLD_H

#include <assert.h>

#include "base/array.h"
#include "world/census.h"
#include "world/handle.h"
#include "world/list.h"
#include "world/view.h"

/* What never changes in a run. The inline functions take it as an argument because a native model
 * passes a constant, and then every test on it is compiled away. */
typedef struct Layout {
    Schema schema;
    LogLevel log;
} Layout;

/* For an array whose cell is always written before it is read, so that a drop need not clear it. */
enum { FILL_ANY = -1 };

/* Of the column of a field that is not a list. */
ALWAYS_INLINE size_t field_cell_size(const Field *field)
{
    return field->type.kind == TYPE_BOOL ? sizeof(bool) : sizeof(Value);
}

/* An array with a cell for each row of a machine. The world grows, clears and frees all of them. */
typedef struct RowArray {
    void *address; /* of the pointer to the array */
    size_t cell_size;
    int fill;        /* each byte of an unused cell, or FILL_ANY */
    bool is_aligned; /* to a cache line */
} RowArray;

/* A droppable machine's admitted entities by id. A dropped entity stays as a tombstone until
 * tombstones are half of the index, but the first and the last items are always live. */
typedef struct IdIndex {
    Handle *items;
    size_t start, count, capacity;
} IdIndex;

typedef struct EntityTable {
    uint32_t count; /* admitted */
    uint32_t live;  /* admitted or not */
    uint32_t rows, capacity;
    int64_t next_id;
    uint16_t *state;
    int64_t *wake;
    Handle *handles;             /* if droppable */
    uint32_t *member_at;         /* if it lists states: the row's place among its state's members */
    struct Placement *placement; /* in a run, if the machine is in a space; see world/space.h */
    /* A hint for prefetching: the latest `near` of a large machine about one of these entities. */
    struct SpatialIndex *const *last_searched;
    double last_radius;
    Value *packed; /* by row, Machine.packed_width values: copies of some of its fields */
    IdIndex id_index;
    ARRAY(uint32_t) free_rows;
    ARRAY(RowArray) row_arrays;
    uint32_t side_array_count; /* world_clear_side_arrays clears the first so many of those. */
} EntityTable;

typedef struct InverseLinks {
    uint32_t next, previous;
} InverseLinks;

typedef struct Column {
    union {
        Value *values; /* ints, floats and references */
        bool *bools;
        List *lists;
    };
    /* The next four are for a reference that has an inverse: see world/inverse.h. */
    InverseLinks *links;        /* by the row that points */
    uint32_t *heads;            /* by the row pointed at */
    uint32_t *long_lengths;     /* likewise */
    struct InverseRanks *ranks; /* NULL until a long inverse is asked for a position */
} Column;

typedef struct StateMembers {
    uint32_t *items; /* rows, if the machine lists states; in an order that follows from history */
    size_t count, capacity;
} StateMembers;

/* A change of state or of a reference, which is in its column but not yet in the indexes. */
typedef struct IndexMove {
    uint32_t subject; /* the reference, or for a change of state the machine */
    bool is_of_state;
    Handle who;
    int64_t from, to;
} IndexMove;

typedef struct IndexMoves {
    IndexMove *items;
    size_t count, capacity;
    bool failed; /* memory ran out */
} IndexMoves;

struct World {
    int64_t turn;
    EntityTable *tables;           /* by machine */
    Column *columns;               /* by field */
    StateMembers *members;         /* by state */
    struct LinkTable *links;       /* by side of a network: see world/links.h */
    int64_t link_count;            /* in the networks that change */
    Census *censuses;              /* by grouping */
    CensusBacklog *census_backlog; /* if there is any */
    ARRAY(uint32_t) used_machines; /* those with row arrays: a few, if there are many partitions */
    int64_t live, elements;
    uint32_t partition;
    Layout layout;
    LogWriter *log; /* that of the lane which is changing the world; unused at LOG_NONE */
    /* This is set in a lane's copy of the World. Lanes share the indexes, so none may change them,
     * and each notes here what is to be done to them later. */
    IndexMoves *moves;
};

typedef ARRAY(uint64_t) SortScratch;

/* Sets up a World that lies within another struct. After a failure it must still be released. */
bool world_init(World *world, const Layout *layout, uint32_t partition);
void world_release(World *world);

/* Has the world grow, clear and free an array of the caller's. Only before there are rows. */
bool world_add_row_array(World *world, uint32_t machine, void *address, size_t cell_size, int fill);
bool world_reserve(World *world, uint32_t machine, uint32_t rows);
/* Clears a row in the arrays that hold neither fields nor handles, which world_drop does itself. */
void world_clear_side_arrays(World *world, uint32_t machine, uint32_t row);

/* The admitted entity with this id, or none. */
Handle world_find(const World *world, uint32_t machine, int64_t id);

/* Sorts rows by id and takes out repeats. False when memory runs out. */
bool world_sort_rows(const World *world, SortScratch *scratch, uint32_t machine, uint32_t *rows,
                     size_t *count);

/* The same for rows that are known to differ, which is quicker where they are few. */
bool world_sort_distinct_rows(const World *world, SortScratch *scratch, uint32_t machine,
                              RowList *rows);

/* Asserts that the counts, indexes and inverses agree with the columns. Every entity must have been
 * admitted, as it is between turns. It does nothing under NDEBUG. */
void world_check(const World *world);

ALWAYS_INLINE bool world_can_drop(const Layout *layout, uint32_t machine)
{
    return layout->schema.machines[machine].droppable;
}

/* How many places the order of a machine's ids has. A dropped entity may have left a tombstone. */
ALWAYS_INLINE size_t world_id_places(const World *world, const Layout *layout, uint32_t machine)
{
    const EntityTable *table = &world->tables[machine];
    return world_can_drop(layout, machine) ? table->id_index.count - table->id_index.start
                                           : table->count;
}

ALWAYS_INLINE Handle world_handle(const World *world, const Layout *layout, uint32_t machine,
                                  uint32_t row)
{
    return world_can_drop(layout, machine) ? world->tables[machine].handles[row] : row;
}

/* As handle_row. A mask would hide from the C compiler that a loop goes along a column, so native
 * code has none where the handle is the row. */
ALWAYS_INLINE int64_t world_row(const Layout *layout, uint32_t machine, Handle who)
{
    bool droppable = world_can_drop(layout, machine);
    return __builtin_constant_p(droppable) && !droppable ? who : handle_row(who);
}

ALWAYS_INLINE bool world_is_live(const World *world, const Layout *layout, uint32_t machine,
                                 Handle who)
{
    return who >= 0 && (!world_can_drop(layout, machine) ||
                        world->tables[machine].handles[handle_row(who)] == who);
}

/* A stored handle as the model sees it: none, once its entity is dropped. */
ALWAYS_INLINE Handle world_live_or_none(const World *world, const Layout *layout, uint32_t machine,
                                        Handle who)
{
    return world_is_live(world, layout, machine, who) ? who : HANDLE_NONE;
}

/* A value as files hold it: an entity as its id, and only one NaN. */
ALWAYS_INLINE Value world_export(const World *world, const Layout *layout, Type type, Value value)
{
    if (type.kind == TYPE_ENTITY)
        return (Value){handle_id_or_none(world_live_or_none(world, layout, type.machine, value.i))};
    return type.kind == TYPE_FLOAT ? value_of_float(value.f) : value;
}

/* The inverse of world_export. False if no such value can be: an unknown id, say. */
bool world_import(const World *world, Type type, Value *value);

/* A field or a reference. */
ALWAYS_INLINE Value world_get(const World *world, const Layout *layout, uint32_t field,
                              uint32_t row)
{
    const Column *column = &world->columns[field];
    bool narrow = layout->schema.fields[field].type.kind == TYPE_BOOL;
    return narrow ? (Value){column->bools[row]} : column->values[row];
}

/* The copy of a field that has a `packed_at`. */
ALWAYS_INLINE Value *world_packed(const World *world, const Layout *layout, uint32_t field,
                                  int64_t row)
{
    const Field *about = &layout->schema.fields[field];
    int64_t width = layout->schema.machines[about->machine].packed_width;
    return &world->tables[about->machine].packed[row * width + about->packed_at - 1];
}

/* Walks a machine's admitted entities by id: `at` starts at 0, and none marks the end. */
ALWAYS_INLINE Handle world_next_entity(const World *world, const Layout *layout, uint32_t machine,
                                       int64_t *at)
{
    const EntityTable *table = &world->tables[machine];
    if (!world_can_drop(layout, machine))
        return *at < table->count ? (*at)++ : HANDLE_NONE;
    while (table->id_index.start + (size_t)*at < table->id_index.count) {
        Handle who = table->id_index.items[table->id_index.start + (size_t)(*at)++];
        if (table->handles[handle_row(who)] == who)
            return who;
    }
    return HANDLE_NONE;
}

#endif
