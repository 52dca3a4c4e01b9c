/* A lane's own queue: the view's agenda, and a heap for what is due before that agenda's clock. */
#ifndef ORRERY_ENGINE_WARP_QUEUE_H
#define ORRERY_ENGINE_WARP_QUEUE_H

#include "engine/warp/lane.h"

/* Gives the lanes the partition's envelopes. Each lane finds its wakes in its first round. */
bool warp_deal_agenda(Partition *part, WarpLane *const *lanes);
/* The reverse, between rounds. It empties the lanes' queues. */
bool warp_gather_agenda(Partition *part, WarpLane *const *lanes);

/* Ends a round: queues the events that lay beyond its horizon, and forgets all the others. */
void warp_collect_fossils(WarpLane *lane);
/* Starts the next: queues what the lanes sent for after the last window. */
void warp_collect_mail(WarpLane *lane);

/* Once the round's events have been taken, sets the turns that warp_post may push on the wheel. */
void warp_open_agenda(WarpLane *lane);
/* Nothing in the lane's queue or its `later` mail, and none of its events, is due before this turn
 * and after the horizon. */
int64_t warp_next_turn(const WarpLane *lane);

void warp_free_queue(WarpLane *lane);

#endif
