/* Reads what an output folder holds, for commands that are given the folder and no job file. */
#ifndef ORRERY_CLI_FOLDER_STATUS_H
#define ORRERY_CLI_FOLDER_STATUS_H

#include "store/parts/inventory.h"

/* Whether the folder has a canonical log. */
bool folder_status_is_finished(const char *folder);

/* Counts the runs in a finished folder's canonical log. */
orr_status folder_status_count_finished(const char *folder, RunCounts *counts, Error *error);

/* Loads the experiment that the folder belongs to, whether or not it is finished. */
orr_status folder_status_read_experiment(const char *folder, Experiment **experiment, Error *error);

#endif
