/* What an output folder holds, for commands that are given nothing else. */
#ifndef ORRERY_CLI_STANDING_H
#define ORRERY_CLI_STANDING_H

#include "store/inventory.h"

/* Counts the runs of its canonical log. */
orr_status standing_of_finished(const char *folder, Census *census, Error *error);

/* The experiment that it is for, finished or not. */
orr_status standing_experiment(const char *folder, Experiment **experiment, Error *error);

#endif
