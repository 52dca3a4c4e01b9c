/* Checks the code that reads and changes networks. */
#include "compile/network.h"

#include <string.h>

/* A network as code names it: `roads`, `town.roads`, or as two arguments `roads, town`. */
typedef struct NamedNetwork {
    uint32_t index;
    const Expr *owner;
} NamedNetwork;

static orr_status side_term(Checker *c, const Expr *owner, uint32_t side, Position at, Term *term)
{
    const Schema *schema = &c->model->schema;
    if (c->scope.kind == SCOPE_INITIAL_STATE)
        return refuse(c, at,
                      "links are made after the entities, so 'initial_state' cannot read them; "
                      "read them in 'on_create', and send a message to self to change state");
    *term = (Term){.is_collection = true,
                   .collection = {.kind = COLLECTION_LINKED,
                                  .at = at,
                                  .member = ENTITY_TYPE(side_other(schema, side)),
                                  .index = side,
                                  .args = {owner}}};
    return scope_read(c, side_owner(schema, side), at);
}

orr_status network_term(Checker *c, const Expr *owner, uint32_t network, Position at, Term *term)
{
    const Network *about = &c->networks[network];
    if (owner->type.machine != about->source)
        return refuse(
            c, at,
            "the links of '%s' go from %s to %s; for those that arrive here, write incoming(%s)",
            about->name, c->machines[about->source].name, c->machines[about->target].name,
            about->name);
    return side_term(c, owner, side_outgoing(network), at, term);
}

static orr_status refuse_network_name(Checker *c, const Syntax *call, const Syntax *name)
{
    const Schema *schema = &c->model->schema;
    if (schema->network_count == 0)
        return refuse(c, name->at,
                      "%s needs a network; declare one under 'networks', as in 'friends: {of: %s}'",
                      call->name,
                      c->machines[c->scope.machine == NO_INDEX ? 0 : c->scope.machine].name);
    return refuse(c, name->at, "%s needs a network, such as '%s'", call->name,
                  schema->networks[0].name);
}

static orr_status network_of_entity(Checker *c, const Syntax *call, const Syntax *name,
                                    const Expr *owner, NamedNetwork *named)
{
    Symbol member;
    if (owner->type.kind != TYPE_ENTITY || expr_is_none(owner))
        return refuse(c, owner->at, "only an entity has links, and this is %s",
                      expr_is_none(owner) ? "none" : type_phrase(c, owner->type).text);
    if (c->model->schema.network_count == 0 ||
        (name->kind != SYNTAX_NAME && name->kind != SYNTAX_MEMBER))
        return refuse_network_name(c, call, name);
    TRY(find_member(c, owner->type.machine, name->name, name->at, &member));
    *named = (NamedNetwork){member.index, owner};
    return member.kind == SYMBOL_NETWORK ? ORR_OK : refuse_network_name(c, call, name);
}

/* A function's parameter may stand for a network. */
static orr_status network_of_term(Checker *c, const Syntax *call, const Syntax *name,
                                  NamedNetwork *named)
{
    Term term;
    TRY(check_term(c, name, NULL, &term));
    const Collection *linked = &term.collection;
    if (!term.is_collection || linked->kind != COLLECTION_LINKED ||
        linked->index != side_outgoing(side_network(linked->index)))
        return refuse_network_name(c, call, name);
    *named = (NamedNetwork){side_network(linked->index), linked->args[0]};
    return ORR_OK;
}

/* `entity` is the second argument of `links` or `incoming`, or NULL. */
static orr_status read_network(Checker *c, const Syntax *call, const Syntax *entity,
                               NamedNetwork *named)
{
    const Syntax *name = call->first;
    const Expr *owner;
    if (entity && name->kind != SYNTAX_NAME)
        return refuse(c, entity->at, "write %s(network, e) or %s(e.network)", call->name,
                      call->name);
    if (entity || name->kind == SYNTAX_MEMBER)
        TRY(check_value(c, entity ? entity : name->first, NULL, &owner));
    else if (name->kind == SYNTAX_NAME && scope_has_self(c) && !local_find(c, name->name))
        TRY(expr_new(c, (Expr){EXPR_SELF, ENTITY_TYPE(c->scope.machine), .at = name->at}, &owner));
    else
        return network_of_term(c, call, name, named);
    return network_of_entity(c, call, name, owner, named);
}

