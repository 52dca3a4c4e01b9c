/* SIGUSR1, SIGTERM and SIGINT all ask for an orderly stop. */
#ifndef ORRERY_RUNNER_SIGNALS_H
#define ORRERY_RUNNER_SIGNALS_H

#include <stdbool.h>

/* From here on they only raise a flag. A second one means no more than the first, since mpirun
 * delivers some twice. */
void signals_catch(void);

/* For any thread. */
bool signals_caught(void);

#endif
