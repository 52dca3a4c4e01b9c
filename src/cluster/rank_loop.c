#include "cluster/rank_loop.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cluster/protocol.h"
#include "runner/lanes.h"
#include "runner/signals.h"

#define REPORT_SECONDS 0.1
/* Start-up counts against the time limit, but tasks still get at least this much of the limit. */
#define MIN_WORK_SECONDS 1.0

void rank_loop_init(RankLoop *loop, Comm *comm, const Experiment *experiment,
                    const AttemptOptions *options)
{
    *loop = (RankLoop){.comm = comm, .experiment = experiment, .options = options};
    loop->placement = placement_detect(comm_rank(comm), comm_is_launched(comm),
                                       experiment->identity, options->threads);
    monitor_init(&loop->wakeup.monitor);
    thread_pool_init(&loop->pool, 1); /* until the root has assigned the threads */
    merge_queue_init(&loop->merge_queue, &loop->pool,
                     folder_of_parts(options->claim, options->folder), &loop->wakeup);
    comm_send_copy(comm, ROOT, TAG_TO_ROOT_PLACEMENT, &loop->placement, sizeof loop->placement);
}

static void send_report(RankLoop *loop, RankReport *report)
{
    Buffer message = {0};
    rank_report_encode(report, &message);
    rank_report_free(report);
    comm_send(loop->comm, ROOT, TAG_TO_ROOT_REPORT_AND_REQUEST, &message);
}

static void stop_tasks(RankLoop *loop, StopMode stop)
{
    assert(loop->running);
    WorkQueue *queue = &loop->runner.queue;
    task_runner_finish(&loop->runner, stop);
    loop->running = false;
    if (queue->status != ORR_OK)
        protocol_send_error(loop->comm, queue->status, &queue->error);
    RankReport report;
    work_queue_collect_report(queue, true, &report);
    report.header.last = true;
    send_report(loop, &report);
    work_queue_free(queue);
}

void rank_loop_free(RankLoop *loop)
{
    if (loop->running)
        stop_tasks(loop, STOP_SAVING);
    merge_queue_free(&loop->merge_queue);
    thread_pool_free(&loop->pool);
    native_free(loop->native);
    monitor_free(&loop->wakeup.monitor);
}

WriterOrigin rank_loop_origin(const RankLoop *loop)
{
    const AttemptOptions *options = loop->options;
    WriterOrigin origin = {.rank = comm_rank(loop->comm),
                           .ranks = comm_size(loop->comm),
                           .threads = loop->placement.threads,
                           .shard = options->claim.shard,
                           .shard_count = options->claim.shard_count};
    (void)snprintf(origin.host, sizeof origin.host, "%s", loop->placement.host);
    if (options->provenance.slurm_job)
        (void)snprintf(origin.slurm_job, sizeof origin.slurm_job, "%s",
                       options->provenance.slurm_job);
    return origin;
}

static void use_native(RankLoop *loop)
{
    WorkQueue *queue = &loop->runner.queue;
    if (loop->native)
        queue->backend = native_backend(loop->native);
    else if (loop->native_status == ORR_OK)
        return;
    else if (loop->options->backend == BACKEND_NATIVE)
        work_queue_fail(queue, loop->native_status, &loop->native_error);
    else
        work_queue_notice(queue, NOTICE_WARNING, "using the interpreter, which is slower: %s",
                          loop->native_error.text);
}

static void set_thread_count(RankLoop *loop, uint32_t threads)
{
    loop->placement.threads = threads;
    thread_pool_set_max_threads(&loop->pool, threads);
}

