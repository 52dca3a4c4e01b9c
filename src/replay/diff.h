/* How two canonical logs, A and B, differ. Things are compared by name and by what is stored, never
 * by a hash alone, so the logs may be of different models, and either may have been altered. */
#ifndef ORRERY_REPLAY_DIFF_H
#define ORRERY_REPLAY_DIFF_H

#include "base/buffer.h"
#include "store/read/run_reader.h"

/* Zeroed, it is empty. Both are whole lines of text; the logs are the same if the first is empty.
 */
typedef struct Diff {
    Buffer differences;
    Buffer notes; /* what cannot change a result, such as the log level */
} Diff;

/* Versions, files and the command line's overrides. */
orr_status diff_inputs(Diff *diff, Canonical *a, Canonical *b, Error *error);

/* Runs of one number: the first whose row of /runs differs, the first log row that does, and the
 * first sample. Logs of two levels are compared at the lower. */
orr_status diff_outputs(Diff *diff, const Canonical *a, const Canonical *b, Error *error);

/* The run in `row` of A against B's only run, whatever their numbers. */
orr_status diff_one_run(Diff *diff, const Canonical *a, uint64_t row, const Canonical *b,
                        Error *error);

/* Adds "heading:", then what each side has. */
void diff_add(Diff *diff, const char *heading, const char *in_a, const char *in_b);

void diff_free(Diff *diff);

#endif
