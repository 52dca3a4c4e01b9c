/* The `hold` and the `on_hold` of a state. */
#include "compile/enum.h"
#include "compile/resource.h"
#include "compile/time.h"

static const char *const EVENT_VERBS[HOLD_EVENT_COUNT] = {[HOLD_QUEUED] = "queue for",
                                                          [HOLD_GRANTED] = "get",
                                                          [HOLD_PREEMPTED] = "lose",
                                                          [HOLD_ABANDONED] = "give up on"};

/* One item needs no list around it. */
static size_t count_items(const YamlNode *hold)
{
    return !hold || node_is_empty(hold) ? 0 : hold->kind == YAML_LIST ? hold->count : 1;
}

static const YamlNode *item_at(const YamlNode *hold, size_t index)
{
    return hold->kind == YAML_LIST ? hold->entries[index].value : hold;
}

static orr_status read_resource(Checker *c, const YamlNode *item, const Syntax **resource)
{
    static const char *const KEYS[] = {"resource", "priority", "amount", "patience", "else", NULL};
    if (item->kind == YAML_MAP) {
        TRY(node_check_keys(item, KEYS, "a 'hold'", c->error));
        TRY(node_require(item, "resource", "a 'hold'", &item, c->error));
    }
    return read_syntax(c, item, "the resource", resource);
}

/* A resource with no owner lies in the partition of the first machine that holds it. */
static void note_holder(Checker *c, uint32_t number, uint32_t machine)
{
    ResourceDecl *declared = &c->resources->declared[number];
    Resource *resource = &c->resources->items[number];
    c->resources->machines[machine].holds = true;
    if (declared->holder == NO_INDEX && resource->owner == NO_OWNER)
        c->tallies.items[resource->tally].machine = resource->machine = machine;
    if (declared->holder == NO_INDEX)
        declared->holder = machine;
    else if (declared->holder != machine)
        declared->other_holder = machine;
    coupling_join(&c->coupling, resource->machine, machine);
}

static orr_status declare_state_holds(Checker *c, uint32_t state)
{
    const YamlNode *hold = node_get(c->state_nodes.items[state], "hold");
    StateHolds holds = c->resources->states[state];
    if (holds.count > 0 && c->model->regime.work == WORK_TURN)
        return refuse(c, hold->at,
                      "'hold' needs dwells, which 'work: turn' ignores; write 'work: event' under "
                      "'scheduling', or give the scenario a 'time'");
    for (uint32_t i = 0; i < holds.count; i++) {
        const Syntax *resource;
        uint32_t *number = &c->resources->holds[holds.first + i].resource;
        TRY(read_resource(c, item_at(hold, i), &resource));
        TRY(find_resource(c, resource, number));
        note_holder(c, *number, c->states.items[state].machine);
    }
    return ORR_OK;
}

orr_status declare_holds(Checker *c)
{
    ResourceTables *tables = c->resources;
    uint32_t total = 0;
    for (uint32_t state = 0; state < c->states.count; state++) {
        uint32_t count = (uint32_t)count_items(node_get(c->state_nodes.items[state], "hold"));
        tables->states[state] = (StateHolds){total, count};
        total += count;
    }
    TRY(MODEL_NEW(c, tables->holds, total));
    TRY(TREE_NEW(c, tables->hold_code, total));
    c->model->resources.holds = tables->holds;
    c->model->resources.hold_count = total;
    c->tree.holds = tables->hold_code;
    for (uint32_t state = 0; state < c->states.count; state++)
        TRY(declare_state_holds(c, state));
    return ORR_OK;
}

