/* The parts of executing an event that are not compiled into a model's own code: the rare cases.
 * `event` is always the one being executed. */
#ifndef ORRERY_ENGINE_WARP_RARE_H
#define ORRERY_ENGINE_WARP_RARE_H

#include "engine/warp/lane.h"

bool warp_is_looping(WarpLane *lane, WarpEvent *event);
EventStatus warp_skip(WarpLane *lane, const WarpEvent *event, RowKind guard);
EventStatus warp_explain_undelivered(WarpLane *lane, const WarpEvent *event);
void warp_note_state(WarpLane *lane, uint32_t machine, const WarpEvent *event);
void warp_note_elements(WarpLane *lane, int64_t before);
void warp_note_journals(WarpLane *lane);
void warp_contain_failure(WarpLane *lane, WarpEvent *event);

#endif
