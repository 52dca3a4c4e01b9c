/* Time Warp, as the rest of the engine calls it. docs/time-warp.md explains the method.
 *
 * While it runs a partition, the lanes hold the agenda between them. All else is up to date
 * whenever warp_run_turns returns. */
#ifndef ORRERY_ENGINE_WARP_WARP_H
#define ORRERY_ENGINE_WARP_WARP_H

#include "engine/partition.h"

/* Its kind is OBSTACLE_NONE if Time Warp can run the partition. */
static inline Obstacle warp_obstacle(const Partition *part)
{
    return part->program->warp_plans[part->world.partition].obstacle;
}

/* As a back end's run_turns, on the partition's team. It may return with effort to spare. A turn
 * that needs the serial engine, such as turn 0 or one that fails, gets it. */
bool warp_run_turns(Partition *part, int64_t until, int64_t effort);

/* Timing the serial engine means moving the agenda twice. Unless the lanes have spent much of
 * their time waiting, undoing or keeping records, it is worth that only once, and in a long run. */
bool warp_may_not_pay(const Partition *part);

/* About how long those two moves take. It is 0 if Time Warp has never run the partition. */
double warp_seconds_of_trial(const Partition *part);

/* Gives the agenda back to the partition, if the lanes have it. That takes time in proportion to
 * its length. False if it fails the run, for want of memory. */
bool warp_leave(Partition *part);

void warp_free(Partition *part);

#endif
