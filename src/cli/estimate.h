/* `orrery sweep --estimate`: the CPU time, memory and disk that a job needs, and a line that
 * submits it with those. */
#ifndef ORRERY_CLI_ESTIMATE_H
#define ORRERY_CLI_ESTIMATE_H

#include "cli/execute.h"

ExitCode estimate_print(const Invocation *call, const Experiment *experiment,
                        const ExecuteOptions *options);

#endif
