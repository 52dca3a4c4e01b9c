/* A lane's own queue: the view's agenda, and a heap for what is due before that agenda's clock. */
#ifndef ORRERY_ENGINE_WARP_QUEUE_H
#define ORRERY_ENGINE_WARP_QUEUE_H

#include "engine/warp/lane.h"

/* Gives the lanes the partition's envelopes, and has each find its own wakes. */
bool warp_deal_agenda(Partition *part, WarpLane *const *lanes);
/* The reverse, between rounds. It empties the lanes' queues. */
bool warp_gather_agenda(Partition *part, WarpLane *const *lanes);

/* Gives an entry of warp_width, with its head set, or NULL when memory runs out. */
Entry *warp_enqueue(WarpLane *lane, int64_t due, uint32_t tag);
void warp_enqueue_copy(WarpLane *lane, int64_t due, const Entry *entry);
/* For a lane whose entities are back at its horizon: cancels all that was sent after that turn, in
 * its queue and its `later` mail. It takes time in proportion to the queue's length. */
void warp_cancel_beyond_horizon(WarpLane *lane);

/* Ends a round: queues the events that lay beyond its horizon, and forgets all the others. */
void warp_collect_fossils(WarpLane *lane);
/* Queues what the lanes have sent it for later. All must be past a barrier since they did. */
void warp_collect_mail(WarpLane *lane);
/* After the borders have moved: sends each entry that is no longer the lane's own to its owner. */
void warp_hand_over(WarpLane *lane);

/* Sets the turns that warp_post may push on the wheel. An optimistic round lists its events first.
 */
void warp_open_agenda(WarpLane *lane);
/* Nothing in the lane's queue or its `later` mail, and none of its events, is due before this turn
 * and after the horizon. */
int64_t warp_next_turn(const WarpLane *lane);

void warp_free_queue(WarpLane *lane);

#endif
