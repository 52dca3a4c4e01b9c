/* For commands that all of a job's ranks carry out together. Only the root prints. */
#ifndef ORRERY_CLI_RANKS_H
#define ORRERY_CLI_RANKS_H

#include "cli/command.h"
#include "cluster/comm.h"

/* Catches the stop signals, joins the job, and calls `body` with the call's link set. Only the root
 * exits with its code, for a launcher kills every rank as soon as one exits with a failure. */
ExitCode ranks_call(Invocation *call, ExitCode (*body)(Invocation *call, void *context),
                    void *context);

/* As report_status, of a status that every rank has. */
ExitCode ranks_report(const Invocation *call, orr_status status, const Error *error);

/* Of a status that each rank came to by itself: all get the first failure's code, and one says why.
 */
ExitCode ranks_agree(const Invocation *call, orr_status status, Error *error);

#endif
