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
    bool finishing;
};

orr_status writer_submit(void *context, WriteBatch *batch, Error *error)
{
    (void)error;
    Writer *writer = context;
    monitor_enter(&writer->monitor);
    while (writer->count == QUEUE_BATCHES || writer->bytes > QUEUE_BYTES)
        monitor_wait(&writer->monitor, INFINITY);
    assert(!writer->finishing);
    writer->pending[(writer->first + writer->count++) % QUEUE_BATCHES] = batch;
    writer->bytes += write_batch_size(batch);
    monitor_notify(&writer->monitor);
    monitor_leave(&writer->monitor);
    return ORR_OK;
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
        writer->bytes -= write_batch_size(*batch);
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

/* A failure stops the tasks, but the writer goes on, to keep what the workers have finished. */
static void report_failure(Writer *writer, orr_status status, const Error *error)
{
    if (status != ORR_OK)
        work_queue_fail(writer->queue, status, error);
}

static void *writer_main(void *argument)
{
    Writer *writer = argument;
    Error error;
    double seal_at = INFINITY;
    for (WriteBatch *batch; take_batch(writer, seal_at, &batch);) {
        if (batch) {
            seal_at = fmin(seal_at, next_seal(writer));
            work_queue_add_progress(writer->queue,
                                    &(ProgressCounts){.bytes = write_batch_size(batch)});
            report_failure(writer, part_writer_add(writer->parts, batch, &error), &error);
        }
        if (clock_seconds() >= seal_at) {
            report_failure(writer, part_writer_seal(writer->parts, &error), &error);
            seal_at = INFINITY;
        }
    }
    report_failure(writer, part_writer_seal(writer->parts, &error), &error);
    return NULL;
}

static void warn(void *queue, const char *text)
{
    work_queue_notice(queue, NOTICE_WARNING, "%s", text);
}

static void writer_free(Writer *writer)
{
    assert(writer->count == 0);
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
    orr_status status = part_writer_new(experiment, folder, origin, (WarningSink){warn, queue},
                                        &made->parts, error);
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
