/* The root's side of the merge. It keeps every rank's threads supplied with merge jobs, and
 * writes the chunks that come back into the canonical log. */
#include <assert.h>
#include <math.h>

#include "cluster/protocol.h"
#include "cluster/root.h"
#include "runner/signals.h"

/* The jobs in flight are limited, because each comes back as about a megabyte, which the root
 * alone must write. */
enum { MAX_JOBS_IN_FLIGHT = 128, JOBS_PER_THREAD = 2 };

typedef struct MergeCoordinator {
    Root *root;
    Merge *merge;
    uint32_t *jobs_by_rank; /* how many jobs each rank has yet to answer */
    uint32_t in_flight, next_rank;
    bool exhausted, stopped;
    double deadline;
    RankError first_error;
    Progress progress;
} MergeCoordinator;

/* Picks the next rank, round robin, that has room for a job. Returns false if none has. */
static bool find_rank(MergeCoordinator *coordinator, uint32_t *rank)
{
    uint32_t ranks = comm_size(coordinator->root->comm);
    for (uint32_t tried = 0; tried < ranks && coordinator->in_flight < MAX_JOBS_IN_FLIGHT;
         tried++) {
        *rank = coordinator->next_rank;
        coordinator->next_rank = (*rank + 1) % ranks;
        if (coordinator->jobs_by_rank[*rank] <
            coordinator->root->placements[*rank].threads * JOBS_PER_THREAD)
            return true;
    }
    return false;
}

static bool has_more(MergeCoordinator *coordinator)
{
    if (!coordinator->exhausted)
        coordinator->stopped |= signals_caught() || clock_seconds() >= coordinator->deadline;
    return !coordinator->exhausted && !coordinator->stopped &&
           coordinator->first_error.status == ORR_OK;
}

static void send_jobs(MergeCoordinator *coordinator)
{
    RankError *first_error = &coordinator->first_error;
    for (uint32_t rank; has_more(coordinator) && find_rank(coordinator, &rank);) {
        Buffer job = {0};
        first_error->status = merge_next_job(coordinator->merge, &job, &first_error->error);
        coordinator->exhausted = job.size == 0;
        if (first_error->status == ORR_OK && !coordinator->exhausted) {
            comm_send(coordinator->root->comm, rank, TAG_FROM_ROOT_MERGE_JOB, &job);
            coordinator->jobs_by_rank[rank]++;
            coordinator->in_flight++;
        }
        buffer_free(&job);
    }
}

static void handle_reply(MergeCoordinator *coordinator, RankMessage *message)
{
    RankError *first_error = &coordinator->first_error;
    assert(message->tag == TAG_TO_ROOT_MERGED_CHUNKS ||
           message->tag == TAG_TO_ROOT_MERGE_DECLINED || message->tag == TAG_TO_ROOT_ERROR);
    assert(coordinator->jobs_by_rank[message->source] > 0 && coordinator->in_flight > 0);
    coordinator->jobs_by_rank[message->source]--;
    coordinator->in_flight--;
    if (message->tag == TAG_TO_ROOT_ERROR)
        protocol_keep_first_error(message, first_error);
    else if (message->tag == TAG_TO_ROOT_MERGE_DECLINED)
        coordinator->stopped = true;
    else if (first_error->status == ORR_OK)
        first_error->status = merge_write_chunks(coordinator->merge, message->bytes.bytes,
                                                 message->bytes.size, &first_error->error);
    coordinator->progress.counts.bytes += message->bytes.size;
    buffer_free(&message->bytes);
}

static orr_status merge_log(MergeCoordinator *coordinator, Error *error)
{
    Root *root = coordinator->root;
    double started = clock_seconds();
    for (send_jobs(coordinator); coordinator->in_flight > 0; send_jobs(coordinator)) {
        if (comm_is_broken(root->comm))
            return error_no_memory(error);
        RankMessage message;
        if (root_step(root, &message))
            handle_reply(coordinator, &message);
        coordinator->progress.seconds = clock_seconds() - started;
        root->listener->progress(root->listener->context, &coordinator->progress);
    }
    *error = coordinator->first_error.error;
    if (coordinator->first_error.status == ORR_DAMAGED)
        error_format(error, "%s. Run the sweep again to redo its work",
                     coordinator->first_error.error.text);
    return coordinator->first_error.status;
}

static orr_status seal_outputs(MergeCoordinator *coordinator, Error *error)
{
    Root *root = coordinator->root;
    Provenance provenance = root->options->provenance;
    provenance.backend = root->backend;
    provenance.ranks = comm_size(root->comm);
    provenance.threads = root->placements[ROOT].threads;
    provenance.parallel_seconds = root->report->progress.counts.parallel_seconds;
    const MergeReport *report;
    TRY(merge_finish(coordinator->merge, &provenance, &report, error));
    root->listener->merged(root->listener->context, report);
    return ORR_OK;
}

/* A merge that is stopped must start over. So an attempt that has finished no task ignores the
 * time limit, or else no attempt would ever get further. */
static double merge_deadline(const Root *root)
{
    const AttemptOptions *options = root->options;
    return root->report->progress.counts.finished > 0 ? options->started + options->time_limit
                                                      : INFINITY;
}

orr_status merge_coordinator_run(Root *root, Inventory *inventory, Error *error)
{
    MergeCoordinator coordinator = {
        .root = root, .deadline = merge_deadline(root), .progress.merging = true};
    coordinator.jobs_by_rank = calloc(comm_size(root->comm), sizeof *coordinator.jobs_by_rank);
    if (!coordinator.jobs_by_rank)
        return error_no_memory(error);
    orr_status status =
        merge_new(root->experiment, &root->folder, inventory, &coordinator.merge, error);
    if (status == ORR_OK) {
        status = merge_log(&coordinator, error);
        if (status == ORR_OK && coordinator.stopped)
            root->report->outcome = ATTEMPT_STOPPED;
        else if (status == ORR_OK)
            status = seal_outputs(&coordinator, error);
        merge_free(coordinator.merge);
    }
    free(coordinator.jobs_by_rank);
    return status;
}
