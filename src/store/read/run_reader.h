/* One thread's way through the runs of a canonical log, and the rows of each. */
#ifndef ORRERY_STORE_READ_RUN_READER_H
#define ORRERY_STORE_READ_RUN_READER_H

#include "store/read/canonical.h"

typedef struct RunReader {
    const Canonical *canonical;
    Cursor runs, index, log;
} RunReader;

/* A row of /runs, less its params, results and error. */
typedef struct StoredRun {
    Run run;
    bool failed;
    int64_t turns;
    Counters counters;
    uint64_t fingerprint;
} StoredRun;

/* A row of /log_index. Its rows lie within /log. */
typedef struct StoredPartition {
    uint64_t run;
    uint32_t partition;
    uint64_t start, end;
    uint64_t hash, state_hash;
    int64_t turn;
    bool failed;
} StoredPartition;

/* Rows [first, end) of /runs. With adaptive replicates a run's row is not its number. */
typedef struct RunRows {
    uint64_t first, end;
} RunRows;

void run_reader_init(RunReader *reader, const Canonical *canonical);
void run_reader_free(RunReader *reader);

/* The row of one run, or every row if `run` is negative. No such run is ORR_BAD_INPUT. */
orr_status canonical_find_runs(const Canonical *canonical, int64_t run, RunRows *rows,
                               Error *error);

orr_status run_reader_run(RunReader *reader, uint64_t row, StoredRun *run, Error *error);

/* A failure is found with cursor_status(&reader->runs). */
Value run_reader_param(RunReader *reader, uint64_t row, uint32_t param);
Value run_reader_result(RunReader *reader, uint64_t row, uint32_t result);

orr_status run_reader_partition(RunReader *reader, uint64_t row, uint32_t partition,
                                StoredPartition *stored, Error *error);

/* Rows of /log from `first`: as many as the block takes, but none from `end` on. */
orr_status run_reader_block(RunReader *reader, uint64_t first, uint64_t end, LogBlock *block,
                            Error *error);
/* One row of /log. A failure is found with cursor_status(&reader->log). */
LogRow run_reader_row(RunReader *reader, uint64_t row);

#endif
