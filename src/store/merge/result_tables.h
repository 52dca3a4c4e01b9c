/* The tables with a row a run or a point: results.csv, /runs and summary.csv. They are written as
 * the runs come, in order, so memory follows neither. */
#ifndef ORRERY_STORE_MERGE_RESULT_TABLES_H
#define ORRERY_STORE_MERGE_RESULT_TABLES_H

#include "numeric/statistics.h"
#include "store/csv_text.h"
#include "store/hdf5/table_writer.h"
#include "store/merge/merge.h"

/* Zeroed, it is closed. */
typedef struct ResultTables {
    const Experiment *experiment;
    TextFile results, summary;
    TableWriter *runs;
    MergeReport report;
    Arena arena;

    /* The point in hand. */
    uint64_t point, ok, failed;
    Buffer param_cells;
    Moments *moments;
    Student student;
} ResultTables;

orr_status result_tables_open(ResultTables *tables, const Experiment *experiment,
                              const char *folder, TableFile *canonical, size_t longest_failure,
                              Error *error);
void result_tables_free(ResultTables *tables);

/* `failure` is empty unless it failed. */
orr_status result_tables_add_run(ResultTables *tables, Run run, const Value *params,
                                 const RunTotals *totals, const char *failure, Error *error);
/* After a point's last run. */
orr_status result_tables_end_point(ResultTables *tables, Error *error);

#endif
