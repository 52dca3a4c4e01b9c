/* Checks literals, operators and conditionals, and reads an expression from a YAML scalar. */
#include "compile/enum.h"

static orr_status check_literal(Checker *c, const Syntax *syntax, const Expr **result)
{
    Expr expr = {EXPR_LITERAL, {(TypeKind)syntax->scalar, {0}}, syntax->at, .value = syntax->value};
    if (syntax->scalar == SCALAR_FLOAT)
        literal_resolve_number(c, syntax->name, &expr);
    return expr_new(c, expr, result);
}

static orr_status check_none(Checker *c, const Syntax *syntax, const Expr **result)
{
    bool may_be_row = c->model->table_count > 0 || c->scope.expansion;
    if (c->scope.kind == SCOPE_INITIAL_VALUE && !may_be_row)
        return refuse(c, syntax->at,
                      "a field holds an int, a float or a bool; for an entity, declare it under "
                      "'references'");
    if (c->scope.kind == SCOPE_SETTING && !may_be_row)
        return scope_read(c, 0, syntax->at);
    Type type = ENTITY_TYPE(c->scope.machine == NO_INDEX ? 0 : c->scope.machine);
    return expr_new(c, (Expr){EXPR_LITERAL, type, syntax->at, .value.i = -1}, result);
}

static orr_status check_unary(Checker *c, const Syntax *syntax, const Expr **result)
{
    Expr expr = {EXPR_NOT, BOOL_TYPE, .at = syntax->at};
    if (syntax->op == TOKEN_NOT) {
        TRY(check_as(c, syntax->first, BOOL_TYPE, "the operand of 'not'", &expr.args[0]));
        return expr_new(c, expr, result);
    }
    TRY(check_value(c, syntax->first, NULL, result));
    if ((*result)->type.kind != TYPE_FLOAT)
        TRY(expr_to_int(c, result, FUNCTION_INT, "what follows a sign"));
    if (syntax->op == TOKEN_PLUS)
        return ORR_OK;
    const Expr *operand = *result;
    expr = (Expr){EXPR_NEGATE, operand->type, syntax->at, .args = {operand}};
    if (operand->kind == EXPR_LITERAL && operand->value.i != INT64_MIN && !operand->provisional) {
        bool is_float = operand->type.kind == TYPE_FLOAT;
        Value value =
            is_float ? value_of_float(-operand->value.f) : (Value){.i = -operand->value.i};
        expr = (Expr){EXPR_LITERAL, operand->type, syntax->at, .value = value};
    }
    return expr_new(c, expr, result);
}

static ExprKind arithmetic_kind(TokenKind op)
{
    switch (op) {
    case TOKEN_PLUS:
    case TOKEN_PLUS_ASSIGN: return EXPR_ADD;
    case TOKEN_MINUS:
    case TOKEN_MINUS_ASSIGN: return EXPR_SUBTRACT;
    case TOKEN_TIMES:
    case TOKEN_TIMES_ASSIGN: return EXPR_MULTIPLY;
    case TOKEN_FLOOR_DIVIDE: return EXPR_FLOOR_DIVIDE;
    case TOKEN_MODULO: return EXPR_MODULO;
    case TOKEN_POWER: return EXPR_POWER;
    default: return EXPR_DIVIDE;
    }
}

orr_status check_arithmetic(Checker *c, TokenKind op, Position at, const Expr *left,
                            const Expr *right, const Expr **result)
{
    Expr expr = {arithmetic_kind(op), .at = at, .args = {left, right}};
    Phrase what = phrase_of("each side of '%s'", token_spelling(op));
    if (expr.kind == EXPR_DIVIDE)
        TRY(expr_convert(c, &expr.args[0], FLOAT_TYPE, what.text));
    TRY(expr_promote(c, &expr.args[0], &expr.args[1], what.text, &expr.type));
    return expr_new(c, expr, result);
}

static orr_status check_binary(Checker *c, const Syntax *syntax, const Expr **result)
{
    Expr expr = {syntax->op == TOKEN_AND ? EXPR_AND : EXPR_OR, BOOL_TYPE, .at = syntax->at};
    TRY(check_value(c, syntax->first, NULL, &expr.args[0]));
    TRY(check_value(c, syntax->last, NULL, &expr.args[1]));
    if (syntax->op != TOKEN_AND && syntax->op != TOKEN_OR)
        return check_arithmetic(c, syntax->op, syntax->at, expr.args[0], expr.args[1], result);
    const char *what = syntax->op == TOKEN_AND ? "each side of 'and'" : "each side of 'or'";
    TRY(expr_convert(c, &expr.args[0], BOOL_TYPE, what));
    TRY(expr_convert(c, &expr.args[1], BOOL_TYPE, what));
    return expr_new(c, expr, result);
}

