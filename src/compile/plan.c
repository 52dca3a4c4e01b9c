/* The planner: partitions by union-find, and the cycles of spawns and of handlers. */
#include "compile/plan.h"

#include <math.h>

#include "compile/checker.h"

enum { NAMED_IN_CYCLE = 6 };

orr_status coupling_init(Checker *c)
{
    uint32_t count = c->model->schema.machine_count;
    TRY(TREE_NEW(c, c->coupling.parents, count));
    for (uint32_t i = 0; i < count; i++)
        c->coupling.parents[i] = i;
    return MODEL_NEW(c, c->coupling.coupled, count);
}

void coupling_free(Coupling *coupling)
{
    array_free(&coupling->spawns);
    array_free(&coupling->maybe_instant_sends);
    array_free(&coupling->instant_sends);
}

static uint32_t find_root(Coupling *coupling, uint32_t machine)
{
    uint32_t *parents = coupling->parents;
    while (parents[machine] != machine)
        machine = parents[machine] = parents[parents[machine]];
    return machine;
}

/* The root of a group is its lowest machine, which keeps partitions in the order of the file. */
void coupling_join(Coupling *coupling, uint32_t one, uint32_t other)
{
    coupling->coupled[one] = coupling->coupled[other] = true;
    one = find_root(coupling, one);
    other = find_root(coupling, other);
    coupling->parents[one < other ? other : one] = one < other ? one : other;
}

static double least_value(const Expr *expr);

static double least_result(const Expr *call)
{
    switch ((Function)call->index) {
    case FUNCTION_GEOMETRIC: return 1;
    case FUNCTION_MIN: return fmin(least_value(call->args[0]), least_value(call->args[1]));
    case FUNCTION_MAX: return fmax(least_value(call->args[0]), least_value(call->args[1]));
    case FUNCTION_UNIFORM:
    case FUNCTION_UNIFORM_INT:
    case FUNCTION_TRIANGULAR: return least_value(call->args[0]);
    case FUNCTION_FLOOR:
    case FUNCTION_CEIL:
    case FUNCTION_ROUND:
    case FUNCTION_INT: return floor(least_value(call->args[0]));
    case FUNCTION_TAN:
    case FUNCTION_TANH:
    case FUNCTION_LOG10:
    case FUNCTION_LGAMMA:
    case FUNCTION_LOG:
    case FUNCTION_SIN:
    case FUNCTION_COS:
    case FUNCTION_ATAN2:
    case FUNCTION_NORMAL: return -INFINITY;
    default: return 0;
    }
}

/* Returns a lower bound of a number that holds for any params. */
static double least_value(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LITERAL: return expr->type.kind == TYPE_FLOAT ? expr->value.f : (double)expr->value.i;
    case EXPR_TURN:
    case EXPR_ID: return 0;
    case EXPR_DURATION:
    case EXPR_FUNCTION:
    case EXPR_TO_FLOAT: return least_value(expr->args[0]);
    case EXPR_ADD: return least_value(expr->args[0]) + least_value(expr->args[1]);
    case EXPR_IF: return fmin(least_value(expr->args[1]), least_value(expr->args[2]));
    case EXPR_CALL: return least_result(expr);
    case EXPR_MULTIPLY: {
        double left = least_value(expr->args[0]), right = least_value(expr->args[1]);
        return left >= 0 && right >= 0 ? left * right : -INFINITY;
    }
    default: return expr->type.kind == TYPE_BOOL ? 0 : -INFINITY;
    }
}

orr_status coupling_send(Coupling *coupling, Arc arc, const Expr *delay, Error *error)
{
    if (delay && least_value(delay) >= 0.5) /* it rounds to 1 */
        return ORR_OK;
    if (delay && delay->kind == EXPR_DURATION)
        delay = delay->args[0];
    bool instant = !delay || delay->kind == EXPR_LITERAL;
    if (!array_push(&coupling->maybe_instant_sends, arc) ||
        (instant && !array_push(&coupling->instant_sends, arc)))
        return error_no_memory(error);
    return ORR_OK;
}

static void number_partitions(Checker *c)
{
    Model *model = c->model;
    Machine *machines = c->machines;
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        uint32_t root = c->tree.stop_when ? 0 : find_root(&c->coupling, i);
        machines[i].partition = root == i ? model->partition_count++ : machines[root].partition;
    }
    for (uint32_t i = 0; i < model->observers.result_count; i++)
        c->results[i].partition = machines[c->results[i].partition].partition;
    for (uint32_t i = 0; i < model->observers.series_count; i++)
        c->series[i].partition = machines[c->series[i].partition].partition;
    for (uint32_t i = 0; i < model->observers.invariant_count; i++)
        c->invariants[i].partition = machines[c->invariants[i].partition].partition;
}

