/* Groups: the `by` of a measure, the collections that it cuts down, and `entered`. */
#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "compile/measure.h"

#define BY_FORMS "Person.band, {Person.age: [0, 18, 65]}, or a list of those"

static orr_status expect_no_slash(Checker *c, const GroupKey *key, Position at)
{
    for (uint32_t i = 0; i < key->label_count; i++)
        if (strchr(key->labels[i], '/'))
            return refuse(c, at,
                          "the label '%s' would be in the name of a dataset, which cannot hold a "
                          "'/'; rename it",
                          key->labels[i]);
    return ORR_OK;
}

orr_status group_key_label(Checker *c, GroupKey *key, Position at)
{
    static const char *const BOOLS[] = {"false", "true"};
    if (key->type.kind == TYPE_BOOL) {
        key->labels = BOOLS;
        key->label_count = LENGTH_OF(BOOLS);
        return ORR_OK;
    }
    if (key->type.kind == TYPE_ENUM) {
        const Enum *enumeration = &c->model->schema.enums[key->type.enumeration];
        key->labels = enumeration->labels;
        key->label_count = enumeration->label_count;
        return expect_no_slash(c, key, at);
    }
    const Machine *machine = &c->machines[key->type.machine];
    const char **labels;
    TRY(MODEL_NEW(c, labels, machine->state_count));
    for (uint32_t i = 0; i < machine->state_count; i++)
        labels[i] = c->states.items[machine->first_state + i].name;
    key->labels = labels;
    key->label_count = machine->state_count;
    return ORR_OK;
}

static orr_status read_bins(Checker *c, const YamlNode *list, GroupKey *key)
{
    const char **labels;
    double *bins;
    if (list->kind != YAML_LIST || list->count == 0)
        return refuse(c, list->at, "write the lower ends of the bins as a list, as in [0, 18, 65]");
    TRY(MODEL_NEW(c, labels, list->count));
    TRY(MODEL_NEW(c, bins, list->count));
    for (size_t i = 0; i < list->count; i++) {
        const YamlNode *node = list->entries[i].value;
        Value end;
        TRY(node_value(node, "the lower end of a bin", SCALAR_FLOAT, &end, c->error));
        if (isnan(end.f) || (i > 0 && end.f <= bins[i - 1]))
            return refuse(c, node->at, "the lower ends of the bins must rise from left to right");
        bins[i] = end.f;
        TRY(read_label(c, node, "a bin", &labels[i]));
    }
    key->labels = labels;
    key->label_count = (uint32_t)list->count;
    key->bins = bins;
    return ORR_OK;
}

/* Reads `Machine.field` or `Machine.state` into all of a key but its labels. */
static orr_status read_key_member(Checker *c, const YamlNode *node, uint32_t *machine,
                                  GroupKey *key)
{
    const Syntax *syntax;
    Symbol member;
    TRY(read_syntax(c, node, "'by'", &syntax));
    if (syntax->kind != SYNTAX_MEMBER || syntax->first->kind != SYNTAX_NAME)
        return refuse(c, node->at, "'by' names a machine and its field, as in " BY_FORMS);
    TRY(read_machine(c, &(YamlNode){.at = node->at, .text = syntax->first->name}, machine));
    TRY(find_member(c, *machine, syntax->name, syntax->at, &member));
    if (member.kind == SYMBOL_STATE) {
        *key = (GroupKey){"state", STATE_KEY, .type = STATE_TYPE(*machine)};
        return ORR_OK;
    }
    if (member.kind != SYMBOL_FIELD)
        return refuse(c, syntax->at,
                      "'by' takes a field or 'state', but '%s' is %s; keep the group in a field, "
                      "as a label of an enum or a number",
                      member.name, symbol_kind_phrase(member.kind));
    const Field *field = &c->fields.items[member.index];
    *key = (GroupKey){field->name, member.index, .type = field->type};
    return ORR_OK;
}

