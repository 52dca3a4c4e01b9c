/* Selects the rows of a log that pass a filter. Runs, partitions and turns outside the filter are
 * never read. The columns that it does not test are read only for chunks in which some row
 * passes. */
#ifndef ORRERY_REPLAY_SELECT_H
#define ORRERY_REPLAY_SELECT_H

#include "replay/row.h"

typedef struct RowFilter {
    RunRows runs;
    const bool *kinds, *machines; /* which pass, by number; NULL for all */
    int64_t entity;               /* negative for all */
    int64_t from, to;             /* turns, both included */
} RowFilter;

typedef orr_status RowVisitor(void *context, const StoredPartition *stored, const NamedRow *row,
                              Error *error);

/* Visits the rows in the log's order. `names` is the log's schema, or a copy of it with other
 * spellings. */
orr_status select_rows(const Canonical *canonical, const Schema *names, const RowFilter *filter,
                       RowVisitor *visit, void *context, Error *error);

#endif
