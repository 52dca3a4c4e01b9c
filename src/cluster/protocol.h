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

#include "cluster/comm.h"

typedef enum MessageTag {
    /* To the root. */
    TAG_TO_ROOT_PLACEMENT,      /* a Seat */
    TAG_TO_ROOT_REPORT,         /* see runner/rank_report.h */
    TAG_TO_ROOT_ERROR,          /* a Fault */
    TAG_TO_ROOT_MERGED_CHUNKS,  /* see store/merge/merge.h */
    TAG_TO_ROOT_MERGE_DECLINED, /* nothing: the rank has been told to stop */
    /* To a member. */
    TAG_FROM_ROOT_THREAD_COUNT,   /* a uint32_t, in answer to its seat */
    TAG_FROM_ROOT_START_TASKS,    /* nothing */
    TAG_FROM_ROOT_NATIVE_LIBRARY, /* see codegen/native.h; before START, or at any time while
                                     running */
    TAG_FROM_ROOT_TASK_BATCH,     /* TaskRanges */
    TAG_FROM_ROOT_STOP_TASKS,     /* a Stop */
    TAG_FROM_ROOT_MERGE_JOB,      /* see store/merge/merge.h */
    TAG_FROM_ROOT_FINAL_STATUS    /* an orr_status */
} MessageTag;

static inline bool tag_is_to_root(int tag)
{
    return tag < TAG_FROM_ROOT_THREAD_COUNT;
}

typedef struct RankError {
    orr_status status;
    Error error;
} RankError;

void protocol_send_error(Comm *comm, orr_status status, const Error *error);

/* Keeps the fault that a message holds, unless `first` holds one already. */
void protocol_keep_first_error(const RankMessage *message, RankError *first);

void protocol_broadcast(Comm *comm, MessageTag tag, const void *bytes, size_t size);

/* Every rank brings a status, and all leave with the first failure among them, the root's before
 * any other's. Only the root gets its text. */
orr_status protocol_agree(Comm *comm, orr_status status, Error *error);

#endif
