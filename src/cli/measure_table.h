/* What `replay --measure` prints: a row of CSV for each run, with its new results. */
#ifndef ORRERY_CLI_MEASURE_TABLE_H
#define ORRERY_CLI_MEASURE_TABLE_H

#include "cli/options.h"
#include "store/read/run_reader.h"

/* A run in which a measure fails gets empty cells and a warning, and the code is then
 * EXIT_RUNS_FAILED. */
ExitCode measure_table_print(const Canonical *canonical, Experiment *experiment, RunRows rows,
                             const WordList *definitions, uint32_t threads);

#endif
