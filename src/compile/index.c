/* Square brackets after a collection: `l[i]`, `Machine[id]`, `Cell[x, y]`, `table[key]`. */
#include "compile/enum.h"
#include "compile/network.h"
#include "compile/table.h"

orr_status check_position(Checker *c, const Syntax *index, const Expr **result)
{
    TRY(check_value(c, index, &INT_TYPE, result));
    TRY(expr_label_position(c, result));
    return expr_convert(c, result, INT_TYPE, "an index");
}

static orr_status check_entity_index(Checker *c, const Syntax *syntax, Type type,
                                     const Expr **result)
{
    const Topology *grid = &c->populations[type.machine].topology;
    uint32_t count = syntax->child_count - 1;
    if (grid->has_depth && count != 1 && count != 3)
        return refuse(c, syntax->at, "this grid has depth, so write x, y, z in [...], or one id");
    if (!grid->has_depth && count != 1 && (count != 2 || grid->kind != TOPOLOGY_GRID))
        return refuse(c, syntax->at, "write one index in [...], or x, y for a machine on a grid");
    Expr expr = {count > 1 ? EXPR_CELL : EXPR_BY_ID, type, .at = syntax->at};
    const Expr **argument = expr.args;
    for (const Syntax *index = syntax->first->next; index; index = index->next)
        TRY(check_position(c, index, argument++));
    return expr_new(c, expr, result);
}

static orr_status check_member_at(Checker *c, const Collection *over, const Syntax *index,
                                  Position at, const Expr **result)
{
    if (over->kind == COLLECTION_ROWS && c->model->tables[over->index].lookup != LOOKUP_POSITION)
        return check_lookup(c, over->index, index, result);
    if (over->kind == COLLECTION_RANGE && over->member.kind == TYPE_ENUM &&
        index->kind == SYNTAX_TEXT)
        return check_text(c, index, &over->member, result);
    const Expr *position;
    if (over->kind == COLLECTION_LINKS) {
        TRY(check_value(c, index, NULL, &position));
        return check_link_to(c, over, position, at, result);
    }
    TRY(check_position(c, index, &position));
    if (over->kind == COLLECTION_LIST)
        return expr_new(
            c,
            (Expr){EXPR_ELEMENT, over->member, at, over->index, .args = {over->args[0], position}},
            result);
    Generator *members;
    TRY(TREE_NEW(c, members, 1));
    members->over = *over;
    return expr_new(c, (Expr){EXPR_AT, over->member, at, .args = {position}, .generator = members},
                    result);
}

/* `matrix[i, j]` is `matrix[i][j]`, so each index applies to what the one before it gave. */
orr_status check_index(Checker *c, const Syntax *syntax, Term *term)
{
    TRY(check_term(c, syntax->first, NULL, term));
    if (!term->is_collection || term->collection.kind == COLLECTION_STATE)
        return refuse(c, syntax->at,
                      "this takes no [...], as a machine, a table or a list does; of a state's "
                      "members, use first(), last() or pick()");
    Collection over = term->collection;
    *term = (Term){0};
    if (over.kind == COLLECTION_MACHINE)
        return check_entity_index(c, syntax, over.member, &term->value);
    for (const Syntax *index = syntax->first->next; index; index = index->next) {
        *term = (Term){0};
        TRY(check_member_at(c, &over, index, syntax->at, &term->value));
        term_offer_cells(c, term);
        if (!index->next)
            return ORR_OK;
        if (!term->is_collection)
            break;
        over = term->collection;
    }
    return refuse(c, syntax->at, "write one index in [...], or a row and a column for a matrix");
}
