/* Native code takes a stretch of a machine's steps with a kernel: the step inside one loop. Where
 * the rows are in order the C compiler can vectorise that. On a grid whose cells step in any other
 * order, it knows that each is in the interior, and so where its neighbours are. */
#ifndef ORRERY_ENGINE_KERNEL_H
#define ORRERY_ENGINE_KERNEL_H

#include "engine/prefetch.h"

/* A machine's step, or a route's handlers. */
typedef bool EntityRoutine(Partition *part, Handle self, const Entry *envelope);

/* Steps the rows from `first` up to `end`, which is beyond it. Gives the row that failed, or else
 * `end`. If the machine has a stencil, each of these cells has a full one, which is listed from
 * `neighbors` on.
 *
 * If the due rows are listed, `first`, `end` and the result are places in that list. The kernel
 * then also stops at a cell that is not in the interior, and prefetches beyond `end`. */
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

ALWAYS_INLINE bool kernel_takes_cell(const Partition *part, const Specialization *spec,
                                     uint32_t machine, Handle cell)
{
    return LIKELY(interior_has(&part->runtimes[machine].adjacency.interior, (uint64_t)cell,
                               spec->machines[machine].has_depth));
}

/* Steps the due cells from the place `at` up to `count`. Gives the place of the one that failed, or
 * else `count`. */
ALWAYS_INLINE uint32_t kernel_step_listed(Partition *part, const Specialization *spec,
                                          uint32_t machine, uint32_t at, uint32_t count,
                                          EntityRoutine *step, Kernel *kernel)
{
    const uint32_t *rows = part->runtimes[machine].due.items;
    uint32_t fetched = count > PREFETCH_DISTANCE ? count - PREFETCH_DISTANCE : 0;
    while (at < count && lane_may_continue(&part->lane)) {
        if (at < fetched) {
            uint32_t end = fetched - at > MOST_KERNEL_ROWS ? at + MOST_KERNEL_ROWS : fetched;
            at = (uint32_t)kernel(part, at, end, 0);
            if (at < end && kernel_takes_cell(part, spec, machine, rows[at]))
                break;
        }
        if (!step(part, rows[at], NULL))
            break;
        at++;
    }
    return at;
}

#endif
