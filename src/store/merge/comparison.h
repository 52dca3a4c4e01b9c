/* Writes comparison.csv and /comparison: each point's results less its baseline's, paired by
 * replicate. A baseline may come after the points that need it, so every run's results are kept
 * until the end. */
#ifndef ORRERY_STORE_MERGE_COMPARISON_H
#define ORRERY_STORE_MERGE_COMPARISON_H

#include "job/experiment.h"
#include "store/csv_text.h"
#include "store/hdf5/table_writer.h"

/* A zeroed ComparisonTable is empty. */
typedef struct ComparisonTable {
    ARRAY(uint64_t) runs;  /* those that did not fail, in order */
    ARRAY(double) results; /* a row for each of them */
    ARRAY(uint64_t) points;
    TextFile text;
} ComparisonTable;

/* Adds the next run. Returns false if memory runs out. */
bool comparison_add_run(ComparisonTable *table, const Observers *observers, Run run,
                        const RunTotals *totals);

/* Writes both tables, once every run is added. The caller commits `text.sealed`. */
orr_status comparison_write(ComparisonTable *table, const Experiment *experiment,
                            const char *folder, TableFile *canonical, Error *error);

void comparison_free(ComparisonTable *table);

#endif
