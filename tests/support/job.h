/* Experiments loaded from text, for tests and fuzzers. */
#ifndef ORRERY_TESTS_JOB_H
#define ORRERY_TESTS_JOB_H

#include "job/experiment.h"

/* The params of the scenario s.yaml, whose one result is `y`. `n` is a count. */
enum { PARAM_N, PARAM_K, PARAM_A, PARAM_B, PARAM_FLAG, PARAM_COUNT };

/* Loads `size` bytes as job.yaml, beside s.yaml and a table t.csv of two rows of a and k. */
orr_status job_load(const void *text, size_t size, Experiment **experiment, Error *error);

#endif
