#include "runner/merge_queue.h"

#include <math.h>

#include "store/merge/merge.h"

struct QueuedJob {
    QueuedJob *next;
    Buffer bytes; /* the piece, and then its chunks */
    orr_status status;
    Error error;
};

static void list_append(QueuedJob **list, QueuedJob *queued)
{
    while (*list)
        list = &(*list)->next;
    queued->next = NULL;
    *list = queued;
}

static QueuedJob *list_pop(QueuedJob **list)
{
    QueuedJob *first = *list;
    if (first)
        *list = first->next;
    return first;
}

static void list_free(QueuedJob **list)
{
    for (QueuedJob *queued; (queued = list_pop(list));) {
        buffer_free(&queued->bytes);
        free(queued);
    }
}

static void run_job(QueuedJob *queued, const char *folder, Rechunker **rechunker)
{
    Buffer chunks = {0};
    if (!*rechunker)
        queued->status = rechunker_new(folder, rechunker, &queued->error);
    if (queued->status == ORR_OK)
        queued->status = rechunker_run(*rechunker, queued->bytes.bytes, queued->bytes.size, &chunks,
                                       &queued->error);
    buffer_free(&queued->bytes);
    if (queued->status == ORR_OK)
        queued->bytes = chunks;
    else
        buffer_free(&chunks);
}

static void *splicer_main(void *argument)
{
    MergeQueue *queue = argument;
    Rechunker *rechunker = NULL;
    monitor_enter(&queue->monitor);
    while (!queue->closing) {
        QueuedJob *queued = list_pop(&queue->waiting);
        if (!queued) {
            monitor_wait(&queue->monitor, INFINITY);
            continue;
        }
        monitor_leave(&queue->monitor);
        run_job(queued, queue->folder, &rechunker);
        monitor_enter(&queue->monitor);
        list_append(&queue->done, queued);
        queue->unfinished--;
        wakeup_signal(queue->wakeup);
    }
    monitor_leave(&queue->monitor);
    if (rechunker)
        rechunker_free(rechunker);
    return NULL;
}

void merge_queue_init(MergeQueue *queue, const char *folder, Wakeup *wakeup)
{
    *queue = (MergeQueue){.folder = folder, .wakeup = wakeup};
    monitor_init(&queue->monitor);
}

void merge_queue_free(MergeQueue *queue)
{
    monitor_enter(&queue->monitor);
    queue->closing = true;
    monitor_notify(&queue->monitor);
    monitor_leave(&queue->monitor);
    for (size_t i = 0; i < queue->threads.count; i++)
        pthread_join(queue->threads.items[i], NULL);
    array_free(&queue->threads);
    list_free(&queue->waiting);
    list_free(&queue->done);
    monitor_free(&queue->monitor);
}

static orr_status start_thread_if_needed(MergeQueue *queue, uint32_t max_threads, Error *error)
{
    size_t count = queue->threads.count;
    if (queue->unfinished < count || count == max_threads)
        return ORR_OK;
    if (!array_reserve(&queue->threads, count + 1))
        return error_no_memory(error);
    TRY(thread_start(&queue->threads.items[count], splicer_main, queue, error));
    queue->threads.count++;
    return ORR_OK;
}

orr_status merge_queue_add(MergeQueue *queue, Buffer *piece, uint32_t max_threads, Error *error)
{
    QueuedJob *queued = calloc(1, sizeof *queued);
    if (!queued)
        return error_no_memory(error);
    monitor_enter(&queue->monitor);
    orr_status status = start_thread_if_needed(queue, max_threads, error);
    if (status == ORR_OK) {
        queued->bytes = *piece;
        *piece = (Buffer){0};
        list_append(&queue->waiting, queued);
        queue->unfinished++;
        monitor_notify(&queue->monitor);
    } else {
        free(queued);
    }
    monitor_leave(&queue->monitor);
    return status;
}

bool merge_queue_collect(MergeQueue *queue, Buffer *chunks, orr_status *status, Error *error)
{
    monitor_enter(&queue->monitor);
    QueuedJob *queued = list_pop(&queue->done);
    monitor_leave(&queue->monitor);
    if (!queued)
        return false;
    *chunks = queued->bytes;
    *status = queued->status;
    *error = queued->error;
    free(queued);
    return true;
}
