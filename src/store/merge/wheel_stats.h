/* The timing wheel's statistics over many runs: metrics.json and metrics.csv. Runs are added in
 * order, so those never depend on who ran them. Time Warp's metrics, which do, go beside them.
 * Memory grows by 56 bytes a run, and by 64 for each task that Time Warp ran. */
#ifndef ORRERY_STORE_MERGE_WHEEL_STATS_H
#define ORRERY_STORE_MERGE_WHEEL_STATS_H

#include "base/array.h"
#include "base/sealed.h"
#include "engine/outcome.h"

enum { WHEEL_STATS_SLOTS = METRIC_TIERS * METRIC_SLOTS, WHEEL_STATS_TOP = 10 };

typedef struct RunMetrics {
    int64_t run, seed, processed, peak_queued, overflowed, delivered, mailbox_drops;
} RunMetrics;

typedef struct WarpedTask {
    int64_t run, partition;
    TimeWarpMetrics metrics;
} WarpedTask;

/* A zeroed WheelStats is empty. Its arrays are indexed by tier * METRIC_SLOTS + slot. */
typedef struct WheelStats {
    ARRAY(RunMetrics) runs;
    ARRAY(WarpedTask) warped;
    int64_t counts[WHEEL_STATS_SLOTS], total;
    double share_mean[WHEEL_STATS_SLOTS], share_squares[WHEEL_STATS_SLOTS];
} WheelStats;

typedef struct RankedSlot {
    int64_t tier, slot, count;
    double prob, cumulative; /* its share of all slots' entries; that of it and all busier ones */
    double variance;         /* of its share of a run's entries, over the runs (divided by n) */
} RankedSlot;

/* `slots` is the run's histogram, summed over its partitions. */
orr_status wheel_stats_add(WheelStats *stats, RunMetrics run, const int64_t *slots, Error *error);
/* Leaves out a task that Time Warp never ran. */
orr_status wheel_stats_add_time_warp(WheelStats *stats, WarpedTask task, Error *error);
void wheel_stats_free(WheelStats *stats);

/* Both fill in the slots that are not empty, and return their number. The first orders them by tier
 * and slot, and leaves `cumulative` 0. The second puts the busiest first. */
size_t wheel_stats_list(const WheelStats *stats, RankedSlot slots[static WHEEL_STATS_SLOTS]);
size_t wheel_stats_rank(const WheelStats *stats, RankedSlot ranked[static WHEEL_STATS_SLOTS]);

/* Each seals its file. `top` is how many slots `busiest` lists. */
orr_status wheel_stats_save_json(const WheelStats *stats, size_t top, SealedOpener *open_file,
                                 const char *path, Error *error);
orr_status wheel_stats_save_csv(const WheelStats *stats, SealedOpener *open_file, const char *path,
                                Error *error);

#endif