static orr_status label_key(Checker *c, const YamlNode *name, const YamlNode *bins, GroupKey *key)
{
    bool is_number = key->type.kind == TYPE_INT || key->type.kind == TYPE_FLOAT;
    if (is_number && !bins)
        return refuse(c, name->at,
                      "'%s' is a number, so it needs the lower ends of its bins, as in "
                      "{%s: [0, 18, 65]}",
                      key->name, name->text);
    if (!is_number && bins)
        return refuse(c, bins->at, "only a number takes bins; write '%s' alone", name->text);
    return bins ? read_bins(c, bins, key) : group_key_label(c, key, name->at);
}

/* `keys` is the grouping's, and has room. `bins` may be NULL. */
static orr_status add_key(Checker *c, const YamlNode *name, const YamlNode *bins,
                          Grouping *grouping, GroupKey *keys)
{
    GroupKey *key = &keys[grouping->key_count];
    uint32_t machine;
    TRY(read_key_member(c, name, &machine, key));
    TRY(label_key(c, name, bins, key));
    if (grouping->key_count > 0 && machine != grouping->machine)
        return refuse(c, name->at, "all the keys of a 'by' must be of one machine, here %s",
                      c->machines[grouping->machine].name);
    for (const GroupKey *other = keys; other < key; other++)
        if (other->field == key->field)
            return refuse(c, name->at, "'by' names '%s' twice", key->name);
    if ((uint64_t)grouping->group_count * key->label_count > GROUPS_MAX)
        return refuse(c, name->at, "this gives more groups than the limit of %d", GROUPS_MAX);
    grouping->machine = machine;
    grouping->key_count++;
    grouping->group_count *= key->label_count;
    return ORR_OK;
}

static orr_status add_keys(Checker *c, const YamlNode *node, Grouping *grouping, GroupKey *keys)
{
    if (node->kind == YAML_SCALAR)
        return add_key(c, node, NULL, grouping, keys);
    for (const YamlEntry *entry = node->entries; entry < node->entries + node->count; entry++)
        TRY(entry->key ? add_key(c, entry->key, entry->value, grouping, keys)
                       : add_keys(c, entry->value, grouping, keys));
    return ORR_OK;
}

static size_t count_keys(const YamlNode *node)
{
    if (node->kind != YAML_LIST)
        return node->kind == YAML_MAP ? node->count : 1;
    size_t count = 0;
    for (size_t i = 0; i < node->count; i++)
        count += count_keys(node->entries[i].value);
    return count;
}

bool group_keys_equal(const GroupKey *one, const GroupKey *other)
{
    bool equal = one->field == other->field && one->type.machine == other->type.machine &&
                 one->label_count == other->label_count;
    for (uint32_t i = 0; equal && i < one->label_count; i++)
        equal = strcmp(one->labels[i], other->labels[i]) == 0;
    return equal;
}

static bool groupings_equal(const Grouping *one, const Grouping *other)
{
    bool equal = one->machine == other->machine && one->key_count == other->key_count;
    for (uint32_t i = 0; equal && i < one->key_count; i++)
        equal = group_keys_equal(&one->keys[i], &other->keys[i]);
    return equal;
}

/* Measures with the same groups share one grouping, so that the world counts them once. */
static orr_status find_grouping(Checker *c, Grouping grouping, Position at, uint32_t *number)
{
    for (*number = 0; *number < c->groupings.count; ++*number)
        if (groupings_equal(&c->groupings.items[*number], &grouping))
            return ORR_OK;
    TRY(checker_expect_room(c, c->groupings.count, "kinds of 'by'", at));
    c->machines[grouping.machine].is_grouped = true;
    for (uint32_t i = 0; i < grouping.key_count; i++)
        if (grouping.keys[i].field != STATE_KEY)
            c->fields.items[grouping.keys[i].field].is_group_key = true;
    return APPEND(c, &c->groupings, grouping);
}

orr_status read_grouping(Checker *c, const YamlNode *by, uint32_t *number)
{
    GroupKey *keys;
    size_t count = count_keys(by);
    if (count == 0)
        return refuse(c, by->at, "'by' is empty; write " BY_FORMS);
    TRY(MODEL_NEW(c, keys, count));
    Grouping grouping = {.keys = keys, .group_count = 1};
    TRY(add_keys(c, by, &grouping, keys));
    return find_grouping(c, grouping, by->at, number);
}

