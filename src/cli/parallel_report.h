/* Tells the user how one run would use several threads. */
#ifndef ORRERY_CLI_PARALLEL_REPORT_H
#define ORRERY_CLI_PARALLEL_REPORT_H

#include "job/experiment.h"

/* For `orrery check --parallel`. */
orr_status parallel_report_print(const Model *model, Error *error);

/* Fails with the reason if Time Warp cannot run all of the experiment. */
orr_status parallel_report_expect_warp(const Experiment *experiment, Error *error);

#endif
