/* Checks the target of a send.
 *
 * Each send in the tree has one recipient machine. So a conditional target whose arms are of two
 * machines, or are collections, becomes a branch with a send in each arm. */
#include "compile/check_code.h"

/* An entity, a collection, or a branch between two targets. */
typedef struct Target {
    Term term;
    const Expr *condition;
    struct Target *arms;
} Target;

static Type target_type(const Target *target)
{
    return target->term.is_collection ? target->term.collection.member : target->term.value->type;
}

static bool is_one_entity(const Target *target)
{
    return !target->arms && !target->term.is_collection;
}

static bool arms_agree(const Target *yes, const Target *no)
{
    return is_one_entity(yes) && is_one_entity(no) &&
           (target_type(yes).machine == target_type(no).machine || expr_is_none(yes->term.value) ||
            expr_is_none(no->term.value));
}

static orr_status check_target(Checker *c, const Syntax *syntax, Target *target);

static orr_status check_branch(Checker *c, const Syntax *syntax, Target *target)
{
    Target *arms;
    TRY(TREE_NEW(c, arms, 2));
    TRY(check_target(c, syntax->first, &arms[0]));
    TRY(check_as(c, syntax->first->next, BOOL_TYPE, "the condition", &target->condition));
    TRY(check_target(c, syntax->last, &arms[1]));
    if (!arms_agree(&arms[0], &arms[1])) {
        target->arms = arms;
        return ORR_OK;
    }
    Expr expr = {EXPR_IF, .at = syntax->at,
                 .args = {target->condition, arms[0].term.value, arms[1].term.value}};
    return finish_conditional(c, expr, &target->term.value);
}

static orr_status check_target(Checker *c, const Syntax *syntax, Target *target)
{
    if (syntax->kind == SYNTAX_IF)
        return check_branch(c, syntax, target);
    TRY(check_term(c, syntax, NULL, &target->term));
    Type type = target_type(target);
    if (type.kind == TYPE_ENTITY)
        return ORR_OK;
    return refuse(c, syntax->at,
                  "'target' must be an entity or a collection of entities, but %s is %s%s",
                  target->term.is_collection ? "each of these" : "this", type_phrase(c, type).text,
                  type.kind == TYPE_INT ? "; Machine[i] is the entity with the id i" : "");
}

static orr_status make_sends(Checker *c, const Target *target, const YamlNode *send,
                             CompleteSend *complete, Action *action)
{
    TRY(checker_count_node(c, action->at));
    if (!target->arms) {
        action->kind = ACTION_SEND;
        if (target->term.is_collection)
            action->collection = &target->term.collection;
        else
            action->value = target->term.value;
        return complete(c, send, target_type(target).machine, action);
    }
    Action *arms;
    TRY(TREE_NEW(c, arms, 2));
    arms[0].at = arms[1].at = action->at;
    *action = (Action){ACTION_IF, action->at, .value = target->condition, .body = &arms[0],
                       .otherwise = &arms[1]};
    TRY(make_sends(c, &target->arms[0], send, complete, &arms[0]));
    return make_sends(c, &target->arms[1], send, complete, &arms[1]);
}

orr_status check_send(Checker *c, const YamlEntry *send, const char *const *keys,
                      CompleteSend *complete, Action *action)
{
    Phrase what = phrase_of("'%s'", send->key->text);
    const YamlNode *node;
    const Syntax *syntax;
    Target *target;
    TRY(node_check_keys(send->value, keys, what.text, c->error));
    TRY(node_require(send->value, "target", what.text, &node, c->error));
    TRY(read_syntax(c, node, "'target'", &syntax));
    TRY(TREE_NEW(c, target, 1));
    TRY(check_target(c, syntax, target));
    return make_sends(c, target, send->value, complete, action);
}
