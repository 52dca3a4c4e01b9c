/* Checks calls of the language's mathematical functions and random draws. */
#include "compile/collection.h"
#include "compile/enum.h"
#include "compile/function.h"

#include <string.h>

#include "base/plural.h"
#include "compile/measure.h"
#include "compile/space.h"

typedef struct Signature {
    const char *name;
    const char *parameters; /* as messages show them */
    const char *types;      /* a letter each: f takes a float, i an int, n either as it is */
    Function function;
    TypeKind result;
    bool draws;
} Signature;

static const Signature SIGNATURES[] = {
    {"abs", "x", "n", FUNCTION_ABS, TYPE_INT, false},
    {"sqrt", "x", "f", FUNCTION_SQRT, TYPE_FLOAT, false},
    {"exp", "x", "f", FUNCTION_EXP, TYPE_FLOAT, false},
    {"log", "x", "f", FUNCTION_LOG, TYPE_FLOAT, false},
    {"sin", "x", "f", FUNCTION_SIN, TYPE_FLOAT, false},
    {"cos", "x", "f", FUNCTION_COS, TYPE_FLOAT, false},
    {"atan2", "y, x", "ff", FUNCTION_ATAN2, TYPE_FLOAT, false},
    {"tan", "x", "f", FUNCTION_TAN, TYPE_FLOAT, false},
    {"tanh", "x", "f", FUNCTION_TANH, TYPE_FLOAT, false},
    {"log10", "x", "f", FUNCTION_LOG10, TYPE_FLOAT, false},
    {"lgamma", "x", "f", FUNCTION_LGAMMA, TYPE_FLOAT, false},
    {"hypot", "x, y", "ff", FUNCTION_HYPOT, TYPE_FLOAT, false},
    {"floor", "x", "n", FUNCTION_FLOOR, TYPE_INT, false},
    {"ceil", "x", "n", FUNCTION_CEIL, TYPE_INT, false},
    {"round", "x", "n", FUNCTION_ROUND, TYPE_INT, false},
    {"int", "x", "n", FUNCTION_INT, TYPE_INT, false},
    {"random", "", "", FUNCTION_RANDOM, TYPE_FLOAT, true},
    {"chance", "p", "f", FUNCTION_CHANCE, TYPE_BOOL, true},
    {"uniform", "a, b", "ff", FUNCTION_UNIFORM, TYPE_FLOAT, true},
    {"uniform_int", "a, b", "ii", FUNCTION_UNIFORM_INT, TYPE_INT, true},
    {"normal", "mean, sd", "ff", FUNCTION_NORMAL, TYPE_FLOAT, true},
    {"lognormal", "mu, sigma", "ff", FUNCTION_LOGNORMAL, TYPE_FLOAT, true},
    {"exponential", "mean", "f", FUNCTION_EXPONENTIAL, TYPE_FLOAT, true},
    {"gamma_dist", "shape, scale", "ff", FUNCTION_GAMMA, TYPE_FLOAT, true},
    {"weibull", "shape, scale", "ff", FUNCTION_WEIBULL, TYPE_FLOAT, true},
    {"triangular", "lo, mode, hi", "fff", FUNCTION_TRIANGULAR, TYPE_FLOAT, true},
    {"beta_dist", "a, b", "ff", FUNCTION_BETA, TYPE_FLOAT, true},
    {"pareto", "shape, least", "ff", FUNCTION_PARETO, TYPE_FLOAT, true},
    {"negative_binomial", "mean, k", "ff", FUNCTION_NEGATIVE_BINOMIAL, TYPE_INT, true},
    {"poisson", "mean", "f", FUNCTION_POISSON, TYPE_INT, true},
    {"binomial", "n, p", "if", FUNCTION_BINOMIAL, TYPE_INT, true},
    {"geometric", "mean", "f", FUNCTION_GEOMETRIC, TYPE_INT, true},
};

