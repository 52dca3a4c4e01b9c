/* The signals by which a user, a terminal or a scheduler ends a job all ask for an orderly stop. */
#ifndef ORRERY_RUNNER_SIGNALS_H
#define ORRERY_RUNNER_SIGNALS_H

#include <stdbool.h>

/* After this call, the stop signals only set a flag. A second signal means no more than the
 * first, because mpirun delivers some twice. SIGPIPE is ignored, so the work goes on when
 * whatever reads the program's output has gone. */
void signals_catch(void);

/* Returns whether a stop signal has arrived. Any thread may call it. */
bool signals_caught(void);

#endif
