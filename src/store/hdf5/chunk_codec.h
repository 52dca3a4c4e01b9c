/* HDF5's shuffle and deflate filters, done outside the library so that threads can share the work.
 * A shuffled chunk is a row of planes: every item's byte 0, then every item's byte 1, and so on. */
#ifndef ORRERY_STORE_HDF5_CHUNK_CODEC_H
#define ORRERY_STORE_HDF5_CHUNK_CODEC_H

#include "base/buffer.h"
#include "world/log.h"

/* Every chunk that Orrery writes has this many items. */
enum { CHUNK_ROWS = LOG_BLOCK_ROWS };

/* A Deflater is one thread's compressor. deflater_new returns NULL if memory runs out. */
typedef struct Deflater Deflater;
Deflater *deflater_new(void);
void deflater_free(Deflater *deflater);

/* How far a plane shrank when it was last deflated, and for how many more chunks to trust that. */
typedef struct PlaneTrial {
    uint8_t percent, trusted_for;
} PlaneTrial;

/* What a column's earlier chunks showed of its planes, which decides those that are stored
 * uncompressed. Start with a zeroed one. */
typedef struct PlaneHistory {
    PlaneTrial trials[8];
    bool is_provisional; /* they will be compressed again, so time counts for more than size */
    size_t surplus;      /* about how many bytes larger they are for that */
} PlaneHistory;

/* Both append one compressed chunk. The first takes from 1 to CHUNK_ROWS items, and pads them with
 * the last. The second takes the first `used` of `width` whole planes; the others are zeros. If
 * `history` is NULL, every plane is compressed. */
void chunk_encode(Deflater *deflater, PlaneHistory *history, const void *items, size_t width,
                  size_t rows, Buffer *chunk);
void chunk_deflate(Deflater *deflater, PlaneHistory *history, const uint8_t *planes, size_t used,
                   size_t width, Buffer *chunk);

/* Returns false unless the bytes, which may be hostile, inflate to exactly `planes_size`. */
bool chunk_inflate(const void *chunk, size_t size, uint8_t *planes, size_t planes_size);
/* The same, but it may leave the last `*unwritten` planes as they are if they hold only zeros. */
bool chunk_inflate_sparsely(const void *chunk, size_t size, uint8_t *planes, size_t planes_size,
                            size_t *unwritten);
/* Undoes the shuffle for the first `rows` items. The planes lie `stride` bytes apart. */
void chunk_unshuffle(const uint8_t *planes, size_t stride, size_t width, size_t rows, void *items);

#endif