/* The names that other languages give to our functions, for suggestions. */
static const struct {
    const char *theirs, *ours;
} SYNONYMS[] = {
    {"len", "count"},        {"length", "count"},        {"size", "count"},
    {"choice", "pick"},      {"one_of", "pick"},         {"avg", "mean"},
    {"average", "mean"},     {"randint", "uniform_int"}, {"rand", "random"},
    {"gauss", "normal"},     {"gamma", "gamma_dist"},    {"ln", "log"},
    {"bernoulli", "chance"}, {"pow", "x ** y"},          {"beta", "beta_dist"},
    {"sort", "sorted"},      {"shuffle", "shuffled"},    {"std", "sd"},
    {"stdev", "sd"},         {"clip", "clamp"},          {"n_of", "sample"},
};

/* Functions that the language lacks, with what to write. Suggesting the nearest name would mislead:
 * it is log for log2, and sin for sign. */
static const struct {
    const char *name, *recipe;
} RECIPES[] = {
    {"log2", "log(x) / log(2)"},
    {"log1p", "log(1 + x)"},
    {"expm1", "exp(x) - 1"},
    {"exp2", "2.0 ** x"},
    {"atan", "atan2(x, 1)"},
    {"asin", "atan2(x, sqrt(1 - x * x))"},
    {"acos", "atan2(sqrt(1 - x * x), x)"},
    {"sinh", "(exp(x) - exp(-x)) / 2"},
    {"cosh", "(exp(x) + exp(-x)) / 2"},
    {"sign", "(x > 0) - (x < 0)"},
    {"bool", "x != 0"},
};

orr_status check_arity(Checker *c, const Syntax *call, uint32_t count, const char *parameters)
{
    if (call->child_count == count)
        return ORR_OK;
    return refuse(c, call->at, "%s takes %u argument%s, not %u; write %s(%s)", call->name, count,
                  plural(count), call->child_count, call->name, parameters);
}

/* abs keeps its argument's type, and the four that make an int leave an int alone. */
static orr_status check_generic(Checker *c, const Syntax *argument, Expr expr, const char *what,
                                const Expr **result)
{
    TRY(check_value(c, argument, NULL, result));
    if (expr.index == FUNCTION_INT)
        TRY(expr_label_position(c, result));
    if (expr.index != FUNCTION_ABS)
        return expr_to_int(c, result, expr.index, what);
    TRY(expr_expect_number(c, *result, what));
    expr.args[0] = *result;
    if ((*result)->type.kind == TYPE_FLOAT)
        expr.type = FLOAT_TYPE;
    return expr_new(c, expr, result);
}

static orr_status check_function(Checker *c, const Syntax *call, const Signature *signature,
                                 const Expr **result)
{
    TRY(check_arity(c, call, (uint32_t)strlen(signature->types), signature->parameters));
    if (signature->draws)
        TRY(scope_draw(c, call));
    Phrase what = phrase_of("an argument of %s(%s)", signature->name, signature->parameters);
    Expr expr = {EXPR_CALL, {signature->result, {0}}, call->at, .index = signature->function};
    if (signature->types[0] == 'n')
        return check_generic(c, call->first, expr, what.text, result);
    size_t i = 0;
    for (const Syntax *child = call->first; child; child = child->next, i++)
        TRY(check_as(c, child, signature->types[i] == 'i' ? INT_TYPE : FLOAT_TYPE, what.text,
                     &expr.args[i]));
    return expr_new(c, expr, result);
}

/* Replaces `*result` by its min or max with one more argument. */
static orr_status fold_extreme(Checker *c, const Syntax *call, Function function,
                               const Syntax *argument, const Expr **result)
{
    Expr expr = {EXPR_CALL, .at = call->at, .index = function, .args = {*result}};
    TRY(check_value(c, argument, NULL, &expr.args[1]));
    TRY(expr_promote(c, &expr.args[0], &expr.args[1],
                     "each of several arguments of min, max or clamp", &expr.type));
    return expr_new(c, expr, result);
}

static orr_status check_min_max(Checker *c, const Syntax *call, Function function,
                                const Expr **result)
{
    TRY(check_value(c, call->first, NULL, result));
    for (const Syntax *child = call->first->next; child; child = child->next)
        TRY(fold_extreme(c, call, function, child, result));
    return ORR_OK;
}

