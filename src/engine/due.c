#include "engine/due.h"

#include "engine/keyed.h"

/* All the rows of a machine, as a shuffle with this key leaves them in this turn. */
typedef struct ShuffleAhead {
    RowList rows;
    uint64_t key;
    int64_t turn;
} ShuffleAhead;

/* So many rows fit a core's own caches. Beyond them, a batch of places is drawn and fetched before
 * any is swapped. */
enum { CACHED_ROWS = 1 << 17, SHUFFLE_BATCH = 64 };

ALWAYS_INLINE void swap_row(uint32_t *rows, uint32_t at, uint32_t *other, bool is_listed)
{
    uint32_t row = is_listed ? rows[at] : at;
    rows[at] = *other;
    *other = row;
}

/* A place from 0 to `last`. If gcc saw that `last` counts up, it would keep a second counter of 128
 * bits for stream_below's product. */
ALWAYS_INLINE uint64_t draw_place(Stream *stream, uint32_t last)
{
    uint64_t count = (uint64_t)last + 1;
    OPAQUE(count);
    return stream_below(stream, count);
}

/* Unless `is_listed`, the rows are 0, 1, 2, ... and have not been written down. */
ALWAYS_INLINE void shuffle(uint64_t key, int64_t turn, uint32_t *rows, uint32_t count,
                           bool is_listed)
{
    Stream stream = stream_for(key, (uint64_t)turn);
    uint32_t at = 1;
    for (uint32_t end = count < CACHED_ROWS ? count : CACHED_ROWS; at < end; at++)
        swap_row(rows, at, rows + draw_place(&stream, at), is_listed);
    for (; at < count; at += SHUFFLE_BATCH) {
        uint32_t *others[SHUFFLE_BATCH];
        uint32_t batch = count - at < SHUFFLE_BATCH ? count - at : SHUFFLE_BATCH;
        for (uint32_t i = 0; i < batch; i++) {
            others[i] = rows + draw_place(&stream, at + i);
            __builtin_prefetch(others[i], 1);
        }
        for (uint32_t i = 0; i < batch; i++)
            swap_row(rows, at + i, others[i], is_listed);
    }
}

static void shuffle_everyone(uint64_t key, int64_t turn, uint32_t *rows, size_t count)
{
    rows[0] = 0;
    shuffle(key, turn, rows, (uint32_t)count, false);
}

/* Takes rows from the order of their ids to that of the regime, which is not `fixed`. */
static bool rearrange(Partition *part, uint32_t machine, uint32_t *rows, size_t count)
{
    if (part->spec.regime.order == ORDER_KEYED)
        return keyed_order_steps(part, machine, rows, count);
    shuffle(part->runtimes[machine].shuffle_key, part->world.turn, rows, (uint32_t)count, true);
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
    shuffle_everyone(ahead->key, ahead->turn, ahead->rows.items, count);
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
    if (due_is_everyone_shuffled(&part->spec, machine)) {
        shuffle_everyone(runtime->shuffle_key, part->world.turn, runtime->due.items,
                         runtime->due.count);
        return true;
    }
    bool is_agent = part->spec.machines[machine].is_agent;
    bool is_woken = part->spec.regime.work != WORK_TURN || is_agent;
    if (is_woken && runtime->scan_turn != part->world.turn && !sort_woken(part, machine))
        return false;
    if (runtime->due.count >= SCAN_LEAST_DUE && is_woken && !is_agent && !scan_plan(part, machine))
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
    for (uint32_t i = 0; due_is_everyone_in_order(&part->spec, machine) && i < count; i++)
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
