/* Messages between the ranks of a job, and the only user of MPI. Started by no launcher, a process
 * is rank 0 of 1 and never touches MPI. Only the main thread may use a link.
 *
 * Nothing here blocks inside MPI, which would burn a core: the caller polls, and sleeps between
 * polls for as long as link_patience says. Messages from one rank arrive in the order sent. */
#ifndef ORRERY_CLUSTER_LINK_H
#define ORRERY_CLUSTER_LINK_H

#include "base/buffer.h"
#include "base/error.h"

enum { ROOT = 0 };

typedef struct Link Link;

typedef struct Message {
    int tag;
    uint32_t source;
    Buffer bytes; /* the receiver's to free; aligned for any type */
} Message;

/* Refuses to be one of several copies that MPI has not joined into a job. */
orr_status link_open(Link **link, Error *error);
/* If the link is broken, this ends the whole job with `exit_code` and may not return. */
void link_close(Link *link, int exit_code);

uint32_t link_rank(const Link *link);
uint32_t link_ranks(const Link *link);
/* Whether mpirun or srun started this process. */
bool link_is_launched(const Link *link);
/* Whether that launcher has died since. */
bool link_is_orphaned(const Link *link);

/* A message was lost for want of memory, so the ranks can no longer agree on anything. */
bool link_is_broken(const Link *link);
void link_break(Link *link);

/* To any rank, this one included. It takes the bytes over, and breaks if they have `failed`. */
void link_send(Link *link, uint32_t rank, int tag, Buffer *bytes);
void link_send_copy(Link *link, uint32_t rank, int tag, const void *bytes, size_t size);

/* False if nothing has arrived. A rank's messages to itself come before any others. */
bool link_receive(Link *link, Message *message);
/* Waits for a message. False only if the link breaks. */
bool link_await(Link *link, Message *message);

/* Seconds to sleep before the next poll: more, the longer the link has been quiet. */
double link_patience(const Link *link);

#endif
