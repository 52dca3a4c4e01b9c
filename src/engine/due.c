#include "engine/due.h"

static void shuffle(uint32_t *rows, size_t count, Stream stream)
{
    for (size_t i = 1; i < count; i++) {
        size_t other = stream_below(&stream, i + 1);
        uint32_t row = rows[i];
        rows[i] = rows[other];
        rows[other] = row;
    }
}

/* An entity armed for a turn, then another, then the first again, has two entries that look valid.
 */
static bool sort_woken(Partition *part, uint32_t machine)
{
    Cohort *cohort = &part->cohorts[machine];
    size_t taken = cohort->due.count;
    if (!world_sort_rows(&part->world, machine, cohort->due.items, &cohort->due.count))
        return partition_starve(part);
    int64_t repeats = (int64_t)(taken - cohort->due.count);
    part->stale -= repeats;
    part->queued += repeats;
    part->outcome.queue.processed -= repeats;
    return true;
}

bool due_order(Partition *part, uint32_t machine)
{
    Cohort *cohort = &part->cohorts[machine];
    bool woken = part->shape.regime.work != WORK_TURN || part->shape.machines[machine].is_agent;
    if (woken && !sort_woken(part, machine))
        return false;
    if (part->shape.regime.order == ORDER_RANDOM)
        shuffle(cohort->due.items, cohort->due.count,
                stream_for(cohort->shuffle_key, (uint64_t)part->world.turn));
    return true;
}
