#include "runner/writer.h"

#include <assert.h>
#include <math.h>

enum { QUEUE_BATCHES = 16, QUEUE_BYTES = 8 << 20 };

/* The first part is sealed soon, so that even a short job has something to show. Later parts
 * stay open for as long as the job has run so far, up to `seal_every`. */
#define FIRST_SEAL_SECONDS 2.0

struct Writer {
    PartWriter *parts;
    WorkQueue *queue;
    double started, seal_every;
    pthread_t thread;
    Monitor monitor; /* guards the rest */
    WriteBatch *pending[QUEUE_BATCHES];
    size_t first, count, bytes;
    bool finishing, failed;
};

orr_status writer_submit(void *context, WriteBatch *batch, Error *error)
{
    Writer *writer = context;
    monitor_enter(&writer->monitor);
    while (!writer->failed && (writer->count == QUEUE_BATCHES || writer->bytes > QUEUE_BYTES))
        monitor_wait(&writer->monitor, INFINITY);
    bool failed = writer->failed;
    if (!failed) {
        assert(writer->count < QUEUE_BATCHES && !writer->finishing);
        writer->pending[(writer->first + writer->count++) % QUEUE_BATCHES] = batch;
        writer->bytes += write_batch_memory(batch);
        monitor_notify(&writer->monitor);
    }
    monitor_leave(&writer->monitor);
    if (!failed)
        return ORR_OK;
    write_batch_free(batch);
    return error_set(error, ORR_SYSTEM, "the writer has failed");
}

/* Sets `batch` to NULL if the time `until` came first. Returns false once no more will come. */
static bool take_batch(Writer *writer, double until, WriteBatch **batch)
{
    monitor_enter(&writer->monitor);
    while (writer->count == 0 && !writer->finishing && monitor_wait(&writer->monitor, until))
        continue;
    *batch = NULL;
    if (writer->count > 0) {
        *batch = writer->pending[writer->first];
        writer->first = (writer->first + 1) % QUEUE_BATCHES;
        writer->count--;
        writer->bytes -= write_batch_memory(*batch);
        assert(writer->count > 0 || writer->bytes == 0);
        monitor_notify(&writer->monitor);
    }
    bool more = *batch || !writer->finishing;
    monitor_leave(&writer->monitor);
    return more;
}

static double next_seal(const Writer *writer)
{
    double now = clock_seconds();
    return now + fmin(fmax(now - writer->started, FIRST_SEAL_SECONDS), writer->seal_every);
}

static orr_status write_batches(Writer *writer, Error *error)
{
    double seal_at = INFINITY;
    for (WriteBatch *batch; take_batch(writer, seal_at, &batch);) {
        if (batch) {
            seal_at = fmin(seal_at, next_seal(writer));
            work_queue_add_progress(writer->queue,
                                    &(ProgressCounts){.bytes = write_batch_size(batch)});
            TRY(part_writer_add(writer->parts, batch, error));
        }
        if (clock_seconds() >= seal_at) {
            TRY(part_writer_seal(writer->parts, error));
            seal_at = INFINITY;
        }
    }
    return part_writer_seal(writer->parts, error);
}

static void *writer_main(void *argument)
{
    Writer *writer = argument;
    Error error;
    orr_status status = write_batches(writer, &error);
    if (status != ORR_OK) {
        /* The work queue keeps only the first error. It is told before the workers are, so that
         * the user sees the cause and not their "the writer has failed". */
        work_queue_fail(writer->queue, status, &error);
        monitor_enter(&writer->monitor);
        writer->failed = true;
        monitor_notify(&writer->monitor);
        monitor_leave(&writer->monitor);
    }
    return NULL;
}

static void writer_free(Writer *writer)
{
    for (size_t i = 0; i < writer->count; i++)
        write_batch_free(writer->pending[(writer->first + i) % QUEUE_BATCHES]);
    part_writer_free(writer->parts);
    monitor_free(&writer->monitor);
    free(writer);
}

orr_status writer_start(const Experiment *experiment, const char *folder,
                        const WriterOrigin *origin, double seal_every, WorkQueue *queue,
                        Writer **writer, Error *error)
{
    Writer *made = malloc(sizeof *made);
    if (!made)
        return error_no_memory(error);
    *made = (Writer){.queue = queue, .started = clock_seconds(), .seal_every = seal_every};
    monitor_init(&made->monitor);
    orr_status status = part_writer_new(experiment, folder, origin, &made->parts, error);
    if (status == ORR_OK)
        status = thread_start(&made->thread, writer_main, made, error);
    if (status == ORR_OK)
        *writer = made;
    else
        writer_free(made);
    return status;
}

void writer_finish(Writer *writer)
{
    if (!writer)
        return;
    monitor_enter(&writer->monitor);
    writer->finishing = true;
    monitor_notify(&writer->monitor);
    monitor_leave(&writer->monitor);
    pthread_join(writer->thread, NULL);
    writer_free(writer);
}