static orr_status check_incoming(Checker *c, const Syntax *call, Term *term)
{
    NamedNetwork named;
    TRY(read_network(c, call, call->first->next, &named));
    Network *network = &c->networks[named.index];
    if (named.owner->type.machine != network->target)
        return refuse(c, call->at,
                      "the links of '%s' go from %s to %s, so none arrives here; write '%s' for "
                      "those that leave",
                      network->name, c->machines[network->source].name,
                      c->machines[network->target].name, network->name);
    network->reads_incoming = network->directed;
    return side_term(c, named.owner, side_incoming(&c->model->schema, named.index), call->at, term);
}

static orr_status check_links(Checker *c, const Syntax *call, Term *term)
{
    if (call->child_count == 1 && call->first->kind == SYNTAX_CALL) {
        TRY(check_term(c, call->first, NULL, term));
        if (!term->is_collection || term->collection.kind != COLLECTION_LINKED)
            return refuse_network_name(c, call, call->first);
    } else {
        NamedNetwork named;
        TRY(read_network(c, call, call->first->next, &named));
        TRY(network_term(c, named.owner, named.index, call->at, term));
    }
    term->collection.kind = COLLECTION_LINKS;
    term->collection.member = LINK_TYPE(term->collection.index);
    return ORR_OK;
}

bool is_network_function(const char *name)
{
    return strcmp(name, "incoming") == 0 || strcmp(name, "links") == 0;
}

orr_status check_network_call(Checker *c, const Syntax *call, Term *term)
{
    if (call->child_count != 2)
        TRY(check_arity(c, call, 1, "network"));
    return strcmp(call->name, "links") == 0 ? check_links(c, call, term)
                                            : check_incoming(c, call, term);
}

static orr_status find_link_field(Checker *c, uint32_t network, const Syntax *name, uint32_t *field)
{
    const Network *about = &c->networks[network];
    const LinkField *fields = c->model->schema.link_fields;
    Suggestion suggestion = {.typed = name->name};
    for (*field = about->first_field; *field < about->first_field + about->field_count; ++*field) {
        if (strcmp(fields[*field].name, name->name) == 0)
            return ORR_OK;
        suggestion_offer(&suggestion, fields[*field].name);
    }
    if (name->kind == SYNTAX_MEMBER &&
        symbols_find(&c->symbols, NAMESPACE_MEMBER, about->target, name->name))
        return refuse(
            c, name->at,
            "a link has no '%s'; for that of the entity at its far end, write '.other.%s'",
            name->name, name->name);
    if (name->kind == SYNTAX_MEMBER)
        suggestion_offer(&suggestion, "other");
    return refuse(c, name->at, "the network '%s' has no '%s' among its 'fields'%s", about->name,
                  name->name, suggestion_text(&suggestion));
}

orr_status check_link_member(Checker *c, const Expr *link, const Syntax *member,
                             const Expr **result)
{
    const Schema *schema = &c->model->schema;
    Expr expr = {EXPR_LINK_OTHER, ENTITY_TYPE(side_other(schema, link->type.side)), member->at,
                 .args = {link}};
    if (strcmp(member->name, "other") != 0) {
        TRY(find_link_field(c, side_network(link->type.side), member, &expr.index));
        expr.kind = EXPR_LINK_FIELD;
        expr.type = schema->link_fields[expr.index].type;
    }
    return expr_new(c, expr, result);
}

orr_status check_link_to(Checker *c, const Collection *links, const Expr *other, Position at,
                         const Expr **result)
{
    TRY(expr_convert(c, &other, ENTITY_TYPE(side_other(&c->model->schema, links->index)),
                     "the far end of a link"));
    return expr_new(
        c, (Expr){EXPR_FIND_LINK, LINK_TYPE(links->index), at, .args = {links->args[0], other}},
        result);
}

bool is_link_search(const Collection *over, const Expr *sought)
{
    return over->kind == COLLECTION_LINKED && sought->type.kind == TYPE_ENTITY;
}

