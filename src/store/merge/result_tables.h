/* Writes the tables that have a row for each run or each point: results.csv, /runs and summary.csv.
 * Runs are added in order and written as they come, so memory does not grow with their number. */
#ifndef ORRERY_STORE_MERGE_RESULT_TABLES_H
#define ORRERY_STORE_MERGE_RESULT_TABLES_H

#include "numeric/statistics.h"
#include "store/csv_text.h"
#include "store/hdf5/table_writer.h"
#include "store/merge/comparison.h"
#include "store/merge/merge.h"

/* A zeroed ResultTables may be opened or freed. */
typedef struct ResultTables {
    const Experiment *experiment;
    TextFile results, summary;
    TableWriter *runs;
    TableWriter *key_runs; /* NULL if no entity has a key */
    ComparisonTable comparison;
    MergeReport report;
    Arena arena;

    /* The current point. */
    uint64_t point, ok, failed;
    Buffer param_cells;
    ClusteredMoments *moments;
    Student student;
} ResultTables;

orr_status result_tables_open(ResultTables *tables, const Experiment *experiment,
                              const char *folder, TableFile *canonical, size_t longest_failure,
                              Error *error);
void result_tables_free(ResultTables *tables);

/* Adds the next run. `failure` is the empty string unless the run failed. */
orr_status result_tables_add_run(ResultTables *tables, Run run, const Value *params,
                                 const RunTotals *totals, const char *failure, Error *error);
/* Adds the current point's row to summary.csv. Call it after the point's last run. */
orr_status result_tables_end_point(ResultTables *tables, Error *error);

#endif
