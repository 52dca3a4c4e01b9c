#include "runner/merge_queue.h"

struct QueuedJob {
    MergeQueue *queue;
    QueuedJob *next;
    Buffer bytes; /* the encoded job, and once it has run, its chunks */
    orr_status status;
    Error error;
};

static void push_done(MergeQueue *queue, QueuedJob *job)
{
    monitor_enter(&queue->monitor);
    QueuedJob **end = &queue->done;
    while (*end)
        end = &(*end)->next;
    *end = job;
    monitor_leave(&queue->monitor);
}

static QueuedJob *pop_done(MergeQueue *queue)
{
    monitor_enter(&queue->monitor);
    QueuedJob *job = queue->done;
    if (job)
        queue->done = job->next;
    monitor_leave(&queue->monitor);
    return job;
}

static orr_status make_chunks(QueuedJob *job, uint32_t thread, Buffer *chunks)
{
    Rechunker **rechunker = &job->queue->rechunkers[thread];
    if (!*rechunker)
        TRY(rechunker_new(job->queue->folder, rechunker, &job->error));
    return rechunker_run(*rechunker, job->bytes.bytes, job->bytes.size, chunks, &job->error);
}

static void run_job(void *context, uint32_t thread)
{
    QueuedJob *job = context;
    MergeQueue *queue = job->queue;
    Buffer chunks = {0};
    job->status = make_chunks(job, thread, &chunks);
    buffer_free(&job->bytes);
    if (job->status == ORR_OK)
        job->bytes = chunks;
    else
        buffer_free(&chunks);
    push_done(queue, job);
    wakeup_signal(queue->wakeup);
}

void merge_queue_init(MergeQueue *queue, ThreadPool *pool, const char *folder, Wakeup *wakeup)
{
    *queue = (MergeQueue){.pool = pool, .folder = folder, .wakeup = wakeup};
    monitor_init(&queue->monitor);
}

void merge_queue_free(MergeQueue *queue)
{
    thread_pool_wait(queue->pool);
    for (QueuedJob *job; (job = pop_done(queue));) {
        buffer_free(&job->bytes);
        free(job);
    }
    for (uint32_t i = 0; queue->rechunkers && i < queue->pool->max_threads; i++)
        if (queue->rechunkers[i])
            rechunker_free(queue->rechunkers[i]);
    free(queue->rechunkers);
    monitor_free(&queue->monitor);
}

orr_status merge_queue_add(MergeQueue *queue, Buffer *job, Error *error)
{
    if (!queue->rechunkers)
        queue->rechunkers = calloc(queue->pool->max_threads, sizeof(Rechunker *));
    QueuedJob *queued = queue->rechunkers ? malloc(sizeof *queued) : NULL;
    if (!queued)
        return error_no_memory(error);
    *queued = (QueuedJob){.queue = queue, .bytes = *job};
    orr_status status = thread_pool_submit(queue->pool, run_job, queued, error);
    if (status == ORR_OK)
        *job = (Buffer){0};
    else
        free(queued);
    return status;
}

bool merge_queue_collect(MergeQueue *queue, Buffer *chunks, orr_status *status, Error *error)
{
    QueuedJob *job = pop_done(queue);
    if (!job)
        return false;
    *chunks = job->bytes;
    *status = job->status;
    *error = job->error;
    free(job);
    return true;
}
