/* From parts to the canonical log and the result tables.
 *
 * One thread of one process drives a Merge. It draws pieces of the log with merge_next_job; any
 * thread of any rank turns a piece into chunks with a Rechunker; the driver puts these back, in any
 * order. Pieces and chunks are plain bytes, fit to send. Keep a few in flight for each thread: a
 * piece is some kilobytes, and its chunks about a megabyte. A kill at any moment loses only the
 * merge. */
#ifndef ORRERY_STORE_MERGE_MERGE_H
#define ORRERY_STORE_MERGE_MERGE_H

#include "base/buffer.h"
#include "store/parts/inventory.h"

typedef struct Merge Merge;
typedef struct Rechunker Rechunker;

/* Of the command that merges; what the parts know of earlier ones is added. */
typedef struct Provenance {
    int argument_count;
    char *const *arguments;
    const char *backend;   /* "vm" or "native"; NULL if it ran nothing */
    const char *slurm_job; /* or NULL */
    uint32_t ranks, threads;
    double started; /* seconds since 1970 */
} Provenance;

/* For the closing words. The results themselves are in summary.csv, and the first are here. */
enum { REPORT_POINTS = 20 };

typedef struct ResultSummary {
    double mean, sd, ci95; /* NaN where there are too few runs */
} ResultSummary;

typedef struct PointSummary {
    uint64_t ok, failed;
    const ResultSummary *results; /* one for each of the model's */
} PointSummary;

typedef struct MergeReport {
    uint64_t runs, failed, log_rows, canonical_bytes;
    Counters counters; /* summed */
    uint64_t first_failed_run;
    const char *first_failure; /* NULL if none failed */
    RunTotals first_run;       /* all there is to say of `orrery run` */
    PointSummary points[REPORT_POINTS];
    uint32_t point_count;
} MergeReport;

/* The folder is claimed whole. If runs are missing it names them, with ORR_DAMAGED, and writes
 * nothing. Keep the three until merge_free. The merge_ functions all call HDF5. */
orr_status merge_new(const Experiment *experiment, Folder *folder, Inventory *inventory,
                     Merge **merge, Error *error);
/* Discards whatever is not sealed. */
void merge_free(Merge *merge);

/* Replaces the contents of `piece`, which is left empty when there are no more. The result tables
 * are written along the way, so call it to the end even with no log. */
orr_status merge_next_job(Merge *merge, Buffer *job, Error *error);
orr_status merge_write_chunks(Merge *merge, const void *chunks, size_t size, Error *error);

/* After the last merge_write_chunks: seals every output, the canonical log last, and removes the
 * parts. The report lasts until merge_free. */
orr_status merge_finish(Merge *merge, const Provenance *provenance, const MergeReport **report,
                        Error *error);

/* Never calls HDF5. It takes its few megabytes only when it needs them. */
orr_status rechunker_new(const char *folder, Rechunker **rechunker, Error *error);
void rechunker_free(Rechunker *rechunker);
/* Replaces the contents of `chunks`. After ORR_DAMAGED, the same command redoes the damaged work.
 */
orr_status rechunker_run(Rechunker *rechunker, const void *job, size_t size, Buffer *chunks,
                         Error *error);

#endif
