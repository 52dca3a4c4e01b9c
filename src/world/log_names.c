#include "world/log_names.h"

#include "model/network.h"

ShowAs show_as_of(TypeKind type)
{
    switch (type) {
    case TYPE_FLOAT: return SHOW_AS_FLOAT;
    case TYPE_BOOL: return SHOW_AS_BOOL;
    case TYPE_ENTITY: return SHOW_AS_ENTITY;
    default: return SHOW_AS_INT;
    }
}

const char *label_of(const Schema *schema, Type type, Value value)
{
    if (type.kind != TYPE_ENUM || type.enumeration >= schema->enum_count)
        return NULL;
    const Enum *enumeration = &schema->enums[type.enumeration];
    return (uint64_t)value.i < enumeration->label_count ? enumeration->labels[value.i] : NULL;
}

static void name_value(const Schema *schema, Type type, NamedRow *named)
{
    named->show_as = show_as_of(type.kind);
    named->label = label_of(schema, type, named->value);
}

static bool name_field(const Schema *schema, NamedRow *named)
{
    const LogRow *row = &named->raw;
    if (row->slot >= schema->field_count)
        return false;
    const Field *field = &schema->fields[row->slot];
    named->slot = field->name;
    named->position = row_position(row, field->type.kind == TYPE_FLOAT);
    if (row->kind == ROW_LIST_REMOVE)
        named->show_as = SHOW_AS_INT;
    else if (row->kind == ROW_FIELD || row->kind == ROW_REFERENCE || row->kind == ROW_LIST_PUSH ||
             row_has_position(row->kind))
        name_value(schema, field->type, named);
    if (named->show_as == SHOW_AS_FLOAT)
        named->value.f = row->real;
    if (named->show_as == SHOW_AS_ENTITY)
        named->value_machine = schema->machines[field->type.machine].name;
    return true;
}

static bool name_message(const Schema *schema, NamedRow *named)
{
    const LogRow *row = &named->raw;
    if (row->slot >= schema->route_count)
        return false;
    const Route *route = &schema->routes[row->slot];
    named->slot = route->name;
    if (row->kind != ROW_CASCADE_LOOP && row->kind != ROW_CASCADE_DEPTH_EXCEEDED) {
        named->show_as = SHOW_AS_ENTITY;
        named->value_machine = schema->machines[route->sender].name;
    }
    return true;
}

bool link_row_read(const Schema *schema, const LogRow *row, LinkRow *link)
{
    *link = (LinkRow){row->slot, row->value, {row->value}};
    if (row->kind != ROW_LINK_FIELD)
        return row->slot < schema->network_count;
    if (row->slot >= schema->link_field_count)
        return false;
    link->network = schema->link_fields[row->slot].network;
    if (schema->link_fields[row->slot].type.kind == TYPE_FLOAT) {
        link->value.f = row->real;
        return true;
    }
    link->other = row->real >= 0 && row->real < 0x1p53 ? (int64_t)row->real : 0;
    return (double)link->other == row->real;
}

static bool name_link(const Schema *schema, NamedRow *named)
{
    LinkRow link;
    if (!link_row_read(schema, &named->raw, &link))
        return false;
    const Network *network = &schema->networks[link.network];
    named->slot = named->network = network->name;
    named->other = link.other;
    named->value = link.value;
    if (named->raw.kind == ROW_LINK_FIELD) {
        const LinkField *field = &schema->link_fields[named->raw.slot];
        named->slot = field->name;
        name_value(schema, field->type, named);
    } else {
        named->show_as = SHOW_AS_ENTITY;
        named->value_machine = schema->machines[network->target].name;
    }
    return true;
}

bool row_name(const Schema *schema, LogRow row, NamedRow *named)
{
    if (row.kind >= ROW_KIND_COUNT || row.machine >= schema->machine_count)
        return false;
    *named = (NamedRow){.raw = row,
                        .kind = ROW_KIND_NAMES[row.kind],
                        .machine = schema->machines[row.machine].name,
                        .value = {.i = row.value}};
    switch (row.kind) {
    case ROW_DROP: return true;
    case ROW_WAKE: named->show_as = SHOW_AS_WAKE; return true;
    case ROW_CREATE:
    case ROW_STATE:
        named->slot = row.slot < schema->state_count ? schema->states[row.slot].name : NULL;
        return named->slot != NULL;
    case ROW_LINK:
    case ROW_UNLINK:
    case ROW_LINK_FIELD: return name_link(schema, named);
    case ROW_EVENT:
        named->slot = row.slot < schema->event_count ? schema->events[row.slot].name : NULL;
        return named->slot != NULL;
    default:
        return row_changes_entity(row.kind) ? name_field(schema, named)
                                            : name_message(schema, named);
    }
}
