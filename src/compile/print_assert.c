/* The actions that help to find a mistake in a model: `print` and `assert`. */
#include <string.h>

#include "compile/collection.h"

static orr_status check_item(Checker *c, const Syntax *syntax, Argument *item)
{
    if (syntax->kind == SYNTAX_TEXT) {
        item->text = syntax->name;
        return strpbrk(item->text, "\r\n") ? refuse(c, syntax->at, "this text must be one line")
                                           : ORR_OK;
    }
    Term term;
    TRY(check_term(c, syntax, NULL, &term));
    bool shows_members = !term.value || (term.is_collection && term.value->type.kind == TYPE_ROW);
    if ((shows_members ? term.collection.member : term.value->type).kind == TYPE_ROW)
        return refuse(c, syntax->at, "a table's rows cannot be shown whole; show their columns");
    if (shows_members)
        return collection_keep(c, &term.collection, &item->collection);
    item->value = term.value;
    return ORR_OK;
}

/* Items may not draw, so that adding or removing a print leaves the run as it was. */
static orr_status check_items(Checker *c, const Syntax *first, uint32_t count, Action *action)
{
    Argument *items;
    TRY(TREE_NEW(c, items, count));
    action->arguments = items;
    action->argument_count = count;
    bool was_reporting = c->scope.in_report;
    c->scope.in_report = true;
    orr_status status = ORR_OK;
    for (const Syntax *item = first; item && status == ORR_OK; item = item->next)
        status = check_item(c, item, items++);
    c->scope.in_report = was_reporting;
    return status;
}

orr_status check_print(Checker *c, const Syntax *call, Action *action)
{
    return check_items(c, call->first, call->child_count, action);
}

orr_status check_assert(Checker *c, const Syntax *call, Action *action)
{
    if (call->child_count == 0)
        return refuse(c, call->at,
                      "write assert(CONDITION) or assert(CONDITION, \"text\", value, ...)");
    TRY(check_as(c, call->first, BOOL_TYPE, "what is asserted", &action->value));
    return check_items(c, call->first->next, call->child_count - 1, action);
}

orr_status assert_shows_source(Checker *c, const char *source, Action *action)
{
    Syntax shown = {SYNTAX_TEXT, action->at,
                    .name = arena_text(&c->scratch, source, strcspn(source, "\r\n"))};
    return shown.name ? check_items(c, &shown, 1, action) : error_no_memory(c->error);
}
