#include "replay/rerun.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "job/stopping.h"
#include "replay/rerun_series.h"
#include "replay/row.h"
#include "store/read/checksums.h"

enum { BATCHES_PER_THREAD = 16, BATCH_MAX_RUNS = 4096 };

typedef struct RerunPlan {
    const Experiment *experiment;
    RunRows rows;
    uint64_t batch_runs;
    uint32_t threads;
} RerunPlan;

/* One thread's place in a batch. */
typedef struct Rerun {
    const Experiment *experiment;
    const Canonical *canonical;
    Verifier *verifier;
    RunReader *reader;
    SeriesCheck series;
    bool follows_gap; /* the run before this one has not been executed */
    StoredRun run;
    Run planned; /* the same run, as the job plans it */
    RunTotals totals;
    StoredPartition stored;
    uint64_t next, hash; /* the row of /log that is to come, and the hash of those before */
} Rerun;

static orr_status differs(const Rerun *rerun, const char *what, const char *stored,
                          const char *executed, Error *error)
{
    return rerun_differs(rerun->canonical, rerun->run.run.index, what, stored, executed, error);
}

static orr_status compare_value(const Rerun *rerun, const char *what, TypeKind type, Value stored,
                                Value executed, Error *error)
{
    if (stored.i == executed.i)
        return ORR_OK;
    return differs(rerun, what, value_phrase(show_as_of(type), stored).text,
                   value_phrase(show_as_of(type), executed).text, error);
}

static orr_status compare_int(const Rerun *rerun, const char *what, int64_t stored,
                              int64_t executed, Error *error)
{
    return compare_value(rerun, what, TYPE_INT, (Value){.i = stored}, (Value){.i = executed},
                         error);
}

static orr_status compare_hash(const Rerun *rerun, const char *what, uint64_t stored,
                               uint64_t executed, Error *error)
{
    if (stored == executed)
        return ORR_OK;
    return differs(rerun, what, phrase_of("%016" PRIx64, stored).text,
                   phrase_of("%016" PRIx64, executed).text, error);
}

/* `executed` is NULL at the end of that log. */
static orr_status row_differs(Rerun *rerun, const LogRow *executed, Error *error)
{
    const Schema *schema = &rerun->canonical->schema;
    Phrase stored = phrase_of("no more rows");
    Phrase actual = executed ? row_phrase(schema, *executed) : stored;
    if (rerun->next < rerun->stored.end)
        stored = row_phrase(schema, run_reader_row(rerun->reader, rerun->next));
    TRY(cursor_status(&rerun->reader->log, error));
    Phrase what =
        phrase_of("row %" PRIu64 " of /log (partition %u)", rerun->next, rerun->stored.partition);
    return differs(rerun, what.text, stored.text, actual.text, error);
}

static bool same_row(LogRow a, LogRow b)
{
    return a.turn == b.turn && a.kind == b.kind && a.machine == b.machine && a.entity == b.entity &&
           a.slot == b.slot && a.value == b.value &&
           (Value){.f = a.real}.i == (Value){.f = b.real}.i;
}

static orr_status compare_block(void *context, const LogBlock *block, Error *error)
{
    Rerun *rerun = context;
    for (uint32_t i = 0; i < block->count; i++, rerun->next++) {
        assert(rerun->next <= rerun->stored.end);
        LogRow row = log_block_row(block, i);
        if (rerun->next == rerun->stored.end ||
            !same_row(row, run_reader_row(rerun->reader, rerun->next)))
            return row_differs(rerun, &row, error);
    }
    rerun->hash = log_hash(rerun->hash, block);
    return cursor_status(&rerun->reader->log, error);
}

static Phrase ending_phrase(bool failed, int64_t turn, const char *failure)
{
    return phrase_of("it %s at turn %" PRId64 "%s%s", failed ? "fails" : "ends", turn,
                     failed ? ": " : "", failed ? failure : "");
}

