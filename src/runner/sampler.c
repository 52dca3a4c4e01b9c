/* The runs are divided, in order, into strata of equal size, which the sampler goes round until its
 * time is up. A run that is too long to finish is extrapolated from the pace of its turns. */
#include "runner/sampler.h"

#include <math.h>

#include "base/hash.h"
#include "job/branch.h"
#include "job/stopping.h"
#include "numeric/statistics.h"
#include "runner/signals.h"
#include "runner/trunk.h"
#include "store/parts/task_encoder.h"
#include "threads/monitor.h"

enum { STRATUM_BITS = 5, MOST_STRATA = 1 << STRATUM_BITS, MOST_RUNS = 1 << 16 };

/* A run gets this share of the sampler's time before it is extrapolated. */
#define RUN_SHARE 0.25
/* A turn that lasts this many times the sampler's time is interrupted. */
#define STUCK_AFTER 2.0
#define TICK_SECONDS 0.02
/* Student's interval takes about this many more runs than a normal one of the same width. */
#define STUDENT_EXTRA_RUNS 2
/* An extrapolation may be out by this factor, and a measurement by the noise of a shared machine.
 */
#define EXTRAPOLATION_ERROR 2.0
#define MEASUREMENT_ERROR 1.25

typedef enum Quantity {
    CPU_SECONDS,
    PART_BYTES,
    MERGED_BYTES,
    LOG_ROWS,
    SERIES_SAMPLES,
    QUANTITY_COUNT
} Quantity;

typedef struct Cost {
    double of[QUANTITY_COUNT];
} Cost;

/* What the sampled runs of one stratum add up to. */
typedef struct Stratum {
    uint64_t runs;
    Cost least, likely, most;
} Stratum;

/* The sampled values of the result that adaptive replicates watch, at one point. */
typedef struct PointSpread {
    uint64_t point;
    Moments moments;
} PointSpread;

typedef struct Sampler {
    const Experiment *experiment;
    const Backend *backend;
    double seconds;
    TaskEncoder *encoder;
    LogSink encoder_sink;
    Value *params;
    Cost so_far; /* but for the CPU time, which is read from the clock */
    uint64_t stratum_count;
    Stratum strata[MOST_STRATA];
    Moments spread[QUANTITY_COUNT];  /* of the runs' likely costs */
    PointSpread points[MOST_STRATA]; /* the first that were sampled */
    size_t point_count;
    CostSample *sample;
    orr_status status;
    Error *error;

    Monitor monitor; /* guards the rest */
    Partition *partition;
    double stuck_at;
    bool done;
} Sampler;

static orr_status count_batch(void *context, WriteBatch *batch, Error *error)
{
    (void)error;
    Sampler *sampler = context;
    sampler->so_far.of[PART_BYTES] += (double)write_batch_size(batch);
    sampler->so_far.of[MERGED_BYTES] += (double)write_batch_merged_size(batch);
    write_batch_free(batch);
    return ORR_OK;
}

static orr_status count_block(void *context, const LogBlock *block, Error *error)
{
    Sampler *sampler = context;
    sampler->so_far.of[LOG_ROWS] += block->count;
    return sampler->encoder_sink.take(sampler->encoder_sink.context, block, error);
}

static Cost read_meters(const Sampler *sampler)
{
    Cost cost = sampler->so_far;
    cost.of[CPU_SECONDS] = thread_cpu_seconds();
    return cost;
}

static void cost_add(Cost *total, Cost from, Cost to, double factor)
{
    for (int i = 0; i < QUANTITY_COUNT; i++)
        total->of[i] += (to.of[i] - from.of[i]) * factor;
}

static void stratum_add(Stratum *stratum, Cost from, Cost to, double factor)
{
    cost_add(&stratum->least, from, to, factor);
    cost_add(&stratum->likely, from, to, factor);
    cost_add(&stratum->most, from, to, factor);
}

static void share_partition(Sampler *sampler, Partition *partition)
{
    monitor_enter(&sampler->monitor);
    sampler->partition = partition;
    sampler->stuck_at = clock_seconds() + sampler->seconds * STUCK_AFTER;
    monitor_leave(&sampler->monitor);
}

static orr_status encode_log(Sampler *sampler, Partition *partition)
{
    sampler->so_far.of[LOG_ROWS] += sampler->encoder_sink.block->count;
    return task_encoder_finish(sampler->encoder, partition_outcome(partition), (TaskTime){0},
                               sampler->error);
}

