#include "cluster/launch.h"

#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Whether a user typed this command into the shell of `srun --pty`. An interactive shell puts each
 * command in a process group of its own, while a task, or a script around it, stays in the
 * session's first group. The tasks of a further srun inherit the variable, but have no terminal. */
static bool is_typed_under_srun(void)
{
    if (!getenv("SLURM_PTY_PORT") || getpgrp() == getsid(0))
        return false;
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal >= 0)
        (void)close(terminal);
    return terminal >= 0;
}

static bool has_pmix_of_srun(void)
{
    const char *name = getenv("PMIX_NAMESPACE");
    return name && starts_with(name, "slurm.");
}

static Launch launched(const char *launcher, long processes, bool offers_mpi)
{
    return (Launch){launcher, processes, offers_mpi && processes != 1};
}

/* The innermost launcher counts. An mpirun may be started from a Slurm step, and starts its own
 * daemons with srun, so its ranks inherit a step's variables; hence srun comes last. */
static Launch find_launcher(void)
{
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return launched("mpirun", number_in("OMPI_COMM_WORLD_SIZE"), true);
    if (getenv("PMI_ID")) /* Hydra (MPICH and Intel MPI) over a port gives no size */
        return launched("mpirun", 0, true);
    if (getenv("MPI_LOCALNRANKS")) /* Hydra over a descriptor */
        return launched("mpirun", number_in("PMI_SIZE"), true);
    if (getenv("PMIX_RANK") && !has_pmix_of_srun())
        return launched("mpirun", 0, true);
    if (is_typed_under_srun())
        return (Launch){0};
    bool has_pmi = getenv("PMI_RANK") || getenv("PALS_RANKID"); /* the second is Cray's */
    long tasks = number_in("SLURM_STEP_NUM_TASKS");
    const char *launcher = tasks > 0 ? "srun" : "mpirun";
    if (has_pmi && getenv("PMI_SIZE"))
        return launched(launcher, number_in("PMI_SIZE"), true);
    bool offers_mpi = has_pmi || getenv("PMIX_RANK");
    if (offers_mpi || tasks > 1)
        return launched(launcher, tasks, offers_mpi);
    return (Launch){0};
}

orr_status launch_detect(Launch *launch, Error *error)
{
    const char *choice = getenv("ORRERY_MPI");
    *launch = find_launcher();
    if (!choice || !*choice)
        return ORR_OK;
    if (strcmp(choice, "1") == 0)
        *launch = (Launch){launch->launcher ? launch->launcher : "mpirun", launch->processes, true};
    else if (strcmp(choice, "0") == 0)
        *launch = (Launch){0};
    else
        return error_set(error, ORR_BAD_INPUT,
                         "ORRERY_MPI is '%s'; set it to 1 to join an MPI job, or to 0 to run alone",
                         choice);
    return ORR_OK;
}

orr_status launch_check(const Launch *launch, uint32_t ranks, Error *error)
{
    if (ranks > 1 || launch->processes <= 1)
        return ORR_OK;
    bool is_srun = strcmp(launch->launcher, "srun") == 0;
    return error_set(error, ORR_BAD_INPUT,
                     "%s started %ld copies that MPI has not joined, and each would do the whole "
                     "job; launch with %s%s%s, or set ORRERY_MPI=0 if each is meant to run alone",
                     launch->launcher, launch->processes,
                     is_srun ? "`srun --mpi=" : "the mpirun of the MPI that Orrery was built with",
                     is_srun ? launch_srun_plugin() : "", is_srun ? "`" : "");
}

/* The library's description of itself may be read before MPI_Init. MPICH's includes the options
 * that it was configured with. Intel's MPI and MVAPICH derive from MPICH. */
const char *launch_srun_plugin(void)
{
    char about[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;
    MPI_Get_library_version(about, &length);
    if (strcasestr(about, "Cray MPICH"))
        return "cray_shasta";
    return strstr(about, "Open MPI") || strstr(about, "--with-pmi=pmix") ? "pmix" : "pmi2";
}
