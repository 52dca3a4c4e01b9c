#include "cluster/placement.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "threads/parallel.h"

RankPlacement placement_detect(uint32_t rank, bool launched, uint64_t identity, uint32_t threads)
{
    RankPlacement placement;
    memset(&placement, 0, sizeof placement); /* the padding is sent too */
    placement.rank = rank;
    placement.identity = identity;
    placement.threads = threads;
    placement.instructions = cc_instructions_here();
    placement.launcher_cores = placement.cores = parallel_cores();
    (void)gethostname(placement.host, sizeof placement.host - 1);
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        placement.core_set = hash_bytes(0, &cores, sizeof cores);
    if (launched && sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
        placement.launcher_cores = (uint32_t)CPU_COUNT(&cores);
    const char *cpus_per_task = getenv("SLURM_CPUS_PER_TASK");
    placement.cpus_per_task = cpus_per_task ? (uint32_t)strtoul(cpus_per_task, NULL, 10) : 0;
    /* srun binds a task to what it asked for, on purpose. */
    if (!getenv("OMPI_COMM_WORLD_SIZE") && threads <= placement.cores)
        placement.launcher_cores = placement.cores;
    return placement;
}

static int compare_ranks(const void *left, const void *right)
{
    const RankPlacement *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static int compare_hosts(const RankPlacement *a, const RankPlacement *b)
{
    return strcmp(a->host, b->host);
}

static int compare_cores(const RankPlacement *a, const RankPlacement *b)
{
    int order = compare_hosts(a, b);
    return order ? order : (a->core_set > b->core_set) - (a->core_set < b->core_set);
}

static int compare_places(const void *left, const void *right)
{
    int order = compare_cores(left, right);
    return order ? order : compare_ranks(left, right);
}

static size_t count_alike(const RankPlacement *placements, size_t count,
                          int compare(const RankPlacement *, const RankPlacement *))
{
    size_t alike = 1;
    while (alike < count && compare(placements, &placements[alike]) == 0)
        alike++;
    return alike;
}

static void share_cores(RankPlacement *placements, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        RankPlacement *placement = &placements[i];
        uint32_t share = (uint32_t)((placement->cores + i) / count);
        if (placement->cpus_per_task > 0 && share > placement->cpus_per_task)
            share = placement->cpus_per_task;
        if (placement->threads == 0)
            placement->threads = share > 0 ? share : 1;
    }
}

/* Assigns threads to the ranks of one host. Returns true if the first rank's binding crowds its
 * threads or leaves cores idle. */
static bool assign_host_threads(RankPlacement *placements, size_t count)
{
    bool chosen = placements->threads > 0;
    uint64_t cores_held = 0;
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(placements + first, count - first, compare_cores);
        share_cores(placements + first, alike);
        cores_held += placements[first].cores;
    }
    if (placements->cores >= placements->launcher_cores)
        return false;
    return chosen ? placements->threads > placements->cores
                  : cores_held < placements->launcher_cores;
}

const RankPlacement *placement_assign_threads(RankPlacement *placements, size_t count)
{
    qsort(placements, count, sizeof *placements, compare_places);
    size_t pinned = count;
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(placements + first, count - first, compare_hosts);
        if (assign_host_threads(placements + first, alike))
            pinned = placements[first].rank;
    }
    qsort(placements, count, sizeof *placements, compare_ranks);
    return pinned < count ? &placements[pinned] : NULL;
}

InstructionSet placement_common_instructions(const RankPlacement *placements, size_t count)
{
    InstructionSet common = placements[0].instructions;
    for (size_t i = 1; i < count; i++)
        common = placements[i].instructions < common ? placements[i].instructions : common;
    return common;
}
