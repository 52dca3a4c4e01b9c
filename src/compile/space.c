/* The top-level `spaces`, and a machine's `space`. */
#include "compile/space.h"

#include <assert.h>
#include <string.h>

const char *const AXIS_NAMES[] = {"x", "y", "z"};

static uint32_t count_axes(const Checker *c, uint32_t machine)
{
    uint32_t space = c->machines[machine].space;
    uint32_t dimensions = space ? c->model->spaces[space - 1].dimensions : 0;
    assert(dimensions <= SPACE_MAX_DIMENSIONS);
    return dimensions;
}

static orr_status read_sizes(Checker *c, const YamlNode *sizes, Space *space)
{
    if (sizes->kind != YAML_LIST || sizes->count < 1 || sizes->count > SPACE_MAX_DIMENSIONS)
        return refuse(c, sizes->at,
                      "'size' must be a list of one to three numbers, one for each dimension, as "
                      "in [150, 150]");
    space->dimensions = (uint32_t)sizes->count;
    for (size_t axis = 0; axis < sizes->count; axis++)
        TRY(read_setting(c, sizes->entries[axis].value, "size", FLOAT_TYPE, &space->size[axis]));
    return ORR_OK;
}

static orr_status read_space(Checker *c, const YamlEntry *entry, Space *space)
{
    static const char *const KEYS[] = {"size", "wrap", NULL};
    const YamlNode *sizes;
    TRY(read_name(c, entry->key, "a space", &space->name));
    Phrase what = phrase_of("the space '%s'", space->name);
    TRY(node_check_keys(entry->value, KEYS, what.text, c->error));
    TRY(node_require(entry->value, "size", what.text, &sizes, c->error));
    TRY(read_sizes(c, sizes, space));
    return read_setting(c, node_get(entry->value, "wrap"), "wrap", BOOL_TYPE, &space->wrap);
}

orr_status declare_spaces(Checker *c, const YamlNode *node)
{
    Space *spaces;
    if (!node)
        return ORR_OK;
    TRY(node_expect(node, YAML_MAP, "'spaces'", c->error));
    TRY(MODEL_NEW(c, spaces, node->count));
    c->model->spaces = spaces;
    for (uint32_t i = 0; i < node->count; i++) {
        TRY(checker_expect_room(c, i, "spaces", node->entries[i].key->at));
        TRY(read_space(c, &node->entries[i], &spaces[i]));
        TRY(symbols_add(&c->symbols, (Symbol){NAMESPACE_SPACE, 0, spaces[i].name, .index = i},
                        c->error));
        c->model->space_count++;
    }
    return ORR_OK;
}

static orr_status find_space(Checker *c, const YamlNode *name, uint32_t *number)
{
    const Symbol *space = symbols_find(&c->symbols, NAMESPACE_SPACE, 0, name->text);
    if (space) {
        *number = space->index + 1;
        return ORR_OK;
    }
    if (name->kind != YAML_SCALAR || c->model->space_count == 0)
        return refuse(c, name->at,
                      "'space' must name one of the top-level 'spaces', declared as in "
                      "'spaces: {sky: {size: [150, 150]}}'");
    Suggestion suggestion = {.typed = name->text};
    symbols_offer(&c->symbols, NAMESPACE_SPACE, 0, &suggestion);
    return refuse(c, name->at, "unknown space '%s'%s", name->text, suggestion_text(&suggestion));
}

orr_status declare_coordinates(Checker *c, uint32_t machine)
{
    const YamlNode *node = c->machine_nodes[machine].value, *name = node_get(node, "space");
    Machine *placed = &c->machines[machine];
    if (!name)
        return ORR_OK;
    TRY(find_space(c, name, &placed->space));
    if (c->populations[machine].topology.kind == TOPOLOGY_GRID)
        return refuse(c, name->at,
                      "%s has its x and y from its grid, so it cannot also be in a space; those "
                      "in the space find the cell under them as %s[floor(x), floor(y)]",
                      placed->name, placed->name);
    for (uint32_t axis = 0; axis < count_axes(c, machine); axis++) {
        if (node_get(node_get(node, "fields"), AXIS_NAMES[axis]))
            continue;
        Field field = {AXIS_NAMES[axis], FLOAT_TYPE, .machine = machine, .axis = axis + 1};
        TRY(checker_expect_room(c, c->fields.count, "fields", name->at));
        TRY(checker_declare(c, (Symbol){NAMESPACE_MEMBER, machine, field.name, SYMBOL_FIELD,
                                        (uint32_t)c->fields.count, name->at}));
        placed->field_count++;
        TRY(APPEND(c, &c->fields, field));
    }
    return ORR_OK;
}

uint32_t axis_named(const Checker *c, uint32_t machine, const char *name)
{
    for (uint32_t axis = 0; axis < count_axes(c, machine); axis++)
        if (strcmp(name, AXIS_NAMES[axis]) == 0)
            return axis + 1;
    return 0;
}

orr_status scatter_coordinates(Checker *c, uint32_t machine, uint32_t *count)
{
    const YamlNode *node = c->machine_nodes[machine].value, *name = node_get(node, "space");
    const Machine *placed = &c->machines[machine];
    *count = 0;
    if (!name)
        return ORR_OK;
    const Space *space = &c->model->spaces[placed->space - 1];
    for (uint32_t axis = 0; axis < count_axes(c, machine); axis++) {
        if (node_get(node_get(node, "fields"), AXIS_NAMES[axis]))
            continue;
        Expr share = {EXPR_CALL, FLOAT_TYPE, name->at, .index = FUNCTION_RANDOM};
        Expr product = {EXPR_MULTIPLY, FLOAT_TYPE, name->at,
                        .args = {c->setting_code.items[space->size[axis] - 1]}};
        TRY(expr_new(c, share, &product.args[1]));
        TRY(expr_new(c, product, &c->initials[placed->first_field + (*count)++]));
    }
    return ORR_OK;
}
