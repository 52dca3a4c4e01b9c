#include "replay/measure.h"

#include <inttypes.h>
#include <string.h>

enum { BATCHES_PER_THREAD = 16 };

typedef struct MeasurePlan {
    NewMeasures *measures;
    const Experiment *experiment;
    RunRows rows;
    uint64_t batch_runs;
} MeasurePlan;

/* One thread's run. */
typedef struct Measuring {
    const MeasurePlan *plan;
    Replayer *replayer;
    uint64_t row;
    StoredRun stored;
    Run run;
    Model *model;
    RunTotals totals;
} Measuring;

static orr_status add_outcome(Measuring *measuring, uint32_t index, Partition *partition,
                              Error *error)
{
    if (partition_ran_out_of_memory(partition))
        return error_no_memory(error);
    const Outcome *outcome = partition_outcome(partition);
    run_totals_add(&measuring->totals, &measuring->model->observers, index, outcome);
    char **failure =
        &measuring->plan->measures->failures[measuring->row - measuring->plan->rows.first];
    if (!outcome->failed || *failure)
        return ORR_OK;
    *failure = strdup(outcome->failure);
    return *failure ? ORR_OK : error_no_memory(error);
}

/* It goes no further than the stored run did, so altered inputs cannot make it run for ever. */
static orr_status execute_partition(Measuring *measuring, uint32_t index, Error *error)
{
    RunOptions options = {.params = measuring->replayer->params};
    Run run = measuring->run;
    run.variant = &(Variant){.model = measuring->model};
    Partition *partition = NULL;
    TRY(experiment_start_partition(measuring->plan->experiment, run, index, options, &partition,
                                   error));
    orr_status status = partition_advance(partition, measuring->stored.turns + 1, INT64_MAX, error);
    if (status == ORR_OK)
        status = add_outcome(measuring, index, partition, error);
    partition_free(partition);
    return status;
}

/* Fingerprints cannot be compared, because they cover the new results too. */
static orr_status compare_with_stored(Measuring *measuring, Error *error)
{
    const NewMeasures *measures = measuring->plan->measures;
    RunReader *reader = &measuring->replayer->reader;
    const RunTotals *totals = &measuring->totals;
    bool same = totals->turns == measuring->stored.turns &&
                memcmp(&totals->counters, &measuring->stored.counters, sizeof(Counters)) == 0;
    for (uint32_t i = 0; i < reader->canonical->observers.result_count; i++)
        same &= run_reader_result(reader, measuring->row, i).i ==
                totals->results[i < measures->first ? i : i + measures->count].i;
    TRY(cursor_status(&reader->runs, error));
    if (!same)
        return error_set(error, ORR_DAMAGED,
                         "run %" PRIu64 " of '%s' does not give its stored results when it is "
                         "executed with these measures; `orrery replay --rerun` checks the file",
                         measuring->run.index, reader->canonical->file.path);
    return ORR_OK;
}

static orr_status plan_run(Measuring *measuring, Error *error)
{
    const Experiment *experiment = measuring->plan->experiment;
    uint64_t index = measuring->stored.run.index;
    if (index >= experiment->run_count)
        return file_view_damaged(&measuring->replayer->reader.canonical->file, error,
                                 "the job in /inputs has no run %" PRIu64, index);
    measuring->run = experiment_run(experiment, index, measuring->replayer->params);
    TRY(experiment_expect_run(experiment, measuring->run, measuring->replayer->params, error));
    measuring->model = measuring->plan->measures->models
                           .items[measuring->run.variant - experiment->variants.items];
    return ORR_OK;
}

static orr_status measure_run(Measuring *measuring, Error *error)
{
    NewMeasures *measures = measuring->plan->measures;
    TRY(run_reader_run(&measuring->replayer->reader, measuring->row, &measuring->stored, error));
    if (measuring->stored.failed)
        return ORR_OK;
    TRY(plan_run(measuring, error));
    for (uint32_t i = 0; i < measuring->model->partition_count; i++)
        TRY(execute_partition(measuring, i, error));
    if (measuring->totals.failed)
        return ORR_OK;
    TRY(compare_with_stored(measuring, error));
    uint64_t place = measuring->row - measuring->plan->rows.first;
    memcpy(measures->values + place * measures->count, measuring->totals.results + measures->first,
           measures->count * sizeof(Value));
    measures->known[place] = true;
    return ORR_OK;
}

static orr_status measure_batch(const void *context, Verifier *verifier, uint64_t batch,
                                Error *error)
{
    const MeasurePlan *plan = context;
    uint64_t row = plan->rows.first + batch * plan->batch_runs, end = row + plan->batch_runs;
    Value *results =
        calloc(plan->measures->models.items[0]->observers.result_count + 1, sizeof(Value));
    orr_status status = results ? ORR_OK : error_no_memory(error);
    for (; row < end && row < plan->rows.end && status == ORR_OK; row++)
        status = measure_run(
            &(Measuring){plan, &verifier->replayer, row, .totals.results = results}, error);
    free(results);
    return status;
}

orr_status measures_take(NewMeasures *measures, const Canonical *canonical,
                         const Experiment *experiment, RunRows rows, uint32_t threads, Error *error)
{
    uint64_t runs = rows.end - rows.first;
    measures->values = ARENA_NEW(&measures->arena, Value, runs * measures->count);
    measures->known = ARENA_NEW(&measures->arena, bool, runs);
    measures->failures = ARENA_NEW(&measures->arena, char *, runs);
    if (!measures->values || !measures->known || !measures->failures)
        return error_no_memory(error);
    measures->run_count = runs;
    MeasurePlan plan = {measures, experiment, rows, runs / threads / BATCHES_PER_THREAD + 1};
    Findings findings;
    return verify_pool_run(canonical, threads, (runs + plan.batch_runs - 1) / plan.batch_runs,
                           measure_batch, &plan, &findings, error);
}
