/* The merge's unit of work. A piece says which rows of which encoded blocks make a few whole chunks
 * of the canonical log. It is its first row, then its cuts; what comes back is, for each chunk, its
 * first row and an encoded block. */
#ifndef ORRERY_STORE_MERGE_MERGE_JOB_H
#define ORRERY_STORE_MERGE_MERGE_JOB_H

#include "store/parts/encoded_block.h"
#include "store/parts/part_index.h"

enum { JOB_CHUNKS = 8, JOB_ROWS = JOB_CHUNKS * CHUNK_ROWS };

/* Consecutive rows of one encoded block. */
typedef struct RowRange {
    PartFileName part;
    Extent encoded;
    uint64_t skip, rows;
    uint64_t at; /* where they go, from the piece's first row */
} RowRange;

static inline bool ranges_share_block(const RowRange *a, const RowRange *b)
{
    return a->part.number == b->part.number && a->encoded.offset == b->encoded.offset;
}

#endif
