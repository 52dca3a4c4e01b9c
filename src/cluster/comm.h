/* Messages between the ranks of a job, and the only user of MPI. Started by no launcher, a process
 * is rank 0 of 1 and never touches MPI. Only the main thread may use a link.
 *
 * Nothing here blocks inside MPI, which would burn a core: the caller polls, and sleeps between
 * polls for as long as comm_poll_interval says. Messages from one rank arrive in the order sent. */
#ifndef ORRERY_CLUSTER_COMM_H
#define ORRERY_CLUSTER_COMM_H

#include "base/buffer.h"
#include "base/error.h"

enum { ROOT = 0 };

typedef struct Comm Comm;

typedef struct RankMessage {
    int tag;
    uint32_t source;
    Buffer bytes; /* the receiver's to free; aligned for any type */
} RankMessage;

/* Refuses to be one of several copies that MPI has not joined into a job. */
orr_status comm_open(Comm **comm, Error *error);
/* If the link is broken, this ends the whole job with `exit_code` and may not return. */
void comm_close(Comm *comm, int exit_code);

uint32_t comm_rank(const Comm *comm);
uint32_t comm_size(const Comm *comm);
/* Whether mpirun or srun started this process. */
bool comm_is_launched(const Comm *comm);
/* Whether that launcher has died since. */
bool comm_is_orphaned(const Comm *comm);

/* A message was lost for want of memory, so the ranks can no longer agree on anything. */
bool comm_is_broken(const Comm *comm);
void comm_mark_broken(Comm *comm);

/* To any rank, this one included. It takes the bytes over, and breaks if they have `failed`. */
void comm_send(Comm *comm, uint32_t rank, int tag, Buffer *bytes);
void comm_send_copy(Comm *comm, uint32_t rank, int tag, const void *bytes, size_t size);

/* False if nothing has arrived. A rank's messages to itself come before any others. */
bool comm_receive(Comm *comm, RankMessage *message);
/* Waits for a message. False only if the link breaks. */
bool comm_await(Comm *comm, RankMessage *message);

/* Seconds to sleep before the next poll: more, the longer the link has been quiet. */
double comm_poll_interval(const Comm *comm);

#endif
