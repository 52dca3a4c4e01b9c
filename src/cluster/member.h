/* What every rank does, the root too: it obeys the root's messages with its own threads, and sends
 * back their news and their chunks. */
#ifndef ORRERY_CLUSTER_MEMBER_H
#define ORRERY_CLUSTER_MEMBER_H

#include "cluster/attempt.h"
#include "cluster/seating.h"
#include "codegen/native.h"
#include "runner/pool.h"
#include "runner/splicers.h"

typedef struct Member {
    Link *link;
    const Experiment *experiment;
    const AttemptOptions *options;
    Seat seat;
    Bell bell;
    Native *native;
    orr_status native_status; /* of loading it */
    Error native_error;
    bool running;
    Pool pool;
    double news_due;
    Splicers splicers;
    bool ended;
    orr_status status; /* the attempt's, once it has ended */
} Member;

/* Sends the root its seat. The member must not move. */
void member_init(Member *member, Link *link, const Experiment *experiment,
                 const AttemptOptions *options);
void member_free(Member *member);

/* Does what there is to do, or else sleeps a little. True if that brought a message for the root,
 * which is the caller's to act on and free. */
bool member_step(Member *member, Message *message);

/* By a signal, or by its launcher's death. Ranks outlive a killed mpirun by a second or two, and
 * use it to save their work. */
bool member_is_told_to_stop(const Member *member);

#endif
