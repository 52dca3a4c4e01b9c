/* How a result reads other measures: `peak`, `attack[18]`, `series.ill` and `series.ill[F]`.
 *
 * These names are looked up last, so they take nothing away from a scenario's own. */
#include <string.h>

#include "compile/enum.h"
#include "compile/measure.h"

/* A tally's result may exist both overall and by group, so those have a namespace each. */
static uint32_t owner_of(bool is_series, bool is_grouped)
{
    return 2 * is_series + is_grouped;
}

static const MeasureDecl *find_measure(const Checker *c, const char *name, bool is_series,
                                       bool is_grouped)
{
    const Symbol *symbol =
        symbols_find(&c->symbols, NAMESPACE_MEASURE, owner_of(is_series, is_grouped), name);
    return symbol ? &c->measures.items[symbol->index] : NULL;
}

bool is_series_name(const Checker *c, const char *name)
{
    return find_measure(c, name, true, false) || find_measure(c, name, true, true);
}

/* Two results of one name are refused later, as two columns of one name. */
orr_status declare_measure(Checker *c, MeasureDecl measure)
{
    uint32_t owner = owner_of(measure.is_series, measure.groups.key_count > 0);
    if (symbols_find(&c->symbols, NAMESPACE_MEASURE, owner, measure.name))
        return ORR_OK;
    Symbol symbol = {NAMESPACE_MEASURE, owner, measure.name, .index = (uint32_t)c->measures.count};
    TRY(APPEND(c, &c->measures, measure));
    return symbols_add(&c->symbols, symbol, c->error);
}

static bool is_free_name(Checker *c, const Syntax *syntax, const Type *hint)
{
    if (syntax->kind != SYNTAX_NAME || local_find(c, syntax->name) ||
        symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, syntax->name))
        return false;
    if (hint && hint->kind == TYPE_ENUM)
        return !enum_has_label(c, hint->enumeration, syntax->name);
    const Symbol *member =
        hint && hint->kind == TYPE_STATE
            ? symbols_find(&c->symbols, NAMESPACE_MEMBER, hint->machine, syntax->name)
            : NULL;
    return !member || member->kind != SYMBOL_STATE_NAME;
}

static bool is_series(Checker *c, const Syntax *syntax)
{
    return syntax->kind == SYNTAX_MEMBER && is_free_name(c, syntax->first, NULL) &&
           strcmp(syntax->first->name, "series") == 0;
}

/* The position of the label that the group in scope has for this key, or NO_INDEX. */
static uint32_t own_position(const Checker *c, const GroupKey *key)
{
    const GroupInScope *own = c->scope.group;
    const Grouping *groups = own ? &c->groupings.items[own->grouping] : NULL;
    for (uint32_t i = 0; groups && i < groups->key_count; i++)
        if (group_keys_equal(&groups->keys[i], key))
            return group_position(groups->keys, groups->key_count, own->number, i);
    return NO_INDEX;
}

/* Which of a measure's groups the group in scope lies in, or NO_INDEX if its `by` does not tell. */
static uint32_t own_group(const Checker *c, const Grouping *groups)
{
    uint32_t group = 0;
    for (uint32_t i = 0; i < groups->key_count; i++) {
        uint32_t position = own_position(c, &groups->keys[i]);
        if (position == NO_INDEX)
            return NO_INDEX;
        group = group * groups->keys[i].label_count + position;
    }
    return group;
}

/* Brackets hold labels, except after a series that needs none, where they hold a position. */
static bool takes_labels(Checker *c, const Syntax *name)
{
    bool of_series = is_series(c, name);
    if (!of_series && !is_free_name(c, name, NULL))
        return false;
    const MeasureDecl *grouped = find_measure(c, name->name, of_series, true);
    return grouped && (!of_series || own_group(c, &grouped->groups) == NO_INDEX);
}

bool names_measure(Checker *c, const Syntax *syntax, const Type *hint)
{
    if (c->scope.kind != SCOPE_OBSERVER)
        return false;
    if (syntax->kind == SYNTAX_INDEX)
        return takes_labels(c, syntax->first);
    return is_series(c, syntax) ||
           (is_free_name(c, syntax, hint) && (find_measure(c, syntax->name, false, false) ||
                                              find_measure(c, syntax->name, false, true)));
}

static orr_status check_bin(Checker *c, const Syntax *syntax, const GroupKey *key,
                            const Expr **position)
{
    bool is_negative = syntax->kind == SYNTAX_UNARY && syntax->op == TOKEN_MINUS;
    const Syntax *literal = is_negative ? syntax->first : syntax;
    double size = literal->scalar == SCALAR_FLOAT ? literal->value.f : (double)literal->value.i;
    for (uint32_t i = 0; literal->kind == SYNTAX_LITERAL && i < key->label_count; i++)
        if (key->bins[i] == (is_negative ? -size : size))
            return expr_int(c, i, syntax->at, position);
    return refuse(c, syntax->at, "name a bin of '%s' by its lower end, such as %s", key->name,
                  key->labels[key->label_count - 1]);
}