static orr_status encode_outcome(Sampler *sampler, Partition *partition)
{
    const Outcome *outcome = partition_outcome(partition);
    for (uint32_t i = 0; i < sampler->experiment->model->observers.series_count; i++)
        sampler->so_far.of[SERIES_SAMPLES] += (double)outcome->series[i].count;
    return encode_log(sampler, partition);
}

/* The share of a trunk's cost that a branch is spared, since the others bear it. */
static double spared_share(const Branching *branch)
{
    return branch->is_on ? 1 - 1 / ((double)branch->arms * (double)branch->futures) : 0;
}

/* Adds the turns that were not reached, at the pace of those after turn 0. A run that has a
 * `stop_when` may need none of them. */
static void extrapolate(Sampler *sampler, Partition *partition, Cost from, Cost to,
                        Stratum *stratum)
{
    double turns = fmax((double)partition_turn(partition), 1);
    const Branching *branch = &sampler->experiment->branch;
    double spared = spared_share(branch) * fmax((double)branch->at - turns, 0);
    double factor = fmax((double)partition_last_turn(partition) - turns - spared, 0) / turns;
    cost_add(&stratum->least, from, to,
             partition_may_stop_early(partition) ? 0 : factor / EXTRAPOLATION_ERROR);
    cost_add(&stratum->likely, from, to, factor);
    cost_add(&stratum->most, from, to, factor * EXTRAPOLATION_ERROR);
    sampler->sample->stuck += partition_was_interrupted(partition);
}

/* Goes on to the close of `turn`, or until the time `until` if turn 1 has closed by then. */
static orr_status advance(Sampler *sampler, Partition *partition, int64_t turn, double until)
{
    while (!partition_ended(partition) && partition_turn(partition) < turn &&
           (clock_seconds() < until || partition_turn(partition) < 1))
        TRY(partition_advance(partition, turn, INT64_MAX, sampler->error));
    return ORR_OK;
}

/* Every sampled branch executes and logs its trunk, and then has all but its own share of that
 * taken off. The log so far is encoded as a task of its own, to learn its size. */
static orr_status share_trunk(Sampler *sampler, uint64_t task, Partition *partition, Cost start,
                              Stratum *stratum)
{
    if (sampler->experiment->log != LOG_NONE) {
        TRY(encode_log(sampler, partition));
        TRY(task_encoder_flush(sampler->encoder, sampler->error));
        sampler->encoder_sink = task_encoder_begin(sampler->encoder, task);
    }
    Cost end = read_meters(sampler);
    /* Each branch executes a trunk that is quick, or that ends the run. */
    double own_seconds = partition_ended(partition) ? INFINITY : QUICK_TRUNK_SECONDS;
    start.of[CPU_SECONDS] = fmin(start.of[CPU_SECONDS] + own_seconds, end.of[CPU_SECONDS]);
    stratum_add(stratum, start, end, -spared_share(&sampler->experiment->branch));
    return ORR_OK;
}

static orr_status advance_task(Sampler *sampler, uint64_t task, Partition *partition,
                               Stratum *stratum, bool *cut)
{
    const Branching *branch = &sampler->experiment->branch;
    Error *error = sampler->error;
    if (branch->is_on && sampler->experiment->log != LOG_NONE)
        TRY(task_encoder_flush(sampler->encoder, error)); /* Earlier bytes are not this trunk's. */
    Cost start = read_meters(sampler);
    TRY(partition_advance(partition, 0, INT64_MAX, error));
    Cost after_start = read_meters(sampler);
    double until = clock_seconds() +
                   sampler->seconds * RUN_SHARE / sampler->experiment->model->partition_count;
    if (branch->is_on) {
        TRY(advance(sampler, partition, branch->at, until));
        TRY(share_trunk(sampler, task, partition, start, stratum));
    }
    TRY(advance(sampler, partition, INT64_MAX, until));
    TRY(encode_outcome(sampler, partition));
    if (partition_ended(partition) && !partition_was_interrupted(partition))
        return ORR_OK;
    *cut = true;
    TRY(task_encoder_flush(sampler->encoder, error));
    extrapolate(sampler, partition, after_start, read_meters(sampler), stratum);
    return ORR_OK;
}

static void note_watched_result(Sampler *sampler, uint64_t task, uint64_t point,
                                const Outcome *outcome)
{
    const Experiment *experiment = sampler->experiment;
    const Result *result = &experiment->model->observers.results[experiment->until.result];
    size_t at = 0;
    while (at < sampler->point_count && sampler->points[at].point != point)
        at++;
    if (at == MOST_STRATA || outcome->failed ||
        result->partition != experiment_task(experiment, task).partition)
        return;
    sampler->point_count += at == sampler->point_count;
    sampler->points[at].point = point;
    Value value = outcome->results[experiment->until.result];
    moments_add(&sampler->points[at].moments,
                result->type == TYPE_FLOAT ? value.f : (double)value.i);
}

