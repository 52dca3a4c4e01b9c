#include "compile/literal_types.h"

#include <string.h>

#include "compile/checker.h"

/* These keep the work linear in the scenario, and the recursion shallow. */
enum { CHECKS_MAX = 12, VARIABLES_FOLLOWED = 8 };

/* A number has one type everywhere. An alias or a handler is checked once for each machine that
 * has it or sends to it, and there a `none` may be of another machine each time. */
static TypeFix fix_for(const Checker *c, const Expr *literal, uint32_t machine)
{
    uint64_t use = (uint64_t)c->scope.machine << 32 | c->scope.sender;
    return (TypeFix){literal->at, literal->type.kind == TYPE_ENTITY ? use : 0, machine};
}

/* The order serves only the search, so it does no harm that it depends on addresses. */
static int compare_fixes(const void *a, const void *b)
{
    const TypeFix *first = a, *second = b;
    const uint64_t keys[][2] = {{(uintptr_t)first->at.source, (uintptr_t)second->at.source},
                                {first->at.line, second->at.line},
                                {first->at.column, second->at.column},
                                {first->use, second->use}};
    for (size_t i = 0; i < LENGTH_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

const TypeFix *type_fix_find(const Checker *c, const Expr *literal)
{
    if (!c->type_fixes || c->type_fixes->settled == 0)
        return NULL;
    TypeFix wanted = fix_for(c, literal, 0);
    return bsearch(&wanted, c->type_fixes->fixes.items, c->type_fixes->settled, sizeof wanted,
                   compare_fixes);
}

void literal_resolve_number(const Checker *c, const char *text, Expr *literal)
{
    Value number;
    if (!strpbrk(text, "eE") || scalar_parse(text, SCALAR_INT, &number))
        return;
    if (type_fix_find(c, literal))
        *literal = (Expr){EXPR_LITERAL, INT_TYPE, literal->at, .value = number};
    else
        literal->provisional = true;
}

/* Whether the expression's type follows from the types of its operands. */
static bool passes_type_on(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CALL:
        return expr->index == FUNCTION_ABS || expr->index == FUNCTION_MIN ||
               expr->index == FUNCTION_MAX;
    case EXPR_IF:
    case EXPR_NEGATE:
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_FLOOR_DIVIDE:
    case EXPR_MODULO:
    case EXPR_POWER: return true;
    default: return false;
    }
}

/* Returns the initial value that gave a param, a field or a local its type. */
static const Expr *origin_of(const Checker *c, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_PARAM: return &c->param_code[expr->index];
    case EXPR_FIELD: return c->initials[expr->index];
    case EXPR_LOCAL: return c->locals[expr->index].initial;
    default: return NULL;
    }
}

static bool clashes(Type given, Type wanted)
{
    if (wanted.kind == TYPE_ENTITY)
        return given.kind == TYPE_ENTITY && given.machine != wanted.machine;
    return wanted.kind == TYPE_INT && given.kind == TYPE_FLOAT;
}

static orr_status note(Checker *c, const Expr *expr, Type wanted, unsigned followed)
{
    if (!expr || !clashes(expr->type, wanted) || followed > VARIABLES_FOLLOWED)
        return ORR_OK;
    TRY(checker_count_node(c, expr->at));
    if (expr->kind == EXPR_LITERAL && expr->provisional)
        return APPEND(c, &c->type_fixes->fixes, fix_for(c, expr, wanted.machine));
    for (size_t i = 0; passes_type_on(expr) && i < 3; i++)
        TRY(note(c, expr->args[i], wanted, followed));
    return note(c, origin_of(c, expr), wanted, followed + 1);
}

orr_status type_fixes_record(Checker *c, const Expr *expr, Type wanted, bool *noted)
{
    *noted = false;
    if (!c->type_fixes || c->type_fixes->checks == CHECKS_MAX)
        return ORR_OK;
    size_t before = c->type_fixes->fixes.count;
    TRY(note(c, expr, wanted, 0));
    *noted = c->type_fixes->fixes.count > before;
    return ORR_OK;
}

bool type_fixes_commit(TypeFixes *type_fixes)
{
    if (type_fixes->settled == type_fixes->fixes.count)
        return false;
    type_fixes->settled = type_fixes->fixes.count;
    type_fixes->checks++;
    qsort(type_fixes->fixes.items, type_fixes->settled, sizeof(TypeFix), compare_fixes);
    return true;
}
