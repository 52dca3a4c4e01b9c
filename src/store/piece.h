/* The merge's unit of work. A piece says which rows of which frames make a few whole chunks of the
 * canonical log. It is its first row, then its cuts; what comes back is, for each chunk, its first
 * row and a frame. */
#ifndef ORRERY_STORE_PIECE_H
#define ORRERY_STORE_PIECE_H

#include "store/frame.h"
#include "store/part.h"

enum { PIECE_CHUNKS = 8, PIECE_ROWS = PIECE_CHUNKS * CHUNK_ROWS };

/* Consecutive rows of one frame. */
typedef struct Cut {
    WorkName part;
    Extent frame;
    uint64_t skip, rows;
    uint64_t at; /* where they go, from the piece's first row */
} Cut;

static inline bool cuts_share_frame(const Cut *a, const Cut *b)
{
    return a->part.number == b->part.number && a->frame.offset == b->frame.offset;
}

#endif
