/* The tables that each partition of each run adds to: /log_index, /series and /metrics. A failure
 * to write sticks in the file. */
#ifndef ORRERY_STORE_MERGE_TASK_TABLES_H
#define ORRERY_STORE_MERGE_TASK_TABLES_H

#include "job/experiment.h"
#include "store/hdf5/table_writer.h"
#include "store/merge/wheel_stats.h"
#include "store/parts/task_record.h"

/* Zeroed, it is closed. */
typedef struct TaskTables {
    const Experiment *experiment;
    TableFile *file;
    TableWriter *index, *metrics, **series;
    uint64_t log_rows;

    /* With metrics on: all runs so far, and the one in hand. */
    WheelStats stats;
    RunMetrics run;
    int64_t slots[WHEEL_STATS_SLOTS];
} TaskTables;

orr_status task_tables_open(TaskTables *tables, const Experiment *experiment, TableFile *file,
                            Error *error);
void task_tables_free(TaskTables *tables);

/* `rows` is the length of its log. */
void task_tables_add(TaskTables *tables, Task task, const TaskRecord *record, uint64_t rows);
orr_status task_tables_end_run(TaskTables *tables, Run run, Error *error);
/* After the last run. */
void task_tables_end(TaskTables *tables);

#endif
