/* Finding and reading entities by id, where the engine uses handles. */
#include "world/links.h"
#include "world/mutate.h"

/* The first place whose id is at least `id`. Ids rise by at least one a place, which bounds the
 * search from both ends, and ends it at once where few have been dropped. */
static size_t id_index_search(const IdIndex *id_index, int64_t id)
{
    size_t low = id_index->start, high = id_index->count;
    if (low == high || id <= handle_id(id_index->items[low]))
        return low;
    if (id > handle_id(id_index->items[high - 1]))
        return high;
    size_t span = --high - low;
    size_t above_first = (size_t)(id - handle_id(id_index->items[low]));
    size_t below_last = (size_t)(handle_id(id_index->items[high]) - id);
    if (above_first < span)
        high = low + above_first;
    if (below_last < span)
        low += span - below_last;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        bool before = handle_id(id_index->items[middle]) < id;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    return low;
}

Handle world_find(const World *world, uint32_t machine, int64_t id)
{
    const EntityTable *table = &world->tables[machine];
    if (!world_can_drop(&world->layout, machine))
        return id >= 0 && id < table->count ? id : HANDLE_NONE;
    size_t at = id_index_search(&table->id_index, id);
    if (at == table->id_index.count || handle_id(table->id_index.items[at]) != id)
        return HANDLE_NONE;
    return world_live_or_none(world, &world->layout, machine, table->id_index.items[at]);
}

bool world_import(const World *world, Type type, Value *value)
{
    if (type.kind == TYPE_ENUM)
        return (uint64_t)value->i < world->layout.schema.enums[type.enumeration].label_count;
    if (type.kind != TYPE_ENTITY || value->i == HANDLE_NONE)
        return type.kind != TYPE_BOOL || value->i == 0 || value->i == 1;
    value->i = world_find(world, type.machine, value->i);
    return value->i != HANDLE_NONE;
}

int64_t world_next_id(const World *world, uint32_t machine, int64_t from)
{
    const IdIndex *id_index = &world->tables[machine].id_index;
    int64_t at = from < 0 ? 0 : from;
    if (world_can_drop(&world->layout, machine))
        at = (int64_t)(id_index_search(id_index, at) - id_index->start);
    return handle_id_or_none(world_next_entity(world, &world->layout, machine, &at));
}

uint32_t world_state_of(const World *world, uint32_t machine, int64_t id)
{
    return world->tables[machine].state[handle_row(world_find(world, machine, id))];
}

int64_t world_wake_of(const World *world, uint32_t machine, int64_t id)
{
    return world->tables[machine].wake[handle_row(world_find(world, machine, id))];
}

static Handle owner_of(const World *world, uint32_t field, int64_t id)
{
    return world_find(world, world->layout.schema.fields[field].machine, id);
}

Value world_field_of(const World *world, uint32_t field, int64_t id)
{
    const Layout *layout = &world->layout;
    Value value = world_get(world, layout, field, handle_row(owner_of(world, field, id)));
    return world_export(world, layout, layout->schema.fields[field].type, value);
}

uint32_t world_length_of(const World *world, uint32_t list, int64_t id)
{
    return world_list(world, list, owner_of(world, list, id))->count;
}

Value world_element_of(const World *world, uint32_t list, int64_t id, uint32_t index)
{
    const Layout *layout = &world->layout;
    Value element = *list_at(world_list(world, list, owner_of(world, list, id)), index);
    return world_export(world, layout, layout->schema.fields[list].type, element);
}

static Handle link_owner(const World *world, uint32_t network, int64_t id)
{
    const Schema *schema = &world->layout.schema;
    return network_changes(schema, network)
               ? world_find(world, schema->networks[network].source, id)
               : id;
}

uint32_t world_degree_of(const World *world, uint32_t network, int64_t id)
{
    LinkSpan span = world_links_of(world, &world->layout, side_outgoing(network),
                                   link_owner(world, network, id));
    return span.end - span.first;
}

int64_t world_link_of(const World *world, uint32_t network, int64_t id, uint32_t index,
                      const Value **values)
{
    const Layout *layout = &world->layout;
    uint32_t side = side_outgoing(network);
    Handle owner = link_owner(world, network, id);
    LinkRef link = world_link_at(world, layout, side, owner,
                                 world_links_of(world, layout, side, owner).first + index);
    *values = world_link_values(world, layout, side, link);
    return handle_id(world_link_other(world, layout, side, link));
}
