/* `ignores`: the messages that a state or a machine means to drop. */
#include <string.h>

#include "compile/measure.h"
#include "model/agent.h"

/* Sets `count` of a route's flags in Observers.ignored. */
static orr_status ignore_on_route(Checker *c, bool **ignored, uint32_t route, uint32_t first,
                                  uint32_t count)
{
    uint32_t states = c->machines[c->routes.items[route].recipient].state_count;
    if (!ignored[route])
        TRY(MODEL_NEW(c, ignored[route], states + 1));
    memset(ignored[route] + first, true, count * sizeof(bool));
    c->model->observers.ignored = (const bool *const *)ignored;
    return ORR_OK;
}

static orr_status ignore_message(Checker *c, bool **ignored, const YamlNode *name, uint32_t machine,
                                 uint32_t state)
{
    uint32_t message;
    if (!model_is_agent(c->model, machine))
        TRY(read_message(c, name, &message));
    else if (strcmp(name->text, "mail") != 0)
        return refuse(c, name->at, "agents in C get only 'mail'; write 'ignores: [mail]'");
    uint32_t first = state == NO_INDEX ? 0 : state;
    uint32_t count = state == NO_INDEX ? c->machines[machine].state_count + 1 : 1;
    for (uint32_t i = 0; i < c->routes.count; i++)
        if (c->routes.items[i].recipient == machine &&
            strcmp(c->routes.items[i].name, name->text) == 0)
            TRY(ignore_on_route(c, ignored, i, first, count));
    return ORR_OK;
}

/* `state` counts from the machine's first, and is NO_INDEX for the machine's own list. */
static orr_status read_ignores(Checker *c, bool **ignored, const YamlNode *holder, uint32_t machine,
                               uint32_t state)
{
    const YamlNode *list = node_get(holder, "ignores");
    if (!list)
        return ORR_OK;
    if (list->kind == YAML_SCALAR && !node_is_empty(list))
        return ignore_message(c, ignored, list, machine, state);
    TRY(node_expect(list, YAML_LIST, "'ignores'", c->error));
    for (size_t i = 0; i < list->count; i++)
        TRY(ignore_message(c, ignored, list->entries[i].value, machine, state));
    return ORR_OK;
}

orr_status check_ignores(Checker *c)
{
    bool **ignored;
    TRY(MODEL_NEW(c, ignored, c->routes.count));
    for (uint32_t machine = 0; machine < c->model->schema.machine_count; machine++) {
        const YamlNode *node = c->machine_nodes[machine].value, *states = node_get(node, "states");
        TRY(read_ignores(c, ignored, node, machine, NO_INDEX));
        for (uint32_t i = 0; states && i < states->count; i++)
            TRY(read_ignores(c, ignored, states->entries[i].value, machine, i));
    }
    return ORR_OK;
}
