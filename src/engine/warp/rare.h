/* The parts of executing an event that are not compiled into a model's own code: the rare cases.
 * `event` is always the one being executed. */
#ifndef ORRERY_ENGINE_WARP_RARE_H
#define ORRERY_ENGINE_WARP_RARE_H

#include "engine/warp/lane.h"

/* Whether the guard against loops of messages stops it. Sets its `depths`. */
bool warp_is_looping(WarpLane *lane, WarpEvent *event);
/* For a message that one of the cascade's guards has stopped. */
EventStatus warp_skip(WarpLane *lane, const WarpEvent *event, RowKind guard);
/* The status of a message that no handler took. */
EventStatus warp_explain_undelivered(WarpLane *lane, const Entry *envelope);

/* These note for the commit a change of state, a change in the elements of all lists, and what the
 * event has added to the journals. */
void warp_note_state(WarpLane *lane, uint32_t machine, Handle who, int64_t from);
void warp_note_elements(WarpLane *lane, int64_t before);
void warp_note_journals(WarpLane *lane);

/* Leaves the view fit to go on, unless it has run out of memory. */
void warp_clear_failure(WarpLane *lane);
/* That, and undoes the event. */
void warp_contain_failure(WarpLane *lane, WarpEvent *event);

#endif
