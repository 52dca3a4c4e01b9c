/* Series, time averages and results. */
#ifndef ORRERY_ENGINE_OBSERVE_H
#define ORRERY_ENGINE_OBSERVE_H

#include "engine/partition.h"

/* Takes the samples due up to and including `turn` from the world as it is, and moves its clock to
 * each in turn. */
bool observe_series(Partition *part, int64_t turn);
bool observe_averages(Partition *part);
/* At a turn's close: its samples, its time averages and `stop_when`. */
bool observe_turn(Partition *part);
/* At the end, fills in this partition's results. */
bool observe_results(Partition *part);

#endif
