/* `record`, and the tallies that it declares. */
#include "compile/measure.h"

static orr_status add_tally(Checker *c, TallyDecl tally)
{
    TRY(checker_expect_room(c, c->tallies.count, "tallies", tally.at));
    return APPEND(c, &c->tallies, tally);
}

orr_status find_tally(Checker *c, const char *name, Position at, uint32_t machine, uint32_t *index)
{
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_TALLY, 0, name);
    *index = known ? known->index : (uint32_t)c->tallies.count;
    if (known) {
        if (c->tallies.items[*index].machine != machine)
            coupling_join(&c->coupling, c->tallies.items[*index].machine, machine);
        return ORR_OK;
    }
    TallyDecl tally = {.at = at, .machine = machine};
    TRY(read_label(c, &(YamlNode){.at = at, .text = name}, "a tally", &tally.name));
    TRY(add_tally(c, tally));
    return symbols_add(&c->symbols, (Symbol){NAMESPACE_TALLY, 0, tally.name, .index = *index},
                       c->error);
}

static const char *key_name(const Checker *c, const Expr *group)
{
    if (group->kind == EXPR_FIELD)
        return c->fields.items[group->index].name;
    return group->type.kind == TYPE_ENUM ? c->model->schema.enums[group->type.enumeration].name
                                         : "group";
}

/* Adds a tally for each label of the group's type, in a row. */
static orr_status add_group_tallies(Checker *c, uint32_t overall, const Expr *group)
{
    GroupKey *key;
    TRY(MODEL_NEW(c, key, 1));
    *key = (GroupKey){key_name(c, group), .type = group->type};
    key->field = group->kind == EXPR_FIELD ? group->index : NO_KEY_FIELD;
    TRY(group_key_label(c, key, group->at));
    if (key->label_count > GROUPS_MAX)
        return refuse(c, group->at, "this gives more groups than the limit of %d", GROUPS_MAX);
    c->tallies.items[overall].first_group = (uint32_t)c->tallies.count;
    TallyDecl tally = c->tallies.items[overall];
    tally.key = key;
    for (uint32_t i = 0; i < key->label_count; i++)
        TRY(add_tally(c, tally));
    return ORR_OK;
}

static orr_status check_group(Checker *c, const Syntax *syntax, Action *action)
{
    Argument *group;
    TRY(TREE_NEW(c, group, 1));
    action->arguments = group;
    action->argument_count = 1;
    group->field = c->tallies.items[action->index].first_group;
    if (group->field)
        return check_as(c, syntax, c->tallies.items[group->field].key->type,
                        "the group, as in this tally's other records,", &group->value);
    TRY(check_value(c, syntax, NULL, &group->value));
    if (group->value->type.kind != TYPE_ENUM && group->value->type.kind != TYPE_BOOL)
        return refuse(c, syntax->at,
                      "a record's group must be a label of an enum or a bool, but this is %s; "
                      "declare the groups under 'enums', or compare it, as in 'age >= 65'",
                      type_phrase(c, group->value->type).text);
    group->field = (uint32_t)c->tallies.count;
    return add_group_tallies(c, action->index, group->value);
}

orr_status check_record(Checker *c, const Syntax *call, Action *action)
{
    if (call->child_count != 3)
        TRY(check_arity(c, call, 2, "tally, value) or record(tally, value, group"));
    const Syntax *name = call->first, *value = name->next;
    if (name->kind != SYNTAX_NAME)
        return refuse(c, name->at, "a tally's name comes first: record(wait, turn - since)");
    TRY(find_tally(c, name->name, name->at, c->scope.machine, &action->index));
    TRY(check_as(c, value, FLOAT_TYPE, "a recorded value", &action->value));
    return value->next ? check_group(c, value->next, action) : ORR_OK;
}
