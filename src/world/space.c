#include "world/space.h"

bool world_place(World *world, uint32_t machine, const SpaceShape *shape)
{
    const Schema *schema = &world->layout.schema;
    const Machine *about = &schema->machines[machine];
    Placement *placement = world->tables[machine].placement =
        calloc(1, sizeof *placement + about->state_count * sizeof(SpatialIndex *));
    if (!placement)
        return false;
    placement->shape = *shape;
    for (uint32_t field = about->first_field; field < about->first_field + about->field_count;
         field++)
        if (schema->fields[field].axis)
            placement->fields[schema->fields[field].axis - 1] = field;
    return true;
}

void placement_free(Placement *placement, uint32_t state_count)
{
    if (!placement)
        return;
    spatial_index_free(placement->all);
    for (uint32_t i = 0; i < state_count; i++)
        spatial_index_free(placement->by_state[i]);
    free(placement);
}

static SpatialIndex **index_of(const World *world, uint32_t machine, uint32_t state)
{
    Placement *placement = world->tables[machine].placement;
    uint32_t first_state = world->layout.schema.machines[machine].first_state;
    return state == ANY_STATE ? &placement->all : &placement->by_state[state - first_state];
}

static void discard(SpatialIndex **index)
{
    spatial_index_free(*index);
    *index = NULL;
}

typedef struct Coordinates {
    double along[SPACE_MAX_DIMENSIONS];
} Coordinates;

static Coordinates position_of(const World *world, uint32_t machine, uint32_t row)
{
    const Placement *placement = world->tables[machine].placement;
    Coordinates position = {0};
    for (uint32_t axis = 0; axis < placement->shape.dimensions; axis++)
        position.along[axis] = world->columns[placement->fields[axis]].values[row].f;
    return position;
}

void space_note_entry(World *world, uint32_t machine, uint32_t state, uint32_t row)
{
    SpatialIndex **index = index_of(world, machine, state);
    if (*index && !spatial_index_add(*index, row, position_of(world, machine, row).along))
        discard(index);
}

void space_note_exit(World *world, uint32_t machine, uint32_t state, uint32_t row)
{
    SpatialIndex *index = *index_of(world, machine, state);
    if (index)
        spatial_index_remove(index, row);
}

static void move_in(SpatialIndex **index, uint32_t row, uint32_t axis, double coordinate)
{
    if (*index && !spatial_index_move(*index, row, axis, coordinate))
        discard(index);
}

void space_note_move(World *world, uint32_t field, uint32_t row)
{
    const Field *about = &world->layout.schema.fields[field];
    uint32_t machine = about->machine, axis = about->axis - 1;
    double coordinate = world->columns[field].values[row].f;
    move_in(index_of(world, machine, ANY_STATE), row, axis, coordinate);
    if (world->layout.schema.machines[machine].lists_states)
        move_in(index_of(world, machine, world->tables[machine].state[row]), row, axis, coordinate);
}

static void build_index(World *world, uint32_t machine, uint32_t state)
{
    const EntityTable *table = &world->tables[machine];
    SpatialIndex **index = index_of(world, machine, state);
    discard(index);
    if (state != ANY_STATE) {
        assert(world->layout.schema.machines[machine].lists_states);
        const StateMembers *members = &world->members[state];
        *index = spatial_index_new(&table->placement->shape, members->count);
        for (size_t i = 0; i < members->count; i++)
            space_note_entry(world, machine, state, members->items[i]);
        return;
    }
    *index = spatial_index_new(&table->placement->shape, table->count);
    int64_t at = 0;
    for (Handle who; (who = world_next_entity(world, &world->layout, machine, &at)) != HANDLE_NONE;)
        space_note_entry(world, machine, state, handle_row(who));
}

/* NULL when memory runs out. */
static const SpatialIndex *index_for(World *world, SpaceSearch search)
{
    SpatialIndex **index = index_of(world, search.machine, search.state);
    if (UNLIKELY(!*index || spatial_index_is_outgrown(*index)))
        build_index(world, search.machine, search.state);
    return *index;
}

/* What it takes to measure from one place to many of a machine's entities. */
typedef struct Ruler {
    SpaceShape shape;
    Coordinates from;
    const Value *columns[SPACE_MAX_DIMENSIONS];
    uint32_t own_row; /* of the entity at that place, or NO_ROW if it is of another machine */
} Ruler;

ALWAYS_INLINE Ruler ruler_for(const World *world, SpaceSearch search, uint32_t centre)
{
    const Placement *placement = world->tables[search.machine].placement;
    Ruler ruler = {placement->shape, position_of(world, search.centre_machine, centre),
                   .own_row = search.centre_machine == search.machine ? centre : NO_ROW};
    for (uint32_t axis = 0; axis < placement->shape.dimensions; axis++)
        ruler.columns[axis] = world->columns[placement->fields[axis]].values;
    return ruler;
}

/* It has the very bits that the language's `distance` gives. */
ALWAYS_INLINE double distance_to(const Ruler *ruler, uint32_t row)
{
    double sum = 0;
    for (uint32_t axis = 0; axis < ruler->shape.dimensions; axis++) {
        double way = space_shortest(&ruler->shape, axis,
                                    ruler->columns[axis][row].f - ruler->from.along[axis]);
        sum += way * way;
    }
    return sqrt(sum);
}

bool space_near(World *world, SpaceSearch search, uint32_t centre, double radius, RowList *rows,
                SortScratch *scratch)
{
    const SpatialIndex *index = index_for(world, search);
    Ruler ruler = ruler_for(world, search, centre);
    if (!index || !spatial_index_within(index, ruler.from.along, radius, rows))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t row = rows->items[kept] = rows->items[i];
        kept += (row != ruler.own_row) & (distance_to(&ruler, row) <= radius);
    }
    rows->count = kept;
    return world_sort_rows(world, scratch, search.machine, rows->items, &rows->count);
}

bool space_nearest(World *world, SpaceSearch search, uint32_t centre, RowList *scratch,
                   Handle *nearest)
{
    const SpatialIndex *index = index_for(world, search);
    Ruler ruler = ruler_for(world, search, centre);
    if (!index || !spatial_index_within(
                      index, ruler.from.along,
                      spatial_index_reach_nearest(index, ruler.from.along, ruler.own_row), scratch))
        return false;
    double least = INFINITY;
    *nearest = HANDLE_NONE;
    for (size_t i = 0; i < scratch->count; i++) {
        Handle who = world_handle(world, &world->layout, search.machine, scratch->items[i]);
        double distance = distance_to(&ruler, scratch->items[i]);
        if (scratch->items[i] == ruler.own_row || distance > least ||
            (distance == least && handle_id(who) > handle_id(*nearest)))
            continue;
        least = distance;
        *nearest = who;
    }
    return true;
}
