/* The memory of links, and the changes to them. */
#include "world/links.h"

#include <string.h>

#include "world/mutate.h"

static bool is_ours(const World *world, uint32_t network)
{
    return network_partition(&world->layout.schema, network) == world->partition;
}

static bool add_sets(World *world, uint32_t side)
{
    return world_add_row_array(world, side_owner(&world->layout.schema, side),
                               &world->links[side].sets, sizeof(LinkSet), 0);
}

bool world_init_links(World *world)
{
    const Schema *schema = &world->layout.schema;
    if (schema->network_count == 0)
        return true;
    world->links = calloc(2 * (size_t)schema->network_count, sizeof *world->links);
    bool added = world->links != NULL;
    for (uint32_t i = 0; added && i < schema->network_count; i++)
        if (is_ours(world, i) && network_changes(schema, i))
            added = add_sets(world, side_outgoing(i)) &&
                    (!schema->networks[i].directed || add_sets(world, side_incoming(schema, i)));
    return added;
}

/* The arrays of sets are row arrays, which the world frees afterwards. */
void world_release_links(World *world)
{
    const Schema *schema = &world->layout.schema;
    for (uint32_t side = 0; world->links && side < 2 * schema->network_count; side++) {
        LinkTable *table = &world->links[side];
        for (uint32_t row = 0; table->sets && row < world->tables[side_owner(schema, side)].rows;
             row++)
            link_set_free(&table->sets[row]);
        free(table->starts);
        free(table->others);
        free(table->values);
    }
}

static bool allocate_values(World *world, uint32_t side, size_t slots)
{
    size_t field_count = side_width(&world->layout, side) - 1;
    return (world->links[side].values = calloc(slots * field_count + 1, sizeof(Value))) != NULL;
}

static bool allocate_side(World *world, uint32_t side, size_t slots)
{
    LinkTable *table = &world->links[side];
    table->starts = calloc((size_t)table->owner_count + 2, sizeof *table->starts);
    table->others = calloc(slots + 1, sizeof *table->others);
    return table->starts && table->others && allocate_values(world, side, slots);
}

/* A counting sort that lists each edge under its source if `forward`, and under its target if
 * `backward`. It is stable, so the order of the edges leaves each entity's slots in order of id. */
static void fill_side(LinkTable *table, const Edge *edges, size_t count, bool forward,
                      bool backward)
{
    uint32_t *next = table->starts + 1;
    for (size_t i = 0; i < count; i++) {
        if (forward)
            next[edges[i].source + 1]++;
        if (backward)
            next[edges[i].target + 1]++;
    }
    for (uint32_t id = 0; id < table->owner_count; id++)
        next[id + 1] += next[id];
    for (size_t i = 0; i < count; i++) {
        if (forward)
            table->others[next[edges[i].source]++] = edges[i].target;
        if (backward)
            table->others[next[edges[i].target]++] = edges[i].source;
    }
}

static bool fix_side(World *world, uint32_t side, const Edge *edges, size_t count)
{
    const Schema *schema = &world->layout.schema;
    bool directed = schema->networks[side_network(side)].directed;
    bool forward = side == side_outgoing(side_network(side)), backward = !forward || !directed;
    LinkTable *table = &world->links[side];
    table->owner_count = world->tables[side_owner(schema, side)].count;
    if (!allocate_side(world, side, directed ? count : 2 * count))
        return false;
    fill_side(table, edges, count, forward, backward);
    return true;
}

bool world_fix_links(World *world, uint32_t network, const Edge *edges, size_t count)
{
    const Schema *schema = &world->layout.schema;
    assert(!network_changes(schema, network) && count <= MAX_INITIAL_LINKS);
    return fix_side(world, side_outgoing(network), edges, count) &&
           (!schema->networks[network].reads_incoming ||
            fix_side(world, side_incoming(schema, network), edges, count));
}

bool world_fix_link_lists(World *world, uint32_t network, LinkLists lists)
{
    const Schema *schema = &world->layout.schema;
    assert(!network_changes(schema, network));
    uint32_t out = side_outgoing(network), in = side_incoming(schema, network);
    size_t slots = lists.starts[lists.count];
    world->links[out] =
        (LinkTable){.starts = lists.starts, .others = lists.others, .owner_count = lists.count};
    if (!allocate_values(world, out, slots))
        return false;
    if (!schema->networks[network].reads_incoming)
        return true;
    LinkTable *incoming = &world->links[in];
    incoming->owner_count = lists.count;
    if (!allocate_side(world, in, slots))
        return false;
    memcpy(incoming->starts, lists.starts, (lists.count + 1) * sizeof *lists.starts);
    memcpy(incoming->others, lists.others, slots * sizeof *lists.others);
    return true;
}

