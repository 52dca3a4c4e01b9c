/* The names that machines bring: their own, and those of their states, fields, references and
 * lists. All are declared before any code is checked, so the order in the file does not matter. */
#include "compile/check_code.h"

#include <string.h>

#include "compile/function.h"
#include "compile/plugin/plugin.h"
#include "compile/space.h"
#include "input/csv_file.h"

/* The keys of a state. A machine with no `states` takes them itself. */
#define STATE_KEYS "events", "decision", "dwell", "passive_on_entry", "hold", "on_hold"

static orr_status declare_member(Checker *c, uint32_t machine, const char *name, SymbolKind kind,
                                 size_t index, Position at)
{
    return checker_declare(c, (Symbol){NAMESPACE_MEMBER, machine, name, kind, (uint32_t)index, at});
}

static orr_status declare_built_ins(Checker *c, uint32_t machine)
{
    static const struct {
        const char *name;
        SymbolKind kind;
    } NAMES[] = {{"self", SYMBOL_SELF},   {"id", SYMBOL_ID},
                 {"state", SYMBOL_STATE}, {"neighbors", SYMBOL_NEIGHBORS},
                 {"x", SYMBOL_X},         {"y", SYMBOL_Y},
                 {"z", SYMBOL_Z}};
    TopologyKind topology = c->populations[machine].topology.kind;
    size_t count = topology == TOPOLOGY_GRID   ? 6 + c->populations[machine].topology.has_depth
                   : topology == TOPOLOGY_NONE ? 3
                                               : 4;
    for (size_t i = 0; i < count; i++)
        TRY(declare_member(c, machine, NAMES[i].name, NAMES[i].kind, 0, (Position){0}));
    return ORR_OK;
}

static orr_status add_state(Checker *c, uint32_t machine, const char *name, const YamlNode *node)
{
    TRY(checker_expect_room(c, c->states.count, "states", node->at));
    TRY(APPEND(c, &c->states, (State){name, machine, false}));
    c->machines[machine].state_count++;
    return APPEND(c, &c->state_nodes, node);
}

orr_status declare_implied_state(Checker *c, uint32_t machine, const char *name,
                                 const YamlNode *node)
{
    Symbol symbol = {NAMESPACE_MEMBER, machine, name, SYMBOL_STATE_NAME,
                     .index = (uint32_t)c->states.count};
    if (!symbols_find(&c->symbols, NAMESPACE_MEMBER, machine, symbol.name))
        TRY(symbols_add(&c->symbols, symbol, c->error));
    return add_state(c, machine, symbol.name, node);
}

static orr_status declare_state(Checker *c, uint32_t machine, const YamlEntry *entry)
{
    static const char *const KEYS[] = {STATE_KEYS, "messages_accepted", "ignores", NULL};
    const char *name;
    TRY(read_name(c, entry->key, "a state", &name));
    TRY(node_check_keys(entry->value, KEYS, phrase_of("the state %s", name).text, c->error));
    TRY(declare_member(c, machine, name, SYMBOL_STATE_NAME, c->states.count, entry->key->at));
    return add_state(c, machine, name, entry->value);
}

static orr_status declare_states(Checker *c, uint32_t machine, const YamlNode *node)
{
    static const char *const KEYS[] = {STATE_KEYS};
    const YamlNode *states = node_get(node, "states");
    c->machines[machine].first_state = (uint32_t)c->states.count;
    if (states)
        TRY(node_expect(states, YAML_MAP, "'states'", c->error));
    if (!states || states->count == 0)
        return declare_implied_state(c, machine, "Active", node);
    for (size_t i = 0; i < node->count; i++)
        for (size_t k = 0; k < LENGTH_OF(KEYS); k++)
            if (strcmp(node->entries[i].key->text, KEYS[k]) == 0)
                return refuse(c, node->entries[i].key->at,
                              "%s has 'states', so '%s' belongs inside one of them",
                              c->machines[machine].name, KEYS[k]);
    for (size_t i = 0; i < states->count; i++)
        TRY(declare_state(c, machine, &states->entries[i]));
    return ORR_OK;
}

