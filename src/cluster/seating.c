#include "cluster/seating.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "runner/parallel.h"

Seat seat_find(uint32_t rank, bool launched, uint64_t identity, uint32_t threads)
{
    Seat seat;
    memset(&seat, 0, sizeof seat); /* the padding travels too */
    seat.rank = rank;
    seat.identity = identity;
    seat.threads = threads;
    seat.launcher_cores = seat.cores = parallel_cores();
    (void)gethostname(seat.host, sizeof seat.host - 1);
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        seat.core_set = hash_bytes(0, &cores, sizeof cores);
    if (launched && sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
        seat.launcher_cores = (uint32_t)CPU_COUNT(&cores);
    const char *allowance = getenv("SLURM_CPUS_PER_TASK");
    seat.allowance = allowance ? (uint32_t)strtoul(allowance, NULL, 10) : 0;
    /* srun binds a task to what it asked for, on purpose. */
    if (!getenv("OMPI_COMM_WORLD_SIZE") && threads <= seat.cores)
        seat.launcher_cores = seat.cores;
    return seat;
}

static int compare_ranks(const void *left, const void *right)
{
    const Seat *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static int compare_hosts(const Seat *a, const Seat *b)
{
    return strcmp(a->host, b->host);
}

static int compare_cores(const Seat *a, const Seat *b)
{
    int order = compare_hosts(a, b);
    return order ? order : (a->core_set > b->core_set) - (a->core_set < b->core_set);
}

static int compare_places(const void *left, const void *right)
{
    int order = compare_cores(left, right);
    return order ? order : compare_ranks(left, right);
}

static size_t count_alike(const Seat *seats, size_t count, int compare(const Seat *, const Seat *))
{
    size_t alike = 1;
    while (alike < count && compare(seats, &seats[alike]) == 0)
        alike++;
    return alike;
}

static void share_cores(Seat *seats, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Seat *seat = &seats[i];
        uint32_t share = (uint32_t)((seat->cores + i) / count);
        if (seat->allowance > 0 && share > seat->allowance)
            share = seat->allowance;
        if (seat->threads == 0)
            seat->threads = share > 0 ? share : 1;
    }
}

/* Seats one host's ranks. True if the first is bound to its cost. */
static bool seat_host(Seat *seats, size_t count)
{
    bool chosen = seats->threads > 0;
    uint64_t cores_held = 0;
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(seats + first, count - first, compare_cores);
        share_cores(seats + first, alike);
        cores_held += seats[first].cores;
    }
    if (seats->cores >= seats->launcher_cores)
        return false;
    return chosen ? seats->threads > seats->cores : cores_held < seats->launcher_cores;
}

const Seat *seating_assign(Seat *seats, size_t count)
{
    qsort(seats, count, sizeof *seats, compare_places);
    size_t pinned = count;
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(seats + first, count - first, compare_hosts);
        if (seat_host(seats + first, alike))
            pinned = seats[first].rank;
    }
    qsort(seats, count, sizeof *seats, compare_ranks);
    return pinned < count ? &seats[pinned] : NULL;
}
