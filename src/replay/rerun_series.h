/* Compares the samples that a rerun takes with the stored ones.
 *
 * A cursor holds most of a megabyte, which is too much to keep for each of a thousand series on
 * each thread. So samples are gathered over some runs, and then compared a series at a time. */
#ifndef ORRERY_REPLAY_RERUN_SERIES_H
#define ORRERY_REPLAY_RERUN_SERIES_H

#include "store/read/run_reader.h"

/* A partition whose samples wait to be compared. */
typedef struct SampledPartition {
    uint64_t row, run; /* the row of /runs */
    uint32_t partition;
    int64_t turn, every;
    bool follows_gap; /* the run before it was not executed */
} SampledPartition;

typedef struct PendingSeries {
    ARRAY(Value)
    values;        /* for each waiting partition that has the series: a count, and the samples */
    uint64_t next; /* the row of its table that is to come */
} PendingSeries;

typedef struct SeriesCheck {
    const Canonical *canonical;
    PendingSeries *series;
    ARRAY(SampledPartition) partitions;
    size_t held, room;   /* values, in all the series */
    uint64_t faulty_row; /* of /runs, after a difference */
} SeriesCheck;

/* `threads` is how many checks share the memory. Free the check after a failure too. */
orr_status series_check_init(SeriesCheck *check, const Canonical *canonical, uint32_t threads,
                             Error *error);
void series_check_free(SeriesCheck *check);

/* Adds the samples of the next partition, which has ended. */
orr_status series_check_add(SeriesCheck *check, SampledPartition sampled, const Samples *series,
                            Error *error);

static inline bool series_check_is_full(const SeriesCheck *check)
{
    return check->held >= check->room;
}

/* Compares all that has been added, and lets go of it. A difference is ORR_DAMAGED. */
orr_status series_check_compare(SeriesCheck *check, Error *error);

/* The error for any difference that a rerun finds. */
orr_status rerun_differs(const Canonical *canonical, uint64_t run, const char *what,
                         const char *stored, const char *executed, Error *error);

#endif
