/* Comparisons, chained as in Python: a < b < c is a < b and b < c, with b evaluated once.
 * And tests for a member: x in C is any(v == x for v in C), with x evaluated once. */
#include "compile/enum.h"
#include "compile/network.h"
#include "compile/param_rounding.h"
#include "compile/table.h"

/* Whether this may be a bare state name, whose machine only the other operand can show. */
static bool may_be_state_name(Checker *c, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_IF)
        return may_be_state_name(c, syntax->first);
    if (syntax->kind != SYNTAX_NAME || local_find(c, syntax->name))
        return false;
    const Symbol *member =
        symbols_find(&c->symbols, NAMESPACE_MEMBER, c->scope.machine, syntax->name);
    return !member || member->kind != SYMBOL_STATE;
}

/* Entities of any two machines can be compared, so a comparison does not resolve a local's
 * machine. */
static orr_status check_operand(Checker *c, const Syntax *syntax, const Expr *other,
                                const Expr **result)
{
    Local *local = syntax->kind == SYNTAX_NAME ? local_find(c, syntax->name) : NULL;
    if (local && local->unresolved_uses)
        return local_add_unresolved_use(c, local, EXPR_LOCAL, syntax->at, result);
    bool hints = other && (other->type.kind == TYPE_STATE || other->type.kind == TYPE_ENUM);
    return check_value(c, syntax, hints ? &other->type : NULL, result);
}

/* Whether it can only be a label, which takes its enum from the other side. */
static bool needs_enum(Checker *c, const Syntax *syntax)
{
    if (syntax->kind != SYNTAX_NAME)
        return syntax->kind == SYNTAX_TEXT;
    return !local_find(c, syntax->name) && enum_with_label(c, syntax->name) != NO_INDEX &&
           !symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, syntax->name) &&
           !symbols_find(&c->symbols, NAMESPACE_MEMBER, c->scope.machine, syntax->name);
}

static ExprKind relation_kind(TokenKind relation)
{
    switch (relation) {
    case TOKEN_EQUAL: return EXPR_EQUAL;
    case TOKEN_NOT_EQUAL: return EXPR_NOT_EQUAL;
    case TOKEN_LESS: return EXPR_LESS;
    case TOKEN_LESS_EQUAL: return EXPR_LESS_EQUAL;
    case TOKEN_GREATER: return EXPR_GREATER;
    default: return EXPR_GREATER_EQUAL;
    }
}

static bool allows_for_rounding(const Checker *c)
{
    return c->condition_of && c->model->revision >= REVISION_2;
}

/* Whether the expression is cheap and can neither fail nor draw. */
static bool can_evaluate_twice(const Expr *expr)
{
    if (expr->kind == EXPR_FIELD || expr->kind == EXPR_ID || expr->kind == EXPR_STATE ||
        expr->kind == EXPR_X || expr->kind == EXPR_Y || expr->kind == EXPR_Z)
        return expr->args[0]->kind == EXPR_SELF;
    return expr_is_leaf(expr);
}

/* Unless `*operand` can be evaluated twice, starts `let`, which binds it to a hidden local, and
 * replaces it by a read of that local. close_let finishes the node. */
static orr_status bind_to_local(Checker *c, const Expr **operand, Expr *let)
{
    const Expr *value = *operand;
    if (can_evaluate_twice(value) || (allows_for_rounding(c) && expr_is_plain_arithmetic(value)))
        return ORR_OK;
    *let = (Expr){EXPR_LET, BOOL_TYPE, value->at, .args = {value}};
    TRY(local_declare(c, &(Syntax){.at = value->at}, value->type, &let->index));
    return expr_new(c, (Expr){EXPR_LOCAL, value->type, value->at, .index = let->index}, operand);
}

static orr_status close_let(Checker *c, Expr *let, const Expr **body)
{
    if (let->kind != EXPR_LET)
        return ORR_OK;
    c->local_count--;
    let->args[1] = *body;
    return expr_new(c, *let, body);
}

static orr_status relate_roughly(Checker *c, Expr relation, const Expr **result)
{
    Expr left = {0}, right = {0};
    TRY(bind_to_local(c, &relation.args[0], &left));
    TRY(bind_to_local(c, &relation.args[1], &right));
    TRY(expr_new(c, relation, result));
    TRY(allow_for_rounding(c, *result, result));
    TRY(close_let(c, &right, result));
    return close_let(c, &left, result);
}

