/* An experiment is all that is to be run: a model, a design of points, and replicates. `orrery run`
 * makes an experiment of one run.
 *
 * An experiment never changes, so any thread may read it. Runs and tasks are not listed but
 * computed from their numbers: run = point * replicates + replicate, and task = run * partitions +
 * partition. */
#ifndef ORRERY_JOB_EXPERIMENT_H
#define ORRERY_JOB_EXPERIMENT_H

#include "compile/compile.h"
#include "engine/engine.h"
#include "input/inputs.h"

/* The most points, runs or tasks: their numbers stay exact in CSV, JSON and R. */
#define EXPERIMENT_MAX_COUNT (UINT64_C(1) << 53)

/* The folder that holds the default output folders. */
#define EXPERIMENT_OUTPUT_ROOT "out"

/* What the command line may override. A zeroed ExperimentOptions overrides nothing. */
typedef struct ExperimentOptions {
    bool has_log, metrics;
    LogLevel log;
    CompileOptions compile;
    bool has_seed;
    uint64_t seed;           /* of a scenario, the run's seed itself; of a job, the job's */
    const char *const *sets; /* each NAME=VALUE; a name that the job sweeps is refused */
    size_t set_count;
    bool thorough; /* spend up to a minute, not a second, on checking a huge design's points */
} ExperimentOptions;

/* When a point has had enough replicates: see job/stopping.h. */
typedef struct StoppingRule {
    uint64_t min;
    uint32_t result; /* an index into the model's results */
    double half_width, confidence;
    bool is_relative;      /* `half_width` is a share of the mean's size */
    double least_quantile; /* Student's t is no lower at any number of replicates */
} StoppingRule;

/* The model with one combination of a sweep's files: see job/variants.h. */
typedef struct Variant {
    Model *model;
    const Value *params; /* of which only the file params count */
    bool shares_code;    /* native code for the first variant serves this one too */
} Variant;

/* A job's `branch`: see job/branch.h. Without one, there is one arm and one future. */
typedef struct Branching {
    bool is_on;
    int64_t at; /* the trunks' last turn */
    uint64_t arms, futures;
    uint64_t first_future;   /* 0, unless the experiment is narrowed to one run */
    const bool *branched;    /* by param; these count as swept too */
    const Value *trunk_base; /* as the experiment's `base` and `given`, for the trunks */
    const bool *trunk_given;
} Branching;

typedef struct Experiment {
    const char *name; /* the stem of the job's or the scenario's file */
    /* Covers all that changes stored output, and nothing else: not threads, back end or wake queue.
     * It does not cover the versions of the program, its rules, formats or random streams. */
    uint64_t identity;
    const char *folder; /* the default, out/NAME-HASH */
    Inputs inputs;      /* the job's file first, or the scenario's if there is no job */
    const char *recipe; /* one line of JSON that, with the inputs, rebuilds the experiment */
    const Source *job;  /* NULL for a single run */
    const Source *scenario;
    Model *model;            /* the first variant's; a run must use that of its own variant */
    ARRAY(Variant) variants; /* at least one */
    CompileOptions compile;
    ARRAY(const char *) warnings; /* found at load, ready to print */
    LogLevel log;
    bool metrics;
    double timeout; /* the job's, in seconds; 0 for none */

    uint64_t point_count, run_count, task_count; /* each from 1 to EXPERIMENT_MAX_COUNT */
    uint64_t replicates;                         /* the runs of each point; `max` if adaptive */
    uint64_t cluster_size; /* of those, how many in a row depend on one another */
    bool adaptive;
    StoppingRule until; /* if adaptive */
    Branching branch;

    uint64_t seed;
    bool common_random_numbers;
    bool compares;         /* the job names a baseline: see job/compare.h */
    const Value *base;     /* each param's value where the design does not set it */
    bool *given;           /* by param: it is set or swept, so its formula is not used */
    const bool *swept;     /* by param */
    bool sampled;          /* some points are drawn or come from a table, so they form no grid */
    struct Design *design; /* NULL for a single run, whose seed is `seed` itself */
    const struct Study *study; /* NULL for all but a study, which is never run as it is */
    bool warned_of_warmup;     /* for some point; the others go without */
    bool spot_checked;         /* the design is so large that only a sample of it was checked */
    Arena arena;
} Experiment;

/* Each loads, compiles and checks everything, so that a mistake is refused before any run. */
orr_status experiment_from_job(const char *path, const ExperimentOptions *options,
                               Experiment **experiment, Error *error);
orr_status experiment_from_scenario(const char *path, const ExperimentOptions *options,
                                    Experiment **experiment, Error *error);
/* Loads a job or a scenario, whichever the file holds. */
orr_status experiment_from_file(const char *path, const ExperimentOptions *options,
                                Experiment **experiment, Error *error);

/* Rebuilds an experiment from stored inputs (see inputs_restore) and the stored recipe, under
 * the revision that wrote them, and checks both as untrusted input. It takes the inputs over and
 * zeroes them, even on failure. With `log` NULL the identity is the stored one; otherwise it is
 * that of the same experiment at that level. */
orr_status experiment_restore(Inputs *inputs, const char *recipe, Revision revision,
                              const LogLevel *log, Experiment **experiment, Error *error);

/* Leaves only the run `index`, as run 0 of a new experiment with a recipe and identity of its own.
 * Call it before the experiment is shared. */
orr_status experiment_narrow(Experiment *experiment, uint64_t index, Error *error);

/* While it loads, adds a copy of a warning that it does not have yet. */
orr_status experiment_warn(Experiment *experiment, const char *text, Error *error);

/* Accepts NULL. */
void experiment_free(Experiment *experiment);

typedef struct Run {
    uint64_t index, point, replicate, seed;
    const Variant *variant; /* NULL if a derived param could not be worked out */
    uint64_t future;        /* of a branch, whose replicate and seed are its trunk's */
} Run;

/* `params` gets a value for each of the model's, but experiment_point derives none. */
void experiment_point(const Experiment *experiment, uint64_t point, Value *params);
Run experiment_run(const Experiment *experiment, uint64_t index, Value *params);
/* Fails, and says why, if the run has no variant. Call it before using the run's params. */
orr_status experiment_expect_run(const Experiment *experiment, Run run, Value *params,
                                 Error *error);

/* Gives the params that a branch with these had in its trunk. */
orr_status experiment_trunk_params(const Experiment *experiment, const Value *params, Value *trunk,
                                   Error *error);

/* partition_new for one of the experiment's runs. It fills in the options' seed and branch. */
orr_status experiment_start_partition(const Experiment *experiment, Run run, uint32_t index,
                                      RunOptions options, Partition **partition, Error *error);

/* Runs of one point are independent only if their clusters differ. */
static inline uint64_t experiment_cluster(const Experiment *experiment, uint64_t run)
{
    return run / experiment->cluster_size;
}

typedef struct Task {
    uint64_t run;
    uint32_t partition;
} Task;

static inline Task experiment_task(const Experiment *experiment, uint64_t task)
{
    uint32_t partitions = experiment->model->partition_count;
    return (Task){task / partitions, (uint32_t)(task % partitions)};
}

typedef struct RunRange {
    uint64_t first, end;
} RunRange;

/* Returns the runs of shard `index` of `count`. They are consecutive and may be none; under
 * adaptive replicates they are whole points. */
RunRange experiment_shard(const Experiment *experiment, uint64_t index, uint64_t count);
/* A shard starts and ends at a multiple of this many runs. */
uint64_t experiment_shard_unit(const Experiment *experiment);

#endif