/* clamp(x, lo, hi) is min(max(x, lo), hi). */
static orr_status check_clamp(Checker *c, const Syntax *call, const Expr **result)
{
    TRY(check_arity(c, call, 3, "x, lo, hi"));
    TRY(check_value(c, call->first, NULL, result));
    TRY(fold_extreme(c, call, FUNCTION_MAX, call->first->next, result));
    return fold_extreme(c, call, FUNCTION_MIN, call->last, result);
}

static orr_status refuse_function(Checker *c, const Syntax *call)
{
    if (is_statement_function(call->name))
        return refuse(c, call->at,
                      "%s is an action, and cannot stand inside an expression; to keep a popped "
                      "value, write 'let v = pop_first(l)'",
                      call->name);
    for (size_t i = 0; i < LENGTH_OF(SYNONYMS); i++)
        if (strcmp(call->name, SYNONYMS[i].theirs) == 0)
            return refuse(c, call->at, "unknown function '%s'; did you mean '%s'?", call->name,
                          SYNONYMS[i].ours);
    for (size_t i = 0; i < LENGTH_OF(RECIPES); i++)
        if (strcmp(call->name, RECIPES[i].name) == 0)
            return refuse(c, call->at, "unknown function '%s'; write %s", call->name,
                          RECIPES[i].recipe);
    Suggestion suggestion = {.typed = call->name};
    for (size_t i = 0; i < LENGTH_OF(AGGREGATE_NAMES); i++)
        suggestion_offer(&suggestion, AGGREGATE_NAMES[i]);
    for (size_t i = 0; i < LENGTH_OF(SIGNATURES); i++)
        suggestion_offer(&suggestion, SIGNATURES[i].name);
    offer_functions(c, &suggestion);
    offer_collection_functions(&suggestion);
    suggestion_offer(&suggestion, "clamp");
    suggestion_offer(&suggestion, "entered");
    offer_space_functions(&suggestion);
    suggestion_offer(&suggestion, "float");
    suggestion_offer(&suggestion, "range");
    return refuse(c, call->at, "unknown function '%s'%s", call->name, suggestion_text(&suggestion));
}

orr_status check_call(Checker *c, const Syntax *call, const Expr **result)
{
    for (size_t i = 0; i < LENGTH_OF(SIGNATURES); i++)
        if (strcmp(call->name, SIGNATURES[i].name) == 0)
            return check_function(c, call, &SIGNATURES[i], result);
    for (size_t i = 0; i < LENGTH_OF(AGGREGATE_NAMES); i++) {
        if (strcmp(call->name, AGGREGATE_NAMES[i]) != 0)
            continue;
        if (call->child_count > 1 && (i == AGGREGATE_MIN || i == AGGREGATE_MAX))
            return check_min_max(c, call, i == AGGREGATE_MIN ? FUNCTION_MIN : FUNCTION_MAX, result);
        return check_aggregate(c, call, (Aggregate)i, result);
    }
    if (strcmp(call->name, "clamp") == 0)
        return check_clamp(c, call, result);
    if (strcmp(call->name, "entered") == 0)
        return check_entered(c, call, result);
    if (strcmp(call->name, "float") != 0)
        return refuse_function(c, call);
    TRY(check_arity(c, call, 1, "x"));
    return check_as(c, call->first, FLOAT_TYPE, "the argument of float(x)", result);
}

orr_status check_range(Checker *c, const Syntax *call, Collection *range)
{
    const char *what = "a bound of range";
    *range = (Collection){COLLECTION_RANGE, call->at, .member = INT_TYPE};
    if (call->child_count == 1) {
        TRY(expr_int(c, 0, call->at, &range->args[0]));
    } else {
        TRY(check_arity(c, call, 2, "a, b) or range(n"));
        TRY(check_as(c, call->first, INT_TYPE, what, &range->args[0]));
    }
    return check_as(c, call->last, INT_TYPE, what, &range->args[1]);
}
