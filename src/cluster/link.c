#include "cluster/link.h"

#include <math.h>
#include <mpi.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "runner/monitor.h"

/* A wait adds at most a sixteenth to the silence before it. */
#define PATIENCE_SHARE (1.0 / 16)
#define LEAST_PATIENCE 1e-4
#define SENDING_PATIENCE 1e-3 /* a long message moves only while its sender polls */
#define MOST_PATIENCE 1e-2

typedef struct Sending {
    MPI_Request request;
    Buffer bytes;
} Sending;

struct Link {
    uint32_t rank, ranks;
    bool launched, broken;
    pid_t parent;
    double last_traffic;
    ARRAY(Sending) sending;
    ARRAY(Message) to_self;
};

static void nap(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

static void join_job(Link *link)
{
    int provided, rank, ranks;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    link->rank = (uint32_t)rank;
    link->ranks = (uint32_t)ranks;
}

/* mpirun starts its daemons with srun, and its ranks inherit that step's variables. */
static long unjoined_copies(const Link *link)
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    bool alone = link->ranks == 1 && !getenv("OMPI_COMM_WORLD_SIZE");
    return alone && tasks ? strtol(tasks, NULL, 10) : 1;
}

orr_status link_open(Link **link, Error *error)
{
    Link *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->ranks = 1;
    made->parent = getppid();
    /* MPI_Init takes 300 ms, which a process on its own need not pay. */
    made->launched = getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
    if (made->launched)
        join_job(made);
    made->last_traffic = clock_seconds();
    long copies = unjoined_copies(made);
    if (copies > 1) {
        link_close(made, 0);
        return error_set(error, ORR_BAD_INPUT,
                         "srun started %ld copies that MPI has not joined, and each would do the "
                         "whole job; launch with `srun --mpi=pmix`",
                         copies);
    }
    *link = made;
    return ORR_OK;
}

static void finish_sends(Link *link)
{
    size_t kept = 0;
    for (size_t i = 0; i < link->sending.count; i++) {
        Sending *sending = &link->sending.items[i];
        int done;
        MPI_Test(&sending->request, &done, MPI_STATUS_IGNORE);
        if (done)
            buffer_free(&sending->bytes);
        else
            link->sending.items[kept++] = *sending;
    }
    link->sending.count = kept;
}

void link_close(Link *link, int exit_code)
{
    if (link->broken && link->ranks > 1)
        MPI_Abort(MPI_COMM_WORLD, exit_code);
    for (finish_sends(link); link->sending.count > 0; finish_sends(link))
        nap(link_patience(link));
    if (link->launched)
        MPI_Finalize();
    for (size_t i = 0; i < link->to_self.count; i++)
        buffer_free(&link->to_self.items[i].bytes);
    array_free(&link->to_self);
    array_free(&link->sending);
    free(link);
}

uint32_t link_rank(const Link *link)
{
    return link->rank;
}

uint32_t link_ranks(const Link *link)
{
    return link->ranks;
}

bool link_is_launched(const Link *link)
{
    return link->launched;
}

bool link_is_orphaned(const Link *link)
{
    return link->launched && getppid() != link->parent;
}

bool link_is_broken(const Link *link)
{
    return link->broken;
}

void link_break(Link *link)
{
    link->broken = true;
}

static bool send_to_other(Link *link, uint32_t rank, int tag, const Buffer *bytes)
{
    if (!array_push(&link->sending, (Sending){.bytes = *bytes}))
        return false;
    MPI_Isend(bytes->bytes, (int)bytes->size, MPI_BYTE, (int)rank, tag, MPI_COMM_WORLD,
              &link->sending.items[link->sending.count - 1].request);
    link->last_traffic = clock_seconds();
    return true;
}

void link_send(Link *link, uint32_t rank, int tag, Buffer *bytes)
{
    link->broken |= bytes->failed;
    if (!link->broken && rank == link->rank)
        link->broken = !array_push(&link->to_self, (Message){tag, rank, *bytes});
    else if (!link->broken)
        link->broken = !send_to_other(link, rank, tag, bytes);
    if (link->broken)
        buffer_free(bytes);
    *bytes = (Buffer){0};
}

void link_send_copy(Link *link, uint32_t rank, int tag, const void *bytes, size_t size)
{
    Buffer copy = {0};
    buffer_put(&copy, bytes, size);
    link_send(link, rank, tag, &copy);
}

/* A probe that finds nothing lets MPI take in what has arrived, for the next one to find. */
static bool probe(MPI_Status *envelope)
{
    int found = 0;
    for (int tries = 0; tries < 2 && !found; tries++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, envelope);
    return found;
}

static void await_request(MPI_Request *request)
{
    enum { EAGER_TESTS = 64 };
    for (int done = 0, tests = 1; !done; tests++) {
        if (tests % EAGER_TESTS == 0)
            nap(LEAST_PATIENCE);
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
    }
}

static bool receive_from_other(Link *link, Message *message)
{
    finish_sends(link);
    MPI_Status envelope;
    if (!probe(&envelope))
        return false;
    int size;
    MPI_Get_count(&envelope, MPI_BYTE, &size);
    Buffer bytes = {calloc((size_t)size + 1, 1), (size_t)size, (size_t)size + 1, false};
    link->broken = !bytes.bytes;
    if (link->broken)
        return false;
    MPI_Request request;
    MPI_Irecv(bytes.bytes, size, MPI_BYTE, envelope.MPI_SOURCE, envelope.MPI_TAG, MPI_COMM_WORLD,
              &request);
    await_request(&request);
    *message = (Message){envelope.MPI_TAG, (uint32_t)envelope.MPI_SOURCE, bytes};
    link->last_traffic = clock_seconds();
    return true;
}

bool link_receive(Link *link, Message *message)
{
    if (link->broken)
        return false;
    if (link->to_self.count == 0)
        return link->ranks > 1 && receive_from_other(link, message);
    *message = link->to_self.items[0];
    memmove(link->to_self.items, link->to_self.items + 1, --link->to_self.count * sizeof(Message));
    return true;
}

bool link_await(Link *link, Message *message)
{
    while (!link_receive(link, message)) {
        if (link->broken)
            return false;
        nap(fmin(link_patience(link), MOST_PATIENCE));
    }
    return true;
}

double link_patience(const Link *link)
{
    if (link->ranks == 1)
        return INFINITY;
    double patience = (clock_seconds() - link->last_traffic) * PATIENCE_SHARE;
    return fmin(fmax(patience, LEAST_PATIENCE),
                link->sending.count > 0 ? SENDING_PATIENCE : MOST_PATIENCE);
}
