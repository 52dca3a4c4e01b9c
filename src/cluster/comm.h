/* Passes messages between the ranks of a job. Only this code communicates by MPI. A process
 * that is alone is rank 0 of 1, and never touches MPI. Only the main thread may use a
 * Comm.
 *
 * Nothing here blocks inside MPI, which would keep a core busy. Instead the caller polls, and
 * sleeps between polls for as long as comm_poll_interval says. Messages from one rank arrive in
 * the order in which they were sent. */
#ifndef ORRERY_CLUSTER_COMM_H
#define ORRERY_CLUSTER_COMM_H

#include "base/buffer.h"
#include "base/error.h"

enum { ROOT = 0 };

typedef struct Comm Comm;

typedef struct RankMessage {
    int tag; /* a MessageTag, from cluster/protocol.h */
    uint32_t source;
    Buffer bytes; /* aligned for any type; the receiver frees them */
} RankMessage;

/* Fails if a launcher started several copies of the program that MPI has not joined into one job.
 */
orr_status comm_open(Comm **comm, Error *error);
/* If the Comm is broken, this aborts the whole job with `exit_code`, and may not return. */
void comm_close(Comm *comm, int exit_code);

uint32_t comm_rank(const Comm *comm);
uint32_t comm_size(const Comm *comm);
/* Whether mpirun or srun started this process. */
bool comm_is_launched(const Comm *comm);
/* Whether that launcher has died since. */
bool comm_is_orphaned(const Comm *comm);

/* A Comm is broken once a message has been lost for lack of memory. The ranks can then no longer
 * agree on anything. */
bool comm_is_broken(const Comm *comm);
void comm_mark_broken(Comm *comm);

/* Sends to any rank, this one included, without waiting. It takes the bytes over. If their
 * `failed` flag is set, the Comm breaks. */
void comm_send(Comm *comm, uint32_t rank, int tag, Buffer *bytes);
void comm_send_copy(Comm *comm, uint32_t rank, int tag, const void *bytes, size_t size);

/* Returns false if nothing has arrived. A rank's messages to itself come before any others. */
bool comm_receive(Comm *comm, RankMessage *message);
/* Waits for a message. Returns false only if the Comm breaks. */
bool comm_await(Comm *comm, RankMessage *message);

/* Returns how many seconds to sleep before the next poll. The longer there has been no traffic,
 * the longer the sleep. */
double comm_poll_interval(const Comm *comm);

#endif
