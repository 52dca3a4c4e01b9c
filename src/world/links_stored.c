/* Links as files hold them: in the state hash, in a checkpoint, and as rows of a log. Nothing that
 * is read back is trusted. */
#include "world/links.h"

#include "world/apply.h"
#include "world/log_names.h"

static bool is_stored(const World *world, uint32_t network)
{
    const Schema *schema = &world->layout.schema;
    return network_changes(schema, network) &&
           network_partition(schema, network) == world->partition;
}

static void export_network(const World *world, uint32_t network,
                           void (*put)(void *context, int64_t word), void *context)
{
    const Layout *layout = &world->layout;
    uint32_t side = side_outgoing(network), width = side_width(layout, side);
    int64_t at = 0;
    for (Handle who; (who = world_next_entity(world, layout, side_owner(&layout->schema, side),
                                              &at)) != HANDLE_NONE;) {
        const LinkSet *set = &world->links[side].sets[handle_row(who)];
        put(context, set->count);
        for (uint32_t i = 0; i < set->count; i++) {
            const Value *link = link_set_at(set, width, i);
            put(context, handle_id(link_key_handle(link->i)));
            for (uint32_t word = 1; word < width; word++)
                put(context, link[word].i);
        }
    }
}

void world_export_links(const World *world, void (*put)(void *context, int64_t word), void *context)
{
    for (uint32_t i = 0; i < world->layout.schema.network_count; i++)
        if (is_stored(world, i))
            export_network(world, i, put, context);
}

static void put_in_buffer(void *buffer, int64_t word)
{
    buffer_put_u64(buffer, (uint64_t)word);
}

void world_save_links(const World *world, Buffer *buffer)
{
    world_export_links(world, put_in_buffer, buffer);
}

/* The live entity with this id, if `source` may have a link to it; otherwise none. */
static Handle find_target(const World *world, uint32_t network, Handle source, int64_t id)
{
    const Network *about = &world->layout.schema.networks[network];
    Handle target = world_find(world, about->target, id);
    return about->source == about->target && target == source ? HANDLE_NONE : target;
}

static bool has_link(const World *world, uint32_t network, Handle source, Handle target)
{
    return world_find_link(world, &world->layout, side_outgoing(network), source, target) >= 0;
}

/* An undirected link is saved from both its ends, so it may be there already. */
static bool load_link(World *world, uint32_t network, Handle source, Reader *reader)
{
    const Schema *schema = &world->layout.schema;
    Handle target = find_target(world, network, source, (int64_t)reader_u64(reader));
    reader->failed |= target == HANDLE_NONE;
    if (reader->failed)
        return true;
    if (!has_link(world, network, source, target) && !world_link(world, network, source, target))
        return false;
    for (uint32_t i = 0; i < schema->networks[network].field_count; i++) {
        uint32_t field = schema->networks[network].first_field + i;
        Value value = {(int64_t)reader_u64(reader)};
        reader->failed |= !world_import(world, schema->link_fields[field].type, &value);
        if (!reader->failed)
            world_set_link_field(world, field, source, target, value);
    }
    return true;
}

static bool load_network(World *world, uint32_t network, Reader *reader)
{
    uint32_t machine = world->layout.schema.networks[network].source;
    int64_t at = 0;
    for (Handle who; (who = world_next_entity(world, &world->layout, machine, &at)) != HANDLE_NONE;)
        for (size_t left = reader_count(reader, sizeof(Value)); left > 0 && !reader->failed; left--)
            if (!load_link(world, network, who, reader))
                return false;
    return true;
}

bool world_load_links(World *world, Reader *reader)
{
    for (uint32_t i = 0; i < world->layout.schema.network_count && !reader->failed; i++)
        if (is_stored(world, i) && !load_network(world, i, reader))
            return false;
    return true;
}

orr_status world_apply_to_link(World *world, const LogRow *row, Handle source, Error *error)
{
    const Schema *schema = &world->layout.schema;
    LinkRow about;
    if (!link_row_read(schema, row, &about) || !network_changes(schema, about.network) ||
        schema->networks[about.network].source != row->machine)
        return refuse_row(error, "its machine has no such network");
    Handle target = find_target(world, about.network, source, about.other);
    if (target == HANDLE_NONE)
        return refuse_row(error, "the other end of its link does not exist");
    if (has_link(world, about.network, source, target) == (row->kind == ROW_LINK))
        return refuse_row(error, row->kind == ROW_LINK ? "its link is there already"
                                                       : "its link is not there");
    if (row->kind == ROW_LINK)
        return world_link(world, about.network, source, target) ? ORR_OK : error_no_memory(error);
    if (row->kind == ROW_UNLINK) {
        world_unlink(world, about.network, source, target);
        return ORR_OK;
    }
    if (!world_import(world, schema->link_fields[row->slot].type, &about.value))
        return refuse_row(error, "its value is not one that the field can hold");
    world_set_link_field(world, row->slot, source, target, about.value);
    return ORR_OK;
}
