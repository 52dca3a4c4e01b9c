/* Finds what the lowering must know of the whole tree before it emits any code. */
#include "lower/lowering.h"

enum { MANY = 2 };

static bool repeats(const Action *action)
{
    return action->kind == ACTION_WHILE || action->collection != NULL;
}

unsigned count_actions(const Action *actions, uint64_t kinds)
{
    unsigned times = 0;
    for (const Action *action = actions; action && times < MANY; action = action->next) {
        unsigned within = ((kinds & ACTION_BIT(action->kind)) != 0) +
                          count_actions(action->body, kinds) +
                          count_actions(action->otherwise, kinds);
        times += repeats(action) ? MANY * within : within;
    }
    return times < MANY ? times : MANY;
}

/* `runs`: how often an entity may run these actions while the world is frozen: 0, 1 or MANY. */
static void analyze_block(Lowering *lowering, uint32_t machine, const Action *actions,
                          unsigned runs)
{
    for (const Action *action = actions; action; action = action->next) {
        if (action->kind == ACTION_DROP)
            lowering->machines[machine].droppable = true;
        if (action->kind == ACTION_SPAWN)
            lowering->is_spawned[action->index] = true;
        if (action->kind == ACTION_SET || action->kind == ACTION_ADD ||
            action->kind == ACTION_SUBTRACT) {
            uint8_t *writes = &lowering->writes_per_turn[action->index];
            *writes = (uint8_t)(*writes + runs < MANY ? *writes + runs : MANY);
        }
        analyze_block(lowering, machine, action->body, runs > 0 && repeats(action) ? MANY : runs);
        analyze_block(lowering, machine, action->otherwise, runs);
    }
}

static void analyze_selection(Lowering *lowering, uint32_t machine, const Selection *selection,
                              unsigned runs)
{
    for (uint32_t i = 0; selection && i < selection->choice_count; i++)
        analyze_block(lowering, machine, selection->choices[i].actions, runs);
}

void analyze_model(Lowering *lowering)
{
    const Schema *schema = &lowering->model->schema;
    const Tree *tree = lowering->tree;
    for (uint32_t i = 0; i < schema->machine_count; i++) {
        lowering->has_sync_machine |= lowering->machines[i].is_sync;
        analyze_block(lowering, i, tree->machines[i].on_create, MANY);
    }
    for (uint32_t i = 0; i < schema->state_count; i++) {
        analyze_selection(lowering, schema->states[i].machine, &tree->states[i].events, 1);
        analyze_block(lowering, schema->states[i].machine, tree->states[i].on_hold, MANY);
    }
    /* A machine that is sync by itself commits before any handler runs. */
    unsigned handled = lowering->model->regime.update == UPDATE_SYNC ? MANY : 0;
    for (uint32_t i = 0; i < schema->route_count; i++) {
        const RouteCode *route = &tree->routes[i];
        analyze_selection(lowering, schema->routes[i].recipient, route->fallback, handled);
        for (uint32_t group = 0; group < route->group_count; group++)
            analyze_selection(lowering, schema->routes[i].recipient, &route->groups[group].handlers,
                              handled);
    }
}
