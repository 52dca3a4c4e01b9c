/* What a machine does by itself: how it starts, and each state's events and dwell. */
#include "compile/check_code.h"

#include <strings.h>

#include "compile/resource.h"
#include "compile/time.h"
#include "model/agent.h"

bool is_forever(const YamlNode *node)
{
    return strcasecmp(node->text, "forever") == 0;
}

/* Reads a dwell of two parameters: {uniform: [lo, hi]} or {normal: [mean, sd]}. */
static orr_status read_pair(Checker *c, const YamlEntry *distribution, const char *parameters,
                            Expr call, const Expr **dwell)
{
    const YamlNode *pair = distribution->value;
    Phrase what = phrase_of("each of %s's %s", distribution->key->text, parameters);
    if (pair->kind != YAML_LIST || pair->count != 2)
        return refuse(c, pair->at, "write this dwell as {%s: %s}", distribution->key->text,
                      parameters);
    for (size_t i = 0; i < 2; i++)
        TRY(read_as(c, pair->entries[i].value, call.type, what.text, &call.args[i]));
    return expr_new(c, call, dwell);
}

static orr_status read_distribution(Checker *c, const YamlNode *node, const Expr **dwell)
{
    static const char *const KEYS[] = {"fixed", "uniform", "normal", "exponential", NULL};
    TRY(node_check_keys(node, KEYS, "'dwell'", c->error));
    if (node->count != 1)
        return refuse(c, node->at, "a dwell has one of fixed, uniform, normal and exponential");
    const YamlEntry *distribution = &node->entries[0];
    bool in_units = c->model->time.unit != NULL; /* Then the laws are the continuous ones. */
    Expr call = {EXPR_CALL, in_units ? FLOAT_TYPE : INT_TYPE, distribution->key->at,
                 .index = in_units ? FUNCTION_EXPONENTIAL : FUNCTION_GEOMETRIC};
    if (node_get(node, "fixed"))
        return read_value(c, distribution->value, "'fixed'", dwell);
    if (node_get(node, "uniform")) {
        call.index = in_units ? FUNCTION_UNIFORM : FUNCTION_UNIFORM_INT;
        return read_pair(c, distribution, "[lo, hi]", call, dwell);
    }
    if (node_get(node, "normal")) {
        call.index = FUNCTION_NORMAL;
        call.type = FLOAT_TYPE;
        return read_pair(c, distribution, "[mean, sd]", call, dwell);
    }
    TRY(read_as(c, distribution->value, FLOAT_TYPE, "the mean of 'exponential'", &call.args[0]));
    return expr_new(c, call, dwell);
}

static orr_status read_dwell(Checker *c, const YamlNode *node, const Expr **dwell)
{
    if (is_forever(node))
        return ORR_OK;
    TRY(node->kind == YAML_MAP ? read_distribution(c, node, dwell)
                               : read_value(c, node, "'dwell'", dwell));
    return expr_to_turns(c, dwell, DURATION_DWELL, "'dwell'");
}

static orr_status apply_default_dwell(Checker *c, State *state, StateCode *code)
{
    if (c->model->regime.clock == CLOCK_TICK)
        return expr_int(c, 1, code->events.at, &code->dwell);
    state->passive = true;
    if (code->events.choice_count == 0)
        return ORR_OK;
    return checker_warn(c, code->events.at,
                        "%s.%s has no dwell, so under 'clock: event' it is passive and these "
                        "events never happen; give it a 'dwell'",
                        c->machines[state->machine].name, state->name);
}

static orr_status check_timing(Checker *c, const YamlNode *node, State *state, StateCode *code)
{
    const YamlNode *dwell = node_get(node, "dwell");
    bool every_turn = c->model->regime.work == WORK_TURN;
    TRY(node_bool(node_get(node, "passive_on_entry"), "'passive_on_entry'", &state->passive,
                  c->error));
    if (dwell)
        TRY(read_dwell(c, dwell, &code->dwell));
    if (state->passive || every_turn)
        code->dwell = NULL;
    if (state->passive && code->events.choice_count > 0)
        return checker_warn(c, code->events.at, "%s.%s is passive, so these events never happen",
                            c->machines[state->machine].name, state->name);
    if (state->passive)
        return ORR_OK;
    if (dwell && every_turn)
        return checker_warn(c, dwell->at,
                            "this dwell has no effect: under 'work: turn' every active entity "
                            "steps every turn; write 'work: event' under 'scheduling'");
    return dwell || every_turn ? ORR_OK : apply_default_dwell(c, state, code);
}

static orr_status check_machine(Checker *c, uint32_t machine, StateCode *states)
{
    const YamlNode *node = c->machine_nodes[machine].value;
    MachineCode *code = &c->machine_code[machine];
    scope_enter(c, SCOPE_INITIAL_STATE, machine);
    TRY(read_as(c, node_get(node, "initial_state"), STATE_TYPE(machine), "'initial_state'",
                &code->initial_state));
    scope_enter(c, SCOPE_ENTITY, machine);
    TRY(check_actions(c, node_get(node, "on_create"), &code->on_create));
    uint32_t first = c->machines[machine].first_state;
    for (uint32_t state = first; state < first + c->machines[machine].state_count; state++) {
        scope_enter(c, SCOPE_ENTITY, machine);
        TRY(check_selection(c, c->state_nodes.items[state], state, &states[state].events));
        TRY(check_timing(c, c->state_nodes.items[state], &c->states.items[state], &states[state]));
        TRY(check_holds(c, state, &states[state]));
    }
    return ORR_OK;
}

orr_status check_behavior(Checker *c)
{
    StateCode *states;
    TRY(TREE_NEW(c, states, c->states.count));
    c->tree.states = states;
    for (uint32_t machine = 0; machine < c->model->schema.machine_count; machine++)
        if (!model_is_agent(c->model, machine))
            TRY(check_machine(c, machine, states));
    return ORR_OK;
}
