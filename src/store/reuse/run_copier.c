/* The matches are cut into a stretch for each thread, which reads and writes its own. */
#include "store/reuse/run_copier.h"

#include <inttypes.h>

#include "store/parts/inventory_internal.h"
#include "store/parts/part_writer.h"

typedef struct RunCopier {
    const Experiment *experiment;
    OldRuns *runs;
    FailureRewriter failures;
    PartWriter *writer;
    TaskEncoder *encoder;
    LogSink log; /* of the task being copied */
    ReuseReport report;
    Error damage; /* the first; empty if there was none */
} RunCopier;

typedef struct CopyPlan {
    const Experiment *experiment;
    const char *folder;
    const ReuseSource *source;
    const ReuseRequest *request;
    ARRAY(RunMatch) missing;
    RunCopier *copiers; /* by stretch */
    uint32_t stretches;
} CopyPlan;

static orr_status write_batch(void *writer, WriteBatch *batch, Error *error)
{
    batch->index.load = (WriterLoad){.reused = true};
    return part_writer_add(writer, batch, error);
}

static orr_status copier_open(RunCopier *copier, const CopyPlan *plan, Error *error)
{
    const FailureRewriter *failures = &plan->source->failures;
    copier->experiment = plan->experiment;
    copier->failures = (FailureRewriter){.from = failures->from, .to = failures->to};
    TRY(plan->source->runs->duplicate(plan->source->runs, &copier->runs, error));
    TRY(part_writer_new(plan->experiment, plan->folder, &plan->request->origin, (WarningSink){0},
                        &copier->writer, error));
    return task_encoder_new(plan->experiment, plan->folder, write_batch, copier->writer,
                            &copier->encoder, error);
}

static void copier_close(RunCopier *copier)
{
    task_encoder_free(copier->encoder);
    part_writer_free(copier->writer);
    failure_rewriter_free(&copier->failures);
    if (copier->runs)
        copier->runs->close(copier->runs);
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

static orr_status copy_run(RunCopier *copier, RunMatch match, Error *error)
{
    const Experiment *experiment = copier->experiment;
    uint32_t partitions = experiment->model->partition_count;
    OldRuns *runs = copier->runs;
    OldRun run;
    const char *failure = NULL;
    TRY(runs->read_run(runs, match.position, &run, error));
    if (run.position != match.position)
        return error_set(error, ORR_DAMAGED, "the part that held run %" PRIu64 " has gone",
                         match.position);
    if (run.failure)
        TRY(failure_rewrite(&copier->failures, run.failure, &failure, error));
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
        outcome->time_warp = (TimeWarpMetrics){0};
        outcome->failure = outcome->failed ? failure : NULL;
        TRY(task_encoder_finish(copier->encoder, outcome, (TaskTime){.cpu = record.cpu_seconds},
                                error));
    }
    return ORR_OK;
}

static orr_status copy_runs(RunCopier *copier, const CopyPlan *plan, size_t first, size_t end,
                            Error *error)
{
    const ReuseRequest *request = plan->request;
    for (size_t i = first; i < end && !copier->report.stopped; i++) {
        orr_status status = copy_run(copier, plan->missing.items[i], error);
        if (status == ORR_OK) {
            copier->report.copied++;
            copier->report.stopped = request->should_stop(request->context);
        } else if (status != ORR_DAMAGED) {
            return status;
        } else if (!copier->damage.text[0]) {
            copier->damage = *error;
        }
    }
    TRY(task_encoder_flush(copier->encoder, error));
    return part_writer_seal(copier->writer, error);
}

static orr_status copy_stretch(void *context, uint32_t thread, uint64_t stretch, Error *error)
{
    (void)thread;
    const CopyPlan *plan = context;
    RunCopier *copier = &plan->copiers[stretch];
    size_t count = plan->missing.count;
    orr_status status = copier_open(copier, plan, error);
    if (status == ORR_OK)
        status = copy_runs(copier, plan, count * stretch / plan->stretches,
                           count * (stretch + 1) / plan->stretches, error);
    copier_close(copier);
    return status;
}

static orr_status find_missing(CopyPlan *plan, Error *error)
{
    Inventory *done;
    TRY(inventory_scan(plan->experiment, plan->folder, (WarningSink){0}, &done, error));
    bool listed = true;
    for (size_t i = 0; listed && i < plan->source->matches.count; i++) {
        RunMatch match = plan->source->matches.items[i];
        listed = inventory_has_run(done, match.run) || array_push(&plan->missing, match);
    }
    inventory_free(done);
    return listed ? ORR_OK : error_no_memory(error);
}

static void gather_reports(const CopyPlan *plan, ReuseReport *report)
{
    Error warning = {0};
    for (const RunCopier *copier = plan->copiers; copier < plan->copiers + plan->stretches;
         copier++) {
        report->copied += copier->report.copied;
        report->stopped |= copier->report.stopped;
        if (copier->damage.text[0] && !warning.text[0])
            error_format(&warning, "%s; its work will be done again", copier->damage.text);
    }
    if (warning.text[0])
        plan->request->warnings.warn(plan->request->warnings.context, warning.text);
}

static orr_status copy_missing(CopyPlan *plan, ReuseReport *report, Error *error)
{
    uint32_t threads = plan->request->origin.threads;
    plan->stretches = plan->missing.count < threads ? (uint32_t)plan->missing.count : threads;
    plan->copiers = calloc(plan->stretches, sizeof *plan->copiers);
    if (!plan->copiers)
        return error_no_memory(error);
    orr_status status =
        plan->request->parallel_for(threads, plan->stretches, copy_stretch, plan, error);
    gather_reports(plan, report);
    free(plan->copiers);
    return status;
}

orr_status copy_matches(const Experiment *experiment, const char *folder, const ReuseSource *source,
                        const ReuseRequest *request, ReuseReport *report, Error *error)
{
    CopyPlan plan = {
        .experiment = experiment, .folder = folder, .source = source, .request = request};
    orr_status status = find_missing(&plan, error);
    if (status == ORR_OK && plan.missing.count > 0)
        status = copy_missing(&plan, report, error);
    array_free(&plan.missing);
    return status;
}
