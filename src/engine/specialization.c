#include "engine/specialization.h"

#include "queue/entry.h"

Specialization specialization_for(const Model *model, LogLevel log, bool metrics)
{
    const Program *program = model->program;
    bool sends = model->schema.route_count > 0;
    bool carries_turn = sends && model->regime.order == ORDER_KEYED;
    bool carries_sender = carries_turn || (sends && (program->reads_sender || log == LOG_FULL));
    return (Specialization){
        .layout = {model->schema, log},
        .regime = model->regime,
        .machines = program->machines,
        .routes = program->routes,
        .width = ENTRY_MIN_WIDTH + program->payload_words + carries_turn + carries_sender,
        .carries_sender = carries_sender,
        .metrics = metrics,
        .has_agents = model->agents != NULL,
        .has_resources = model->resources.count > 0,
        .has_ignores = model->observers.ignored != NULL,
        .observes_turns = model->observers.series_count > 0 || model->observers.average_count > 0 ||
                          model->observers.batches || model->observers.invariant_count > 0 ||
                          program->partitions[0].stop_when};
}
