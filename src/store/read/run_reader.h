/* A RunReader reads the runs of a canonical log, and the log rows of each, for one thread. It
 * checks each row of /runs and /log_index as it reads it. */
#ifndef ORRERY_STORE_READ_RUN_READER_H
#define ORRERY_STORE_READ_RUN_READER_H

#include "store/read/canonical.h"

typedef struct RunReader {
    const Canonical *canonical;
    Cursor runs, index, log;
    /* A branch's trunk is stored far from the branch, and has cursors of its own so that going to
     * and fro inflates nothing twice. */
    Cursor branches, futures, trunk_runs, trunk_index, trunk_log;
} RunReader;

/* A row of /runs, without its params, results and error. */
typedef struct StoredRun {
    Run run;
    bool failed; /* for any cause, a cutoff included */
    Cutoff cutoff;
    int64_t turns;
    Counters counters;
    uint64_t fingerprint;
} StoredRun;

/* A row of /log_index. The rows [start, end) have been checked to lie within /log. */
typedef struct StoredPartition {
    uint64_t run;
    uint32_t partition;
    uint64_t start, end;
    uint64_t hash, state_hash;
    int64_t turn;
    bool failed;
    /* A branch's log follows on from these rows of /log, which `hash` does not cover. There are
     * none for the first branch of a trunk, whose own log has them. */
    uint64_t trunk_start, trunk_end;
    bool lacks_trunk; /* that first branch is not done, or was cut off before the trunk's end */
} StoredPartition;

/* Rows [first, end) of /runs. With adaptive replicates a run's row is not its number. */
typedef struct RunRows {
    uint64_t first, end;
} RunRows;

void run_reader_init(RunReader *reader, const Canonical *canonical);
void run_reader_free(RunReader *reader);

/* Finds the row of one run, or every row if `run` is negative. It is ORR_BAD_INPUT if the log has
 * no such run. */
orr_status canonical_find_runs(const Canonical *canonical, int64_t run, RunRows *rows,
                               Error *error);

orr_status run_reader_run(RunReader *reader, uint64_t row, StoredRun *run, Error *error);

/* After these, check cursor_status(&reader->runs). */
Value run_reader_param(RunReader *reader, uint64_t row, uint32_t param);
/* The value of an enum or a file param. The text lasts until the next that the reader gives. */
const char *run_reader_label(RunReader *reader, uint64_t row, uint32_t param);
Value run_reader_result(RunReader *reader, uint64_t row, uint32_t result);

orr_status run_reader_partition(RunReader *reader, uint64_t row, uint32_t partition,
                                StoredPartition *stored, Error *error);

/* Reads rows of /log from `first` on, until the block is full or `end` is reached. */
orr_status run_reader_block(RunReader *reader, uint64_t first, uint64_t end, LogBlock *block,
                            Error *error);
/* The same, for rows of a trunk. */
orr_status run_reader_trunk_block(RunReader *reader, uint64_t first, uint64_t end, LogBlock *block,
                                  Error *error);
/* Reads one row of /log. Afterwards, check cursor_status(&reader->log). */
LogRow run_reader_row(RunReader *reader, uint64_t row);

#endif
