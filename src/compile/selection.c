/* A list of events or of handlers, and the decision among them. */
#include "compile/check_code.h"

static const char *const DECISIONS[] = {[DECISION_FIRST] = "first",
                                        [DECISION_WEIGHTED] = "weighted",
                                        [DECISION_PROBABILITY] = "probability",
                                        NULL};

static orr_status name_event(Checker *c, const YamlNode *node, uint32_t state, size_t position,
                             uint32_t *number)
{
    const YamlNode *name = node_get(node, "name");
    Event event = {.machine = c->scope.machine, .state = state};
    if (state == NO_INDEX)
        return name ? read_label(c, name, "a handler", &event.name) : ORR_OK;
    TRY(name ? read_label(c, name, "an event", &event.name)
             : checker_copy_text(c, phrase_of("%zu", position).text, &event.name));
    TRY(checker_expect_room(c, c->events.count, "events", node->at));
    *number = (uint32_t)c->events.count;
    return APPEND(c, &c->events, event);
}

static orr_status check_weight(Checker *c, const YamlNode *node, Decision decision, Choice *choice)
{
    const YamlNode *weight = node_get(node, "weight"), *chance = node_get(node, "probability");
    if (weight && decision != DECISION_WEIGHTED)
        return refuse(c, weight->at, "'weight' needs 'decision: weighted' beside the list");
    if (chance && decision != DECISION_PROBABILITY)
        return refuse(c, chance->at,
                      "'probability' needs 'decision: probability' beside the list; or write "
                      "'when: chance(p)'");
    if (!chance && decision == DECISION_PROBABILITY)
        return refuse(c, node->at, "under 'decision: probability', each needs a 'probability'");
    return read_as(c, weight ? weight : chance, FLOAT_TYPE, weight ? "'weight'" : "'probability'",
                   &choice->weight);
}

/* In a handler that nothing sends to, `sender` has no type, so the part that uses it is left
 * unchecked. */
static orr_status ignore_unknown_sender(Checker *c, orr_status status)
{
    if (!c->scope.needs_sender)
        return status;
    c->scope.needs_sender = false;
    c->scope.loop_depth = c->local_count = 0;
    return ORR_OK;
}

static orr_status check_effects(Checker *c, const YamlNode *node, Choice *choice)
{
    TRY(check_actions(c, node_get(node, "actions"), &choice->actions));
    TRY(read_as(c, node_get(node, "to"), STATE_TYPE(c->scope.machine), "'to'", &choice->to));
    c->local_count = 0;
    return ORR_OK;
}

static orr_status check_choice(Checker *c, const YamlNode *node, Decision decision, Choice *choice)
{
    choice->at = node->at;
    TRY(checker_count_node(c, node->at));
    TRY(ignore_unknown_sender(
        c, read_as(c, node_get(node, "when"), BOOL_TYPE, "'when'", &choice->when)));
    TRY(ignore_unknown_sender(c, check_weight(c, node, decision, choice)));
    return ignore_unknown_sender(c, check_effects(c, node, choice));
}

static orr_status check_choices(Checker *c, const YamlNode *list, uint32_t state,
                                Selection *selection)
{
    static const char *const KEYS[] = {"name",   "when",        "actions", "to",
                                       "weight", "probability", NULL};
    bool events = state != NO_INDEX;
    Choice *choices;
    const char *what = events ? "'events'" : "'handlers'";
    if (list->kind == YAML_MAP && list->count > 0)
        return refuse(c, list->at, "%s must be a list; start each one with a dash", what);
    if (list->kind == YAML_SCALAR)
        TRY(node_expect(list, YAML_LIST, what, c->error));
    TRY(TREE_NEW(c, choices, list->count));
    selection->at = list->at;
    selection->choices = choices;
    selection->choice_count = (uint32_t)list->count;
    for (size_t i = 0; i < list->count; i++) {
        const YamlNode *node = list->entries[i].value;
        if (node->kind == YAML_SCALAR && !node_is_empty(node))
            return refuse(c, node->at, "each of the %s is a map; put an action under 'actions:'",
                          what);
        TRY(node_check_keys(node, KEYS, events ? "an event" : "a handler", c->error));
        TRY(name_event(c, node, state, i, &choices[i].event));
        TRY(check_choice(c, node, selection->decision, &choices[i]));
    }
    return ORR_OK;
}

orr_status check_selection(Checker *c, const YamlNode *holder, uint32_t state, Selection *selection)
{
    int decision = DECISION_FIRST;
    TRY(node_choice(node_get(holder, "decision"), "'decision'", DECISIONS, &decision, c->error));
    *selection = (Selection){holder->at, .decision = (Decision)decision};
    const YamlNode *list = node_get(holder, state == NO_INDEX ? "handlers" : "events");
    if (holder->kind == YAML_LIST)
        list = holder;
    return list ? check_choices(c, list, state, selection) : ORR_OK;
}
