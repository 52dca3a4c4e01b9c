/* The state that the steps of a merge share. See merge.h for the steps. */
#ifndef ORRERY_STORE_MERGE_MERGE_INTERNAL_H
#define ORRERY_STORE_MERGE_MERGE_INTERNAL_H

#include "job/stopping.h"
#include "store/merge/merge.h"
#include "store/merge/merge_job.h"
#include "store/merge/result_tables.h"
#include "store/merge/task_tables.h"
#include "store/parts/inventory_internal.h"

struct Merge {
    const Experiment *experiment;
    Folder *folder;
    Inventory *inventory;
    double started;

    TableFile canonical;
    TableWriter *log;
    ResultTables results;
    TaskTables tasks;

    /* The next task to read, and the totals of its run and its point so far. */
    uint64_t task;
    RunTotals totals;
    Value *params;
    Buffer failure;
    StoppingState stopping;

    /* What is not yet in a job of the last task's log: some full blocks, then a tail. */
    ARRAY(LocatedBlock) blocks;
    size_t next_block;
    RowRange tail;
    RowRange rest; /* the rest of the block or tail that is being divided */

    /* The job being filled, which starts at `first_row` of /log. */
    ARRAY(RowRange) ranges;
    uint64_t first_row, rows;

    uint64_t chunks_written; /* of each column of /log */
};

/* Reads the next task's record, adds it to the tables, and makes its log the next to be planned.
 * All of the last task's log must be in jobs by then. */
orr_status merge_read_task(Merge *merge, Error *error);

static inline orr_status merge_output_path(const Merge *merge, const char *name, Path *path,
                                           Error *error)
{
    return path_format(path, error, "%s/%s", merge->folder->path.text, name);
}

#endif
