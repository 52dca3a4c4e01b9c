/* A chunk is one zlib stream, but each plane is deflated by itself. Most planes of a log hold one
 * byte throughout (the high bytes of ids and turns, unused columns), and those are never gathered
 * or compressed: their few deflated bytes are kept from the first time. */
#include "store/chunk.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum { ADLER_MODULUS = 65521, DEFLATED_PLANE_MAX = CHUNK_ROWS + 1024 };

struct Deflater {
    struct isal_zstream stream;
    uint8_t workspace[ISAL_DEF_LVL1_DEFAULT];
    uint8_t plane[CHUNK_ROWS], deflated[DEFLATED_PLANE_MAX];
    Buffer constant[UINT8_MAX + 1];
    uint32_t adler; /* of the chunk so far */
};

Deflater *deflater_new(void)
{
    return calloc(1, sizeof(Deflater));
}

void deflater_free(Deflater *deflater)
{
    for (size_t i = 0; deflater && i < LENGTH_OF(deflater->constant); i++)
        buffer_free(&deflater->constant[i]);
    free(deflater);
}

/* Deflate blocks that refer to nothing before them, end on a byte, and are not the last. */
static void deflate_alone(Deflater *deflater, const uint8_t *plane, Buffer *out)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->workspace;
    stream->level_buf_size = sizeof deflater->workspace;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)plane;
    stream->avail_in = CHUNK_ROWS;
    stream->next_out = deflater->deflated;
    stream->avail_out = sizeof deflater->deflated;
    out->failed |= isal_deflate_stateless(stream) != COMP_OK;
    buffer_put(out, deflater->deflated, stream->total_out);
}

static void put_plane(Deflater *deflater, const uint8_t *plane, Buffer *chunk)
{
    deflate_alone(deflater, plane, chunk);
    deflater->adler = isal_adler32(deflater->adler, plane, CHUNK_ROWS);
}

static uint32_t adler_of_constant(uint32_t adler, uint64_t byte)
{
    const uint64_t count = CHUNK_ROWS;
    uint64_t low = adler & 0xffff, high = adler >> 16;
    high += count * low + byte * count * (count + 1) / 2;
    low += count * byte;
    return (uint32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
}

static void put_constant(Deflater *deflater, uint8_t byte, Buffer *chunk)
{
    Buffer *known = &deflater->constant[byte];
    if (known->size == 0) {
        memset(deflater->plane, byte, CHUNK_ROWS);
        deflate_alone(deflater, deflater->plane, known);
    }
    chunk->failed |= known->failed;
    buffer_put(chunk, known->bytes, known->size);
    deflater->adler = adler_of_constant(deflater->adler, byte);
}

static void put_any_plane(Deflater *deflater, const uint8_t *plane, Buffer *chunk)
{
    if (memcmp(plane, plane + 1, CHUNK_ROWS - 1) == 0)
        put_constant(deflater, plane[0], chunk);
    else
        put_plane(deflater, plane, chunk);
}

static void begin_stream(Deflater *deflater, Buffer *chunk)
{
    buffer_put(chunk, "\x78\x01", 2);
    deflater->adler = 1;
}

/* An empty last block, and the checksum. */
static void end_stream(const Deflater *deflater, Buffer *chunk)
{
    uint32_t big_endian = __builtin_bswap32(deflater->adler);
    buffer_put(chunk, "\x01\x00\x00\xff\xff", 5);
    buffer_put(chunk, &big_endian, sizeof big_endian);
}

/* The bits in which any word differs from the first. */
static uint64_t varying_bits(const uint8_t *words, size_t rows)
{
    uint64_t bits = 0, first, word;
    memcpy(&first, words, sizeof first);
    for (size_t row = 0; row < rows; row++) {
        memcpy(&word, words + row * sizeof word, sizeof word);
        bits |= word ^ first;
    }
    return bits;
}

/* With the width a constant, compilers make vector code of these loops. */
#define FOR_WIDTH(width, function, ...)                                                            \
    ((width) == 8   ? function(8, __VA_ARGS__)                                                     \
     : (width) == 2 ? function(2, __VA_ARGS__)                                                     \
     : (width) == 1 ? function(1, __VA_ARGS__)                                                     \
                    : function(width, __VA_ARGS__))

ALWAYS_INLINE void gather(size_t width, const uint8_t *restrict bytes, size_t rows,
                          uint8_t *restrict plane)
{
    for (size_t row = 0; row < rows; row++)
        plane[row] = bytes[row * width];
}

ALWAYS_INLINE void scatter(size_t width, const uint8_t *restrict planes, size_t stride, size_t rows,
                           uint8_t *restrict items)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t byte = 0; byte < width; byte++)
            items[row * width + byte] = planes[byte * stride + row];
}

void chunk_encode(Deflater *deflater, const void *items, size_t width, size_t rows, Buffer *chunk)
{
    const uint8_t *bytes = items;
    uint8_t *plane = deflater->plane;
    bool words = width == sizeof(uint64_t);
    uint64_t varying = words ? varying_bits(items, rows) : 0;
    begin_stream(deflater, chunk);
    for (size_t byte = 0; byte < width; byte++) {
        if (words && (varying >> 8 * byte & 0xff) == 0) {
            put_constant(deflater, bytes[byte], chunk);
            continue;
        }
        FOR_WIDTH(width, gather, bytes + byte, rows, plane);
        memset(plane + rows, plane[rows - 1], CHUNK_ROWS - rows);
        put_any_plane(deflater, plane, chunk);
    }
    end_stream(deflater, chunk);
}

void chunk_deflate(Deflater *deflater, const uint8_t *planes, size_t width, Buffer *chunk)
{
    begin_stream(deflater, chunk);
    for (size_t byte = 0; byte < width; byte++)
        put_any_plane(deflater, planes + byte * CHUNK_ROWS, chunk);
    end_stream(deflater, chunk);
}

bool chunk_inflate(const void *chunk, size_t size, uint8_t *planes, size_t planes_size)
{
    struct inflate_state state;
    isal_inflate_init(&state);
    state.crc_flag = ISAL_ZLIB;
    state.next_in = (uint8_t *)chunk;
    state.avail_in = (uint32_t)size;
    state.next_out = planes;
    state.avail_out = (uint32_t)planes_size;
    return (size | planes_size) <= UINT32_MAX && isal_inflate_stateless(&state) == ISAL_DECOMP_OK &&
           state.avail_out == 0;
}

void chunk_unshuffle(const uint8_t *planes, size_t stride, size_t width, size_t rows, void *items)
{
    FOR_WIDTH(width, scatter, planes, stride, rows, items);
}
