/* The merge turns the parts into the canonical log and the result tables. It has a file for each
 * step:
 *
 *   open_outputs.c   checks that no run is missing, and opens the outputs under temporary names
 *   read_tasks.c     reads each task's record, in order, into result_tables.c and task_tables.c
 *   plan_jobs.c      divides the tasks' logs into jobs, each a few chunks of /log
 *   rechunker.c      turns a job into compressed chunks, on any thread of any rank
 *   write_chunks.c   writes those chunks to /log, in any order
 *   seal_outputs.c   adds the manifest, gives each output its name, and removes the parts
 *
 * One thread of one process drives a Merge, and only the rechunking is shared out. Jobs and chunks
 * are plain bytes that can be sent to another rank. Keep a few in flight for each thread: a job is
 * some kilobytes, and its chunks about a megabyte. A kill at any moment loses only the merge. */
#ifndef ORRERY_STORE_MERGE_MERGE_H
#define ORRERY_STORE_MERGE_MERGE_H

#include "base/buffer.h"
#include "store/parts/inventory.h"

typedef struct Merge Merge;
typedef struct Rechunker Rechunker;

/* What the manifest records of the command that merges. The parts tell it of earlier commands. */
typedef struct Provenance {
    int argument_count;
    char *const *arguments;
    const char *backend;   /* "vm" or "native"; NULL if it ran nothing */
    const char *slurm_job; /* or NULL */
    uint32_t ranks, threads;
    double started;          /* seconds since 1970 */
    double parallel_seconds; /* as in ProgressCounts */
} Provenance;

/* The report holds this many points, for the table that a command prints as it ends. All of the
 * points are in summary.csv. */
enum { REPORT_POINTS = 20 };

typedef struct ResultSummary {
    double mean, sd, ci95; /* NaN where there are too few runs */
} ResultSummary;

typedef struct PointSummary {
    uint64_t ok, failed;
    const ResultSummary *results; /* one for each of the model's results */
} PointSummary;

typedef struct MergeReport {
    uint64_t runs, failed, log_rows, canonical_bytes;
    uint64_t timed_out; /* of those that failed */
    uint64_t reused;    /* the runs that were taken from earlier output */
    uint64_t missing;   /* the runs that a partial merge leaves out */
    int format_version;
    Counters counters; /* summed over the runs */
    uint64_t first_failed_run;
    const char *first_failure; /* NULL if none failed */
    RunTotals first_run;       /* the only run, under `orrery run` */
    PointSummary points[REPORT_POINTS];
    uint32_t point_count;
} MergeReport;

/* Starts a merge of a folder that the caller has claimed whole. If runs are missing, it names them
 * in an ORR_DAMAGED error and writes nothing, unless the claim is for a partial merge. The
 * experiment, the folder and the inventory must last until merge_free. Every merge_ function calls
 * HDF5. */
orr_status merge_new(const Experiment *experiment, Folder *folder, Inventory *inventory,
                     Merge **merge, Error *error);
/* Discards any output that has not been sealed. Accepts NULL. */
void merge_free(Merge *merge);

/* Replaces the contents of `job` with the next job, or empties it when there are no more. The
 * result tables are written along the way, so call it to the end even if there is no log. */
orr_status merge_next_job(Merge *merge, Buffer *job, Error *error);
/* Writes what rechunker_run made of one job. Jobs may come back in any order. */
orr_status merge_write_chunks(Merge *merge, const void *chunks, size_t size, Error *error);

/* Seals every output, the canonical log last, and removes the parts. Every job's chunks must have
 * been written. The report lasts until merge_free. */
orr_status merge_finish(Merge *merge, const Provenance *provenance, const MergeReport **report,
                        Error *error);

/* A rechunker serves one thread and never calls HDF5. It allocates its few megabytes only when a
 * job first needs them. */
orr_status rechunker_new(const char *folder, Rechunker **rechunker, Error *error);
void rechunker_free(Rechunker *rechunker);
/* Replaces the contents of `chunks` with the job's. ORR_DAMAGED means that a part is damaged;
 * running the sweep again redoes that part's work. */
orr_status rechunker_run(Rechunker *rechunker, const void *job, size_t size, Buffer *chunks,
                         Error *error);

#endif
