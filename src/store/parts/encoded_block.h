/* An encoded block is a block of log rows as stored: for each column, a size and a chunk that HDF5
 * can take as it is. */
#ifndef ORRERY_STORE_PARTS_ENCODED_BLOCK_H
#define ORRERY_STORE_PARTS_ENCODED_BLOCK_H

#include "store/hdf5/chunk_codec.h"
#include "store/hdf5/writer.h"

enum { LOG_COLUMN_COUNT = 7, LOG_PLANE_COUNT = 37 };

/* Those of /log, in order. */
extern const ColumnSpec LOG_COLUMN_SPECS[LOG_COLUMN_COUNT];

/* An encoded block inflated. Rows can be cut and joined in this form, without undoing the shuffle.
 */
typedef struct Planes {
    uint8_t bytes[LOG_PLANE_COUNT][CHUNK_ROWS];
} Planes;

/* A thread's maker of encoded blocks. Zero it, and give it a deflater. */
typedef struct BlockEncoder {
    Deflater *deflater;
    PlaneHistory history[LOG_COLUMN_COUNT];
} BlockEncoder;

/* Each appends an encoded block. The block is not empty. */
void encoded_block_from_rows(BlockEncoder *block_encoder, const LogBlock *block, Buffer *encoded);
void encoded_block_from_planes(BlockEncoder *block_encoder, const Planes *planes, Buffer *encoded);

/* The next column's chunk. */
const void *encoded_block_next_chunk(Reader *encoded, size_t *size);
bool encoded_block_inflate(Reader encoded, Planes *planes);

/* The caller sees that the rows fit. */
void log_block_append(LogBlock *block, const LogBlock *more);

/* A block as it is, for a checkpoint. A full one is refused: the engine would write past its end.
 */
void log_block_save(const LogBlock *block, Buffer *bytes);
void log_block_load(LogBlock *block, Reader *bytes);

#endif
