/* The next turn's outbox, filled early.
 *
 * A turn opens by moving its envelopes from the agenda to the outbox. That is one lane's work, and
 * the others would wait for it. So lane 0 moves what it can while they are busy with the turn
 * before. The last of the turn's entries stay on the agenda, so that a seek still finds it. */
#ifndef ORRERY_ENGINE_PARALLEL_NEXT_OUTBOX_H
#define ORRERY_ENGINE_PARALLEL_NEXT_OUTBOX_H

#include "engine/engine.h"
#include "engine/lane.h"

typedef struct NextOutbox {
    ValueArray envelopes;
    int64_t entries; /* as the metrics count them, with joined envelopes as one */
} NextOutbox;

/* Moves a few more envelopes, and says whether it could. It touches nothing that a view reads. */
bool next_outbox_fill(Partition *part);
/* As the turn opens: makes the envelopes the lane's outbox, and gives how many entries they were.
 */
int64_t next_outbox_hand_over(Partition *part);
/* Returns the envelopes to the agenda. Whatever goes through the whole agenda between turns must
 * call this first. False if it fails the run, for want of memory. */
bool next_outbox_put_back(Partition *part);

#endif
