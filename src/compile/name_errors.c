/* Writes the errors for unknown names, with what the scenario's author most likely meant. */
#include "compile/enum.h"

#include <string.h>

#include "compile/measure.h"
#include "compile/time.h"
#include "model/network.h"

static const struct {
    const char *name, *advice;
} COMMON_MISTAKES[] = {
    {"sender", "only a handler has a sender"},
    {"payload", "a handler reads its values as payload.NAME"},
    {"neighbors", "give the machine a 'topology'"},
    {"x", "x and y come with a 'space' or a 'grid' topology"},
    {"y", "y comes with a 'space' of two sizes or a 'grid' topology"},
    {"z", "z comes with a 'space' of three sizes or a 'grid' with a 'depth'"},
    {"yes", "write true or false"},
    {"no", "write true or false"},
    {"on", "write true or false"},
    {"off", "write true or false"},
    {"null", "write none"},
    {"random", "call it, as in random()"},
    {"time", "it comes with a top-level 'time'; without one, the present is 'turn'"},
    {"waited", "only the actions under 'on_hold' have it"},
    {"inf", "write .inf"},
    {"forever", "it stands alone, as in 'dwell: forever'"},
    {"turns", "the present turn is 'turn'; to read the last one, make it a param"},
    {"int", "give an initial value, whose type is the field's: 0, 0.0 or false"},
    {"float", "give an initial value, whose type is the field's: 0, 0.0 or false"},
    {"bool", "give an initial value, whose type is the field's: 0, 0.0 or false"},
};

static const char *common_mistake_advice(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(COMMON_MISTAKES); i++)
        if (strcmp(name, COMMON_MISTAKES[i].name) == 0)
            return COMMON_MISTAKES[i].advice;
    return "";
}

static bool is_resource(const Checker *c, const char *name)
{
    return symbols_find(&c->symbols, NAMESPACE_RESOURCE, 0, name) != NULL;
}

static orr_status refuse_resource(Checker *c, const char *name, Position at)
{
    return refuse(c, at,
                  "'%s' is a resource, and has no value; name it under 'hold', or read it as in "
                  "count(holders(r)) and count(waiters(r))",
                  name);
}

/* Whether this is a result that a resource gives, such as bed_queue. */
static bool is_result_of_resource(const Checker *c, const char *name)
{
    const Resources *resources = &c->model->resources;
    for (uint32_t i = 0; i < resources->count; i++) {
        size_t length = strlen(resources->items[i].name);
        if (strncmp(name, resources->items[i].name, length) == 0 &&
            (strcmp(name + length, "_queue") == 0 || strcmp(name + length, "_in_use") == 0))
            return true;
    }
    return false;
}

/* The network that has a field of this name, and links to or from the machine; or NULL. */
static const Network *network_with_field(const Schema *schema, uint32_t machine, const char *name)
{
    for (uint32_t i = 0; i < schema->link_field_count; i++) {
        const LinkField *field = &schema->link_fields[i];
        const Network *network = &schema->networks[field->network];
        if ((network->source == machine || network->target == machine) &&
            strcmp(field->name, name) == 0)
            return network;
    }
    return NULL;
}

orr_status find_member(Checker *c, uint32_t machine, const char *name, Position at, Symbol *member)
{
    const Symbol *found = symbols_find(&c->symbols, NAMESPACE_MEMBER, machine, name);
    if (found) {
        *member = *found;
        return ORR_OK;
    }
    const Network *network = network_with_field(&c->model->schema, machine, name);
    if (network)
        return refuse(c, at,
                      "%s has no '%s'; it is a field of links, read as in l.%s for l in links(%s)",
                      c->machines[machine].name, name, name, network->name);
    if (is_resource(c, name))
        return refuse_resource(c, name, at);
    Suggestion suggestion = {.typed = name};
    symbols_offer(&c->symbols, NAMESPACE_MEMBER, machine, &suggestion);
    Phrase role = {""};
    if (c->scope.inbox && c->scope.sender == machine)
        role = phrase_of(", which can send '%s',", c->messages.items[c->scope.inbox->message].name);
    return refuse(c, at, "%s%s has no '%s'%s", c->machines[machine].name, role.text, name,
                  suggestion_text(&suggestion));
}

static const Symbol *find_in_any_machine(const Checker *c, const char *name)
{
    const Symbol *found = NULL;
    for (uint32_t i = 0; i < c->model->schema.machine_count && !found; i++)
        found = symbols_find(&c->symbols, NAMESPACE_MEMBER, i, name);
    return found;
}

