/* What ranks say to each other. Rank 0, the root, coordinates; every rank, the root included, is a
 * member, which hears only from the root and speaks only to it. An attempt goes:
 *
 *     seating   SEAT from each member, and THREADS to each
 *     running   START to each; then NEWS and BATCH until STOP, which each answers with last NEWS
 *     merging   PIECE, each answered by CHUNKS, DECLINED or FAULT
 *     ending    END to each, once nothing is in flight
 *
 * The root may skip running or merging. All ranks run one program, so structs travel as bytes. */
#ifndef ORRERY_CLUSTER_PROTOCOL_H
#define ORRERY_CLUSTER_PROTOCOL_H

#include "cluster/link.h"

typedef enum Tag {
    /* To the root. */
    TAG_SEAT,     /* a Seat */
    TAG_NEWS,     /* see runner/news.h */
    TAG_FAULT,    /* a Fault */
    TAG_CHUNKS,   /* see store/merge.h */
    TAG_DECLINED, /* nothing: the rank has been told to stop */
    /* To a member. */
    TAG_THREADS, /* a uint32_t, in answer to its seat */
    TAG_START,   /* nothing */
    TAG_LIBRARY, /* see codegen/native.h; before START, or at any time while running */
    TAG_BATCH,   /* TaskRanges */
    TAG_STOP,    /* a Stop */
    TAG_PIECE,   /* see store/merge.h */
    TAG_END      /* an orr_status */
} Tag;

static inline bool tag_is_for_root(int tag)
{
    return tag < TAG_THREADS;
}

typedef struct Fault {
    orr_status status;
    Error error;
} Fault;

void protocol_send_fault(Link *link, orr_status status, const Error *error);

/* Keeps the fault that a message holds, unless `first` holds one already. */
void protocol_hear_fault(const Message *message, Fault *first);

void protocol_broadcast(Link *link, Tag tag, const void *bytes, size_t size);

/* Every rank brings a status, and all leave with the first failure among them, the root's before
 * any other's. Only the root gets its text. */
orr_status protocol_agree(Link *link, orr_status status, Error *error);

#endif
