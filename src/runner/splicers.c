#include "runner/splicers.h"

#include <math.h>

#include "store/merge.h"

struct Splice {
    Splice *next;
    Buffer bytes; /* the piece, and then its chunks */
    orr_status status;
    Error error;
};

static void list_append(Splice **list, Splice *splice)
{
    while (*list)
        list = &(*list)->next;
    splice->next = NULL;
    *list = splice;
}

static Splice *list_pop(Splice **list)
{
    Splice *first = *list;
    if (first)
        *list = first->next;
    return first;
}

static void list_free(Splice **list)
{
    for (Splice *splice; (splice = list_pop(list));) {
        buffer_free(&splice->bytes);
        free(splice);
    }
}

static void splice_run(Splice *splice, const char *folder, Splicer **splicer)
{
    Buffer chunks = {0};
    if (!*splicer)
        splice->status = splicer_new(folder, splicer, &splice->error);
    if (splice->status == ORR_OK)
        splice->status =
            splicer_run(*splicer, splice->bytes.bytes, splice->bytes.size, &chunks, &splice->error);
    buffer_free(&splice->bytes);
    if (splice->status == ORR_OK)
        splice->bytes = chunks;
    else
        buffer_free(&chunks);
}

static void *splicer_main(void *argument)
{
    Splicers *splicers = argument;
    Splicer *splicer = NULL;
    monitor_enter(&splicers->monitor);
    while (!splicers->closing) {
        Splice *splice = list_pop(&splicers->waiting);
        if (!splice) {
            monitor_wait(&splicers->monitor, INFINITY);
            continue;
        }
        monitor_leave(&splicers->monitor);
        splice_run(splice, splicers->folder, &splicer);
        monitor_enter(&splicers->monitor);
        list_append(&splicers->done, splice);
        splicers->unfinished--;
        bell_ring(splicers->bell);
    }
    monitor_leave(&splicers->monitor);
    if (splicer)
        splicer_free(splicer);
    return NULL;
}

void splicers_init(Splicers *splicers, const char *folder, Bell *bell)
{
    *splicers = (Splicers){.folder = folder, .bell = bell};
    monitor_init(&splicers->monitor);
}

void splicers_free(Splicers *splicers)
{
    monitor_enter(&splicers->monitor);
    splicers->closing = true;
    monitor_notify(&splicers->monitor);
    monitor_leave(&splicers->monitor);
    for (size_t i = 0; i < splicers->threads.count; i++)
        pthread_join(splicers->threads.items[i], NULL);
    array_free(&splicers->threads);
    list_free(&splicers->waiting);
    list_free(&splicers->done);
    monitor_free(&splicers->monitor);
}

static orr_status start_thread_if_needed(Splicers *splicers, uint32_t most_threads, Error *error)
{
    size_t count = splicers->threads.count;
    if (splicers->unfinished < count || count == most_threads)
        return ORR_OK;
    if (!array_reserve(&splicers->threads, count + 1))
        return error_no_memory(error);
    TRY(thread_start(&splicers->threads.items[count], splicer_main, splicers, error));
    splicers->threads.count++;
    return ORR_OK;
}

orr_status splicers_add(Splicers *splicers, Buffer *piece, uint32_t most_threads, Error *error)
{
    Splice *splice = calloc(1, sizeof *splice);
    if (!splice)
        return error_no_memory(error);
    monitor_enter(&splicers->monitor);
    orr_status status = start_thread_if_needed(splicers, most_threads, error);
    if (status == ORR_OK) {
        splice->bytes = *piece;
        *piece = (Buffer){0};
        list_append(&splicers->waiting, splice);
        splicers->unfinished++;
        monitor_notify(&splicers->monitor);
    } else {
        free(splice);
    }
    monitor_leave(&splicers->monitor);
    return status;
}

bool splicers_collect(Splicers *splicers, Buffer *chunks, orr_status *status, Error *error)
{
    monitor_enter(&splicers->monitor);
    Splice *splice = list_pop(&splicers->done);
    monitor_leave(&splicers->monitor);
    if (!splice)
        return false;
    *chunks = splice->bytes;
    *status = splice->status;
    *error = splice->error;
    free(splice);
    return true;
}
