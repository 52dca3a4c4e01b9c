#include "engine/due.h"

#include "engine/keyed.h"

/* All the rows of a machine, as a shuffle with this key leaves them in this turn. */
typedef struct ShuffleAhead {
    RowList rows;
    uint64_t key;
    int64_t turn;
} ShuffleAhead;

static void shuffle(uint64_t key, int64_t turn, uint32_t *rows, size_t count)
{
    Stream stream = stream_for(key, (uint64_t)turn);
    for (size_t i = 1; i < count; i++) {
        size_t other = stream_below(&stream, i + 1);
        uint32_t row = rows[i];
        rows[i] = rows[other];
        rows[other] = row;
    }
}

/* Takes rows from the order of their ids to that of the regime, which is not `fixed`. */
static bool rearrange(Partition *part, uint32_t machine, uint32_t *rows, size_t count)
{
    if (part->spec.regime.order == ORDER_KEYED)
        return keyed_order_steps(part, machine, rows, count);
    shuffle(part->runtimes[machine].shuffle_key, part->world.turn, rows, count);
    return true;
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

bool due_plan_shuffle_ahead(Partition *part, uint32_t machine)
{
    const Specialization *spec = &part->spec;
    const MachineProgram *program = &spec->machines[machine];
    MachineRuntime *runtime = &part->runtimes[machine];
    if (spec->regime.work != WORK_TURN || spec->regime.order != ORDER_RANDOM ||
        runtime->due.count < 2 || due_skips_shuffle(spec, machine) || program->has_passive ||
        program->is_spawned || world_can_drop(&spec->layout, machine))
        return false;
    if (!runtime->shuffle_ahead)
        runtime->shuffle_ahead = calloc(1, sizeof(ShuffleAhead));
    return runtime->shuffle_ahead &&
           array_reserve(&runtime->shuffle_ahead->rows, runtime->due.count);
}

void due_shuffle_ahead(const Partition *part, uint32_t machine, size_t count)
{
    ShuffleAhead *ahead = part->runtimes[machine].shuffle_ahead;
    ahead->key = part->runtimes[machine].shuffle_key;
    ahead->turn = part->world.turn + 1;
    for (uint32_t row = 0; row < count; row++)
        ahead->rows.items[row] = row;
    shuffle(ahead->key, ahead->turn, ahead->rows.items, count);
}

bool due_is_shuffled_ahead(const Partition *part, uint32_t machine)
{
    const MachineRuntime *runtime = &part->runtimes[machine];
    const ShuffleAhead *ahead = runtime->shuffle_ahead;
    return ahead && ahead->turn == part->world.turn && ahead->key == runtime->shuffle_key;
}

static void take_shuffle_ahead(MachineRuntime *runtime)
{
    RowList *ahead = &runtime->shuffle_ahead->rows, spare = runtime->due;
    runtime->due = (RowList){ahead->items, spare.count, ahead->capacity};
    *ahead = spare;
}

void due_free(MachineRuntime *runtime)
{
    if (runtime->shuffle_ahead)
        array_free(&runtime->shuffle_ahead->rows);
    free(runtime->shuffle_ahead);
    array_free(&runtime->due);
}

bool due_order(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    if (UNLIKELY(due_is_shuffled_ahead(part, machine))) {
        take_shuffle_ahead(runtime);
        return true;
    }
    bool woken = part->spec.regime.work != WORK_TURN || part->spec.machines[machine].is_agent;
    if (woken && !sort_woken(part, machine))
        return false;
    return part->spec.regime.order == ORDER_FIXED || due_skips_shuffle(&part->spec, machine) ||
           rearrange(part, machine, runtime->due.items, runtime->due.count);
}

/* Gives how many of the rows come up to and including the first that fails. Those below `failed`
 * have stepped already. */
static size_t step_until_failure(Partition *part, uint32_t machine, const uint32_t *rows,
                                 uint32_t failed)
{
    Failure failure = part->lane.failure;
    const char *description = part->outcome.failure;
    part->lane.failure = (Failure){0};
    part->outcome.failure = NULL;
    size_t at = 0;
    for (; rows[at] != failed; at++)
        if (rows[at] > failed &&
            !part->backend->run(part, part->spec.machines[machine].step, rows[at]))
            return at + 1;
    part->lane.failure = failure;
    part->outcome.failure = description;
    return at + 1;
}

void due_fail_in_order(Partition *part, uint32_t machine, size_t count, uint32_t row)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    if (part->lane.failure.kind != FAILURE_OF_MODEL || part->is_view)
        return;
    if (!array_reserve(&runtime->due, count)) {
        lane_out_of_memory(&part->lane);
        return;
    }
    uint32_t *rows = runtime->due.items;
    for (uint32_t i = 0; !part->spec.machines[machine].has_passive && i < count; i++)
        rows[i] = i;
    for (size_t i = 0; i < count; i++)
        part->lane.counters.steps -= rows[i] <= row;
    if (rearrange(part, machine, rows, count))
        part->lane.counters.steps += (int64_t)step_until_failure(part, machine, rows, row);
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
