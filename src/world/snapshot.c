#include "world/snapshot.h"

#include "world/lifecycle.h"
#include "world/links.h"

static void put_id(const World *world, uint32_t machine, uint32_t row, Buffer *buffer)
{
    buffer_put_u64(buffer, (uint64_t)handle_id(world_handle(world, &world->layout, machine, row)));
}

/* The id index's tombstones are saved too, as the complement of their ids, because they affect what
 * `pick` draws. */
static void save_ids(const World *world, uint32_t machine, Buffer *buffer)
{
    const EntityTable *table = &world->tables[machine];
    buffer_put_u64(buffer, (uint64_t)table->next_id);
    if (!world_can_drop(&world->layout, machine))
        return;
    buffer_put_u64(buffer, table->id_index.count - table->id_index.start);
    for (size_t at = table->id_index.start; at < table->id_index.count; at++) {
        Handle who = table->id_index.items[at];
        bool live = world_is_live(world, &world->layout, machine, who);
        buffer_put_u64(buffer, (uint64_t)(live ? handle_id(who) : ~handle_id(who)));
    }
}

static void save_field(const World *world, uint32_t field, Handle who, Buffer *buffer)
{
    const Layout *layout = &world->layout;
    Type type = layout->schema.fields[field].type;
    if (layout->schema.fields[field].kind != FIELD_LIST) {
        Value value = world_get(world, layout, field, handle_row(who));
        buffer_put_u64(buffer, (uint64_t)world_export(world, layout, type, value).i);
        return;
    }
    const List *list = world_list(world, field, who);
    buffer_put_u64(buffer, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        buffer_put_u64(buffer, (uint64_t)world_export(world, layout, type, *list_at(list, i)).i);
}

static void save_values(const World *world, uint32_t machine, Buffer *buffer)
{
    const Machine *about = &world->layout.schema.machines[machine];
    const EntityTable *table = &world->tables[machine];
    int64_t at = 0;
    for (Handle who;
         (who = world_next_entity(world, &world->layout, machine, &at)) != HANDLE_NONE;) {
        buffer_put_u64(buffer, table->state[handle_row(who)]);
        buffer_put_u64(buffer, (uint64_t)table->wake[handle_row(who)]);
        for (uint32_t i = 0; i < about->field_count; i++)
            save_field(world, about->first_field + i, who, buffer);
    }
}

static void save_inverse(const World *world, uint32_t field, Buffer *buffer)
{
    const Field *about = &world->layout.schema.fields[field];
    const Column *column = &world->columns[field];
    int64_t at = 0;
    for (Handle to;
         (to = world_next_entity(world, &world->layout, about->type.machine, &at)) != HANDLE_NONE;)
        for (InverseWalk walk = inverse_walk(column, handle_row(to)); inverse_walk_has_next(walk);)
            put_id(world, about->machine, inverse_walk_next(column, &walk), buffer);
}

/* The orders that follow from history: of each inverse, and of each state's members. */
static void save_orders(const World *world, uint32_t machine, Buffer *buffer)
{
    const Schema *schema = &world->layout.schema;
    const Machine *about = &schema->machines[machine];
    for (uint32_t i = 0; i < about->field_count; i++)
        if (schema->fields[about->first_field + i].kind == FIELD_INVERTED)
            save_inverse(world, about->first_field + i, buffer);
    buffer_put_u64(buffer, about->lists_states);
    for (uint32_t i = 0; about->lists_states && i < about->state_count; i++) {
        const StateMembers *members = &world->members[about->first_state + i];
        for (size_t at = 0; at < members->count; at++)
            put_id(world, machine, members->items[at], buffer);
    }
}

void world_save(const World *world, Buffer *buffer)
{
    static void (*const PASSES[])(const World *, uint32_t, Buffer *) = {save_ids, save_values,
                                                                        save_orders};
    const Schema *schema = &world->layout.schema;
    for (size_t pass = 0; pass < LENGTH_OF(PASSES); pass++)
        for (uint32_t machine = 0; machine < schema->machine_count; machine++)
            if (schema->machines[machine].partition == world->partition)
                PASSES[pass](world, machine, buffer);
    world_save_links(world, buffer);
}

static bool add_entity(World *world, uint32_t machine, int64_t id)
{
    world->tables[machine].next_id = id;
    Handle who = world_create(world, &world->layout, machine);
    return who != HANDLE_NONE && world_admit(world, &world->layout, machine, who);
}

static bool load_id_index(World *world, uint32_t machine, int64_t next_id, Reader *reader)
{
    EntityTable *table = &world->tables[machine];
    size_t places = reader_count(reader, sizeof(uint64_t));
    int64_t previous = -1;
    for (size_t at = 0; at < places; at++) {
        int64_t stored = (int64_t)reader_u64(reader), id = stored < 0 ? ~stored : stored;
        bool at_an_end = at == 0 || at == places - 1;
        reader->failed |=
            id <= previous || id >= next_id || (stored < 0 && at_an_end) || table->live == MAX_ROWS;
        if (reader->failed)
            return true;
        previous = id;
        if (stored < 0 ? !array_push(&table->id_index, handle_make(0, id))
                       : !add_entity(world, machine, id))
            return false;
    }
    table->next_id = next_id;
    return world_reserve(world, machine, 1); /* a dropped entity's handle names row 0 */
}

static bool load_ids(World *world, uint32_t machine, Reader *reader)
{
    if (world_can_drop(&world->layout, machine)) {
        uint64_t next_id = reader_u64(reader);
        reader->failed |= next_id > MAX_IDS;
        return load_id_index(world, machine, (int64_t)next_id, reader);
    }
    size_t count = reader_count(reader, 2 * sizeof(uint64_t));
    reader->failed |= count > MAX_ROWS;
    bool had_memory = reader->failed || world_reserve(world, machine, (uint32_t)count);
    for (size_t id = 0; had_memory && !reader->failed && id < count; id++)
        had_memory = add_entity(world, machine, (int64_t)id);
    return had_memory;
}

static bool load_field(World *world, uint32_t field, Handle who, Reader *reader)
{
    const Field *about = &world->layout.schema.fields[field];
    size_t count = about->kind == FIELD_LIST ? reader_count(reader, sizeof(Value)) : 1;
    for (size_t i = 0; i < count; i++) {
        Value value = {(int64_t)reader_u64(reader)};
        reader->failed |= !world_import(world, about->type, &value);
        if (reader->failed)
            break;
        if (about->kind == FIELD_LIST) {
            if (!world_list_push(world, &world->layout, field, who, value))
                return false;
        } else if (value.i != world_get(world, &world->layout, field, handle_row(who)).i) {
            world_set(world, field, who, value); /* A page that is never written takes no memory. */
        }
    }
    return true;
}

static bool load_values(World *world, uint32_t machine, Reader *reader)
{
    const Layout *layout = &world->layout;
    const Machine *about = &layout->schema.machines[machine];
    int64_t at = 0;
    for (Handle who; (who = world_next_entity(world, layout, machine, &at)) != HANDLE_NONE;) {
        uint64_t state = reader_u64(reader);
        reader->failed |= state - about->first_state >= about->state_count;
        if (reader->failed)
            break;
        if (!world_set_state(world, layout, machine, who, (uint32_t)state))
            return false;
        world_set_wake(world, layout, machine, who, (int64_t)reader_u64(reader));
        for (uint32_t i = 0; i < about->field_count; i++)
            if (!load_field(world, about->first_field + i, who, reader))
                return false;
    }
    return true;
}

/* The row of a live entity, if the reader has not failed. */
static uint32_t load_row(const World *world, uint32_t machine, Reader *reader)
{
    Handle who = world_find(world, machine, (int64_t)reader_u64(reader));
    reader->failed |= who == HANDLE_NONE;
    return handle_row(who);
}

/* Each saved entity is moved to the end of its inverse in turn. That restores the saved order, and
 * leaves the links sound even if the bytes are damaged. */
static void load_inverse(World *world, uint32_t field, Reader *reader)
{
    const Field *about = &world->layout.schema.fields[field];
    size_t linked = 0;
    for (uint32_t row = 0; row < world->tables[about->type.machine].rows; row++)
        linked += inverse_length(&world->columns[field], row);
    for (; linked > 0; linked--) {
        uint32_t row = load_row(world, about->machine, reader);
        if (reader->failed)
            return;
        world_inverse_remove(world, &world->layout, field, row);
        world_inverse_add(world, &world->layout, field, row);
    }
}

static void load_members(World *world, uint32_t machine, uint32_t state, Reader *reader)
{
    EntityTable *table = &world->tables[machine];
    StateMembers *members = &world->members[state];
    for (uint32_t at = 0; at < members->count; at++) {
        uint32_t row = load_row(world, machine, reader);
        if (reader->failed || table->state[row] != state) {
            reader->failed = true;
            return;
        }
        uint32_t displaced = members->items[at], vacated = table->member_at[row];
        members->items[vacated] = displaced;
        table->member_at[displaced] = vacated;
        members->items[at] = row;
        table->member_at[row] = at;
    }
}

static bool load_orders(World *world, uint32_t machine, Reader *reader)
{
    const Schema *schema = &world->layout.schema;
    const Machine *about = &schema->machines[machine];
    for (uint32_t i = 0; i < about->field_count; i++)
        if (schema->fields[about->first_field + i].kind == FIELD_INVERTED)
            load_inverse(world, about->first_field + i, reader);
    reader->failed |= reader_u64(reader) != about->lists_states;
    for (uint32_t i = 0; about->lists_states && i < about->state_count; i++)
        load_members(world, machine, about->first_state + i, reader);
    return true;
}

bool world_load(World *world, Reader *reader)
{
    static bool (*const PASSES[])(World *, uint32_t, Reader *) = {load_ids, load_values,
                                                                  load_orders};
    const Schema *schema = &world->layout.schema;
    LogLevel log = world->layout.log;
    world->layout.log = LOG_NONE;
    bool had_memory = true;
    for (size_t pass = 0; pass < LENGTH_OF(PASSES); pass++)
        for (uint32_t machine = 0; machine < schema->machine_count; machine++)
            if (had_memory && !reader->failed &&
                schema->machines[machine].partition == world->partition)
                had_memory = PASSES[pass](world, machine, reader);
    had_memory = had_memory && world_load_links(world, reader);
    world->layout.log = log;
    return had_memory;
}

Handle world_load_handle(const World *world, uint32_t machine, Reader *reader)
{
    int64_t id = (int64_t)reader_u64(reader);
    reader->failed |= id < HANDLE_NONE || id >= world->tables[machine].next_id;
    if (reader->failed || id == HANDLE_NONE)
        return HANDLE_NONE;
    Handle who = world_find(world, machine, id);
    return who == HANDLE_NONE ? handle_make(0, id) : who;
}
