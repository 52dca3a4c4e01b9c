/* The members of an Inventory, and the queries that only the store itself makes. */
#ifndef ORRERY_STORE_PARTS_INVENTORY_INTERNAL_H
#define ORRERY_STORE_PARTS_INVENTORY_INTERNAL_H

#include "store/parts/inventory.h"
#include "store/parts/part_index.h"
#include "store/parts/task_record.h"

/* An entry of a part's index, with the name of that part. */
typedef struct LocatedBlock {
    BlockEntry entry;
    PartFileName part;
} LocatedBlock;

typedef struct LocatedSpan {
    SpanEntry entry;
    PartFileName part;
    bool reused;
} LocatedSpan;

static inline uint64_t span_end(const LocatedSpan *span)
{
    return span->entry.first.task + span->entry.count;
}

struct Inventory {
    const Experiment *experiment;
    Path folder;
    ARRAY(LocatedBlock) blocks; /* by task, block and hash */
    /* Only spans whose logs have no gap are kept. They may overlap, but their starts never fall and
     * their ends always rise, so they can be searched by either. */
    ARRAY(LocatedSpan) spans;
    ARRAY(uint64_t) checkpoints;
    ARRAY(WriterLoad) loads; /* one for each part */
    uint64_t bytes;
    bool any_failed;
    size_t longest_failure;

    /* The span that was last read, and the position in it, so that consecutive tasks cost one read
     * of the file. */
    PartFile part;
    const LocatedSpan *span;
    Buffer stored, unpacked; /* its records */
    bool packed;
    Reader reader;
    uint64_t next_task;
    TaskRecord record;
    Value *run_results;
};

/* Orders any structs that start with a LogMark, for qsort and bsearch. */
int log_mark_compare(const void *a, const void *b);

/* Follows a log's blocks back from its mark, and returns whether they are all there. If `chain` is
 * not NULL, it receives them, first block first. */
bool inventory_trace_log(const Inventory *inventory, LogMark mark, LocatedBlock *chain);

/* Reads a task, which must be done, into the inventory's `record`, and sets its `span`. Both last
 * until the next read. */
orr_status inventory_read_record(Inventory *inventory, uint64_t task, Error *error);

bool inventory_has_run(const Inventory *inventory, uint64_t run);
/* Returns the first run, from `run` on, that is done, or else the experiment's count of runs. */
uint64_t inventory_next_done_run(const Inventory *inventory, uint64_t run);
/* Totals a run that is done. The caller sets `totals->results` to an array for the results. Runs
 * are read fastest in ascending order. */
orr_status inventory_read_run(Inventory *inventory, uint64_t run, RunTotals *totals, Error *error);

#endif
