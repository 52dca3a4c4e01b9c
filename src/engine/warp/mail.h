/* Messages and anti-messages between lanes. A lane's messages to itself go the same way if they are
 * due within the window, but are received as soon as their event has ended. */
#ifndef ORRERY_ENGINE_WARP_MAIL_H
#define ORRERY_ENGINE_WARP_MAIL_H

#include "engine/warp/lane.h"

/* The buffers that a lane is filling for `recipient`. */
ALWAYS_INLINE ValueArray *warp_later_mail(const WarpLane *lane, uint32_t recipient)
{
    return &lane->channels[recipient].later[lane->collection & 1];
}

ALWAYS_INLINE ValueArray *warp_urgent_mail(const WarpLane *lane, uint32_t recipient)
{
    return &lane->channels[recipient].urgent[recipient == lane->number ? 0 : lane->pass & 1];
}

/* Sends an entry of the lane's queue to the queue of `owner`. */
void warp_forward(WarpLane *lane, uint32_t owner, int64_t due, const Entry *entry);

/* Sends the anti-message for a word of the undo log. */
void warp_send_anti_message(WarpLane *lane, Value sent);

/* Makes a pending event of one piece of urgent mail. */
void warp_receive_message(WarpLane *lane, uint32_t sender, const Mail *mail);
/* Receives what the lane has sent to itself, and what that leads it to send. */
void warp_receive_own_mail(WarpLane *lane);
/* For a lane that has sent itself one thing, and will execute it next. It bypasses the heap.
 * NO_EVENT when memory runs out. */
uint32_t warp_take_own_mail(WarpLane *lane);
/* After a pass's barrier: receives what the others sent in that pass, and starts the next. */
void warp_exchange_mail(WarpLane *lane);
bool warp_has_mail_for_others(const WarpLane *lane);

#endif
