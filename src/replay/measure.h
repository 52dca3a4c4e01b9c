/* Works out new results for the runs of a canonical log, by executing them again. */
#ifndef ORRERY_REPLAY_MEASURE_H
#define ORRERY_REPLAY_MEASURE_H

#include "replay/verify_pool.h"

/* Results that the log's scenario does not have. Zero it before use. */
typedef struct NewMeasures {
    Source overlay;        /* the YAML that adds them to the scenario */
    ARRAY(Model *) models; /* each of the experiment's variants, with them added */
    const Result *results; /* a measure with a `by` has one for each group */
    uint32_t first, count; /* where those lie among the models' results */
    Value *values;         /* `count` for each run that was measured */
    bool *known;           /* by run: it ended well, both when it was stored and here */
    char **failures;       /* by run: why the measures failed in one that had not, or NULL */
    uint64_t run_count;
    Arena arena;
} NewMeasures;

/* Each of the `definitions` is NAME=EXPRESSION, with what a scenario may have under `results`. */
orr_status measures_compile(NewMeasures *measures, Experiment *experiment,
                            const char *const *definitions, size_t count, Error *error);

/* It is ORR_DAMAGED if a run does not also give the results and the counts that are stored. */
orr_status measures_take(NewMeasures *measures, const Canonical *canonical,
                         const Experiment *experiment, RunRows rows, uint32_t threads,
                         Error *error);

/* Call this before the experiment is freed, and after a failure too. */
void measures_free(NewMeasures *measures);

#endif
