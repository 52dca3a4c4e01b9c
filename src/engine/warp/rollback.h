/* Saving an entity's state, and rolling it back. A rollback concerns one entity: the rest of its
 * lane is undone only as far as anti-messages reach. */
#ifndef ORRERY_ENGINE_WARP_ROLLBACK_H
#define ORRERY_ENGINE_WARP_ROLLBACK_H

#include "engine/warp/lane.h"

bool warp_save_lists(WarpLane *lane, const RoutineWrites *writes, Handle who);

/* Adds to the undo log all that a routine may change. False when memory runs out. */
ALWAYS_INLINE bool warp_save(WarpLane *lane, Partition *view, const Specialization *spec,
                             uint32_t machine, const RoutineWrites *writes, Handle who)
{
    size_t words = 2U * writes->stream + writes->state + writes->wake + writes->field_count;
    if (!array_reserve(&lane->undo, lane->undo.count + words + 1))
        return warp_break(lane);
    Value *saved = lane->undo.items + lane->undo.count;
    lane->undo.count += words;
    if (writes->state)
        (saved++)->i = view->world.tables[machine].state[who];
    if (writes->wake)
        (saved++)->i = view->world.tables[machine].wake[who];
    if (writes->stream) {
        (saved++)->i = (int64_t)view->runtimes[machine].streams[who].a;
        (saved++)->i = (int64_t)view->runtimes[machine].streams[who].b;
    }
#pragma GCC unroll 16
    for (uint32_t i = 0; i < writes->field_count; i++)
        saved[i] = world_get(&view->world, &spec->layout, writes->fields[i], (uint32_t)who);
    return writes->list_count == 0 || warp_save_lists(lane, writes, who);
}

/* The reverse, for the execution of `entry`. Gives the first word after those that it read. */
const Value *warp_restore(Partition *view, const Entry *entry, const Value *saved);

/* For an event about to be executed, whose entity has reached its turn already. If it is a
 * straggler, this rolls the entity back to just before it. */
void warp_make_way(WarpLane *lane, const WarpEvent *event);

/* For an event that an anti-message has met. */
void warp_annihilate(WarpLane *lane, uint32_t event);

/* Restores what an execution changed, and cancels what it sent. */
void warp_undo_effects(WarpLane *lane, WarpEvent *event);

/* Undoes every event, from the one numbered `first_event` on, that the lane has executed beyond its
 * horizon. */
void warp_roll_back_to_horizon(WarpLane *lane, size_t first_event);

#endif
