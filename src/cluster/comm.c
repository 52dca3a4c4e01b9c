#include "cluster/comm.h"

#include <assert.h>
#include <math.h>
#include <mpi.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "cluster/launch.h"
#include "threads/monitor.h"

/* A sleep lasts a sixteenth of the silence before it, which bounds the delay that polling adds. */
#define BACKOFF_SHARE (1.0 / 16)
#define MIN_POLL_SECONDS 1e-4
#define SENDING_POLL_SECONDS 1e-3 /* a long message moves only while its sender polls */
#define MAX_POLL_SECONDS 1e-2

typedef struct PendingSend {
    MPI_Request request;
    Buffer bytes;
} PendingSend;

struct Comm {
    uint32_t rank, ranks;
    Launch launch;
    bool broken;
    pid_t parent;
    double last_traffic;
    ARRAY(PendingSend) sending;
    ARRAY(RankMessage) to_self;
};

static void sleep_seconds(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

static void join_job(Comm *comm)
{
    int provided, rank, ranks;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    comm->rank = (uint32_t)rank;
    comm->ranks = (uint32_t)ranks;
}

orr_status comm_open(Comm **comm, Error *error)
{
    Launch launch;
    TRY(launch_detect(&launch, error));
    Comm *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    *made = (Comm){.ranks = 1, .launch = launch, .parent = getppid()};
    if (launch.joins_mpi)
        join_job(made);
    made->last_traffic = clock_seconds();
    orr_status status = launch_check(&launch, made->ranks, error);
    if (status == ORR_OK)
        *comm = made;
    else
        comm_close(made, 0);
    return status;
}

static void finish_sends(Comm *comm)
{
    size_t kept = 0;
    for (size_t i = 0; i < comm->sending.count; i++) {
        PendingSend *sending = &comm->sending.items[i];
        int done;
        MPI_Test(&sending->request, &done, MPI_STATUS_IGNORE);
        if (done)
            buffer_free(&sending->bytes);
        else
            comm->sending.items[kept++] = *sending;
    }
    comm->sending.count = kept;
}

void comm_close(Comm *comm, int exit_code)
{
    if (comm->broken && comm->ranks > 1)
        MPI_Abort(MPI_COMM_WORLD, exit_code);
    for (finish_sends(comm); comm->sending.count > 0; finish_sends(comm))
        sleep_seconds(comm_poll_interval(comm));
    if (comm->launch.joins_mpi)
        MPI_Finalize();
    for (size_t i = 0; i < comm->to_self.count; i++)
        buffer_free(&comm->to_self.items[i].bytes);
    array_free(&comm->to_self);
    array_free(&comm->sending);
    free(comm);
}

uint32_t comm_rank(const Comm *comm)
{
    return comm->rank;
}

uint32_t comm_size(const Comm *comm)
{
    return comm->ranks;
}

bool comm_is_launched(const Comm *comm)
{
    return comm->launch.launcher != NULL;
}

bool comm_is_orphaned(const Comm *comm)
{
    return comm_is_launched(comm) && getppid() != comm->parent;
}

bool comm_is_broken(const Comm *comm)
{
    return comm->broken;
}

void comm_mark_broken(Comm *comm)
{
    comm->broken = true;
}

static bool send_to_other(Comm *comm, uint32_t rank, int tag, const Buffer *bytes)
{
    if (!array_push(&comm->sending, (PendingSend){.bytes = *bytes}))
        return false;
    MPI_Isend(bytes->bytes, (int)bytes->size, MPI_BYTE, (int)rank, tag, MPI_COMM_WORLD,
              &comm->sending.items[comm->sending.count - 1].request);
    comm->last_traffic = clock_seconds();
    return true;
}

void comm_send(Comm *comm, uint32_t rank, int tag, Buffer *bytes)
{
    assert(rank < comm->ranks);
    comm->broken |= bytes->failed;
    if (!comm->broken && rank == comm->rank)
        comm->broken = !array_push(&comm->to_self, (RankMessage){tag, rank, *bytes});
    else if (!comm->broken)
        comm->broken = !send_to_other(comm, rank, tag, bytes);
    if (comm->broken)
        buffer_free(bytes);
    *bytes = (Buffer){0};
}

void comm_send_copy(Comm *comm, uint32_t rank, int tag, const void *bytes, size_t size)
{
    Buffer copy = {0};
    buffer_put(&copy, bytes, size);
    comm_send(comm, rank, tag, &copy);
}

/* A probe that finds nothing still lets MPI take in what has arrived, so a second may succeed. */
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
            sleep_seconds(MIN_POLL_SECONDS);
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
    }
}

static bool receive_from_other(Comm *comm, RankMessage *message)
{
    finish_sends(comm);
    MPI_Status envelope;
    if (!probe(&envelope))
        return false;
    int size;
    MPI_Get_count(&envelope, MPI_BYTE, &size);
    Buffer bytes = {
        .bytes = calloc((size_t)size + 1, 1), .size = (size_t)size, .capacity = (size_t)size + 1};
    comm->broken = !bytes.bytes;
    if (comm->broken)
        return false;
    MPI_Request request;
    MPI_Irecv(bytes.bytes, size, MPI_BYTE, envelope.MPI_SOURCE, envelope.MPI_TAG, MPI_COMM_WORLD,
              &request);
    await_request(&request);
    *message = (RankMessage){envelope.MPI_TAG, (uint32_t)envelope.MPI_SOURCE, bytes};
    comm->last_traffic = clock_seconds();
    return true;
}

bool comm_receive(Comm *comm, RankMessage *message)
{
    if (comm->broken)
        return false;
    if (comm->to_self.count == 0)
        return comm->ranks > 1 && receive_from_other(comm, message);
    *message = comm->to_self.items[0];
    memmove(comm->to_self.items, comm->to_self.items + 1,
            --comm->to_self.count * sizeof(RankMessage));
    return true;
}

bool comm_await(Comm *comm, RankMessage *message)
{
    while (!comm_receive(comm, message)) {
        if (comm->broken)
            return false;
        sleep_seconds(fmin(comm_poll_interval(comm), MAX_POLL_SECONDS));
    }
    return true;
}

double comm_poll_interval(const Comm *comm)
{
    if (comm->ranks == 1)
        return INFINITY;
    double interval = (clock_seconds() - comm->last_traffic) * BACKOFF_SHARE;
    return fmin(fmax(interval, MIN_POLL_SECONDS),
                comm->sending.count > 0 ? SENDING_POLL_SECONDS : MAX_POLL_SECONDS);
}