orr_status group_name(Checker *c, const GroupOfMeasure *of, const char **name)
{
    Buffer text = {0};
    buffer_format(&text, "%s", of->measure);
    for (uint32_t i = 0; i < of->key_count; i++)
        buffer_format(&text, "%c%s%s", i == 0 ? '[' : ',', group_label(of, i),
                      i + 1 == of->key_count ? "]" : "");
    *name = text.failed ? NULL : arena_text(&c->model->arena, text.bytes, text.size);
    buffer_free(&text);
    return *name ? ORR_OK : error_no_memory(c->error);
}

static bool is_grouped_here(const Checker *c, Type members)
{
    return c->scope.group && members.kind == TYPE_ENTITY &&
           members.machine == c->groupings.items[c->scope.group->grouping].machine;
}

/* The part of a machine, or of one of its states, that lies in a group. */
static orr_status subset_number(Checker *c, const Collection *collection, uint32_t group,
                                const Expr **subset)
{
    const Machine *machine = &c->machines[collection->member.machine];
    uint32_t within =
        collection->kind == COLLECTION_STATE ? 1 + collection->index - machine->first_state : 0;
    return expr_int(c, group * subsets_per_group(machine) + within, collection->at, subset);
}

/* What is read through one member of the group, such as its neighbours, describes that member. */
static bool has_member_in_scope(const Checker *c)
{
    for (uint32_t i = 0; i < c->local_count; i++)
        if (!c->locals[i].is_collection && is_grouped_here(c, c->locals[i].type))
            return true;
    return false;
}

/* Makes the collection [e for e in collection if e is in the group]. */
static orr_status filter_by_group(Checker *c, Collection *collection)
{
    const GroupInScope *group = c->scope.group;
    Position at = collection->at;
    Generator *members;
    TRY(TREE_NEW(c, members, 1));
    members->over = *collection;
    TRY(local_declare(c, &(Syntax){.at = at}, collection->member, &members->local));
    c->local_count--;
    TRY(expr_new(c, (Expr){EXPR_LOCAL, collection->member, at, .index = members->local},
                 &members->element));
    Expr test = {EXPR_EQUAL, BOOL_TYPE, .at = at};
    TRY(expr_new(c, (Expr){EXPR_GROUP, INT_TYPE, at, group->grouping, .args = {members->element}},
                 &test.args[0]));
    TRY(expr_int(c, group->number, at, &test.args[1]));
    TRY(expr_new(c, test, &members->filter));
    *collection = (Collection){COLLECTION_COMPUTED, at, collection->member, COMPUTE_ELEMENTS,
                               .generator = members};
    return ORR_OK;
}

orr_status cut_to_group(Checker *c, Collection *collection)
{
    bool is_counted =
        collection->kind == COLLECTION_MACHINE || collection->kind == COLLECTION_STATE;
    if (!is_grouped_here(c, collection->member) || (!is_counted && has_member_in_scope(c)))
        return ORR_OK;
    GroupInScope *group = c->scope.group;
    group->is_read = true;
    if (!is_counted)
        return filter_by_group(c, collection);
    TRY(subset_number(c, collection, group->number, &collection->args[0]));
    collection->kind = COLLECTION_SUBSET;
    collection->index = group->grouping;
    return ORR_OK;
}

orr_status check_entered(Checker *c, const Syntax *call, const Expr **result)
{
    Term state;
    TRY(check_arity(c, call, 1, "Machine.State"));
    TRY(check_term(c, call->first, NULL, &state));
    if (!state.is_collection || state.collection.kind != COLLECTION_STATE)
        return refuse(c, call->first->at,
                      "entered takes a machine's state, as in entered(Person.Ill)");
    Expr entries = {EXPR_ENTRIES, INT_TYPE, .at = call->at};
    uint32_t group = 0;
    if (is_grouped_here(c, state.collection.member)) {
        c->scope.group->is_read = true;
        entries.index = c->scope.group->grouping;
        group = c->scope.group->number;
    } else {
        Grouping whole = {state.collection.member.machine, .group_count = 1};
        TRY(find_grouping(c, whole, call->at, &entries.index));
    }
    TRY(subset_number(c, &state.collection, group, &entries.args[0]));
    return expr_new(c, entries, result);
}
