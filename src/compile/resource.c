#include "compile/resource.h"

#include <string.h>

#include "compile/function.h"

static orr_status name_after(Checker *c, const char *resource, const char *suffix,
                             const char **name)
{
    return checker_copy_text(c, phrase_of("%s_%s", resource, suffix).text, name);
}

/* The tally gets no symbol, so a `record` under its name is refused as a clash of columns. */
static orr_status declare_tally(Checker *c, Resource *resource, Position at)
{
    TallyDecl tally = {.at = at, .machine = resource->machine};
    TRY(checker_expect_room(c, c->tallies.count, "tallies", at));
    TRY(name_after(c, resource->name, "wait", &tally.name));
    resource->tally = (uint32_t)c->tallies.count;
    return APPEND(c, &c->tallies, tally);
}

static orr_status read_options(Checker *c, const YamlNode *node, Resource *resource,
                               ResourceDecl *declared)
{
    static const char *const KEYS[] = {"capacity", "preempt", NULL};
    Phrase what = phrase_of("the resource '%s'", resource->name);
    declared->capacity = node;
    if (node->kind != YAML_MAP && !node_is_empty(node))
        return ORR_OK;
    TRY(node_check_keys(node, KEYS, what.text, c->error));
    TRY(node_require(node, "capacity", what.text, &declared->capacity, c->error));
    return node_bool(node_get(node, "preempt"), "'preempt'", &resource->preempts, c->error);
}

static orr_status declare_resource(Checker *c, const YamlEntry *entry, uint32_t owner)
{
    uint32_t number = c->model->resources.count++;
    Resource *resource = &c->resources->items[number];
    ResourceDecl *declared = &c->resources->declared[number];
    *resource = (Resource){.owner = owner, .machine = owner == NO_OWNER ? 0 : owner};
    *declared = (ResourceDecl){entry->key->at, .holder = NO_INDEX, .other_holder = NO_INDEX};
    TRY(read_name(c, entry->key, "a resource", &resource->name));
    const Symbol *other = symbols_find(&c->symbols, NAMESPACE_RESOURCE, 0, resource->name);
    if (other)
        return refuse(c, declared->at,
                      "there is a resource '%s' already (line %u), and results are named after "
                      "it; rename this one",
                      resource->name, other->at.line);
    TRY(symbols_add(&c->symbols,
                    (Symbol){NAMESPACE_RESOURCE, 0, resource->name, .index = number, declared->at},
                    c->error));
    TRY(read_options(c, entry->value, resource, declared));
    return declare_tally(c, resource, declared->at);
}

static orr_status declare_all_in(Checker *c, const YamlNode *holder, uint32_t owner)
{
    const YamlNode *map = node_get(holder, "resources");
    if (!map)
        return ORR_OK;
    if (owner != NO_OWNER)
        c->resources->machines[owner] = (MachineResources){.first_owned = c->model->resources.count,
                                                           .owned_count = (uint32_t)map->count};
    for (size_t i = 0; i < map->count; i++)
        TRY(declare_resource(c, &map->entries[i], owner));
    return ORR_OK;
}

static orr_status count_resources(Checker *c, const YamlNode *holder, size_t *count)
{
    const YamlNode *map = node_get(holder, "resources");
    if (!map)
        return ORR_OK;
    *count += map->count;
    return node_expect(map, YAML_MAP, "'resources', as in {bed: 25},", c->error);
}

static orr_status allocate_tables(Checker *c, size_t count)
{
    TRY(TREE_NEW(c, c->resources, 1));
    ResourceTables *tables = c->resources;
    TRY(MODEL_NEW(c, tables->items, count));
    TRY(TREE_NEW(c, tables->declared, count));
    TRY(MODEL_NEW(c, tables->states, c->states.count));
    TRY(MODEL_NEW(c, tables->machines, c->model->schema.machine_count));
    c->model->resources =
        (Resources){tables->items, .states = tables->states, .machines = tables->machines};
    return ORR_OK;
}

orr_status declare_resources(Checker *c, const YamlNode *root)
{
    uint32_t machine_count = c->model->schema.machine_count;
    size_t count = 0;
    TRY(count_resources(c, root, &count));
    for (uint32_t i = 0; i < machine_count; i++)
        TRY(count_resources(c, c->machine_nodes[i].value, &count));
    TRY(allocate_tables(c, count));
    TRY(declare_all_in(c, root, NO_OWNER));
    for (uint32_t i = 0; i < machine_count; i++)
        TRY(declare_all_in(c, c->machine_nodes[i].value, i));
    return declare_holds(c);
}

static orr_status check_capacity(Checker *c, uint32_t number, const Expr **code)
{
    Resource *resource = &c->resources->items[number];
    const ResourceDecl *declared = &c->resources->declared[number];
    scope_enter(c, resource->owner == NO_OWNER ? SCOPE_OBSERVER : SCOPE_ENTITY, resource->machine);
    TRY(read_as(c, declared->capacity, INT_TYPE, "a capacity", code));
    if ((*code)->kind == EXPR_LITERAL && (*code)->value.i < 0)
        return refuse(c, declared->capacity->at, "a capacity must be at least 0");
    resource->varies = (*code)->kind != EXPR_LITERAL && (*code)->kind != EXPR_PARAM;
    if (resource->owner != NO_OWNER)
        c->resources->machines[resource->owner].owns_varying |= resource->varies;
    if (declared->holder != NO_INDEX)
        return ORR_OK;
    return checker_warn(c, declared->at, "no state has '%s' in its 'hold', so it is never used",
                        resource->name);
}

