/* Writes the tables to which each task adds rows: /log_index, /series, /metrics and /timings. A
 * failure to write is kept in the file's H5Writer, for the caller to check. */
#ifndef ORRERY_STORE_MERGE_TASK_TABLES_H
#define ORRERY_STORE_MERGE_TASK_TABLES_H

#include "job/experiment.h"
#include "store/hdf5/table_writer.h"
#include "store/merge/wheel_stats.h"
#include "store/parts/task_record.h"

/* With metrics on, this table has each task's wheel slots, without which a run cannot be reused. */
#define TASK_SLOTS_PATH "metrics/task_slots"
enum { SLOTS_RUN, SLOTS_PARTITION, SLOTS_SLOT, SLOTS_COUNT, SLOTS_COLUMN_COUNT };
extern const ColumnSpec TASK_SLOTS_SPECS[SLOTS_COLUMN_COUNT];

/* A zeroed TaskTables may be opened or freed. */
typedef struct TaskTables {
    const Experiment *experiment;
    TableFile *file;
    TableWriter *index, *metrics, *timings, **series;
    TableWriter *ignored; /* NULL unless the model has `ignores` */
    uint64_t log_rows;
    double cpu_seconds; /* of the current run */

    /* With metrics on, these hold all the runs so far, and the current run. */
    WheelStats stats;
    TableWriter *task_slots;
    RunMetrics run;
    int64_t slots[WHEEL_STATS_SLOTS];
    TableWriter *branches; /* NULL unless the runs are branches */
} TaskTables;

orr_status task_tables_open(TaskTables *tables, const Experiment *experiment, TableFile *file,
                            Error *error);
void task_tables_free(TaskTables *tables);

/* Adds the next task, whose log has `rows` rows. */
orr_status task_tables_add(TaskTables *tables, Task task, const TaskRecord *record, uint64_t rows,
                           Error *error);
orr_status task_tables_end_run(TaskTables *tables, Run run, const Counters *counters, Error *error);
/* Writes the metrics that sum over all the runs. Call it after the last run. */
void task_tables_end(TaskTables *tables);

#endif
