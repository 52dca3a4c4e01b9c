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

/* Sorting also removes repeats. An entity that was armed for one turn, then for another, and then
 * for the first again has two entries that look valid. */
static bool sort_woken(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    size_t taken = runtime->due.count;
    if (!world_sort_rows(&part->world, &part->lane.sort_scratch, machine, runtime->due.items,
                         &runtime->due.count))
        return lane_out_of_memory(&part->lane);
    int64_t repeats = (int64_t)(taken - runtime->due.count);
    part->stale -= repeats;
    part->queued += repeats;
    part->outcome.queue.processed -= repeats;
    return true;
}

bool due_order(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    bool woken = part->spec.regime.work != WORK_TURN || part->spec.machines[machine].is_agent;
    if (woken && !sort_woken(part, machine))
        return false;
    if (part->spec.regime.order == ORDER_RANDOM)
        shuffle(runtime->due.items, runtime->due.count,
                stream_for(runtime->shuffle_key, (uint64_t)part->world.turn));
    return true;
}

bool due_order_all(Partition *part)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        MachineRuntime *runtime = &part->runtimes[machine];
        runtime->first_new_id = part->world.tables[machine].next_id;
        if (runtime->due.count > 1 && !part->spec.machines[machine].is_agent &&
            !due_is_everyone_in_order(&part->spec, machine) && !due_order(part, machine))
            return false;
    }
    return true;
}