static LinkSet *set_of(const World *world, uint32_t side, Handle owner)
{
    return &world->links[side].sets[handle_row(owner)];
}

static void log_link(World *world, RowKind kind, uint32_t network, Handle source, Handle target)
{
    if (world_logs(&world->layout))
        world_log_entity(world, kind, world->layout.schema.networks[network].source, source,
                         network, handle_id(target));
}

bool world_link(World *world, uint32_t network, Handle source, Handle target)
{
    uint32_t out = side_outgoing(network), in = side_incoming(&world->layout.schema, network);
    uint32_t width = side_width(&world->layout, out);
    link_set_prefetch(set_of(world, in, target), width);
    if (!link_set_insert(set_of(world, out, source), width, link_key(target)))
        return false;
    if (!link_set_insert(set_of(world, in, target), width, link_key(source))) {
        link_set_remove(set_of(world, out, source), width, link_key(target));
        return false;
    }
    world->link_count++;
    log_link(world, ROW_LINK, network, source, target);
    return true;
}

bool world_unlink(World *world, uint32_t network, Handle source, Handle target)
{
    uint32_t out = side_outgoing(network), in = side_incoming(&world->layout.schema, network);
    uint32_t width = side_width(&world->layout, out);
    link_set_prefetch(set_of(world, in, target), width);
    if (!link_set_remove(set_of(world, out, source), width, link_key(target)))
        return false;
    link_set_remove(set_of(world, in, target), width, link_key(source));
    world->link_count--;
    log_link(world, ROW_UNLINK, network, source, target);
    return true;
}

static void drop_side(World *world, uint32_t side, uint32_t opposite, Handle who)
{
    LinkSet *set = set_of(world, side, who);
    uint32_t width = side_width(&world->layout, side);
    for (uint32_t i = 0; i < set->count; i++) {
        Handle other = link_key_handle(link_set_at(set, width, i)->i);
        link_set_remove(set_of(world, opposite, other), width, link_key(who));
    }
    world->link_count -= set->count;
    link_set_free(set);
}

/* The row of the drop says it all, so nothing more is logged. */
void world_drop_links(World *world, uint32_t machine, Handle who)
{
    const Schema *schema = &world->layout.schema;
    for (uint32_t i = 0; i < schema->network_count; i++) {
        uint32_t out = side_outgoing(i), in = side_incoming(schema, i);
        if (schema->networks[i].source == machine)
            drop_side(world, out, in, who);
        if (schema->networks[i].target == machine)
            drop_side(world, in, out, who);
    }
}

/* Returns whether the value has changed. */
static bool set_at_end(World *world, uint32_t side, Handle owner, Handle other, uint32_t offset,
                       Value value)
{
    const Layout *layout = &world->layout;
    LinkRef link = side_changes(layout, side) ? link_between(owner, other)
                                              : world_find_link(world, layout, side, owner, other);
    Value *values = world_link_values(world, layout, side, link);
    assert(link >= 0 && values);
    bool changes = values[offset].i != value.i;
    values[offset] = value;
    return changes;
}

static void log_link_field(World *world, uint32_t field, Handle source, Handle target, Value value)
{
    const Schema *schema = &world->layout.schema;
    const LinkField *about = &schema->link_fields[field];
    bool real = about->type.kind == TYPE_FLOAT;
    world_log(world, (LogRow){.kind = ROW_LINK_FIELD,
                              .machine = (uint16_t)schema->networks[about->network].source,
                              .entity = handle_id(source),
                              .slot = (uint16_t)field,
                              .value = real ? handle_id(target) : value.i,
                              .real = real ? value.f : (double)handle_id(target)});
}

void world_set_link_field(World *world, uint32_t field, Handle source, Handle target, Value value)
{
    const Schema *schema = &world->layout.schema;
    uint32_t network = schema->link_fields[field].network;
    const Network *about = &schema->networks[network];
    uint32_t offset = field - about->first_field;
    bool changes = network_changes(schema, network);
    if (schema->link_fields[field].type.kind == TYPE_FLOAT)
        value = value_of_float(value.f);
    if (!set_at_end(world, side_outgoing(network), source, target, offset, value))
        return;
    if (changes || !about->directed || about->reads_incoming)
        set_at_end(world, side_incoming(schema, network), target, source, offset, value);
    if (changes && world_logs(&world->layout))
        log_link_field(world, field, source, target, value);
}