static orr_status read_reference(Checker *c, const YamlNode *node, Field *field)
{
    static const char *const KEYS[] = {"machine", "inverse", NULL};
    if (node->kind == YAML_MAP) {
        TRY(node_check_keys(node, KEYS, "a reference", c->error));
        field->kind = node_get(node, "inverse") ? FIELD_INVERTED : FIELD_SCALAR;
        TRY(node_require(node, "machine", "a reference", &node, c->error));
    }
    field->type.kind = TYPE_ENTITY;
    return read_machine(c, node, &field->type.machine);
}

static orr_status declare_field(Checker *c, uint32_t machine, SymbolKind kind,
                                const YamlEntry *entry)
{
    Field field = {.machine = machine, .kind = kind == SYMBOL_LIST ? FIELD_LIST : FIELD_SCALAR};
    TRY(checker_expect_room(c, c->fields.count, "fields", entry->key->at));
    TRY(read_name(c, entry->key, symbol_kind_phrase(kind), &field.name));
    TRY(declare_member(c, machine, field.name, kind, c->fields.count, entry->key->at));
    field.axis = axis_named(c, machine, field.name);
    if (field.axis)
        field.type = FLOAT_TYPE;
    if (kind == SYMBOL_REFERENCE)
        TRY(read_reference(c, entry->value, &field));
    if (kind == SYMBOL_LIST)
        TRY(read_type(c, entry->value, &field.type));
    if (field.type.kind == TYPE_ENTITY)
        coupling_join(&c->coupling, machine, field.type.machine);
    c->machines[machine].field_count++;
    return APPEND(c, &c->fields, field);
}

static orr_status declare_fields(Checker *c, uint32_t machine, const char *key, SymbolKind kind)
{
    const YamlNode *map = node_get(c->machine_nodes[machine].value, key);
    if (!map)
        return ORR_OK;
    TRY(node_expect(map, YAML_MAP, phrase_of("'%s'", key).text, c->error));
    for (size_t i = 0; i < map->count; i++)
        TRY(declare_field(c, machine, kind, &map->entries[i]));
    return ORR_OK;
}

static orr_status read_update(Checker *c, uint32_t machine, const YamlNode *node)
{
    Update whole = c->model->regime.update;
    int own = (int)whole;
    TRY(node_choice(node, "'update'", UPDATE_WORDS, &own, c->error));
    if (whole == UPDATE_SYNC && own == UPDATE_ASYNC)
        return refuse(c, node->at,
                      "'scheduling' makes every machine sync; remove 'update' there, and put "
                      "'update: sync' in each machine that needs it");
    c->machines[machine].is_sync = whole == UPDATE_ASYNC && own == UPDATE_SYNC;
    return ORR_OK;
}

static orr_status declare_members(Checker *c, uint32_t machine)
{
    static const char *const KEYS[] = {"count",
                                       "from",
                                       "max_count",
                                       "fields",
                                       "references",
                                       "lists",
                                       "topology",
                                       "initial_state",
                                       "on_create",
                                       "states",
                                       "messages_accepted",
                                       "ignores",
                                       "plugin",
                                       "resources",
                                       "functions",
                                       "update",
                                       "space",
                                       STATE_KEYS,
                                       NULL};
    const YamlNode *node = c->machine_nodes[machine].value;
    Phrase what = phrase_of("the machine %s", c->machines[machine].name);
    TRY(csv_file_refuse_strays(node, "from", false, c->error));
    TRY(node_check_keys(node, KEYS, what.text, c->error));
    TRY(read_topology_kind(c, node_get(node, "topology"), &c->populations[machine].topology));
    TRY(declare_built_ins(c, machine));
    c->machines[machine].first_field = (uint32_t)c->fields.count;
    if (node_get(node, "plugin"))
        return declare_plugin(c, machine, node_get(node, "plugin"));
    TRY(read_update(c, machine, node_get(node, "update")));
    TRY(declare_functions(c, node, machine));
    TRY(declare_coordinates(c, machine));
    TRY(declare_fields(c, machine, "fields", SYMBOL_FIELD));
    TRY(declare_fields(c, machine, "references", SYMBOL_REFERENCE));
    TRY(declare_fields(c, machine, "lists", SYMBOL_LIST));
    return declare_states(c, machine, node);
}