static orr_status compare_ending(Rerun *rerun, Partition *partition, Error *error)
{
    const StoredPartition *stored = &rerun->stored;
    const Outcome *outcome = partition_outcome(partition);
    bool ended = partition_ended(partition);
    if (ended && outcome->failed == stored->failed && outcome->turn == stored->turn)
        return ORR_OK;
    const char *failure = cursor_text(&rerun->reader->runs, RUNS_ERROR, rerun->verifier->row);
    Phrase actual = ended ? ending_phrase(outcome->failed, outcome->turn, outcome->failure)
                          : phrase_of("it goes on");
    return differs(rerun, phrase_of("the end of partition %u", stored->partition).text,
                   ending_phrase(stored->failed, stored->turn, failure).text, actual.text, error);
}

/* The partition is executed no further than the stored one went, so altered inputs cannot make it
 * run for ever. */
static orr_status execute_partition(Rerun *rerun, Partition *partition, Error *error)
{
    const StoredPartition *stored = &rerun->stored;
    const Observers *observers = &rerun->experiment->model->observers;
    TRY(partition_advance(partition, stored->turn + 1, INT64_MAX, error));
    if (partition_ran_out_of_memory(partition))
        return error_no_memory(error);
    TRY(compare_block(rerun, rerun->verifier->replayer.block, error));
    if (rerun->next < stored->end)
        return row_differs(rerun, NULL, error);
    TRY(compare_ending(rerun, partition, error));
    const Outcome *outcome = partition_outcome(partition);
    TRY(compare_hash(rerun, "the hash of a partition's log", stored->hash, rerun->hash, error));
    TRY(compare_hash(rerun, "a state hash", stored->state_hash, outcome->state_hash, error));
    SampledPartition sampled = {rerun->verifier->row, stored->run,    stored->partition,
                                outcome->turn,        outcome->every, rerun->follows_gap};
    TRY(series_check_add(&rerun->series, sampled, outcome->series, error));
    run_totals_add(&rerun->totals, observers, stored->partition, outcome);
    return ORR_OK;
}

static orr_status check_partition(Rerun *rerun, uint32_t index, Error *error)
{
    Replayer *replayer = &rerun->verifier->replayer;
    TRY(run_reader_partition(rerun->reader, rerun->verifier->row, index, &rerun->stored, error));
    rerun->next = rerun->stored.start;
    rerun->hash = 0;
    replayer->block->count = 0;
    RunOptions options = {.params = replayer->params,
                          .log = rerun->canonical->log_level,
                          .sink = {replayer->block, compare_block, rerun}};
    Partition *partition = NULL;
    TRY(experiment_start_partition(rerun->experiment, rerun->planned, index, options, &partition,
                                   error));
    orr_status status = execute_partition(rerun, partition, error);
    partition_free(partition);
    rerun->verifier->findings.log_rows += rerun->stored.end - rerun->stored.start;
    return status;
}

static orr_status compare_param(Rerun *rerun, uint32_t index, Value planned, Error *error)
{
    const Param *param = &rerun->experiment->model->params[index];
    uint64_t row = rerun->verifier->row;
    if (!param->labels) {
        Value value = run_reader_param(rerun->reader, row, index);
        TRY(cursor_status(&rerun->reader->runs, error));
        return compare_value(rerun, param->name, param->type, value, planned, error);
    }
    const char *label = run_reader_label(rerun->reader, row, index);
    TRY(cursor_status(&rerun->reader->runs, error));
    return strcmp(label, param_label(param, planned)) == 0
               ? ORR_OK
               : differs(rerun, param->name, label, param_label(param, planned), error);
}

