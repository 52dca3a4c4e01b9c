/* A scenario run by one thread and on real threads, by Time Warp or by phases, for tests. */
#ifndef ORRERY_TESTS_WARP_H
#define ORRERY_TESTS_WARP_H

#include "engine/partition.h"
#include "threads/thread_team.h"

/* A partition with metrics, on `lanes` lanes. With none it runs serially. Under Time Warp it has a
 * full log. */
typedef struct WarpRun {
    ThreadTeam threads;
    ParallelMethod method;
    LogLevel log;
    Partition *part;
    LogBlock *block;
    uint64_t log_hash, print_hash;
} WarpRun;

void warp_run_start(WarpRun *run, const Model *model, uint32_t lanes);
void warp_run_start_phases(WarpRun *run, const Model *model, uint32_t lanes, LogLevel log);
void warp_run_set_lanes(WarpRun *run, uint32_t lanes);
/* From now on, warp_own_lane tells each thread of the team which lane it is. */
void warp_run_note_lanes(WarpRun *run);
uint32_t warp_own_lane(void);
/* From now on, lane 1 sleeps after each barrier, and with each chunk that a pipeline gives it. */
void warp_run_slow_one_lane(WarpRun *run);
void warp_run_advance(WarpRun *run, int64_t until, int64_t effort);
/* Replaces the partition with one loaded from its checkpoint. */
void warp_run_resume(WarpRun *run, uint32_t lanes);
/* Replaces the partition with a new one on one thread. What has been printed stands. */
void warp_run_redo(WarpRun *run, Redo redo);
void warp_run_free(WarpRun *run);

/* Takes the run to its end, asserts that all it gives is what one thread gives, and frees it. */
Outcome warp_run_check(WarpRun *run);
/* Does so for a run from start to end. Of the outcome, only the numbers and flags may be read. */
Outcome warp_check(const Model *model, uint32_t lanes);

#endif