static orr_status sample_task(Sampler *sampler, uint64_t task, Run run, Stratum *stratum, bool *cut)
{
    const Experiment *experiment = sampler->experiment;
    sampler->encoder_sink = task_encoder_begin(sampler->encoder, task);
    RunOptions options = {.params = sampler->params,
                          .log = experiment->log,
                          .sink = {sampler->encoder_sink.block, count_block, sampler},
                          .metrics = experiment->metrics,
                          .backend = run.variant->shares_code ? sampler->backend : NULL};
    Partition *partition;
    run.index = experiment_first_branch(experiment, run.index); /* which alone logs a trunk */
    TRY(experiment_start_partition(experiment, run, experiment_task(experiment, task).partition,
                                   options, &partition, sampler->error));
    share_partition(sampler, partition);
    orr_status status = advance_task(sampler, task, partition, stratum, cut);
    share_partition(sampler, NULL);
    if (experiment->adaptive && partition_ended(partition))
        note_watched_result(sampler, task, run.point, partition_outcome(partition));
    partition_free(partition);
    return status;
}

static RunRange stratum_runs(const Sampler *sampler, uint64_t index)
{
    uint64_t runs = sampler->experiment->run_count, count = sampler->stratum_count;
    return (RunRange){runs * index / count, runs * (index + 1) / count};
}

/* Takes `count` consecutive runs, as a worker would, so that they compress as they will then. */
static orr_status sample_runs(Sampler *sampler, uint64_t first, uint64_t count, Stratum *stratum)
{
    uint32_t partitions = sampler->experiment->model->partition_count;
    Cost before = read_meters(sampler), likely = stratum->likely;
    for (uint64_t run = first; run < first + count; run++) {
        bool cut = false;
        Run planned = experiment_run(sampler->experiment, run, sampler->params);
        TRY(experiment_expect_run(sampler->experiment, planned, sampler->params, sampler->error));
        for (uint32_t i = 0; i < partitions; i++)
            TRY(sample_task(sampler, run * partitions + i, planned, stratum, &cut));
        sampler->sample->extrapolated += cut;
    }
    TRY(task_encoder_flush(sampler->encoder, sampler->error));
    Cost after = read_meters(sampler);
    stratum_add(stratum, before, after, 1);
    stratum->runs += count;
    sampler->sample->runs += count;
    for (int i = 0; i < QUANTITY_COUNT; i++)
        moments_add(&sampler->spread[i], (stratum->likely.of[i] - likely.of[i]) / (double)count);
    double seconds = (stratum->likely.of[CPU_SECONDS] - likely.of[CPU_SECONDS]) / (double)count;
    sampler->sample->longest_seconds = fmax(sampler->sample->longest_seconds, seconds);
    return ORR_OK;
}

/* With its bits reversed, a count goes through the strata so that any first few are spread evenly.
 * The constant starts it in the middle. */
static uint64_t stratum_at(const Sampler *sampler, uint64_t step)
{
    uint64_t reversed = 0;
    for (int bit = 0; bit < STRATUM_BITS; bit++)
        reversed = reversed << 1 | (step >> bit & 1);
    return (reversed + MOST_STRATA * 5 / 8) % MOST_STRATA * sampler->stratum_count / MOST_STRATA;
}

/* Each round takes twice as many runs of a stratum as the last, if they are quick. */
static orr_status sample_strata(Sampler *sampler)
{
    double until = clock_seconds() + sampler->seconds;
    uint64_t most =
        sampler->experiment->run_count < MOST_RUNS ? sampler->experiment->run_count : MOST_RUNS;
    for (uint64_t step = 0; sampler->sample->runs < most && (step == 0 || clock_seconds() < until);
         step++) {
        uint64_t index = stratum_at(sampler, step);
        Stratum *stratum = &sampler->strata[index];
        RunRange runs = stratum_runs(sampler, index);
        uint64_t size = runs.end - runs.first;
        if (stratum->runs >= size)
            continue;
        bool quick = stratum->likely.of[CPU_SECONDS] < sampler->seconds / MOST_STRATA / 8;
        uint64_t count = quick && stratum->runs > 0 ? stratum->runs : 1;
        count = count < size - stratum->runs ? count : size - stratum->runs;
        TRY(sample_runs(sampler, runs.first + hash_u64(0, step) % (size - count + 1), count,
                        stratum));
    }
    return ORR_OK;
}

