#include "engine/shuffle_ahead.h"

#include "engine/due.h"
#include "engine/shuffle.h"

/* All the rows of a machine, as a shuffle with this key leaves them in this turn. */
typedef struct ShuffleAhead {
    RowList rows;
    uint64_t key;
    int64_t turn;
} ShuffleAhead;

bool shuffle_ahead_plan(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    if (!due_is_everyone_shuffled(&part->spec, machine) ||
        part->spec.machines[machine].is_spawned || runtime->due.count < 2)
        return false;
    if (!runtime->shuffle_ahead)
        runtime->shuffle_ahead = calloc(1, sizeof(ShuffleAhead));
    return runtime->shuffle_ahead &&
           array_reserve(&runtime->shuffle_ahead->rows, runtime->due.count);
}

void shuffle_ahead_make(const Partition *part, uint32_t machine, size_t count)
{
    ShuffleAhead *ahead = part->runtimes[machine].shuffle_ahead;
    ahead->key = part->runtimes[machine].shuffle_key;
    ahead->turn = part->world.turn + 1;
    shuffle_all_rows(ahead->key, ahead->turn, ahead->rows.items, count);
}

/* The key changes when a branch starts. */
bool shuffle_ahead_is_ready(const Partition *part, uint32_t machine)
{
    const MachineRuntime *runtime = &part->runtimes[machine];
    const ShuffleAhead *ahead = runtime->shuffle_ahead;
    return ahead && ahead->turn == part->world.turn && ahead->key == runtime->shuffle_key;
}

void shuffle_ahead_take(MachineRuntime *runtime)
{
    RowList *ahead = &runtime->shuffle_ahead->rows, spare = runtime->due;
    runtime->due = (RowList){ahead->items, spare.count, ahead->capacity};
    *ahead = spare;
}

void shuffle_ahead_free(MachineRuntime *runtime)
{
    if (runtime->shuffle_ahead)
        array_free(&runtime->shuffle_ahead->rows);
    free(runtime->shuffle_ahead);
}
