/* An encoded block is a block of log rows as a part stores it: for each column, a size and then a
 * compressed chunk. HDF5 accepts such a chunk as it is, so the merge can copy some. */
#ifndef ORRERY_STORE_PARTS_ENCODED_BLOCK_H
#define ORRERY_STORE_PARTS_ENCODED_BLOCK_H

#include "store/hdf5/chunk_codec.h"
#include "store/hdf5/writer.h"

enum { LOG_COLUMN_COUNT = 7, LOG_PLANE_COUNT = 37 };

/* The columns of /log, in order. */
extern const ColumnSpec LOG_COLUMN_SPECS[LOG_COLUMN_COUNT];

/* An encoded block that has been inflated but is still shuffled, with one plane for each byte of a
 * row. Rows can be moved between blocks in this form. Most of a column's planes are the zeros of
 * its high bytes, so only the first `used` are kept, and the bytes of the others mean nothing. */
typedef struct Planes {
    uint8_t bytes[LOG_PLANE_COUNT][CHUNK_ROWS];
    size_t used[LOG_COLUMN_COUNT];
} Planes;

/* One thread's state for encoding blocks. Zero it, and then give it a deflater. */
typedef struct BlockEncoder {
    Deflater *deflater;
    PlaneHistory history[LOG_COLUMN_COUNT];
} BlockEncoder;

/* Only the first task's log is sure to start where a chunk of /log does. The merge must cut any
 * other's blocks anew and compress them again, so until then they are compressed less. */
static inline bool task_has_final_blocks(uint64_t task)
{
    return task == 0;
}

/* Appends an encoded block of the rows, of which there must be some. They start in the log of
 * `task`. Returns about how many of its bytes the merge will save. */
size_t encoded_block_from_rows(BlockEncoder *block_encoder, const LogBlock *block, uint64_t task,
                               Buffer *encoded);
/* Appends an encoded block for /log. */
void encoded_block_from_planes(BlockEncoder *block_encoder, const Planes *planes, Buffer *encoded);

/* Appends one chunk, as chunk_encode makes it, after its size. */
void encoded_block_add_chunk(Deflater *deflater, PlaneHistory *history, const void *items,
                             size_t width, size_t rows, Buffer *encoded);

/* Returns the next column's chunk and sets its size, or returns NULL if the bytes end too soon. */
const void *encoded_block_next_chunk(Reader *encoded, size_t *size);
/* Returns false if the bytes are damaged. */
bool encoded_block_inflate(Reader encoded, Planes *planes);

/* Makes every row zero. */
void planes_clear(Planes *planes);
/* The rows of `to` that are written must be zero before. */
void planes_copy_rows(Planes *to, size_t to_row, const Planes *from, size_t from_row, size_t rows);
/* Fills the planes past `rows` with the last of those, which keeps a constant plane constant. */
void planes_pad(Planes *planes, size_t rows);

/* Undoes the shuffle, which gives a full block. */
void log_block_from_planes(LogBlock *block, Planes *planes);

/* Appends the rows of `more`, which must fit. */
void log_block_append(LogBlock *block, const LogBlock *more);

/* These save and load a block uncompressed, for a checkpoint. Loading fails the reader if the block
 * is full, because the engine would then write past its end. */
void log_block_save(const LogBlock *block, Buffer *bytes);
void log_block_load(LogBlock *block, Reader *bytes);

#endif
