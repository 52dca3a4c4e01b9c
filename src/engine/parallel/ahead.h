/* Taking the next turn's envelopes from the agenda while the lanes are busy with this turn. That is
 * one lane's work, which the others would otherwise wait for when the turn opens.
 *
 * Only the first of them are taken. The rest stay, so the agenda still finds the turn. */
#ifndef ORRERY_ENGINE_PARALLEL_AHEAD_H
#define ORRERY_ENGINE_PARALLEL_AHEAD_H

#include "engine/engine.h"
#include "engine/lane.h"

typedef struct TakenAhead {
    ValueArray envelopes;
    int64_t entries; /* that they count as, since some may be joined */
} TakenAhead;

/* Takes a few more, and says whether it could. It touches nothing that a view reads. */
bool ahead_take(Partition *part);
/* As the turn opens: makes them the outbox, and gives how many entries they were. */
int64_t ahead_hand_over(Partition *part);
/* Between turns, for whatever goes through the whole agenda. False if it fails the run, for want of
 * memory. */
bool ahead_put_back(Partition *part);

#endif