orr_status check_capacities(Checker *c)
{
    const Expr **code;
    TRY(TREE_NEW(c, code, c->model->resources.count));
    c->tree.capacities = code;
    for (uint32_t i = 0; i < c->model->resources.count; i++)
        TRY(check_capacity(c, i, &code[i]));
    return ORR_OK;
}

orr_status find_resource(Checker *c, const Syntax *syntax, uint32_t *resource)
{
    if (syntax->kind != SYNTAX_NAME && syntax->kind != SYNTAX_MEMBER)
        return refuse(c, syntax->at,
                      "name one resource here, as in 'line' or 'ward.bed'; to choose among "
                      "owners, write as in '(east if urgent else west).bed'");
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_RESOURCE, 0, syntax->name);
    if (known) {
        *resource = known->index;
        return ORR_OK;
    }
    Suggestion suggestion = {.typed = syntax->name};
    symbols_offer(&c->symbols, NAMESPACE_RESOURCE, 0, &suggestion);
    return refuse(c, syntax->at, "'%s' is not declared under 'resources'%s", syntax->name,
                  suggestion_text(&suggestion));
}

orr_status check_resource(Checker *c, const Syntax *syntax, uint32_t *resource, const Expr **owner)
{
    TRY(find_resource(c, syntax, resource));
    const Resource *about = &c->resources->items[*resource];
    TRY(scope_read(c, about->machine, syntax->at));
    if (about->owner == NO_OWNER && syntax->kind == SYNTAX_MEMBER)
        return refuse(c, syntax->at, "'%s' has no owner; write its bare name", about->name);
    if (about->owner == NO_OWNER)
        return expr_int(c, 0, syntax->at, owner);
    if (syntax->kind == SYNTAX_MEMBER)
        return check_as(c, syntax->first, ENTITY_TYPE(about->owner),
                        phrase_of("the owner of '%s'", about->name).text, owner);
    if (scope_has_self(c) && c->scope.machine == about->owner)
        return expr_new(c, (Expr){EXPR_SELF, ENTITY_TYPE(about->owner), .at = syntax->at}, owner);
    const char *machine = c->machines[about->owner].name;
    return refuse(c, syntax->at,
                  "each %s has its own '%s'; say whose, through a reference or as in %s[0].%s",
                  machine, about->name, machine, about->name);
}

static bool is_call_of(const Checker *c, const Syntax *syntax, const char *name)
{
    return syntax->kind == SYNTAX_CALL && strcmp(syntax->name, name) == 0 &&
           !function_find(c, syntax);
}

static bool lists_claimants(const Checker *c, const Syntax *syntax)
{
    return is_call_of(c, syntax, "holders") || is_call_of(c, syntax, "waiters");
}

static bool is_held_by_several(const Checker *c, const Syntax *resource)
{
    if (!resource || (resource->kind != SYNTAX_NAME && resource->kind != SYNTAX_MEMBER))
        return false;
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_RESOURCE, 0, resource->name);
    return known && c->resources->declared[known->index].other_holder != NO_INDEX;
}

bool is_resource_call(const Checker *c, const Syntax *call)
{
    return lists_claimants(c, call) ||
           (is_call_of(c, call, "count") && call->child_count == 1 &&
            lists_claimants(c, call->first) && is_held_by_several(c, call->first->first));
}

static orr_status check_claimants(Checker *c, const Syntax *call, Collection *claimants)
{
    *claimants = (Collection){
        is_call_of(c, call, "holders") ? COLLECTION_HOLDERS : COLLECTION_WAITERS, .at = call->at};
    TRY(check_arity(c, call, 1, "resource"));
    TRY(check_resource(c, call->first, &claimants->index, &claimants->args[0]));
    uint32_t holder = c->resources->declared[claimants->index].holder;
    claimants->member =
        ENTITY_TYPE(holder == NO_INDEX ? c->resources->items[claimants->index].machine : holder);
    return ORR_OK;
}

/* A count is checked here because it alone does not need the members to be of one machine. */
orr_status check_resource_call(Checker *c, const Syntax *call, Term *term)
{
    if (!lists_claimants(c, call)) {
        Generator *members;
        TRY(TREE_NEW(c, members, 1));
        TRY(check_claimants(c, call->first, &members->over));
        return expr_new(
            c, (Expr){EXPR_AGGREGATE, INT_TYPE, call->at, AGGREGATE_COUNT, .generator = members},
            &term->value);
    }
    term->is_collection = true;
    TRY(check_claimants(c, call, &term->collection));
    const ResourceDecl *declared = &c->resources->declared[term->collection.index];
    if (declared->other_holder == NO_INDEX)
        return ORR_OK;
    return refuse(c, call->at,
                  "both %s and %s hold this resource, and a collection is of one machine; only "
                  "count(%s(...)) can be asked",
                  c->machines[declared->holder].name, c->machines[declared->other_holder].name,
                  call->name);
}

orr_status resource_average(Checker *c, uint32_t number, ResourceAverage *average)
{
    uint32_t index = number / AVERAGES_PER_RESOURCE;
    bool of_queue = number % AVERAGES_PER_RESOURCE;
    const Resource *resource = &c->resources->items[index];
    Expr total = {of_queue ? EXPR_TOTAL_WAITING : EXPR_TOTAL_IN_USE, INT_TYPE,
                  c->resources->declared[index].at, .index = index};
    average->machine = resource->machine;
    TRY(name_after(c, resource->name, of_queue ? "queue" : "in_use", &average->name));
    TRY(expr_new(c, total, &average->code));
    return expr_convert(c, &average->code, FLOAT_TYPE, average->name);
}
