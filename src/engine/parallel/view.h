/* A lane's view of a partition. It is a shallow copy, so steps and handlers run on it unchanged.
 *
 * It shares the columns, in which the lane writes only the rows of its own entities. It has a Lane
 * of its own, and its own copy of every count that code changes. Those copies are later folded
 * back. */
#ifndef ORRERY_ENGINE_PARALLEL_VIEW_H
#define ORRERY_ENGINE_PARALLEL_VIEW_H

#include "engine/partition.h"

typedef struct View {
    Partition part;
    Journals journals;
    Error log_error;
    /* The copies. Nobody is due in `runtimes` until the lane's user says so. */
    EntityTable *tables;
    StateMembers *members;
    MachineRuntime *runtimes;
    CascadeGuard *guards;
    int64_t *slot_counts;
    struct View *next; /* of the same partition */
} View;

/* Zeroed memory that shares no cache line with any other, so that lanes never slow each other. */
void *allocate_apart(size_t count, size_t item_size);

/* The view lasts as long as the partition, whose interrupts reach it. NULL when memory runs out. */
View *view_new(Partition *part);
void views_free(Partition *part);
/* Any thread may call this. */
void views_interrupt(const Partition *part);

/* Brings a view up to date, with empty journals. The partition must not change until view_close.
 * Each lane may call these two for its own view. */
void view_open(View *view, const Partition *part);
/* Empties the log's block into the journal, and turns the view's counts into changes. */
void view_close(View *view, const Partition *part);

/* Adds a closed view's changes to the partition's counts, and its notes to those for warnings. */
void view_fold(View *view, Partition *part);

#endif
