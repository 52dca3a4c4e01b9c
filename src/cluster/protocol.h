/* The messages between the ranks of a job.
 *
 * Rank 0, the root, coordinates. Every rank, the root included, runs a RankLoop, which talks
 * only to the root's coordinator. A tag's name gives the direction of its message. An attempt
 * has four stages, of which the root may skip the second or third:
 *
 *     stage       from the root             to the root
 *     placement                             PLACEMENT, from each rank
 *                 THREAD_COUNT, to each
 *     tasks       START_TASKS, to each
 *                 TASK_BATCH, on request    REPORT, which may ask for tasks
 *                 STOP_TASKS, to each       ERROR, if there was one; then a last REPORT
 *     merge       MERGE_JOB                 MERGED_CHUNKS, MERGE_DECLINED or ERROR
 *     end         FINAL_STATUS, to each
 *
 * All ranks run the same program, so structs travel as plain bytes. */
#ifndef ORRERY_CLUSTER_PROTOCOL_H
#define ORRERY_CLUSTER_PROTOCOL_H

#include "cluster/comm.h"

typedef enum MessageTag {
    /* A RankPlacement: the sender's host and cores. Received in attempt.c. */
    TAG_TO_ROOT_PLACEMENT,
    /* An encoded RankReport: progress, and perhaps a request for tasks. Received in
     * coordinator.c. */
    TAG_TO_ROOT_REPORT_AND_REQUEST,
    /* A RankError: why the sender's tasks, or one of its merge jobs, failed. protocol_agree uses it
     * too, and there the status may be ORR_OK. */
    TAG_TO_ROOT_ERROR,
    /* The output of rechunker_run for one merge job. Received in merge_coordinator.c. */
    TAG_TO_ROOT_MERGED_CHUNKS,
    /* Empty. The sender has been told to stop, so it did not run a merge job. Received in
     * merge_coordinator.c. */
    TAG_TO_ROOT_MERGE_DECLINED,

    /* The messages from here on are received in rank_loop.c. */

    /* A uint32_t: how many threads the rank should run. */
    TAG_FROM_ROOT_THREAD_COUNT,
    /* Empty. The rank starts its workers. */
    TAG_FROM_ROOT_START_TASKS,
    /* The model's native code, from native_build. It may come before START_TASKS, or at any time
     * while tasks run. */
    TAG_FROM_ROOT_NATIVE_LIBRARY,
    /* An array of TaskRange, which answers the rank's request for tasks. */
    TAG_FROM_ROOT_TASK_BATCH,
    /* A StopMode. The rank ends its workers and seals their output. */
    TAG_FROM_ROOT_STOP_TASKS,
    /* One job from merge_next_job. It gets exactly one reply. */
    TAG_FROM_ROOT_MERGE_JOB,
    /* An orr_status: the outcome of the attempt, or of protocol_agree. It is sent once nothing else
     * is in flight. */
    TAG_FROM_ROOT_FINAL_STATUS
} MessageTag;

/* The switch has no default, so the compiler insists on a direction for each new tag. */
static inline bool tag_is_to_root(MessageTag tag)
{
    switch (tag) {
    case TAG_TO_ROOT_PLACEMENT:
    case TAG_TO_ROOT_REPORT_AND_REQUEST:
    case TAG_TO_ROOT_ERROR:
    case TAG_TO_ROOT_MERGED_CHUNKS:
    case TAG_TO_ROOT_MERGE_DECLINED: return true;
    case TAG_FROM_ROOT_THREAD_COUNT:
    case TAG_FROM_ROOT_START_TASKS:
    case TAG_FROM_ROOT_NATIVE_LIBRARY:
    case TAG_FROM_ROOT_TASK_BATCH:
    case TAG_FROM_ROOT_STOP_TASKS:
    case TAG_FROM_ROOT_MERGE_JOB:
    case TAG_FROM_ROOT_FINAL_STATUS: break;
    }
    return false;
}

typedef struct RankError {
    orr_status status;
    Error error;
} RankError;

/* Sends TAG_TO_ROOT_ERROR. `error` is read only if the status is a failure. */
void protocol_send_error(Comm *comm, orr_status status, const Error *error);

/* Copies the RankError in a message to `first`, unless that holds a failure already. The text
 * gains the number of the rank that sent it, if that is not the root. */
void protocol_keep_first_error(const RankMessage *message, RankError *first);

/* Sends a message from the root to every rank, itself included. */
void protocol_broadcast(Comm *comm, MessageTag tag, const void *bytes, size_t size);

/* Every rank calls this with its own status, and all get back the first failure among them. The
 * root's own failure comes before any other. Only the root gets the error's text. */
orr_status protocol_agree(Comm *comm, orr_status status, Error *error);

#endif