/* Names the first few members of a cycle: inboxes if `inbox_names` is given, and otherwise
 * machines. */
static Phrase cycle_phrase(const Checker *c, const Cycle *cycle, const InboxName *inbox_names)
{
    Phrase list = {""};
    for (uint32_t i = 0; i < cycle->node_count && i < NAMED_IN_CYCLE; i++) {
        uint32_t node = cycle->nodes[i];
        phrase_append(&list, "%s", i ? ", " : "");
        if (inbox_names)
            phrase_append(&list, "'%s' to ", inbox_names[node].message);
        phrase_append(&list, "%s",
                      c->machines[inbox_names ? inbox_names[node].machine : node].name);
    }
    if (cycle->node_count > NAMED_IN_CYCLE)
        phrase_append(&list, " and more");
    return list;
}

static orr_status check_spawn_cycles(Checker *c, Plan *plan)
{
    uint32_t machine_count = c->model->schema.machine_count;
    Arc *arcs = c->coupling.spawns.items;
    TRY(graph_find_cycles(machine_count, arcs, c->coupling.spawns.count, &c->model->arena,
                          &plan->spawn_cycles, c->error));
    /* A cycle that remains when the machines with a `max_count` are taken out has no cap. */
    size_t uncapped = 0;
    for (size_t i = 0; i < c->coupling.spawns.count; i++)
        if (!c->populations[arcs[i].to].max_count)
            arcs[uncapped++] = arcs[i];
    Cycles endless;
    TRY(graph_find_cycles(machine_count, arcs, uncapped, &c->scratch, &endless, c->error));
    if (endless.count == 0)
        return ORR_OK;
    return refuse(c, endless.items[0].at,
                  "this spawn is on a cycle (%s) that could grow without end; give a machine on it "
                  "a 'max_count'",
                  cycle_phrase(c, &endless.items[0], NULL).text);
}

static orr_status watch_routes(Checker *c, const Cycles *cycles)
{
    bool *watched;
    uint32_t *first_routes; /* by inbox, plus 1 */
    TRY(TREE_NEW(c, watched, c->inboxes.count));
    TRY(TREE_NEW(c, first_routes, c->inboxes.count));
    for (uint32_t i = 0; i < cycles->count; i++)
        for (uint32_t k = 0; k < cycles->items[i].node_count; k++)
            watched[cycles->items[i].nodes[k]] = true;
    for (uint32_t i = 0; i < c->routes.count; i++) {
        Route *route = &c->routes.items[i];
        const Symbol *inbox =
            symbols_find(&c->symbols, NAMESPACE_INBOX, route->recipient, route->name);
        route->watched = inbox && watched[inbox->index];
        if (!route->watched)
            continue;
        if (first_routes[inbox->index] == 0)
            first_routes[inbox->index] = i + 1;
        c->route_code.items[i].first_with_same_inbox = first_routes[inbox->index] - 1;
    }
    return ORR_OK;
}

static orr_status check_handler_cycles(Checker *c, Plan *plan)
{
    const Coupling *coupling = &c->coupling;
    uint32_t count = (uint32_t)c->inboxes.count;
    InboxName *inbox_names;
    TRY(MODEL_NEW(c, inbox_names, count));
    for (uint32_t i = 0; i < count; i++) {
        const Inbox *inbox = &c->inboxes.items[i];
        inbox_names[i] = (InboxName){inbox->machine, c->messages.items[inbox->message].name};
    }
    plan->inbox_names = inbox_names;
    Cycles watched;
    TRY(graph_find_cycles(count, coupling->maybe_instant_sends.items,
                          coupling->maybe_instant_sends.count, &c->scratch, &watched, c->error));
    TRY(graph_find_cycles(count, coupling->instant_sends.items, coupling->instant_sends.count,
                          &c->model->arena, &plan->message_cycles, c->error));
    for (uint32_t i = 0; i < plan->message_cycles.count; i++) {
        const Cycle *cycle = &plan->message_cycles.items[i];
        TRY(checker_warn(c, cycle->at,
                         "this message is on a cycle of handlers with no delay (%s), which may go "
                         "round within one turn until 'message_cascade_depth' cuts it; a 'delay' "
                         "of 1 or more would break it",
                         cycle_phrase(c, cycle, inbox_names).text));
    }
    return watch_routes(c, &watched);
}

orr_status plan_scenario(Checker *c)
{
    Plan *plan;
    TRY(MODEL_NEW(c, plan, 1));
    plan->coupled = c->coupling.coupled;
    plan->has_stop_when = c->tree.stop_when != NULL;
    c->model->plan = plan;
    number_partitions(c);
    TRY(check_spawn_cycles(c, plan));
    return check_handler_cycles(c, plan);
}
