/* Prints the values that a job's design gives each swept param, for `--dry-run`. */
#ifndef ORRERY_CLI_AXES_H
#define ORRERY_CLI_AXES_H

#include "job/experiment.h"

void axes_print(const Experiment *experiment);

#endif