/* Adds `factor` times `term` to `*sum`. All are ints, or serve as ints. */
static orr_status add_multiple(Checker *c, const Expr **sum, int64_t factor, const Expr *term)
{
    Expr product = {EXPR_MULTIPLY, INT_TYPE, term->at, .args = {NULL, term}};
    Expr total = {EXPR_ADD, INT_TYPE, term->at, .args = {*sum}};
    TRY(expr_int(c, factor, term->at, &product.args[0]));
    TRY(expr_new(c, product, &total.args[1]));
    return expr_new(c, total, sum);
}

static orr_status check_group_label(Checker *c, const Syntax *label, const GroupKey *key,
                                    const Expr **position)
{
    if (key->bins)
        return check_bin(c, label, key, position);
    TRY(check_as(c, label, key->type, phrase_of("the label for '%s'", key->name).text, position));
    if (key->type.kind != TYPE_STATE)
        return ORR_OK;
    const Expr *state = *position;
    TRY(expr_int(c, -(int64_t)c->machines[key->type.machine].first_state, label->at, position));
    return add_multiple(c, position, 1, state);
}

static orr_status refuse_labels(Checker *c, const MeasureDecl *measure, Position at)
{
    Phrase example = {""};
    for (uint32_t i = 0; i < measure->groups.key_count; i++) {
        const GroupKey *key = &measure->groups.keys[i];
        const char *quote = key->type.kind == TYPE_ENUM ? "\"" : "";
        phrase_append(&example, "%s%s%s%s", i ? ", " : "", quote, key->labels[0], quote);
    }
    return refuse(c, at,
                  "'%s' is measured by group; name one, as in %s%s[%s], or give this result the "
                  "same 'by'",
                  measure->name, measure->is_series ? "series." : "", measure->name, example.text);
}

/* The number of the series or the result for the labels in the brackets. */
static orr_status number_by_labels(Checker *c, const MeasureDecl *measure, const Syntax *brackets,
                                   const Expr **number)
{
    if (brackets->child_count - 1 != measure->groups.key_count)
        return refuse_labels(c, measure, brackets->at);
    TRY(expr_int(c, measure->first, brackets->at, number));
    const GroupKey *key = measure->groups.keys;
    uint32_t stride = measure->stride * measure->groups.group_count;
    for (const Syntax *label = brackets->first->next; label; label = label->next, key++) {
        const Expr *position;
        stride /= key->label_count;
        TRY(check_group_label(c, label, key, &position));
        TRY(add_multiple(c, number, stride, position));
    }
    return ORR_OK;
}

static orr_status number_in_scope(Checker *c, const MeasureDecl *measure, Position at,
                                  const Expr **number)
{
    uint32_t group = own_group(c, &measure->groups);
    if (group == NO_INDEX)
        return refuse_labels(c, measure, at);
    if (measure->groups.key_count > 0)
        c->scope.group->is_read = true;
    return expr_int(c, measure->first + group * measure->stride, at, number);
}

static orr_status refuse_unknown_series(Checker *c, const Syntax *name)
{
    Suggestion suggestion = {.typed = name->name};
    symbols_offer(&c->symbols, NAMESPACE_MEASURE, owner_of(true, false), &suggestion);
    symbols_offer(&c->symbols, NAMESPACE_MEASURE, owner_of(true, true), &suggestion);
    return refuse(c, name->at, "there is no series '%s' under 'observe'%s", name->name,
                  suggestion_text(&suggestion));
}

static orr_status expect_readable(Checker *c, const MeasureDecl *measure, const Syntax *name)
{
    if (!c->scope.is_result)
        return refuse(c, name->at,
                      "'%s' is known only at the end of a run, so only 'results' can read it",
                      name->name);
    if (!measure)
        return refuse_unknown_series(c, name);
    if (!measure->is_series && measure->first >= c->scope.results_above &&
        measure->first < c->model->observers.final_count)
        return refuse(c, name->at, "a result can read only the results above it; move '%s' up",
                      name->name);
    return scope_read(c,
                      measure->is_series ? c->series[measure->first].partition
                                         : c->results[measure->first].partition,
                      name->at);
}

orr_status measure_term(Checker *c, const Syntax *syntax, Term *term)
{
    bool has_labels = syntax->kind == SYNTAX_INDEX;
    const Syntax *name = has_labels ? syntax->first : syntax;
    bool of_series = name->kind == SYNTAX_MEMBER;
    const MeasureDecl *measure = find_measure(c, name->name, of_series, has_labels);
    if (!measure)
        measure = find_measure(c, name->name, of_series, true);
    const Expr *number;
    TRY(expect_readable(c, measure, name));
    TRY(has_labels ? number_by_labels(c, measure, syntax, &number)
                   : number_in_scope(c, measure, name->at, &number));
    *term = (Term){.is_collection = of_series};
    if (of_series) {
        term->collection = (Collection){COLLECTION_SAMPLES, name->at, FLOAT_TYPE, .args = {number}};
        return ORR_OK;
    }
    Type type = {c->results[measure->first].type, {0}};
    return expr_new(c, (Expr){EXPR_RESULT, type, name->at, .args = {number}}, &term->value);
}
