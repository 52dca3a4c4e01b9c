/* The cascade's two guards. */
#include "engine/post.h"

void post_skip(Partition *part, const Entry *envelope, RowKind guard)
{
    uint32_t route = envelope_route(envelope);
    Watch *watch = &part->watches[route];
    *(guard == ROW_CASCADE_LOOP ? &watch->looped : &watch->too_deep) = true;
    part->outcome.counters.cascade_loops_detected++;
    if (part->shape.layout.log != LOG_NONE)
        world_log_entity(&part->world, guard, part->model->schema.routes[route].recipient,
                         envelope->target, route, 0);
}

bool post_is_looping(Partition *part, const Entry *envelope)
{
    uint32_t watched_as = part->shape.routes[envelope_route(envelope)].watched_as;
    LoopMark *mark = &part->watches[watched_as].marks[handle_row(envelope->target)];
    if (mark->generation < part->first_generation)
        mark->depths = 0;
    mark->depths += mark->generation != part->generation;
    mark->generation = part->generation;
    return mark->depths > part->shape.regime.message_cascade_depth;
}
