/* The invariants of a partition between turns, for builds with assertions. */
#include "engine/partition.h"

/* A full check takes time in proportion to the world. A world up to this size gets one at every
 * turn. A larger one gets one whenever the work since the last has grown to a like cost, so that a
 * million sleeping entities do not make a debug build useless. */
enum { ALWAYS_CHECKED_SIZE = 256, SIZE_PER_UNIT_OF_WORK = 4 };

static bool is_time_to_check(Partition *part)
{
    const Counters *counters = &part->lane.counters;
    int64_t size = part->world.live + part->world.elements + part->world.link_count + part->queued +
                   part->stale;
    int64_t work = counters->steps + counters->messages_delivered;
    if (size > ALWAYS_CHECKED_SIZE && (work - part->checked_work) * SIZE_PER_UNIT_OF_WORK < size)
        return false;
    part->checked_work = work;
    return true;
}

void partition_check(Partition *part)
{
    assert(!part->frozen && part->lane.writes.count == 0 && part->lane.outbox.count == 0);
    assert(part->lane.spawn_depth == 0 && part->lane.supplied.count == 0);
    assert(part->envelopes >= 0);
    if (!is_time_to_check(part))
        return;
    world_check(&part->world);
    agenda_check(&part->agenda, part->spec.width);
}
