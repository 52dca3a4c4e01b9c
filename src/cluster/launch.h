/* Works out from the environment how this process was started, and so whether to call MPI_Init.
 * That call takes 300 ms, and a launcher allows each of its processes only one. A shell that a
 * launcher started hands the same variables to every command, so their presence is not enough. */
#ifndef ORRERY_CLUSTER_LAUNCH_H
#define ORRERY_CLUSTER_LAUNCH_H

#include <stdbool.h>

#include "base/error.h"

typedef struct Launch {
    const char *launcher; /* "mpirun" or "srun"; NULL if the process is on its own */
    long processes;       /* how many the launcher started; 0 if it does not say */
    bool joins_mpi;
} Launch;

/* ORRERY_MPI=1 or 0 overrides the decision, and any other value of it is an error. */
orr_status launch_detect(Launch *launch, Error *error);

/* Refuses several processes of which MPI sees only one, since each would do the whole job. */
orr_status launch_check(const Launch *launch, uint32_t ranks, Error *error);

/* The plug-in for `srun --mpi` that suits the MPI library in use. */
const char *launch_srun_plugin(void);

#endif
