/* Finds how two canonical logs, A and B, differ. Things are compared by name and by what is stored,
 * never by a hash alone, so the logs may be of different models, and either may have been
 * altered. */
#ifndef ORRERY_REPLAY_DIFF_H
#define ORRERY_REPLAY_DIFF_H

#include "base/buffer.h"
#include "store/read/run_reader.h"

/* Both buffers hold whole lines of text. The logs are the same if `differences` is empty. A zeroed
 * Diff is empty. */
typedef struct Diff {
    Buffer differences;
    Buffer notes; /* what cannot change a result, such as the log level */
} Diff;

/* Compares the logs' versions, their input files, and the overrides from the command line. */
orr_status diff_inputs(Diff *diff, Canonical *a, Canonical *b, Error *error);

/* Compares the runs that have the same number. It reports the first run whose row of /runs differs,
 * the first log row that differs, and the first sample that differs. Logs of two levels are
 * compared at the lower. */
orr_status diff_outputs(Diff *diff, const Canonical *a, const Canonical *b, Error *error);

/* Compares the run in `row` of A with B's only run, whatever their numbers. */
orr_status diff_one_run(Diff *diff, const Canonical *a, uint64_t row, const Canonical *b,
                        Error *error);

/* Adds "heading:", then what each side has. */
void diff_add(Diff *diff, const char *heading, const char *in_a, const char *in_b);

void diff_free(Diff *diff);

#endif