static void start_tasks(RankLoop *loop)
{
    assert(!loop->running);
    const AttemptOptions *options = loop->options;
    double now = clock_seconds();
    WorkerConfig config = {.experiment = loop->experiment,
                           .folder = options->folder,
                           .print = options->print,
                           .deadline = fmax(options->started + options->time_limit,
                                            now + fmin(options->time_limit, MIN_WORK_SECONDS)),
                           .checkpoint_every = options->checkpoint_every,
                           .timeout = options->timeout,
                           .parallel = options->parallel,
                           .threads = loop->placement.threads};
    WriterOrigin origin = rank_loop_origin(loop);
    task_runner_start(&loop->runner, &loop->pool, &config, &origin, lanes_count_workers(&config),
                      &loop->wakeup);
    loop->running = true;
    loop->report_due = now + REPORT_SECONDS;
    use_native(loop);
}

static void load_library(RankLoop *loop, const Buffer *library)
{
    loop->native_status = native_load(library, &loop->native, &loop->native_error);
    if (loop->running)
        use_native(loop);
}

bool rank_loop_is_told_to_stop(const RankLoop *loop)
{
    return signals_caught() || comm_is_orphaned(loop->comm);
}

static void accept_merge_job(RankLoop *loop, Buffer *job)
{
    assert(!loop->running);
    if (rank_loop_is_told_to_stop(loop)) {
        comm_send(loop->comm, ROOT, TAG_TO_ROOT_MERGE_DECLINED, &(Buffer){0});
        return;
    }
    Error error;
    orr_status status = merge_queue_add(&loop->merge_queue, job, &error);
    if (status != ORR_OK)
        protocol_send_error(loop->comm, status, &error);
}

static void handle_message(RankLoop *loop, RankMessage *message)
{
    const void *bytes = message->bytes.bytes;
    switch (message->tag) {
    case TAG_FROM_ROOT_THREAD_COUNT: set_thread_count(loop, *(const uint32_t *)bytes); break;
    case TAG_FROM_ROOT_START_TASKS: start_tasks(loop); break;
    case TAG_FROM_ROOT_NATIVE_LIBRARY: load_library(loop, &message->bytes); break;
    case TAG_FROM_ROOT_TASK_BATCH:
        assert(loop->running);
        work_queue_add(&loop->runner.queue, bytes, message->bytes.size / sizeof(TaskRange));
        break;
    case TAG_FROM_ROOT_STOP_TASKS: stop_tasks(loop, *(const StopMode *)bytes); break;
    case TAG_FROM_ROOT_MERGE_JOB: accept_merge_job(loop, &message->bytes); break;
    case TAG_FROM_ROOT_FINAL_STATUS:
        loop->status = *(const orr_status *)bytes;
        loop->ended = true;
        break;
    default: assert(!"a message from the root has no handler");
    }
    buffer_free(&message->bytes);
}

static void send_report_if_due(RankLoop *loop)
{
    if (rank_loop_is_told_to_stop(loop))
        work_queue_stop(&loop->runner.queue, STOP_SAVING);
    double now = clock_seconds();
    RankReport report;
    if (!work_queue_collect_report(&loop->runner.queue, now >= loop->report_due, &report))
        return;
    /* The interval grows with the job, so that a thousand ranks send no more reports than ten. */
    loop->report_due = now + REPORT_SECONDS * fmax(1, comm_size(loop->comm) / 10.0);
    send_report(loop, &report);
}

static void send_merged_chunks(RankLoop *loop)
{
    Buffer chunks;
    orr_status status;
    Error error;
    while (merge_queue_collect(&loop->merge_queue, &chunks, &status, &error)) {
        if (status == ORR_OK)
            comm_send(loop->comm, ROOT, TAG_TO_ROOT_MERGED_CHUNKS, &chunks);
        else
            protocol_send_error(loop->comm, status, &error);
    }
}

bool rank_loop_step(RankLoop *loop, RankMessage *message)
{
    if (loop->running)
        send_report_if_due(loop);
    else
        send_merged_chunks(loop);
    if (!comm_receive(loop->comm, message)) {
        if (!comm_is_broken(loop->comm))
            wakeup_wait(&loop->wakeup, fmin(comm_poll_interval(loop->comm), REPORT_SECONDS));
        return false;
    }
    if (tag_is_to_root((MessageTag)message->tag))
        return true;
    handle_message(loop, message);
    return false;
}
