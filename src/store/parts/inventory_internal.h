/* The inside of an inventory, and what the merge asks of it. */
#ifndef ORRERY_STORE_PARTS_INVENTORY_INTERNAL_H
#define ORRERY_STORE_PARTS_INVENTORY_INTERNAL_H

#include "store/parts/inventory.h"
#include "store/parts/part_index.h"
#include "store/parts/task_record.h"

typedef struct LocatedBlock {
    BlockEntry entry;
    PartFileName part;
} LocatedBlock;

typedef struct LocatedSpan {
    SpanEntry entry;
    PartFileName part;
} LocatedSpan;

static inline uint64_t span_end(const LocatedSpan *span)
{
    return span->entry.first.task + span->entry.count;
}

struct Inventory {
    const Experiment *experiment;
    Path folder;
    ARRAY(LocatedBlock) blocks; /* by task, block and hash */
    ARRAY(LocatedSpan) spans; /* only those whose logs are whole; their starts and ends both rise */
    ARRAY(uint64_t) checkpoints;
    ARRAY(WriterLoad) loads; /* one for each part */
    uint64_t bytes;
    bool any_failed;
    size_t longest_failure;

    /* Where reading has got to. */
    PartFile part;
    const LocatedSpan *span;
    Buffer records;
    Reader reader;
    uint64_t next_task;
    TaskRecord record;
    Value *run_results;
};

int log_mark_compare(const void *a, const void *b);

/* Follows a log's blocks back from its mark, and gives whether they are all there. `chain`, unless
 * NULL, gets them in order. */
bool inventory_trace_log(const Inventory *inventory, LogMark mark, LocatedBlock *chain);

/* Reads a task that is done into `record`, and sets `span`. Both last until the next read. */
orr_status inventory_read_record(Inventory *inventory, uint64_t task, Error *error);

bool inventory_has_run(const Inventory *inventory, uint64_t run);
/* Of a run that it has. Set `totals->results` first. Quickest in ascending order. */
orr_status inventory_read_run(Inventory *inventory, uint64_t run, RunTotals *totals, Error *error);

#endif