static orr_status declare_events(Checker *c, uint32_t state, Hold *hold, Position at)
{
    hold->first_event = (uint32_t)c->events.count;
    for (size_t i = 0; i < HOLD_EVENT_COUNT; i++) {
        Event event = {.machine = c->scope.machine, .state = state};
        Phrase name = phrase_of("%s %s", EVENT_VERBS[i], c->resources->items[hold->resource].name);
        TRY(checker_expect_room(c, c->events.count, "events", at));
        TRY(checker_copy_text(c, name.text, &event.name));
        TRY(APPEND(c, &c->events, event));
    }
    return ORR_OK;
}

/* A label of an enum serves by its position. */
static orr_status read_priority(Checker *c, const YamlNode *node, HoldCode *code)
{
    TRY(expr_int(c, 0, code->at, &code->priority));
    TRY(read_value(c, node, "'priority'", &code->priority));
    TRY(expr_label_position(c, &code->priority));
    return expr_convert(c, &code->priority, FLOAT_TYPE, "'priority'");
}

static orr_status read_patience(Checker *c, const YamlNode *item, HoldCode *code)
{
    const YamlNode *patience = node_get(item, "patience"), *otherwise = node_get(item, "else");
    if (patience && !otherwise)
        return refuse(c, patience->at, "'patience' needs 'else' beside it: the state to go to");
    if (otherwise && !patience)
        return refuse(c, otherwise->at,
                      "'else' needs 'patience' beside it; 'patience: 0' does not wait at all");
    TRY(read_as(c, otherwise, STATE_TYPE(c->scope.machine), "'else'", &code->otherwise));
    if (!patience || is_forever(patience))
        return expr_int(c, TURN_FOREVER, code->at, &code->patience);
    TRY(read_value(c, patience, "'patience'", &code->patience));
    TRY(expr_cap_duration(c, &code->patience));
    return expr_to_turns(c, &code->patience, DURATION_DELAY, "'patience'");
}

static orr_status check_item(Checker *c, const YamlNode *item, HoldCode *code)
{
    const Syntax *resource;
    code->at = item->at;
    TRY(read_resource(c, item, &resource));
    TRY(check_resource(c, resource, &(uint32_t){0}, &code->owner));
    TRY(read_priority(c, node_get(item, "priority"), code));
    TRY(expr_int(c, 1, code->at, &code->amount));
    TRY(read_as(c, node_get(item, "amount"), INT_TYPE, "'amount'", &code->amount));
    return read_patience(c, item, code);
}

/* `waited` is a local that the actions start with, unless the scenario has its own use for it. */
static orr_status check_on_hold(Checker *c, const YamlNode *node, const Action **actions)
{
    const Syntax name = {.name = "waited", .at = node->at};
    Block block = {.end = actions};
    if (!symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, name.name) &&
        !symbols_find(&c->symbols, NAMESPACE_MEMBER, c->scope.machine, name.name)) {
        Action let = {ACTION_LET, .at = node->at};
        TRY(expr_new(c, (Expr){EXPR_WAITED, INT_TYPE, .at = node->at}, &let.value));
        TRY(expr_from_turns(c, &let.value));
        TRY(local_declare(c, &name, let.value->type, &let.index));
        TRY(block_add(c, &block, let));
    }
    return check_actions(c, node, block.end);
}

orr_status check_holds(Checker *c, uint32_t state, StateCode *code)
{
    const YamlNode *node = c->state_nodes.items[state], *on_hold = node_get(node, "on_hold");
    StateHolds holds = c->resources->states[state];
    if (on_hold && holds.count == 0)
        return refuse(c, on_hold->at, "'on_hold' needs a 'hold' beside it");
    for (uint32_t i = 0; i < holds.count; i++) {
        HoldCode *item = &c->resources->hold_code[holds.first + i];
        TRY(check_item(c, item_at(node_get(node, "hold"), i), item));
        TRY(declare_events(c, state, &c->resources->holds[holds.first + i], item->at));
        if (item->otherwise) /* The end of its patience is a wake. */
            c->states.items[state].passive = false;
    }
    return on_hold ? check_on_hold(c, on_hold, &code->on_hold) : ORR_OK;
}
