/* A frame is a block of log rows as stored: for each column, a size and a chunk that HDF5 can take
 * as it is. */
#ifndef ORRERY_STORE_FRAME_H
#define ORRERY_STORE_FRAME_H

#include "store/chunk.h"
#include "store/h5_writer.h"

enum { FRAME_COLUMNS = 7, FRAME_PLANES = 37 };

/* Those of /log, in order. */
extern const ColumnSpec LOG_COLUMN_SPECS[FRAME_COLUMNS];

/* A frame inflated. Rows can be cut and joined in this form, without undoing the shuffle. */
typedef struct Planes {
    uint8_t bytes[FRAME_PLANES][CHUNK_ROWS];
} Planes;

/* A thread's maker of frames. Zero it, and give it a deflater. */
typedef struct Framer {
    Deflater *deflater;
    Noise noise[FRAME_COLUMNS];
} Framer;

/* Each appends a frame. The block is not empty. */
void frame_encode(Framer *framer, const LogBlock *block, Buffer *frame);
void frame_deflate(Framer *framer, const Planes *planes, Buffer *frame);

/* The next column's chunk. */
const void *frame_next_chunk(Reader *frame, size_t *size);
bool frame_inflate(Reader frame, Planes *planes);

/* The caller sees that the rows fit. */
void block_append(LogBlock *block, const LogBlock *more);

/* A block as it is, for a checkpoint. A full one is refused: the engine would write past its end.
 */
void block_save(const LogBlock *block, Buffer *bytes);
void block_load(LogBlock *block, Reader *bytes);

#endif
