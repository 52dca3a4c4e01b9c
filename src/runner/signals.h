/* The signals by which a user, a terminal or a scheduler ends a job all ask for an orderly stop. */
#ifndef ORRERY_RUNNER_SIGNALS_H
#define ORRERY_RUNNER_SIGNALS_H

#include <stdbool.h>

/* From here on they only raise a flag. A second one means no more than the first, since mpirun
 * delivers some twice. Nor does the work end when the reader of its messages does. */
void signals_catch(void);

/* For any thread. */
bool signals_caught(void);

#endif
