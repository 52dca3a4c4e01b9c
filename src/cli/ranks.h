/* Support for commands that all of a job's ranks carry out together. Only the root prints. */
#ifndef ORRERY_CLI_RANKS_H
#define ORRERY_CLI_RANKS_H

#include "cli/command.h"
#include "cluster/comm.h"

/* Catches the stop signals, joins the MPI job, and calls `body` with `call->comm` set. Only the
 * root returns the body's exit code, because a launcher kills every rank as soon as one exits
 * with a failure. */
ExitCode ranks_call(Invocation *call, ExitCode (*body)(Invocation *call, void *context),
                    void *context);

/* Like report_status, for a status that is the same on every rank. */
ExitCode ranks_report(const Invocation *call, orr_status status, const Error *error);

/* Like report_status, for a status that may differ between ranks. All get the first failure's
 * exit code, and the root prints its error. */
ExitCode ranks_agree(const Invocation *call, orr_status status, Error *error);

#endif