static orr_status unify_arms(Checker *c, const Expr **yes, const Expr **no, Type *type)
{
    const char *what = "this arm of the conditional, like the other,";
    bool both_bool = (*yes)->type.kind == TYPE_BOOL && (*no)->type.kind == TYPE_BOOL;
    if (type_is_number((*yes)->type) && !both_bool)
        return expr_promote(c, yes, no, what, type);
    if (!expr_is_none(*no) && (*no)->type.kind == TYPE_ENTITY)
        TRY(type_fixes_record(c, *yes, (*no)->type, &(bool){0}));
    *type = expr_is_none(*yes) ? (*no)->type : (*yes)->type;
    TRY(expr_convert(c, yes, *type, what));
    return expr_convert(c, no, *type, what);
}

orr_status finish_conditional(Checker *c, Expr expr, const Expr **result)
{
    TRY(unify_arms(c, &expr.args[1], &expr.args[2], &expr.type));
    return expr_new(c, expr, result);
}

static orr_status check_conditional(Checker *c, const Syntax *syntax, const Type *hint,
                                    const Expr **result)
{
    Expr expr = {EXPR_IF, .at = syntax->at};
    TRY(check_value(c, syntax->first, hint, &expr.args[1]));
    TRY(check_as(c, syntax->first->next, BOOL_TYPE, "the condition", &expr.args[0]));
    TRY(check_value(c, syntax->last, expr_is_none(expr.args[1]) ? hint : &expr.args[1]->type,
                    &expr.args[2]));
    return finish_conditional(c, expr, result);
}

orr_status term_value(Checker *c, const Term *term, const Syntax *syntax, const Expr **result)
{
    *result = term->value;
    if (term->value)
        return ORR_OK;
    bool is_named =
        syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_MEMBER || syntax->kind == SYNTAX_CALL;
    return refuse(
        c, syntax->at,
        "%s is a collection, not one value; use count(), first(), pick() or the like on it",
        is_named ? phrase_of("'%s'", syntax->name).text : "this");
}

static orr_status check_named(Checker *c, const Syntax *syntax, const Type *hint,
                              const Expr **result)
{
    Term term;
    TRY(check_term(c, syntax, hint, &term));
    return term_value(c, &term, syntax, result);
}

static orr_status check_any_value(Checker *c, const Syntax *syntax, const Type *hint,
                                  const Expr **result)
{
    switch (syntax->kind) {
    case SYNTAX_LITERAL: return check_literal(c, syntax, result);
    case SYNTAX_NONE: return check_none(c, syntax, result);
    case SYNTAX_TEXT: return check_text(c, syntax, hint, result);
    case SYNTAX_UNARY: return check_unary(c, syntax, result);
    case SYNTAX_BINARY: return check_binary(c, syntax, result);
    case SYNTAX_COMPARE: return check_comparison(c, syntax, result);
    case SYNTAX_IF: return check_conditional(c, syntax, hint, result);
    case SYNTAX_GENERATOR:
        return refuse(c, syntax->at,
                      "a generator is a collection, not one value; put it in count(), sum(), "
                      "pick() or the like");
    default: return check_named(c, syntax, hint, result);
    }
}

orr_status check_value(Checker *c, const Syntax *syntax, const Type *hint, const Expr **result)
{
    TRY(scope_descend(c, syntax->at));
    orr_status status = check_any_value(c, syntax, hint, result);
    c->scope.nesting--;
    return status;
}

orr_status check_as(Checker *c, const Syntax *syntax, Type type, const char *what,
                    const Expr **result)
{
    TRY(check_value(c, syntax, &type, result));
    return expr_convert(c, result, type, what);
}

orr_status read_syntax(Checker *c, const YamlNode *node, const char *what, const Syntax **syntax)
{
    if (!node->text[0])
        return refuse(c, node->at, "%s must be an expression, but this is %s", what,
                      node->kind == YAML_SCALAR ? "empty"
                      : node->kind == YAML_LIST ? "a list"
                                                : "a map");
    TRY(checker_count_text(c, node));
    return parse_expression(node, &c->scratch, syntax, c->error);
}

orr_status read_hinted(Checker *c, const YamlNode *node, const Type *hint, const char *what,
                       const Syntax **syntax)
{
    if (!hint || hint->kind != TYPE_ENUM || token_kind_of_word(node->text) == TOKEN_NAME ||
        !enum_has_label(c, hint->enumeration, node->text))
        return read_syntax(c, node, what, syntax);
    Syntax *label;
    TRY(TREE_NEW(c, label, 1));
    *label = (Syntax){SYNTAX_TEXT, node->at, .name = node->text};
    *syntax = label;
    return ORR_OK;
}

orr_status read_value(Checker *c, const YamlNode *node, const char *what, const Expr **result)
{
    const Syntax *syntax;
    if (!node)
        return ORR_OK;
    TRY(read_syntax(c, node, what, &syntax));
    return check_value(c, syntax, NULL, result);
}

orr_status read_as(Checker *c, const YamlNode *node, Type type, const char *what,
                   const Expr **result)
{
    const Syntax *syntax;
    if (!node)
        return ORR_OK;
    TRY(read_hinted(c, node, &type, what, &syntax));
    return check_as(c, syntax, type, what, result);
}
