/* Log rows as changes to a world. Nothing in a row is trusted. */
#include "world/apply.h"

#include "world/lifecycle.h"

static orr_status done(bool had_memory, Error *error)
{
    return had_memory ? ORR_OK : error_no_memory(error);
}

static orr_status apply_create(World *world, const LogRow *row, Error *error)
{
    const EntityTable *table = &world->tables[row->machine];
    if (row->entity != table->next_id || table->live >= MAX_ROWS || table->next_id >= MAX_IDS)
        return refuse_row(error, "it creates an entity out of order");
    Handle who = world_create(world, &world->layout, row->machine);
    return done(who != HANDLE_NONE && world_admit(world, &world->layout, row->machine, who), error);
}

static orr_status apply_list_edit(World *world, const LogRow *row, Handle who, Error *error)
{
    int64_t needed = row->kind == ROW_LIST_REMOVE ? row->value : 0;
    if (needed < 0 || needed >= world_list(world, row->slot, who)->count)
        return refuse_row(error, "it takes from a list an element that is not there");
    if (row->kind == ROW_LIST_REMOVE)
        world_list_remove(world, row->slot, who, (uint32_t)row->value);
    else if (row->kind == ROW_LIST_CLEAR)
        world_list_clear(world, row->slot, who);
    else
        world_list_pop(world, &world->layout, row->slot, who, row->kind);
    return ORR_OK;
}

static orr_status apply_element(World *world, const LogRow *row, Handle who, Value element,
                                Error *error)
{
    bool inserts = row->kind == ROW_LIST_INSERT;
    double position =
        row_position(row, world->layout.schema.fields[row->slot].type.kind == TYPE_FLOAT);
    if (!(position >= 0 && position < (double)world_list(world, row->slot, who)->count + inserts) ||
        position != (uint32_t)position)
        return refuse_row(error, "its position is outside the list");
    if (inserts)
        return done(world_list_insert(world, row->slot, who, (uint32_t)position, element), error);
    world_list_set(world, &world->layout, row->slot, who, (uint32_t)position, element);
    return ORR_OK;
}

static bool kind_suits(RowKind kind, const Field *field)
{
    if (field->kind == FIELD_LIST)
        return kind != ROW_FIELD && kind != ROW_REFERENCE;
    return kind == (field->type.kind == TYPE_ENTITY ? ROW_REFERENCE : ROW_FIELD);
}

static orr_status apply_to_field(World *world, const LogRow *row, Handle who, Error *error)
{
    const Schema *schema = &world->layout.schema;
    if (row->slot >= schema->field_count || schema->fields[row->slot].machine != row->machine ||
        !kind_suits(row->kind, &schema->fields[row->slot]))
        return refuse_row(error, "its machine has no such field");
    const Field *field = &schema->fields[row->slot];
    if (field->kind == FIELD_LIST && row->kind != ROW_LIST_PUSH && !row_has_position(row->kind))
        return apply_list_edit(world, row, who, error);
    Value value = field->type.kind == TYPE_FLOAT ? (Value){.f = row->real} : (Value){row->value};
    if (!world_import(world, field->type, &value))
        return refuse_row(error, "its value is not one that the field can hold");
    if (row_has_position(row->kind))
        return apply_element(world, row, who, value, error);
    if (field->kind == FIELD_LIST)
        return done(world_list_push(world, &world->layout, row->slot, who, value), error);
    world_set(world, row->slot, who, value);
    return ORR_OK;
}

/* The entity of the row before. A step's rows come together, so most need no search. */
typedef struct CachedEntity {
    uint32_t machine;
    Handle who;
} CachedEntity;

static Handle find_entity(const World *world, const LogRow *row, CachedEntity *last)
{
    if (last->machine != row->machine || handle_id(last->who) != row->entity ||
        !world_is_live(world, &world->layout, row->machine, last->who))
        *last = (CachedEntity){row->machine, world_find(world, row->machine, row->entity)};
    return last->who;
}

static orr_status apply_to_entity(World *world, const LogRow *row, CachedEntity *last, Error *error)
{
    const Layout *layout = &world->layout;
    Handle who = find_entity(world, row, last);
    if (who == HANDLE_NONE)
        return refuse_row(error, "its entity does not exist");
    switch (row->kind) {
    case ROW_DROP:
        if (!world_can_drop(layout, row->machine))
            return refuse_row(error, "its machine is never dropped");
        return done(world_drop(world, &world->layout, row->machine, who), error);
    case ROW_STATE:
        if (row->slot >= layout->schema.state_count ||
            layout->schema.states[row->slot].machine != row->machine)
            return refuse_row(error, "its machine has no such state");
        return done(world_set_state(world, layout, row->machine, who, row->slot), error);
    case ROW_WAKE: world_set_wake(world, layout, row->machine, who, row->value); return ORR_OK;
    case ROW_LINK:
    case ROW_UNLINK:
    case ROW_LINK_FIELD: return world_apply_to_link(world, row, who, error);
    default: return apply_to_field(world, row, who, error);
    }
}

static orr_status apply_row(World *world, const LogRow *row, CachedEntity *last, Error *error)
{
    const Schema *schema = &world->layout.schema;
    if (row->turn < world->turn)
        return refuse_row(error, "its turn is before that of the row above");
    world->turn = row->turn;
    if (row->kind >= ROW_KIND_COUNT)
        return refuse_row(error, "its kind is unknown");
    if (row->machine >= schema->machine_count ||
        schema->machines[row->machine].partition != world->partition)
        return refuse_row(error, "its machine is not in this partition");
    if (row->kind == ROW_CREATE)
        return apply_create(world, row, error);
    if (row_changes_entity(row->kind))
        return apply_to_entity(world, row, last, error);
    if (row->slot >= (row->kind == ROW_EVENT ? schema->event_count : schema->route_count))
        return refuse_row(error, "its event or message is unknown");
    return ORR_OK;
}

orr_status world_apply(World *world, const LogBlock *block, uint32_t first, uint32_t end,
                       uint32_t *failed_at, Error *error)
{
    CachedEntity last = {.who = HANDLE_NONE};
    for (uint32_t at = first; at < end; at++) {
        LogRow row = log_block_row(block, at);
        orr_status status = apply_row(world, &row, &last, error);
        if (status != ORR_OK) {
            *failed_at = at;
            return status;
        }
    }
    return ORR_OK;
}