static orr_status declare_inverses(Checker *c, uint32_t machine)
{
    const YamlNode *references = node_get(c->machine_nodes[machine].value, "references");
    for (size_t i = 0; references && i < references->count; i++) {
        const YamlEntry *entry = &references->entries[i];
        const YamlNode *inverse = node_get(entry->value, "inverse");
        if (!inverse)
            continue;
        uint32_t field =
            symbols_find(&c->symbols, NAMESPACE_MEMBER, machine, entry->key->text)->index;
        const char *name;
        TRY(read_name(c, inverse, "an inverse", &name));
        TRY(declare_member(c, c->fields.items[field].type.machine, name, SYMBOL_INVERSE, field,
                           inverse->at));
    }
    return ORR_OK;
}

static orr_status declare_machine_names(Checker *c, const YamlNode *machines)
{
    TRY(node_expect(machines, YAML_MAP, "'machines'", c->error));
    if (machines->count == 0)
        return refuse(c, machines->at, "'machines' must hold at least one machine");
    TRY(MODEL_NEW(c, c->machines, machines->count));
    TRY(MODEL_NEW(c, c->populations, machines->count));
    TRY(TREE_NEW(c, c->machine_code, machines->count));
    c->machine_nodes = machines->entries;
    for (uint32_t i = 0; i < machines->count; i++) {
        const YamlNode *key = machines->entries[i].key;
        const char **name = &c->machines[i].name;
        TRY(checker_expect_room(c, i, "machines", key->at));
        TRY(read_name(c, key, "a machine", name));
        TRY(checker_declare(c, (Symbol){NAMESPACE_GLOBAL, 0, *name, SYMBOL_MACHINE, i, key->at}));
        c->machine_code[i].at = key->at;
    }
    c->model->schema.machine_count = (uint32_t)machines->count;
    return ORR_OK;
}

orr_status declare_machines(Checker *c, const YamlNode *machines)
{
    TRY(declare_machine_names(c, machines));
    TRY(coupling_init(c));
    for (uint32_t i = 0; i < machines->count; i++)
        TRY(declare_members(c, i));
    for (uint32_t i = 0; i < machines->count; i++)
        TRY(declare_inverses(c, i));
    return TREE_NEW(c, c->initials, c->fields.count);
}

orr_status check_fields(Checker *c, uint32_t machine)
{
    const YamlNode *fields = node_get(c->machine_nodes[machine].value, "fields");
    uint32_t first = c->machines[machine].first_field;
    c->machine_code[machine].initial = c->initials + first;
    uint32_t scattered;
    TRY(scatter_coordinates(c, machine, &scattered));
    first += scattered;
    scope_enter(c, SCOPE_INITIAL_VALUE, machine);
    for (uint32_t i = 0; fields && i < fields->count; i++) {
        const YamlNode *node = fields->entries[i].value;
        Field *field = &c->fields.items[first + i];
        const Expr **initial = &c->initials[first + i];
        Phrase what = phrase_of("the initial value of '%s'", field->name);
        if (node->kind == YAML_LIST)
            return refuse(c, node->at, "a field holds one value; declare '%s' under 'lists'",
                          field->name);
        c->scope.field = first + i;
        TRY(read_value(c, node, what.text, initial));
        if (field->axis)
            TRY(expr_convert(c, initial, FLOAT_TYPE, what.text));
        if ((*initial)->type.kind != TYPE_ENUM)
            TRY(expr_expect_number(c, *initial, what.text));
        field->type = (*initial)->type;
    }
    return ORR_OK;
}
