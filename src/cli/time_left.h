/* Forecasts when a live job will end, from what its folder says. */
#ifndef ORRERY_CLI_TIME_LEFT_H
#define ORRERY_CLI_TIME_LEFT_H

#include "store/activity.h"
#include "store/parts/inventory.h"

/* Returns seconds, or NaN if nothing is running or nothing has got far enough to judge by. */
double time_left(const Experiment *experiment, const RunCounts *counts, const Activity *activity);

#endif
