#include "compile/enum.h"

static orr_status declare_labels(Checker *c, uint32_t number, const YamlNode *list,
                                 Enum *enumeration)
{
    const char **labels;
    if (list->kind != YAML_LIST || list->count == 0)
        return refuse(c, list->at, "an enum is a list of its labels, as in '%s: [low, high]'",
                      enumeration->name);
    TRY(MODEL_NEW(c, labels, list->count));
    enumeration->labels = labels;
    enumeration->label_count = (uint32_t)list->count;
    for (uint32_t i = 0; i < list->count; i++) {
        const YamlNode *node = list->entries[i].value;
        TRY(checker_expect_room(c, i, "labels in an enum", node->at));
        TRY(read_label(c, node, "a label", &labels[i]));
        if (enum_has_label(c, number, labels[i]))
            return refuse(c, node->at, "%s has the label '%s' twice", enumeration->name, labels[i]);
        TRY(symbols_add(&c->symbols, (Symbol){NAMESPACE_LABEL, number, labels[i], .index = i},
                        c->error));
    }
    return ORR_OK;
}

orr_status declare_enums(Checker *c, const YamlNode *enums)
{
    Enum *declared;
    if (!enums)
        return ORR_OK;
    TRY(node_expect(enums, YAML_MAP, "'enums'", c->error));
    TRY(MODEL_NEW(c, declared, enums->count));
    c->model->schema.enums = declared;
    for (uint32_t i = 0; i < enums->count; i++) {
        const YamlNode *key = enums->entries[i].key;
        TRY(checker_expect_room(c, i, "enums", key->at));
        TRY(read_name(c, key, "an enum", &declared[i].name));
        TRY(checker_declare(
            c, (Symbol){NAMESPACE_GLOBAL, 0, declared[i].name, SYMBOL_ENUM, i, key->at}));
        TRY(declare_labels(c, i, enums->entries[i].value, &declared[i]));
        c->model->schema.enum_count++;
    }
    return ORR_OK;
}

bool enum_has_label(const Checker *c, uint32_t enumeration, const char *label)
{
    return symbols_find(&c->symbols, NAMESPACE_LABEL, enumeration, label) != NULL;
}

uint32_t enum_with_label(const Checker *c, const char *label)
{
    for (uint32_t i = 0; i < c->model->schema.enum_count; i++)
        if (enum_has_label(c, i, label))
            return i;
    return NO_INDEX;
}

orr_status check_label(Checker *c, uint32_t enumeration, const char *label, Position at,
                       const Expr **result)
{
    const Symbol *found = symbols_find(&c->symbols, NAMESPACE_LABEL, enumeration, label);
    if (found)
        return expr_new(
            c, (Expr){EXPR_LITERAL, ENUM_TYPE(enumeration), at, .value.i = found->index}, result);
    Suggestion suggestion = {.typed = label};
    symbols_offer(&c->symbols, NAMESPACE_LABEL, enumeration, &suggestion);
    return refuse(c, at, "%s has no label '%s'%s", c->model->schema.enums[enumeration].name, label,
                  suggestion_text(&suggestion));
}

orr_status check_text(Checker *c, const Syntax *text, const Type *hint, const Expr **result)
{
    if (hint && hint->kind == TYPE_ENUM)
        return check_label(c, hint->enumeration, text->name, text->at, result);
    uint32_t owner = enum_with_label(c, text->name);
    if (owner != NO_INDEX)
        return refuse(c, text->at, "here a label needs its enum; write %s[\"%s\"]",
                      c->model->schema.enums[owner].name, text->name);
    return refuse(c, text->at,
                  "there are no strings, and a state's name needs no quotes; text is for an enum's "
                  "labels, print and assert");
}

orr_status enum_term(Checker *c, uint32_t enumeration, Position at, Term *term)
{
    *term = (Term){.is_collection = true,
                   .collection = {COLLECTION_RANGE, at, .member = ENUM_TYPE(enumeration)}};
    TRY(expr_int(c, 0, at, &term->collection.args[0]));
    return expr_int(c, c->model->schema.enums[enumeration].label_count, at,
                    &term->collection.args[1]);
}

orr_status expr_label_position(Checker *c, const Expr **expr)
{
    if ((*expr)->type.kind != TYPE_ENUM)
        return ORR_OK;
    Expr position = **expr;
    position.type = INT_TYPE;
    return expr_new(c, position, expr);
}
