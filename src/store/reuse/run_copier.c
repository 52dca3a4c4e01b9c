#include "store/reuse/run_copier.h"

#include <assert.h>

static orr_status write_batch(void *writer, WriteBatch *batch, Error *error)
{
    batch->index.load = (WriterLoad){.reused = true};
    return part_writer_add(writer, batch, error);
}

orr_status run_copier_init(RunCopier *copier, const Experiment *experiment, const char *folder,
                           const WriterOrigin *origin, Error *error)
{
    *copier = (RunCopier){.experiment = experiment};
    TRY(part_writer_new(experiment, folder, origin, (WarningSink){0}, &copier->writer, error));
    return task_encoder_new(experiment, folder, write_batch, copier->writer, &copier->encoder,
                            error);
}

void run_copier_free(RunCopier *copier)
{
    task_encoder_free(copier->encoder);
    part_writer_free(copier->writer);
}

/* A log of a lower level is that of a higher one, less some kinds of row. */
static orr_status take_rows(void *context, const LogBlock *from, uint32_t first, uint32_t count,
                            Error *error)
{
    const RunCopier *copier = context;
    LogBlock *to = copier->log.block;
    for (uint32_t row = first; row < first + count; row++) {
        if (row_level(from->kind[row]) > copier->experiment->log)
            continue;
        uint32_t next = to->count++;
        to->turn[next] = from->turn[row];
        to->kind[next] = from->kind[row];
        to->machine[next] = from->machine[row];
        to->entity[next] = from->entity[row];
        to->slot[next] = from->slot[row];
        to->value[next] = from->value[row];
        to->real[next] = from->real[row];
        if (to->count == LOG_BLOCK_ROWS) {
            TRY(copier->log.take(copier->log.context, to, error));
            to->count = 0;
        }
    }
    return ORR_OK;
}

orr_status run_copier_copy(RunCopier *copier, ReuseSource *source, RunMatch match, Error *error)
{
    const Experiment *experiment = copier->experiment;
    uint32_t partitions = experiment->model->partition_count;
    OldRuns *runs = source->runs;
    OldRun run;
    const char *failure = NULL;
    TRY(runs->read_run(runs, match.position, &run, error));
    assert(run.position == match.position);
    if (run.failure)
        TRY(failure_rewrite(&source->failures, run.failure, &failure, error));
    RowSink rows = {take_rows, copier};
    for (uint32_t partition = 0; partition < partitions; partition++) {
        TaskRecord record;
        Outcome *outcome = &record.outcome;
        copier->log = task_encoder_begin(copier->encoder, match.run * partitions + partition);
        TRY(runs->read_task(runs, &run, partition, experiment->log == LOG_NONE ? NULL : &rows,
                            &record, error));
        outcome->counters = run.counters;
        outcome->results = run.results;
        outcome->queue.slots = experiment->metrics ? outcome->queue.slots : NULL;
        outcome->failure = outcome->failed ? failure : NULL;
        TRY(task_encoder_finish(copier->encoder, outcome, (TaskTime){.cpu = record.cpu_seconds},
                                error));
    }
    return ORR_OK;
}

orr_status run_copier_seal(RunCopier *copier, Error *error)
{
    TRY(task_encoder_flush(copier->encoder, error));
    return part_writer_seal(copier->writer, error);
}
