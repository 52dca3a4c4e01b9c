/* Finds out which host and cores each rank has, and from that, how many threads it should run. */
#ifndef ORRERY_CLUSTER_PLACEMENT_H
#define ORRERY_CLUSTER_PLACEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codegen/cc.h"

enum { HOST_NAME_SIZE = 64 };

typedef struct RankPlacement {
    uint32_t rank;
    uint64_t identity; /* of the experiment as this rank read it */
    char host[HOST_NAME_SIZE];
    uint64_t core_set; /* a hash of which cores it may use */
    InstructionSet instructions;
    uint32_t cores;
    uint32_t launcher_cores; /* more than `cores` if the launcher has bound it */
    uint32_t cpus_per_task;  /* Slurm's CPUs for each task; 0 outside Slurm */
    uint32_t threads;        /* 0 until placement_assign_threads, unless the user chose */
} RankPlacement;

/* Returns this process's placement. `launched` says whether mpirun or srun started it, and
 * `threads` is the user's choice, or 0. */
RankPlacement placement_detect(uint32_t rank, bool launched, uint64_t identity, uint32_t threads);

/* Gives each rank its thread count: ranks that have the same cores of a host divide them. The
 * placements end up in order of rank. Returns a rank whose binding crowds its threads or leaves
 * cores idle, or NULL if there is none. */
const RankPlacement *placement_assign_threads(RankPlacement *placements, size_t count);

/* What native code may use, if it is to run on all these ranks. */
InstructionSet placement_common_instructions(const RankPlacement *placements, size_t count);

#endif