static void *sampler_main(void *argument)
{
    Sampler *sampler = argument;
    sampler->status = sample_strata(sampler);
    monitor_enter(&sampler->monitor);
    sampler->done = true;
    monitor_notify(&sampler->monitor);
    monitor_leave(&sampler->monitor);
    return NULL;
}

/* The calling thread acts as the sampler's watchdog. */
static orr_status sample_on_thread(Sampler *sampler)
{
    pthread_t thread;
    TRY(thread_start(&thread, sampler_main, sampler, sampler->error));
    monitor_enter(&sampler->monitor);
    while (!sampler->done) {
        monitor_wait(&sampler->monitor, clock_seconds() + TICK_SECONDS);
        if (sampler->partition)
            partition_request_pause(sampler->partition);
        if (sampler->partition && (clock_seconds() >= sampler->stuck_at || signals_caught()))
            partition_interrupt(sampler->partition);
    }
    monitor_leave(&sampler->monitor);
    pthread_join(thread, NULL);
    return sampler->status;
}

/* The share of the most replicates that the points will need, going by those sampled twice or more.
 */
static double likely_share_of_runs(const Sampler *sampler)
{
    const StoppingRule *until = &sampler->experiment->until;
    double most = (double)sampler->experiment->replicates;
    Moments shares = {0};
    for (size_t i = 0; i < sampler->point_count; i++) {
        double ratio = until->least_quantile * moments_sd(&sampler->points[i].moments) /
                       stopping_goal(until, &sampler->points[i].moments);
        if (!isnan(ratio))
            moments_add(&shares,
                        fmin(fmax(ratio * ratio + STUDENT_EXTRA_RUNS, (double)until->min), most) /
                            most);
    }
    return shares.count > 0 ? moments_mean(&shares) : 1;
}

/* The mean of the sampled strata's means, scaled up to all runs. The range allows for two standard
 * errors of the sample, and for those of measuring and extrapolating. */
static Forecast forecast(const Sampler *sampler, Quantity quantity)
{
    Forecast sum = {0};
    double strata = 0, runs = (double)sampler->experiment->run_count;
    for (const Stratum *at = sampler->strata; at < sampler->strata + sampler->stratum_count; at++) {
        if (at->runs == 0)
            continue;
        strata++;
        sum.low += at->least.of[quantity] / (double)at->runs;
        sum.likely += at->likely.of[quantity] / (double)at->runs;
        sum.high += at->most.of[quantity] / (double)at->runs;
    }
    const Experiment *experiment = sampler->experiment;
    double least_share =
        experiment->adaptive ? (double)experiment->until.min / (double)experiment->replicates : 1;
    const Moments *spread = &sampler->spread[quantity];
    double relative_error = moments_sd(spread) / moments_mean(spread) / sqrt((double)spread->count);
    double margin = MEASUREMENT_ERROR * (1 + 2 * fmax(relative_error, 0));
    return (Forecast){sum.low * least_share * runs / strata / margin,
                      sum.likely * sampler->sample->share_of_runs * runs / strata,
                      sum.high * runs / strata * margin};
}

orr_status sample_cost(const Experiment *experiment, const Backend *backend, double seconds,
                       CostSample *sample, Error *error)
{
    *sample = (CostSample){0};
    Sampler sampler = {.experiment = experiment,
                       .backend = backend,
                       .seconds = seconds,
                       .params = calloc(experiment->model->param_count + 1, sizeof(Value)),
                       .stratum_count = experiment->run_count < MOST_STRATA ? experiment->run_count
                                                                            : MOST_STRATA,
                       .sample = sample,
                       .error = error};
    if (!sampler.params)
        return error_no_memory(error);
    monitor_init(&sampler.monitor);
    orr_status status =
        task_encoder_new(experiment, "", count_batch, &sampler, &sampler.encoder, error);
    if (status == ORR_OK)
        status = sample_on_thread(&sampler);
    task_encoder_free(sampler.encoder);
    monitor_free(&sampler.monitor);
    free(sampler.params);
    TRY(status);
    sample->share_of_runs = likely_share_of_runs(&sampler);
    sample->cpu_seconds = forecast(&sampler, CPU_SECONDS);
    sample->part_bytes = forecast(&sampler, PART_BYTES);
    sample->merged_bytes = forecast(&sampler, MERGED_BYTES);
    sample->log_rows = forecast(&sampler, LOG_ROWS).likely;
    sample->samples = forecast(&sampler, SERIES_SAMPLES).likely;
    return ORR_OK;
}
