/* The root's side of running tasks. It serves each rank's requests from the schedule, adds up
 * their reports, and stops every rank when the work is done or any one of them has stopped. */
#include <assert.h>
#include <math.h>

#include "base/hash.h"
#include "cluster/backend.h"
#include "cluster/protocol.h"
#include "cluster/schedule.h"

/* A batch holds at most this fraction of the rank's share of the tasks left. Batches therefore
 * shrink, and all ranks finish close together (guided self-scheduling). */
#define BATCH_SHARE 0.5

typedef struct TaskRequest {
    uint32_t rank;
    uint64_t tasks_wanted;
} TaskRequest;

typedef struct Coordinator {
    Root *root;
    Schedule schedule;
    BackendPlan backend;
    TaskRequest *requests; /* a ring, oldest first; a rank has one at most */
    uint32_t ranks, first_request, request_count;
    uint32_t ranks_running;
    bool stopping;
    RankError first_error;
    double started;
    uint64_t shown[NOTICE_KINDS][NOTICES_SHOWN]; /* hashes of notices */
    uint32_t shown_count[NOTICE_KINDS];
} Coordinator;

static void add_request(Coordinator *coordinator, uint32_t rank, uint64_t tasks_wanted)
{
    assert(tasks_wanted > 0 && coordinator->request_count < coordinator->ranks);
    uint32_t at = (coordinator->first_request + coordinator->request_count++) % coordinator->ranks;
    coordinator->requests[at] = (TaskRequest){rank, tasks_wanted};
}

static uint64_t batch_size(const Coordinator *coordinator, TaskRequest request)
{
    const Root *root = coordinator->root;
    double part = (double)root->placements[request.rank].threads / (double)root->threads;
    double most = fmax(ceil(schedule_left(&coordinator->schedule) * part * BATCH_SHARE), 1);
    return (uint64_t)fmin(most, (double)request.tasks_wanted);
}

static orr_status serve_requests(Coordinator *coordinator, Error *error)
{
    for (; coordinator->request_count > 0; coordinator->request_count--) {
        TaskRequest request = coordinator->requests[coordinator->first_request];
        Buffer batch = {0};
        orr_status status = schedule_next_batch(&coordinator->schedule,
                                                batch_size(coordinator, request), &batch, error);
        if (status != ORR_OK || batch.size == 0) {
            buffer_free(&batch);
            return status;
        }
        comm_send(coordinator->root->comm, request.rank, TAG_FROM_ROOT_TASK_BATCH, &batch);
        coordinator->first_request = (coordinator->first_request + 1) % coordinator->ranks;
    }
    return ORR_OK;
}

static void stop_all(Coordinator *coordinator, StopMode stop)
{
    if (!coordinator->stopping)
        protocol_broadcast(coordinator->root->comm, TAG_FROM_ROOT_STOP_TASKS, &stop, sizeof stop);
    coordinator->stopping = true;
}

static void fail(Coordinator *coordinator, orr_status status, const Error *error)
{
    if (coordinator->first_error.status == ORR_OK)
        coordinator->first_error = (RankError){status, *error};
    stop_all(coordinator, STOP_SAVING);
}

/* Shows a notice only once, since several partitions or ranks may send the same text. */
static void show_notice(Coordinator *coordinator, const Notice *notice)
{
    uint64_t *shown = coordinator->shown[notice->kind];
    uint32_t *count = &coordinator->shown_count[notice->kind];
    if (*count == NOTICES_SHOWN)
        return;
    uint64_t hash = hash_text(0, notice->text);
    for (uint32_t i = 0; i < *count; i++)
        if (shown[i] == hash)
            return;
    shown[(*count)++] = hash;
    const AttemptListener *listener = coordinator->root->listener;
    listener->notice(listener->context, notice->kind, notice->text);
}

