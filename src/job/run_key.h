/* A run's key is a hash of all that decides what the run gives: its model, data, params, seed and
 * last turn. Runs of different experiments are the same run if their keys are equal. No key is ever
 * stored, so the hashes may change freely. */
#ifndef ORRERY_JOB_RUN_KEY_H
#define ORRERY_JOB_RUN_KEY_H

#include "job/scenario_tree.h"

typedef struct RunKey {
    uint64_t point; /* the hash of all but the seed, and for a branch its future too */
    uint64_t seed;
} RunKey;

/* Works out the keys of one experiment's runs. */
typedef struct RunKeys {
    const Experiment *experiment;
    ScenarioTree tree;
    uint64_t scenario_hash, library_hash;
    Value *params, *trunk_params, *settings;
    uint64_t point, point_hash; /* the last that was asked for */
} RunKeys;

/* Free the keys after a failure too. */
orr_status run_keys_init(RunKeys *keys, const Experiment *experiment, Error *error);
void run_keys_free(RunKeys *keys);

/* Returns false for a run whose params make it impossible. A point's runs are cheapest in a row. */
bool run_keys_get(RunKeys *keys, uint64_t run, RunKey *key);

/* Orders any structs that start with a RunKey, for qsort and bsearch. */
int run_key_compare(const void *a, const void *b);

/* Says what keeps two experiments from having any run in common, as the end of a sentence about
 * `old`. Returns NULL if only their params, seeds or last turns can. */
const char *run_keys_obstacle(const RunKeys *old, const RunKeys *current);

#endif