/* The run is executed as the job plans it, so nothing that /runs says reaches the engine. */
static orr_status compare_plan(Rerun *rerun, Error *error)
{
    const Model *model = rerun->experiment->model;
    const Run *stored = &rerun->run.run;
    Value *params = rerun->verifier->replayer.params;
    if (stored->index >= rerun->experiment->run_count)
        return file_view_damaged(&rerun->canonical->file, error,
                                 "the job in /inputs has no run %" PRIu64, stored->index);
    Run planned = experiment_run(rerun->experiment, stored->index, params);
    TRY(experiment_expect_run(rerun->experiment, planned, params, error));
    rerun->planned = planned;
    TRY(compare_int(rerun, "point", (int64_t)stored->point, (int64_t)planned.point, error));
    TRY(compare_int(rerun, "replicate", (int64_t)stored->replicate, (int64_t)planned.replicate,
                    error));
    TRY(compare_int(rerun, "future", (int64_t)stored->future, (int64_t)planned.future, error));
    TRY(compare_int(rerun, "seed", (int64_t)stored->seed, (int64_t)planned.seed, error));
    for (uint32_t i = 0; i < model->param_count; i++)
        TRY(compare_param(rerun, i, params[i], error));
    return ORR_OK;
}

static orr_status compare_totals(Rerun *rerun, Error *error)
{
    const Observers *observers = &rerun->experiment->model->observers;
    const StoredRun *run = &rerun->run;
    const RunTotals *totals = &rerun->totals;
    if (run->failed != totals->failed)
        return differs(rerun, "status", run->failed ? "failed" : "ok",
                       totals->failed ? "failed" : "ok", error);
    for (uint32_t i = 0; i < observers->result_count && !run->failed; i++) {
        const Result *result = &observers->results[i];
        Value value = run_reader_result(rerun->reader, rerun->verifier->row, i);
        TRY(cursor_status(&rerun->reader->runs, error));
        TRY(compare_value(rerun, result->name, result->type, value, totals->results[i], error));
    }
    const int64_t counts[] = {totals->turns,
                              totals->counters.steps,
                              totals->counters.messages_delivered,
                              totals->counters.messages_dropped,
                              totals->counters.mailbox_drops,
                              totals->counters.cascade_loops_detected};
    _Static_assert(RUNS_STEPS == RUNS_TURNS + 1 && RUNS_DELIVERED == RUNS_TURNS + 2 &&
                       RUNS_DROPPED == RUNS_TURNS + 3 && RUNS_MAILBOX_DROPS == RUNS_TURNS + 4 &&
                       RUNS_CASCADE_LOOPS == RUNS_TURNS + 5,
                   "the columns are in the order of `counts`");
    for (uint32_t i = 0; i < LENGTH_OF(counts); i++)
        TRY(compare_int(rerun, rerun->canonical->runs.columns[RUNS_TURNS + i].name,
                        cursor_int(&rerun->reader->runs, RUNS_TURNS + i, rerun->verifier->row),
                        counts[i], error));
    return compare_hash(rerun, "the fingerprint", run->fingerprint, totals->fingerprint, error);
}

static orr_status check_run(Rerun *rerun, Error *error)
{
    const Model *model = rerun->experiment->model;
    Verifier *verifier = rerun->verifier;
    TRY(run_reader_run(rerun->reader, verifier->row, &rerun->run, error));
    TRY(compare_plan(rerun, error));
    if (rerun->run.cutoff != CUTOFF_NONE) {
        verifier->findings.passed_over++;
        rerun->follows_gap = true;
        return ORR_OK;
    }
    rerun->totals = (RunTotals){.results = verifier->replayer.results};
    for (uint32_t i = 0; i < model->partition_count; i++)
        TRY(check_partition(rerun, i, error));
    run_totals_seal(&rerun->totals, &model->observers);
    TRY(compare_totals(rerun, error));
    rerun->follows_gap = false;
    verifier->findings.runs++;
    verifier->findings.failed_runs += rerun->run.failed;
    return ORR_OK;
}