static orr_status check_relation(Checker *c, TokenKind relation, Position at, const Expr *left,
                                 const Expr *right, const Expr **result)
{
    Expr expr = {relation_kind(relation), BOOL_TYPE, at, .args = {left, right}};
    Phrase what = phrase_of("each side of '%s'", token_spelling(relation));
    Type type = expr_is_none(left) ? right->type : left->type;
    if ((!expr_is_equality(&expr) && type.kind != TYPE_ENUM) || type_is_number(type)) {
        TRY(expr_promote(c, &expr.args[0], &expr.args[1], what.text, &type));
    } else if (type.kind != TYPE_ENTITY || right->type.kind != TYPE_ENTITY || expr_is_none(left) ||
               expr_is_none(right)) {
        TRY(expr_convert(c, &expr.args[0], type, what.text));
        TRY(expr_convert(c, &expr.args[1], type, what.text));
    }
    if (type.kind == TYPE_FLOAT && allows_for_rounding(c))
        return relate_roughly(c, expr, result);
    return expr_new(c, expr, result);
}

/* Checks the chain from `left` on. `right` is the next operand, already checked from `syntax`. */
static orr_status check_chain(Checker *c, Position at, const Expr *left, const Expr *right,
                              const Syntax *syntax, const Expr **result)
{
    if (!syntax->next)
        return check_relation(c, syntax->relation, at, left, right, result);
    const Expr *next;
    Expr let = {0}, both = {EXPR_AND, BOOL_TYPE, .at = at};
    TRY(bind_to_local(c, &right, &let));
    TRY(check_relation(c, syntax->relation, at, left, right, &both.args[0]));
    TRY(check_operand(c, syntax->next, right, &next));
    TRY(check_chain(c, at, right, next, syntax->next, &both.args[1]));
    TRY(expr_new(c, both, result));
    return close_let(c, &let, result);
}

/* Whether this operand or a later one follows `in` or `not in`. */
static bool has_membership_test(const Syntax *operand)
{
    return operand->relation == TOKEN_IN || operand->relation == TOKEN_NOT ||
           (operand->next && has_membership_test(operand->next));
}

static orr_status check_search(Checker *c, Position at, const Expr *sought, const Syntax *over,
                               const Expr **result)
{
    Generator *search;
    const Expr *member;
    TRY(TREE_NEW(c, search, 1));
    TRY(check_collection_of(c, over, &sought->type, "'in'", &search->over));
    if (search->over.kind == COLLECTION_ROWS && sought->type.kind != TYPE_ROW &&
        c->model->tables[search->over.index].lookup == LOOKUP_KEY)
        return check_has_key(c, search->over.index, sought, result);
    if (is_link_search(&search->over, sought))
        return check_is_linked(c, &search->over, sought, at, result);
    TRY(local_declare(c, &(Syntax){.at = at}, search->over.member, &search->local));
    TRY(expr_new(c, (Expr){EXPR_LOCAL, search->over.member, at, .index = search->local}, &member));
    TRY(check_relation(c, TOKEN_EQUAL, at, member, sought, &search->element));
    c->local_count--;
    return expr_new(c, (Expr){EXPR_AGGREGATE, BOOL_TYPE, at, AGGREGATE_ANY, .generator = search},
                    result);
}

static orr_status check_membership(Checker *c, const Syntax *syntax, const Expr **result)
{
    if (syntax->child_count > 2)
        return refuse(c, syntax->at, "'in' cannot be chained with other comparisons; use 'and'");
    const Expr *sought;
    Expr let = {0};
    TRY(check_operand(c, syntax->first, NULL, &sought));
    TRY(bind_to_local(c, &sought, &let));
    TRY(check_search(c, syntax->at, sought, syntax->last, result));
    if (syntax->last->relation == TOKEN_NOT)
        TRY(expr_new(c, (Expr){EXPR_NOT, BOOL_TYPE, syntax->at, .args = {*result}}, result));
    return close_let(c, &let, result);
}

orr_status check_comparison(Checker *c, const Syntax *syntax, const Expr **result)
{
    const Syntax *first = syntax->first, *second = first->next;
    const Expr *left, *right;
    if (has_membership_test(second))
        return check_membership(c, syntax, result);
    bool needs_no_local = !second->next || first->kind == SYNTAX_NAME;
    bool second_hints =
        needs_enum(c, first) ||
        (may_be_state_name(c, first) && !may_be_state_name(c, second) && !needs_enum(c, second));
    if ((needs_no_local || first->kind == SYNTAX_TEXT) && second_hints) {
        TRY(check_operand(c, second, NULL, &right));
        TRY(check_operand(c, first, right, &left));
        return check_chain(c, syntax->at, left, right, second, result);
    }
    Expr let = {0};
    TRY(check_operand(c, first, NULL, &left));
    /* The second operand may go into a local, and the first must still be evaluated before it. */
    if (second->next)
        TRY(bind_to_local(c, &left, &let));
    TRY(check_operand(c, second, left, &right));
    TRY(check_chain(c, syntax->at, left, right, second, result));
    return close_let(c, &let, result);
}