static orr_status refuse_foreign(Checker *c, const Syntax *name, const Symbol *member)
{
    const char *owner = c->machines[member->owner].name;
    if (c->scope.kind == SCOPE_SETTING)
        return scope_read(c, member->owner, name->at);
    if (member->kind == SYMBOL_STATE_NAME)
        return refuse(c, name->at, "unknown name '%s' here; for the state of %s, write %s.%s",
                      name->name, owner, owner, name->name);
    return refuse(c, name->at,
                  "unknown name '%s' here; each %s has one, so read it from an entity, as in "
                  "%s[0].%s",
                  name->name, owner, owner, name->name);
}

orr_status refuse_unknown_state(Checker *c, uint32_t owner, const char *name, Position at)
{
    const Machine *machine = &c->machines[owner];
    Suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < machine->state_count; i++)
        suggestion_offer(&suggestion, c->states.items[machine->first_state + i].name);
    return refuse(c, at, "%s has no state '%s'%s", machine->name, name,
                  suggestion_text(&suggestion));
}

orr_status find_payload(Checker *c, uint32_t message, const char *name, Position at, uint32_t *slot)
{
    const Symbol *found = symbols_find(&c->symbols, NAMESPACE_PAYLOAD, message, name);
    if (found) {
        *slot = found->index;
        return ORR_OK;
    }
    Suggestion suggestion = {.typed = name};
    symbols_offer(&c->symbols, NAMESPACE_PAYLOAD, message, &suggestion);
    return refuse(c, at, "the message '%s' has no '%s' in its payload%s",
                  c->messages.items[message].name, name, suggestion_text(&suggestion));
}

static const Network *first_network_of(const Schema *schema, uint32_t machine)
{
    for (uint32_t i = 0; i < schema->network_count; i++)
        if (schema->networks[i].source == machine)
            return &schema->networks[i];
    return NULL;
}

/* Gives an empty phrase if the name is no known mistake. */
static Phrase advise(const Checker *c, const char *name)
{
    const Network *network = first_network_of(&c->model->schema, c->scope.machine);
    if (network && strcmp(name, "neighbors") == 0)
        return phrase_of("did you mean the network '%s'?", network->name);
    if (time_unit_of_plural(c, name))
        return phrase_of("did you mean '%s'?", time_unit_of_plural(c, name));
    if (is_series_name(c, name))
        return phrase_of("a result reads the samples of that series as series.%s, and other code "
                         "can share a function with it",
                         name);
    if (is_result_of_resource(c, name))
        return phrase_of("only 'results' can read that average; for the present, write "
                         "count(holders(r)) or count(waiters(r))");
    return phrase_of("%s", common_mistake_advice(name));
}

orr_status refuse_unknown(Checker *c, const Syntax *name, const Type *hint)
{
    if (hint && hint->kind == TYPE_STATE)
        return refuse_unknown_state(c, hint->machine, name->name, name->at);
    if (c->scope.inbox &&
        symbols_find(&c->symbols, NAMESPACE_PAYLOAD, c->scope.inbox->message, name->name))
        return refuse(c, name->at, "unknown name '%s'; did you mean 'payload.%s'?", name->name,
                      name->name);
    if (hint && hint->kind == TYPE_ENUM && !enum_has_label(c, hint->enumeration, name->name))
        return check_label(c, hint->enumeration, name->name, name->at, &(const Expr *){NULL});
    uint32_t owner = enum_with_label(c, name->name);
    if (owner != NO_INDEX)
        return refuse(c, name->at, "unknown name '%s' here; for the label, write %s.%s", name->name,
                      c->model->schema.enums[owner].name, name->name);
    const Symbol *foreign = find_in_any_machine(c, name->name);
    if (foreign)
        return refuse_foreign(c, name, foreign);
    if (is_resource(c, name->name))
        return refuse_resource(c, name->name, name->at);
    Phrase advice = advise(c, name->name);
    if (advice.text[0])
        return refuse(c, name->at, "unknown name '%s'; %s", name->name, advice.text);
    Suggestion suggestion = {.typed = name->name};
    for (uint32_t i = c->scope.first_local; i < c->local_count; i++)
        if (c->locals[i].name[0])
            suggestion_offer(&suggestion, c->locals[i].name);
    if (scope_has_self(c))
        symbols_offer(&c->symbols, NAMESPACE_MEMBER, c->scope.machine, &suggestion);
    symbols_offer(&c->symbols, NAMESPACE_GLOBAL, 0, &suggestion);
    if (c->scope.inbox) {
        suggestion_offer(&suggestion, "sender");
        suggestion_offer(&suggestion, "payload");
    }
    if (!suggestion.nearest &&
        (c->scope.kind == SCOPE_INITIAL_STATE || c->scope.kind == SCOPE_ENTITY))
        return refuse(c, name->at,
                      "unknown name '%s'; declare it under 'params' or 'fields', or with 'let'%s",
                      name->name, suggestion_text(&suggestion));
    return refuse(c, name->at, "unknown name '%s'%s", name->name, suggestion_text(&suggestion));
}