static orr_status compare_series(Rerun *rerun, Error *error)
{
    orr_status status = series_check_compare(&rerun->series, error);
    if (status != ORR_OK)
        rerun->verifier->row = rerun->series.faulty_row;
    return status;
}

static orr_status check_runs(Rerun *rerun, uint64_t end, Error *error)
{
    for (; rerun->verifier->row < end; rerun->verifier->row++) {
        orr_status status = check_run(rerun, error);
        /* A series that differs is the earlier difference, and takes the place of any other. */
        if (status != ORR_OK || series_check_is_full(&rerun->series))
            TRY(compare_series(rerun, error));
        TRY(status);
    }
    return compare_series(rerun, error);
}

static orr_status check_batch(const void *context, Verifier *verifier, uint64_t batch, Error *error)
{
    const RerunPlan *plan = context;
    RunReader *reader = &verifier->replayer.reader;
    verifier->row = plan->rows.first + batch * plan->batch_runs;
    uint64_t end = verifier->row + plan->batch_runs;
    Rerun rerun = {.experiment = plan->experiment,
                   .canonical = reader->canonical,
                   .verifier = verifier,
                   .reader = reader,
                   .follows_gap = true};
    orr_status status = series_check_init(&rerun.series, reader->canonical, plan->threads, error);
    if (status == ORR_OK)
        status = check_runs(&rerun, end < plan->rows.end ? end : plan->rows.end, error);
    series_check_free(&rerun.series);
    return status;
}

/* Checks that the stored runs are those that the stopping rule calls for. Each run could be right,
 * and yet unwelcome ones have been left out, or more have been added. */
static orr_status follow_stopping_rule(Replayer *replayer, const Experiment *experiment,
                                       Error *error)
{
    RunReader *reader = &replayer->reader;
    const Canonical *canonical = reader->canonical;
    uint32_t result = experiment->until.result;
    StoppingState stopping = {0};
    uint64_t next = 0;
    for (uint64_t row = 0; row < canonical->runs.rows; row++) {
        StoredRun run;
        TRY(run_reader_run(reader, row, &run, error));
        if (run.run.index < next)
            return file_view_damaged(&canonical->file, error,
                                     "/runs has run %" PRIu64 ", after its point had enough",
                                     run.run.index);
        if (run.run.index > next)
            break;
        replayer->results[result] = run_reader_result(reader, row, result);
        bool settled = stopping_add(&stopping, experiment, run.failed ? NULL : replayer->results);
        next += settled ? experiment->replicates - run.run.replicate : 1;
        if (settled)
            stopping = (StoppingState){0};
    }
    if (next < experiment->run_count)
        return file_view_damaged(&canonical->file, error,
                                 "/runs lacks run %" PRIu64 ", which the job in /inputs calls for",
                                 next);
    return cursor_status(&reader->runs, error);
}

static orr_status check_replicates(const Canonical *canonical, const Experiment *experiment,
                                   Error *error)
{
    Replayer replayer;
    orr_status status = replayer_init(&replayer, canonical, error);
    if (status == ORR_OK)
        status = follow_stopping_rule(&replayer, experiment, error);
    replayer_free(&replayer);
    return status;
}

orr_status replay_rerun(Canonical *canonical, const Experiment *experiment, RunRows rows,
                        uint32_t threads, Findings *findings, Error *error)
{
    uint64_t runs = rows.end - rows.first;
    uint64_t share = runs / threads / BATCHES_PER_THREAD + 1;
    RerunPlan plan = {experiment, rows, share < BATCH_MAX_RUNS ? share : BATCH_MAX_RUNS, threads};
    uint64_t batches = (runs + plan.batch_runs - 1) / plan.batch_runs;
    TRY(verify_pool_run(canonical, threads, batches, check_batch, &plan, findings, error));
    if (experiment->adaptive && !canonical->partial && runs == canonical->runs.rows)
        TRY(check_replicates(canonical, experiment, error));
    return canonical_verify_checksums(canonical, rows, error);
}