orr_status check_is_linked(Checker *c, const Collection *over, const Expr *sought, Position at,
                           const Expr **result)
{
    Expr test = {EXPR_NOT_EQUAL, BOOL_TYPE, .at = at};
    TRY(check_link_to(c, over, sought, at, &test.args[0]));
    TRY(expr_new(c, (Expr){EXPR_LITERAL, test.args[0]->type, at, .value.i = -1}, &test.args[1]));
    return expr_new(c, test, result);
}

static orr_status check_named_value(Checker *c, const Syntax *named, uint32_t network,
                                    Argument *argument)
{
    const Network *about = &c->networks[network];
    if (named->kind != SYNTAX_NAMED)
        return refuse(c, named->at, "name the field that this is for, as in link(%s, e, %s=1)",
                      about->name,
                      about->field_count > 0 ? c->model->schema.link_fields[about->first_field].name
                                             : "weight");
    TRY(find_link_field(c, network, named, &argument->field));
    Type type = c->model->schema.link_fields[argument->field].type;
    TRY(check_value(c, named->first, &type, &argument->value));
    return expr_store(c, &argument->value, type, named->name,
                      c->tree.link_initials[argument->field]);
}

static bool has_argument(const Argument *arguments, uint32_t count, uint32_t field)
{
    for (uint32_t i = 0; i < count; i++)
        if (arguments[i].field == field)
            return true;
    return false;
}

/* The fields that `link` does not name follow those that it does, with their initial values. Each
 * is checked again here, so that any locals in it get numbers that are free at this place. */
static orr_status add_initial_values(Checker *c, Argument *arguments, Action *action)
{
    const YamlNode *map = node_get(c->network_nodes[action->index].value, "fields");
    for (uint32_t i = 0; map && i < map->count; i++) {
        uint32_t field = c->networks[action->index].first_field + i;
        const Expr *initial = c->tree.link_initials[field];
        if (has_argument(arguments, action->named_count, field) ||
            (initial->kind == EXPR_LITERAL && initial->value.i == 0))
            continue;
        Argument *argument = &arguments[action->argument_count++];
        argument->field = field;
        TRY(read_as(c, map->entries[i].value, initial->type, "a link's initial value",
                    &argument->value));
    }
    return ORR_OK;
}

static orr_status check_link_values(Checker *c, const Syntax *call, Action *action)
{
    Argument *arguments;
    TRY(TREE_NEW(c, arguments, call->child_count + c->networks[action->index].field_count));
    action->arguments = arguments;
    for (const Syntax *named = call->first->next->next; named; named = named->next) {
        Argument *argument = &arguments[action->named_count];
        TRY(check_named_value(c, named, action->index, argument));
        if (has_argument(arguments, action->named_count++, argument->field))
            return refuse(c, named->at, "'%s' is given twice", named->name);
    }
    action->argument_count = action->named_count;
    return add_initial_values(c, arguments, action);
}

orr_status check_link_edit(Checker *c, const Syntax *call, Action *action)
{
    NamedNetwork named;
    if (action->kind == ACTION_UNLINK || call->child_count < 2)
        TRY(check_arity(c, call, 2, "network, entity"));
    TRY(read_network(c, call, NULL, &named));
    Network *network = &c->networks[named.index];
    if (named.owner->kind != EXPR_SELF)
        return refuse(
            c, call->first->at,
            "an entity changes only its own links; send the other a message, and %s in the handler",
            call->name);
    if (c->scope.machine != network->source)
        return refuse(
            c, call->at,
            "the links of '%s' go from %s, so only that machine can %s; send it a message",
            network->name, c->machines[network->source].name, call->name);
    network->edited = true;
    action->index = named.index;
    TRY(check_as(c, call->first->next, ENTITY_TYPE(network->target), "the far end of a link",
                 &action->value));
    return action->kind == ACTION_LINK ? check_link_values(c, call, action) : ORR_OK;
}

orr_status expect_no_link(Checker *c, const Syntax *member)
{
    Term owner;
    if (c->model->schema.network_count == 0 ||
        check_term(c, member->first, NULL, &owner) != ORR_OK || !owner.value ||
        owner.value->type.kind != TYPE_LINK)
        return ORR_OK;
    return refuse(c, member->at,
                  "a link's fields are set by 'link', as in link(%s, e, %s=...), where e is the "
                  "link's .other",
                  c->networks[side_network(owner.value->type.side)].name, member->name);
}
