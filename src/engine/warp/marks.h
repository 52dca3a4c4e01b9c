/* Rolling a conservative round back. Most of its events have no record, so one entity cannot be
 * rolled back by itself. Instead a lane marks the close of each turn, and goes back to a mark as a
 * whole. */
#ifndef ORRERY_ENGINE_WARP_MARKS_H
#define ORRERY_ENGINE_WARP_MARKS_H

#include "engine/warp/lane.h"

ALWAYS_INLINE const TurnMark *warp_last_mark(const WarpLane *lane)
{
    return &lane->marks.items[lane->marks.count - 1];
}

/* Marks the close of `turn`, whose direct events end at `undo_of_direct` in the undo log. */
void warp_mark_turn(WarpLane *lane, int64_t turn, size_t undo_of_direct);
/* Undoes all that lies beyond the horizon, which must be the same in every lane. */
void warp_roll_back_to_mark(WarpLane *lane);

#endif
