#include "engine/specialization.h"

#include "queue/entry.h"

/* A freeze and an agent's mail each add a stage to the turn, which a lone turn does not have. */
static bool suits_lone_turns(const Model *model)
{
    for (uint32_t i = 0; i < model->schema.machine_count; i++)
        if (model->schema.machines[i].is_sync)
            return false;
    return model->regime.clock == CLOCK_EVENT && model->regime.update == UPDATE_ASYNC &&
           !model->agents;
}

/* A full log has a row for each dropped message. */
static bool screens_messages(const Model *model, LogLevel log)
{
    for (uint32_t i = 0; log != LOG_FULL && i < model->schema.route_count; i++)
        if (model->program->routes[i].screened_states)
            return true;
    return false;
}

Specialization specialization_for(const Model *model, LogLevel log, bool metrics)
{
    const Program *program = model->program;
    bool sends = model->schema.route_count > 0;
    bool carries_turn = sends && model->regime.order == ORDER_KEYED;
    bool carries_sender = carries_turn || (sends && (program->reads_sender || log == LOG_FULL));
    uint32_t width = ENTRY_MIN_WIDTH + program->payload_words + carries_turn + carries_sender;
    return (Specialization){
        .layout = {model->schema, log},
        .regime = model->regime,
        .machines = program->machines,
        .routes = program->routes,
        .partitions = program->partitions,
        .width = width,
        .partition_count = model->partition_count,
        .carries_sender = carries_sender,
        .metrics = metrics,
        .may_reorder = log == LOG_NONE,
        .has_agents = model->agents != NULL,
        .has_resources = model->resources.count > 0,
        .has_ignores = model->observers.ignored != NULL,
        .has_lone_turns = suits_lone_turns(model) && width <= LONE_MAX_WIDTH,
        .screens_messages = screens_messages(model, log),
        .observes_turns = model->observers.series_count > 0 || model->observers.average_count > 0 ||
                          model->observers.batches || model->observers.invariant_count > 0 ||
                          program->partitions[0].stop_when};
}
