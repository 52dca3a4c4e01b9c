/* The cascade's two guards. */
#include "engine/messages.h"

void message_skip(Partition *part, const Entry *envelope, RowKind guard)
{
    uint32_t route = envelope_route(envelope);
    CascadeGuard *route_guard = &part->guards[route];
    *(guard == ROW_CASCADE_LOOP ? &route_guard->looped : &route_guard->too_deep) = true;
    part->lane.counters.cascade_loops_detected++;
    if (part->spec.layout.log != LOG_NONE)
        world_log_entity(&part->world, guard, part->model->schema.routes[route].recipient,
                         envelope->target, route, 0);
}

bool message_is_looping(Partition *part, const Entry *envelope)
{
    uint32_t watched_as = part->spec.routes[envelope_route(envelope)].watched_as;
    LoopMark *mark = &part->guards[watched_as].marks[handle_row(envelope->target)];
    if (mark->generation < part->first_generation)
        mark->depths = 0;
    mark->depths += mark->generation != part->generation;
    mark->generation = part->generation;
    return mark->depths > part->spec.regime.message_cascade_depth;
}