static void handle_report(Coordinator *coordinator, uint32_t rank, const RankReport *report)
{
    Error error;
    orr_status status = coordinator->first_error.status;
    if (status == ORR_OK &&
        (status = schedule_apply_report(&coordinator->schedule, report, &error)))
        fail(coordinator, status, &error);
    progress_counts_add(&coordinator->root->report->progress.counts, &report->header.counts);
    const Notice *notices = (const Notice *)report->notices.bytes;
    for (size_t i = 0; i < report->notices.size / sizeof *notices; i++)
        show_notice(coordinator, &notices[i]);
    if (report->header.tasks_wanted > 0)
        add_request(coordinator, rank, report->header.tasks_wanted);
    if (report->header.stopped)
        stop_all(coordinator, STOP_SAVING);
    assert(coordinator->ranks_running > 0);
    coordinator->ranks_running -= report->header.last;
}

static void handle_message(Coordinator *coordinator, RankMessage *message)
{
    assert(message->tag == TAG_TO_ROOT_REPORT_AND_REQUEST || message->tag == TAG_TO_ROOT_ERROR);
    RankReport report = {0};
    if (message->tag == TAG_TO_ROOT_ERROR)
        protocol_keep_first_error(message, &coordinator->first_error);
    else if (rank_report_decode(&message->bytes, &report))
        handle_report(coordinator, message->source, &report);
    else
        comm_mark_broken(coordinator->root->comm);
    rank_report_free(&report);
    buffer_free(&message->bytes);
}

static const Progress *update_progress(Coordinator *coordinator)
{
    const Schedule *schedule = &coordinator->schedule;
    Progress *progress = &coordinator->root->report->progress;
    progress->seconds = clock_seconds() - coordinator->started;
    progress->sealed = schedule->sealed;
    progress->total = schedule_left(schedule) + (double)(schedule->sealed + schedule->outstanding +
                                                         progress->counts.finished);
    return progress;
}

static void dispatch(Coordinator *coordinator)
{
    Root *root = coordinator->root;
    Error error;
    orr_status status = serve_requests(coordinator, &error);
    if (status != ORR_OK) {
        fail(coordinator, status, &error);
    } else if (schedule_complete(&coordinator->schedule)) {
        stop_all(coordinator, STOP_DISCARDING);
    } else {
        const Progress *progress = update_progress(coordinator);
        backend_review(&coordinator->backend, root, progress);
        root->listener->progress(root->listener->context, progress);
    }
}

/* The root queues each rank's first request itself. Otherwise the quickest rank could take all
 * the tasks of a small job. */
static orr_status coordinate(Coordinator *coordinator, Error *error)
{
    Root *root = coordinator->root;
    TRY(backend_prepare(&coordinator->backend, root, error));
    coordinator->started = clock_seconds();
    protocol_broadcast(root->comm, TAG_FROM_ROOT_START_TASKS, NULL, 0);
    for (uint32_t rank = 0; rank < coordinator->ranks; rank++)
        add_request(coordinator, rank, root->placements[rank].threads);
    coordinator->ranks_running = coordinator->ranks;
    while (coordinator->ranks_running > 0 && !comm_is_broken(root->comm)) {
        if (!coordinator->stopping)
            dispatch(coordinator);
        RankMessage message;
        if (root_step(root, &message))
            handle_message(coordinator, &message);
    }
    if (comm_is_broken(root->comm))
        return error_no_memory(error);
    *error = coordinator->first_error.error;
    return coordinator->first_error.status;
}

orr_status coordinator_run(Root *root, Inventory *inventory, Error *error)
{
    Coordinator coordinator = {.root = root, .ranks = comm_size(root->comm)};
    RunRange runs = folder_claimed_runs(root->options->claim, root->experiment);
    Schedule *schedule = &coordinator.schedule;
    orr_status status =
        schedule_init(schedule, root->experiment, inventory, runs, root->threads, error);
    coordinator.requests = calloc(coordinator.ranks, sizeof(TaskRequest));
    if (status == ORR_OK && !coordinator.requests)
        status = error_no_memory(error);
    if (status == ORR_OK && !schedule_complete(schedule))
        status = coordinate(&coordinator, error);
    if (status == ORR_OK) {
        update_progress(&coordinator);
        if (!schedule_complete(schedule))
            root->report->outcome = ATTEMPT_STOPPED;
    }
    backend_finish(&coordinator.backend);
    free(coordinator.requests);
    schedule_free(schedule);
    return status;
}
