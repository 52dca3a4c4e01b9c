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
