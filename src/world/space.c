#include "world/space.h"

enum { PREFETCH_FROM_COUNT = 8192 }; /* Fewer entities stay in the nearest caches. */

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
static SpatialIndex *index_for(World *world, SpaceSearch search)
{
    SpatialIndex **index = index_of(world, search.machine, search.state);
    if (UNLIKELY(!*index || spatial_index_is_outgrown(*index)) && !world->moves)
        build_index(world, search.machine, search.state);
    return *index;
}

bool space_prepare(World *world, SpaceSearch search)
{
    return index_for(world, search) != NULL;
}

/* It has the very bits that the language's `distance` gives. */
static double distance_to(const World *world, uint32_t machine, uint32_t row,
                          const Coordinates *from)
{
    const SpaceShape *shape = &world->tables[machine].placement->shape;
    Coordinates to = position_of(world, machine, row);
    double sum = 0;
    for (uint32_t axis = 0; axis < shape->dimensions; axis++) {
        double way = space_shortest(shape, axis, to.along[axis] - from->along[axis]);
        sum += way * way;
    }
    return sqrt(sum);
}

static uint32_t row_to_leave_out(SpaceSearch search, uint32_t centre)
{
    return search.centre_machine == search.machine ? centre : NO_ROW;
}

static void keep_within(const World *world, uint32_t machine, const Coordinates *from,
                        double radius, RowList *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (distance_to(world, machine, rows->items[i], from) <= radius)
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
}

/* The misses overlap, with each other and with the sort, if they are all started together. */
static void prefetch_found(const World *world, uint32_t machine, const RowList *rows)
{
    size_t width = world->layout.schema.machines[machine].packed_width;
    for (size_t i = 0; width > 0 && i < rows->count; i++)
        __builtin_prefetch(world->tables[machine].packed + rows->items[i] * width);
}

bool space_near(World *world, SpaceSearch search, uint32_t centre, double radius, RowList *rows,
                SortScratch *scratch)
{
    const SpatialIndex *index = index_for(world, search);
    Coordinates from = position_of(world, search.centre_machine, centre);
    bool is_exact;
    if (!index || !spatial_index_within(index, from.along, row_to_leave_out(search, centre), radius,
                                        rows, &is_exact))
        return false;
    if (world->tables[search.machine].count >= PREFETCH_FROM_COUNT) {
        EntityTable *searcher = &world->tables[search.centre_machine];
        searcher->last_searched = index_of(world, search.machine, search.state);
        searcher->last_radius = radius;
        prefetch_found(world, search.machine, rows);
    }
    if (UNLIKELY(!is_exact))
        keep_within(world, search.machine, &from, radius, rows);
    return world_sort_distinct_rows(world, scratch, search.machine, rows);
}

/* An entity usually reads its own values of what it reads of others. */
static void prefetch_own_fields(const World *world, uint32_t machine, uint32_t row)
{
    const Machine *about = &world->layout.schema.machines[machine];
    const Field *fields = world->layout.schema.fields;
    for (uint32_t field = about->first_field; field < about->first_field + about->field_count;
         field++)
        if (fields[field].axis || fields[field].packed_at)
            __builtin_prefetch(world->columns[field].values + row, 1);
    if (about->packed_width > 0)
        __builtin_prefetch(world->tables[machine].packed + (size_t)row * about->packed_width, 1);
}

void space_prefetch(const World *world, uint32_t machine, uint32_t soon, uint32_t later)
{
    const EntityTable *table = &world->tables[machine];
    const Placement *placement = table->placement;
    prefetch_own_fields(world, machine, later);
    if (placement->all && later < placement->all->places.count)
        __builtin_prefetch(placement->all->places.items + later);
    if (table->last_searched && *table->last_searched)
        spatial_index_prefetch(*table->last_searched, position_of(world, machine, soon).along,
                               table->last_radius);
}

typedef struct Viewpoint {
    const World *world;
    uint32_t machine; /* that is searched */
    Coordinates from;
} Viewpoint;

static double exact_distance(const void *context, uint32_t row)
{
    const Viewpoint *view = context;
    return distance_to(view->world, view->machine, row, &view->from);
}

static bool coincide(const void *context, uint32_t one, uint32_t other)
{
    const Viewpoint *view = context;
    Coordinates a = position_of(view->world, view->machine, one),
                b = position_of(view->world, view->machine, other);
    return a.along[0] == b.along[0] && a.along[1] == b.along[1] && a.along[2] == b.along[2];
}

static int64_t id_of(const void *context, uint32_t row)
{
    const Viewpoint *view = context;
    return handle_id(world_handle(view->world, &view->world->layout, view->machine, row));
}

bool space_nearest(World *world, SpaceSearch search, uint32_t centre, Handle *nearest)
{
    SpatialIndex *index = index_for(world, search);
    if (!index)
        return false;
    Viewpoint view = {world, search.machine, position_of(world, search.centre_machine, centre)};
    uint32_t row = spatial_index_nearest(index, view.from.along, row_to_leave_out(search, centre),
                                         &(ExactPoints){exact_distance, coincide, id_of, &view});
    *nearest =
        row == NO_ROW ? HANDLE_NONE : world_handle(world, &world->layout, search.machine, row);
    return true;
}
