/* The root's side of running tasks: it meets each rank's requests from the schedule, adds up the
 * news, and ends the stage on every rank when the work is done or any rank has stopped. */
#include <math.h>

#include "base/hash.h"
#include "cluster/backend.h"
#include "cluster/protocol.h"
#include "cluster/schedule.h"

/* A rank gets at most this share of its part of what is left, so all finish close together. */
#define BATCH_SHARE 0.5

typedef struct Request {
    uint32_t rank;
    uint64_t want;
} Request;

typedef struct Coordinator {
    Root *root;
    Schedule schedule;
    BackendPlan backend;
    Request *requests; /* a ring, oldest first; a rank has one at most */
    uint32_t ranks, first_request, request_count;
    uint32_t ranks_running;
    bool stopping;
    Fault fault;
    double started;
    uint64_t shown[NOTICE_KINDS][NOTICES_SHOWN]; /* hashes of notices */
    uint32_t shown_count[NOTICE_KINDS];
} Coordinator;

static void add_request(Coordinator *coordinator, uint32_t rank, uint64_t want)
{
    uint32_t at = (coordinator->first_request + coordinator->request_count++) % coordinator->ranks;
    coordinator->requests[at] = (Request){rank, want};
}

static uint64_t batch_size(const Coordinator *coordinator, Request request)
{
    const Root *root = coordinator->root;
    double part = (double)root->seats[request.rank].threads / (double)root->threads;
    double most = fmax(ceil(schedule_left(&coordinator->schedule) * part * BATCH_SHARE), 1);
    return (uint64_t)fmin(most, (double)request.want);
}

static orr_status meet_requests(Coordinator *coordinator, Error *error)
{
    for (; coordinator->request_count > 0; coordinator->request_count--) {
        Request request = coordinator->requests[coordinator->first_request];
        Buffer batch = {0};
        orr_status status =
            schedule_deal(&coordinator->schedule, batch_size(coordinator, request), &batch, error);
        if (status != ORR_OK || batch.size == 0) {
            buffer_free(&batch);
            return status;
        }
        link_send(coordinator->root->link, request.rank, TAG_BATCH, &batch);
        coordinator->first_request = (coordinator->first_request + 1) % coordinator->ranks;
    }
    return ORR_OK;
}

static void stop_all(Coordinator *coordinator, Stop stop)
{
    if (!coordinator->stopping)
        protocol_broadcast(coordinator->root->link, TAG_STOP, &stop, sizeof stop);
    coordinator->stopping = true;
}

static void fail(Coordinator *coordinator, orr_status status, const Error *error)
{
    if (coordinator->fault.status == ORR_OK)
        coordinator->fault = (Fault){status, *error};
    stop_all(coordinator, STOP_SAVING);
}

/* Several partitions or ranks may say the same thing. */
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
    const Listener *listener = coordinator->root->listener;
    listener->notice(listener->context, notice->kind, notice->text);
}

static void hear_news(Coordinator *coordinator, uint32_t rank, const News *news)
{
    Error error;
    orr_status status = coordinator->fault.status;
    if (status == ORR_OK && (status = schedule_hear(&coordinator->schedule, news, &error)))
        fail(coordinator, status, &error);
    figures_add(&coordinator->root->report->progress.figures, &news->head.figures);
    const Notice *notices = (const Notice *)news->notices.bytes;
    for (size_t i = 0; i < news->notices.size / sizeof *notices; i++)
        show_notice(coordinator, &notices[i]);
    if (news->head.want > 0)
        add_request(coordinator, rank, news->head.want);
    if (news->head.stopped)
        stop_all(coordinator, STOP_SAVING);
    coordinator->ranks_running -= news->head.last;
}

static void hear(Coordinator *coordinator, Message *message)
{
    News news = {0};
    if (message->tag == TAG_FAULT)
        protocol_hear_fault(message, &coordinator->fault);
    else if (news_decode(&message->bytes, &news))
        hear_news(coordinator, message->source, &news);
    else
        link_break(coordinator->root->link);
    news_free(&news);
    buffer_free(&message->bytes);
}

static const Progress *update_progress(Coordinator *coordinator)
{
    const Schedule *schedule = &coordinator->schedule;
    Progress *progress = &coordinator->root->report->progress;
    progress->seconds = clock_seconds() - coordinator->started;
    progress->sealed = schedule->sealed;
    progress->total = schedule_left(schedule) + (double)(schedule->sealed + schedule->outstanding +
                                                         progress->figures.finished);
    return progress;
}

static void direct(Coordinator *coordinator)
{
    Root *root = coordinator->root;
    Error error;
    orr_status status = meet_requests(coordinator, &error);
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

/* Each rank's first request is taken as made, so that even a job of two tasks is spread. */
static orr_status coordinate(Coordinator *coordinator, Error *error)
{
    Root *root = coordinator->root;
    TRY(backend_prepare(&coordinator->backend, root, error));
    coordinator->started = clock_seconds();
    protocol_broadcast(root->link, TAG_START, NULL, 0);
    for (uint32_t rank = 0; rank < coordinator->ranks; rank++)
        add_request(coordinator, rank, root->seats[rank].threads);
    coordinator->ranks_running = coordinator->ranks;
    while (coordinator->ranks_running > 0 && !link_is_broken(root->link)) {
        if (!coordinator->stopping)
            direct(coordinator);
        Message message;
        if (root_step(root, &message))
            hear(coordinator, &message);
    }
    if (link_is_broken(root->link))
        return error_no_memory(error);
    *error = coordinator->fault.error;
    return coordinator->fault.status;
}

orr_status coordinator_run(Root *root, Inventory *inventory, Error *error)
{
    Coordinator coordinator = {.root = root, .ranks = link_ranks(root->link)};
    Claim claim = root->options->claim;
    RunRange runs = experiment_shard(root->experiment, claim.shard, claim.shard_count);
    Schedule *schedule = &coordinator.schedule;
    orr_status status =
        schedule_init(schedule, root->experiment, inventory, runs, root->threads, error);
    coordinator.requests = calloc(coordinator.ranks, sizeof(Request));
    if (status == ORR_OK && !coordinator.requests)
        status = error_no_memory(error);
    if (status == ORR_OK && !schedule_complete(schedule))
        status = coordinate(&coordinator, error);
    if (status == ORR_OK) {
        update_progress(&coordinator);
        if (!schedule_complete(schedule))
            root->report->ending = ENDING_STOPPED;
    }
    backend_finish(&coordinator.backend);
    free(coordinator.requests);
    schedule_free(schedule);
    return status;
}
