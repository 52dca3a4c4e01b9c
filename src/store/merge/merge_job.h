/* A merge job says which rows of which encoded blocks make up a few whole chunks of /log. As bytes,
 * it is the row of /log at which it starts, followed by its RowRanges. Its result holds, for each
 * chunk, the chunk's first row and then an encoded block. */
#ifndef ORRERY_STORE_MERGE_MERGE_JOB_H
#define ORRERY_STORE_MERGE_MERGE_JOB_H

#include "store/parts/encoded_block.h"
#include "store/parts/part_index.h"

enum { JOB_CHUNKS = 8, JOB_ROWS = JOB_CHUNKS * CHUNK_ROWS };

/* Consecutive rows of one encoded block. */
typedef struct RowRange {
    PartFileName part;
    Extent encoded;
    uint64_t task; /* of the first row */
    uint64_t source_row, rows;
    uint64_t target_row; /* counted from the job's first row */
} RowRange;

static inline bool ranges_share_block(const RowRange *a, const RowRange *b)
{
    return a->part.number == b->part.number && a->encoded.offset == b->encoded.offset;
}

#endif
