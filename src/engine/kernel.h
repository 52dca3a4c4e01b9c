/* Stepping a whole machine in the order of its rows. Native code does a stretch of rows with a
 * kernel: the step inside one loop, which the C compiler can vectorise. */
#ifndef ORRERY_ENGINE_KERNEL_H
#define ORRERY_ENGINE_KERNEL_H

#include "engine/partition.h"

/* A machine's step, or a route's handlers. */
typedef bool EntityRoutine(Partition *part, Handle self, const Entry *envelope);

/* Steps the rows from `first` up to `end`, which is beyond it. Gives the row that failed, or else
 * `end`. If the machine has a stencil, each of these cells has a full one, which is listed from
 * `neighbors` on. */
typedef Handle Kernel(Partition *part, Handle first, Handle end, int64_t neighbors);

/* How many rows may step between two checks for an interrupt. */
enum { MOST_KERNEL_ROWS = 4096 };

/* The end of the stretch from `row` on, in which all cells share one list of neighbours. */
ALWAYS_INLINE uint32_t stencil_stretch_end(const MachineRuntime *grid, uint32_t row)
{
    const uint8_t *lists = grid->adjacency.shared;
    uint32_t end = row - row % (uint32_t)grid->width + (uint32_t)grid->width;
    if (row + 1 < end && lists[row + 1] != lists[row])
        return row + 1;
    while (lists[end - 1] != lists[row]) /* Only the few cells at a line's ends differ. */
        end--;
    return end;
}

/* Steps from `row` up to `count`. Gives the row that failed, or else `count`. */
ALWAYS_INLINE uint32_t kernel_step_all(Partition *part, const Specialization *spec,
                                       uint32_t machine, uint32_t row, uint32_t count,
                                       EntityRoutine *step, Kernel *kernel)
{
    const MachineRuntime *runtime = &part->runtimes[machine];
    uint32_t stencil = spec->machines[machine].stencil;
    while (row < count && lane_may_continue(&part->lane)) {
        Neighbors near = stencil ? adjacency_of(&runtime->adjacency, row) : (Neighbors){0};
        if (near.end - near.first != stencil || (stencil && !runtime->adjacency.shared)) {
            if (!step(part, row, NULL))
                break;
            row++;
            continue;
        }
        uint32_t end = stencil ? stencil_stretch_end(runtime, row) : count;
        end = end < count ? end : count;
        end = end - row > MOST_KERNEL_ROWS ? row + MOST_KERNEL_ROWS : end;
        row = (uint32_t)kernel(part, row, end, near.first);
        if (row != end)
            break;
    }
    return row;
}

#endif
