/* What an output folder holds, for commands that are given nothing else. */
#ifndef ORRERY_CLI_FOLDER_STATUS_H
#define ORRERY_CLI_FOLDER_STATUS_H

#include "store/parts/inventory.h"

/* Counts the runs of its canonical log. */
orr_status folder_status_count_finished(const char *folder, RunCounts *counts, Error *error);

/* The experiment that it is for, finished or not. */
orr_status folder_status_read_experiment(const char *folder, Experiment **experiment, Error *error);

#endif
