/* Scopes: what the code being checked may read, and the stack of its locals.
 *
 * `let best = none` names no machine. Such a local stays unresolved, and the nodes that use it get
 * their type once an assignment or a read shows which machine it is. */
#include "compile/check_code.h"

#include <assert.h>
#include <string.h>

typedef struct UnresolvedUse {
    Expr expr;
    struct UnresolvedUse *next;
} UnresolvedUse;

void scope_enter(Checker *c, ScopeKind kind, uint32_t machine)
{
    c->scope = (Scope){.kind = kind, .machine = machine};
    c->local_count = 0;
}

bool scope_has_self(const Checker *c)
{
    return c->scope.kind != SCOPE_SETTING && c->scope.kind != SCOPE_OBSERVER;
}

orr_status scope_read(Checker *c, uint32_t machine, Position at)
{
    if (c->scope.kind == SCOPE_SETTING)
        return refuse(c, at, "this is worked out before the run, so it may use params alone");
    if (c->scope.kind == SCOPE_INITIAL_VALUE)
        return refuse(c, at,
                      "a field's initial value sees only params, id, turn, x, y and earlier "
                      "fields; set it in 'on_create' to read more");
    if (c->scope.machine == NO_INDEX)
        c->scope.machine = machine;
    if (machine != c->scope.machine)
        coupling_join(&c->coupling, c->scope.machine, machine);
    return ORR_OK;
}

orr_status scope_draw(Checker *c, const Syntax *call)
{
    if (c->scope.in_report)
        return refuse(c, call->at,
                      "%s draws at random, which would let a print or an assert change the run; "
                      "draw into a local first",
                      call->name);
    if (scope_has_self(c))
        return ORR_OK;
    if (c->scope.kind == SCOPE_SETTING)
        return refuse(c, call->at, "%s draws at random, but this may depend on params alone",
                      call->name);
    return refuse(c, call->at,
                  "%s draws at random, which 'observe' and 'stop_when' may not; draw into a "
                  "field, and read that",
                  call->name);
}

Local *local_find(Checker *c, const char *name)
{
    for (uint32_t i = c->scope.first_local; i < c->local_count; i++)
        if (strcmp(c->locals[i].name, name) == 0)
            return &c->locals[i];
    return NULL;
}

static orr_status expect_unused_local(Checker *c, const Syntax *name)
{
    const Local *other = local_find(c, name->name);
    if (other)
        return refuse(c, name->at,
                      "'%s' has two meanings: it is already a local (line %u); rename it, or "
                      "assign to it without 'let'",
                      name->name, other->at.line);
    /* A function may serve many machines, so its locals are free to hide their members. */
    return checker_expect_unused(
        c, scope_has_self(c) && !c->scope.expansion ? c->scope.machine : NO_INDEX,
        (Symbol){.name = name->name, .kind = SYMBOL_LOCAL, .at = name->at});
}

orr_status local_declare(Checker *c, const Syntax *name, Type type, uint32_t *number)
{
    bool hidden = !name->name;
    if (!hidden)
        TRY(expect_unused_local(c, name));
    if (c->local_count == LOCALS_MAX)
        return refuse(c, name->at, "too many locals: the limit is %d at once", LOCALS_MAX);
    *number = c->local_count++;
    c->locals[*number] = (Local){.name = hidden ? "" : name->name, .at = name->at, .type = type};
    if (c->tree.local_count < c->local_count)
        c->tree.local_count = c->local_count;
    return ORR_OK;
}

orr_status local_add_unresolved_use(Checker *c, Local *local, ExprKind kind, Position at,
                                    const Expr **use)
{
    UnresolvedUse *open;
    TRY(checker_count_node(c, at));
    TRY(TREE_NEW(c, open, 1));
    open->expr = (Expr){kind, local->type, at, (uint32_t)(local - c->locals), .value.i = -1};
    open->next = local->unresolved_uses;
    local->unresolved_uses = open;
    *use = &open->expr;
    return ORR_OK;
}

void local_resolve(Local *local, Type type)
{
    assert(local->type.kind == TYPE_ENTITY);
    local->type = type;
    for (UnresolvedUse *use = local->unresolved_uses; use; use = use->next)
        use->expr.type = type;
    local->unresolved_uses = NULL;
}

static bool has_member(const Checker *c, uint32_t machine, const char *member)
{
    return !member || symbols_find(&c->symbols, NAMESPACE_MEMBER, machine, member);
}

/* A wrong guess cannot change what the code means: a later assignment reveals it, and the scenario
 * is checked again. */
static uint32_t guess_machine(const Checker *c, const char *member)
{
    for (uint32_t i = c->local_count; i-- > 0;) {
        const Local *other = &c->locals[i];
        if (other->type.kind == TYPE_ENTITY && !other->unresolved_uses &&
            has_member(c, other->type.machine, member))
            return other->type.machine;
    }
    if (!has_member(c, c->scope.machine, member))
        for (uint32_t machine = 0; machine < c->model->schema.machine_count; machine++)
            if (has_member(c, machine, member))
                return machine;
    return c->scope.machine == NO_INDEX ? 0 : c->scope.machine;
}

void local_guess_machine(Checker *c, Local *local, const char *member)
{
    for (UnresolvedUse *use = local->unresolved_uses; use; use = use->next)
        use->expr.provisional = true;
    local_resolve(local, ENTITY_TYPE(guess_machine(c, member)));
}

orr_status scope_descend(Checker *c, Position at)
{
    if (c->scope.nesting == 3 * EXPRESSION_MAX_DEPTH)
        return refuse(c, at,
                      "with its functions expanded, this expression is past the depth limit of %d",
                      EXPRESSION_MAX_DEPTH);
    c->scope.nesting++;
    return ORR_OK;
}
