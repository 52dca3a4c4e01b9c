/* A chunk is one zlib stream, but each plane is deflated by itself. Most planes of a log hold one
 * byte throughout (the high bytes of ids and turns, and unused columns). Those are never gathered
 * or compressed again: their few deflated bytes are kept from the first time. Other planes are
 * nearly random (the low bytes of random ids). They cost the compressor most and shrink least, so
 * they are stored uncompressed. */
#include "store/hdf5/chunk_codec.h"

#include <assert.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpu.h"

enum { ADLER_MODULUS = 65521, DEFLATED_PLANE_MAX = CHUNK_ROWS + 1024 };

/* A plane that deflates to more than this share of its size is stored uncompressed in the next
 * TRUSTED_CHUNKS, and is then tried again. A plane of few rows is no guide to the next. */
enum { FINAL_PERCENT = 60, PROVISIONAL_PERCENT = 15 };
enum { TRUSTED_CHUNKS = 31, FEWEST_TRIAL_ROWS = CHUNK_ROWS / 8 };

static const uint8_t ZLIB_HEADER[] = {0x78, 0x01};
static const uint8_t LAST_BLOCK[] = {0x01, 0x00, 0x00, 0xff, 0xff}; /* stored, and empty */
/* CHUNK_ROWS zeros as zlib deflates them, with a full flush. */
static const uint8_t ZERO_PLANE[] = {0xec, 0xc1, 0x31, 0x01, 0x00, 0x00, 0x00, 0xc2, 0xa0, 0xf5,
                                     0x4f, 0x6d, 0x0c, 0x1f, 0xa0, 0x00, 0x00, 0x00, 0x00, 0x00,
                                     0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
                                     0x80, 0xb7, 0x01, 0x00, 0x00, 0xff, 0xff};

struct Deflater {
    struct isal_zstream stream;
    uint8_t workspace[ISAL_DEF_LVL1_DEFAULT];
    uint8_t planes[2][CHUNK_ROWS], deflated[DEFLATED_PLANE_MAX];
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

/* Appends deflate blocks that refer to nothing before them, end on a byte boundary, and are not
 * marked final. Planes can therefore be joined in any order. */
static void deflate_bytes(Deflater *deflater, const uint8_t *bytes, size_t size, Buffer *out)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->workspace;
    stream->level_buf_size = sizeof deflater->workspace;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)size;
    stream->next_out = deflater->deflated;
    stream->avail_out = sizeof deflater->deflated;
    out->failed |= isal_deflate_stateless(stream) != COMP_OK;
    cpu_clear_wide_vectors();
    buffer_put(out, deflater->deflated, stream->total_out);
}

/* Appends an uncompressed deflate block, whose header is its type, its length and that length's
 * complement. */
static void store_bytes(const uint8_t *bytes, size_t size, Buffer *out)
{
    _Static_assert(CHUNK_ROWS <= UINT16_MAX, "a plane fits in one uncompressed deflate block");
    const uint16_t lengths[] = {(uint16_t)size, (uint16_t)~size};
    buffer_put(out, "", 1);
    buffer_put(out, lengths, sizeof lengths);
    buffer_put(out, bytes, size);
}

/* Deflates the plane, or else stores its rows and deflates only its padding. */
static void put_by_history(Deflater *deflater, PlaneHistory *history, PlaneTrial *trial,
                           const uint8_t *plane, size_t rows, Buffer *chunk)
{
    int most = history->is_provisional ? PROVISIONAL_PERCENT : FINAL_PERCENT;
    if (trial->trusted_for > 0 && trial->percent > most) {
        trial->trusted_for--;
        store_bytes(plane, rows, chunk);
        if (rows < CHUNK_ROWS)
            deflate_bytes(deflater, plane + rows, CHUNK_ROWS - rows, chunk);
        if (trial->percent <= FINAL_PERCENT)
            history->surplus += rows - rows * trial->percent / 100;
        return;
    }
    size_t start = chunk->size;
    deflate_bytes(deflater, plane, CHUNK_ROWS, chunk);
    size_t percent = (chunk->size - start) * 100 / rows;
    if (rows >= FEWEST_TRIAL_ROWS)
        *trial = (PlaneTrial){(uint8_t)(percent < 100 ? percent : 100), TRUSTED_CHUNKS};
}

/* Extends an Adler-32 checksum by a plane that holds one byte throughout, in closed form. */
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
    if (known->size == 0 && byte == 0) {
        buffer_put(known, ZERO_PLANE, sizeof ZERO_PLANE);
    } else if (known->size == 0) {
        uint8_t plane[CHUNK_ROWS];
        memset(plane, byte, sizeof plane);
        deflate_bytes(deflater, plane, sizeof plane, known);
    }
    chunk->failed |= known->failed;
    buffer_put(chunk, known->bytes, known->size);
    deflater->adler = adler_of_constant(deflater->adler, byte);
}

/* Past its `rows`, the plane holds its padding. */
static void put_plane(Deflater *deflater, PlaneHistory *history, size_t byte, const uint8_t *plane,
                      size_t rows, Buffer *chunk)
{
    if (memcmp(plane, plane + 1, rows - 1) == 0) {
        put_constant(deflater, plane[0], chunk);
        return;
    }
    if (history && byte < LENGTH_OF(history->trials))
        put_by_history(deflater, history, &history->trials[byte], plane, rows, chunk);
    else
        deflate_bytes(deflater, plane, CHUNK_ROWS, chunk);
    deflater->adler = isal_adler32(deflater->adler, plane, CHUNK_ROWS);
    cpu_clear_wide_vectors();
}

static void begin_stream(Deflater *deflater, Buffer *chunk)
{
    buffer_put(chunk, ZLIB_HEADER, sizeof ZLIB_HEADER);
    deflater->adler = 1;
}

static void end_stream(const Deflater *deflater, Buffer *chunk)
{
    uint32_t big_endian = __builtin_bswap32(deflater->adler);
    buffer_put(chunk, LAST_BLOCK, sizeof LAST_BLOCK);
    buffer_put(chunk, &big_endian, sizeof big_endian);
}

/* Gathers the two planes that start `shift` bits into each word, and returns the bits in which any
 * word differs from the first. Most words of a log vary only in their low two bytes, and are read
 * just once. */
ALWAYS_INLINE uint64_t gather_pair(const uint8_t *restrict words, size_t rows, size_t shift,
                                   uint8_t *restrict low, uint8_t *restrict high)
{
    uint64_t varying = 0, first, word;
    memcpy(&first, words, sizeof first);
    for (size_t row = 0; row < rows; row++) {
        memcpy(&word, words + row * sizeof word, sizeof word);
        varying |= word ^ first;
        uint16_t pair = (uint16_t)(word >> shift);
        low[row] = (uint8_t)pair;
        high[row] = (uint8_t)(pair >> 8);
    }
    return varying;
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

static void put_gathered(Deflater *deflater, PlaneHistory *history, size_t byte, uint8_t *plane,
                         size_t rows, Buffer *chunk)
{
    memset(plane + rows, plane[rows - 1], CHUNK_ROWS - rows);
    put_plane(deflater, history, byte, plane, rows, chunk);
}

static void put_words(Deflater *deflater, PlaneHistory *history, const uint8_t *words, size_t rows,
                      Buffer *chunk)
{
    uint8_t *low = deflater->planes[0], *high = deflater->planes[1];
    uint64_t varying = gather_pair(words, rows, 0, low, high);
    for (size_t byte = 0; byte < sizeof varying; byte++, varying >>= 8) {
        if (byte > 0 && byte % 2 == 0 && (uint16_t)varying != 0)
            gather_pair(words, rows, 8 * byte, low, high);
        if ((uint8_t)varying == 0)
            put_constant(deflater, words[byte], chunk);
        else
            put_gathered(deflater, history, byte, byte % 2 ? high : low, rows, chunk);
    }
}

void chunk_encode(Deflater *deflater, PlaneHistory *history, const void *items, size_t width,
                  size_t rows, Buffer *chunk)
{
    assert(rows > 0 && rows <= CHUNK_ROWS);
    const uint8_t *bytes = items;
    begin_stream(deflater, chunk);
    if (memcmp(bytes, bytes + width, (rows - 1) * width) == 0) {
        for (size_t byte = 0; byte < width; byte++)
            put_constant(deflater, bytes[byte], chunk);
    } else if (width == sizeof(uint64_t)) {
        put_words(deflater, history, bytes, rows, chunk);
    } else {
        for (size_t byte = 0; byte < width; byte++) {
            FOR_WIDTH(width, gather, bytes + byte, rows, deflater->planes[0]);
            put_gathered(deflater, history, byte, deflater->planes[0], rows, chunk);
        }
    }
    end_stream(deflater, chunk);
}

void chunk_deflate(Deflater *deflater, PlaneHistory *history, const uint8_t *planes, size_t used,
                   size_t width, Buffer *chunk)
{
    begin_stream(deflater, chunk);
    for (size_t byte = 0; byte < used; byte++)
        put_plane(deflater, history, byte, planes + byte * CHUNK_ROWS, CHUNK_ROWS, chunk);
    for (size_t byte = used; byte < width; byte++)
        put_constant(deflater, 0, chunk);
    end_stream(deflater, chunk);
}

/* Returns ISA-L's status, or an error unless `out` was filled exactly. */
static int inflate_exactly(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size,
                           uint32_t wrapper)
{
    struct inflate_state state;
    isal_inflate_init(&state);
    state.crc_flag = wrapper;
    state.next_in = (uint8_t *)in;
    state.avail_in = (uint32_t)in_size;
    state.next_out = out;
    state.avail_out = (uint32_t)out_size;
    int status = isal_inflate_stateless(&state);
    cpu_clear_wide_vectors();
    return state.avail_out == 0 ? status : ISAL_INVALID_BLOCK;
}

static bool take_suffix(const uint8_t *bytes, size_t *size, const uint8_t *suffix, size_t length)
{
    bool found = *size >= length && memcmp(bytes + *size - length, suffix, length) == 0;
    *size -= found ? length : 0;
    return found;
}

/* An inflater is slowest on long runs of one byte, and would spend most of its time on the planes
 * of zeros that end a log's chunks. In a chunk that Orrery wrote, each is exactly ZERO_PLANE, and
 * need not be inflated. Returns false for any other chunk. */
static bool inflate_skipping_zero_planes(const uint8_t *chunk, size_t size, uint8_t *planes,
                                         size_t filled, size_t *skipped)
{
    uint32_t stored;
    if (size < sizeof ZLIB_HEADER + sizeof stored ||
        memcmp(chunk, ZLIB_HEADER, sizeof ZLIB_HEADER) != 0)
        return false;
    memcpy(&stored, chunk + size - sizeof stored, sizeof stored);
    const uint8_t *blocks = chunk + sizeof ZLIB_HEADER;
    size_t left = size - sizeof ZLIB_HEADER - sizeof stored, zero_planes = 0;
    if (!take_suffix(blocks, &left, LAST_BLOCK, sizeof LAST_BLOCK))
        return false;
    for (; filled >= CHUNK_ROWS && take_suffix(blocks, &left, ZERO_PLANE, sizeof ZERO_PLANE);
         filled -= CHUNK_ROWS)
        zero_planes++;
    if (inflate_exactly(blocks, left, planes, filled, ISAL_DEFLATE) != ISAL_END_INPUT)
        return false;
    *skipped = zero_planes;
    uint32_t adler = isal_adler32(1, planes, filled);
    cpu_clear_wide_vectors();
    while (zero_planes-- > 0)
        adler = adler_of_constant(adler, 0);
    return adler == __builtin_bswap32(stored);
}

bool chunk_inflate_sparsely(const void *chunk, size_t size, uint8_t *planes, size_t planes_size,
                            size_t *unwritten)
{
    if ((size | planes_size) > UINT32_MAX)
        return false;
    if (inflate_skipping_zero_planes(chunk, size, planes, planes_size, unwritten))
        return true;
    *unwritten = 0;
    return inflate_exactly(chunk, size, planes, planes_size, ISAL_ZLIB) == ISAL_DECOMP_OK;
}

bool chunk_inflate(const void *chunk, size_t size, uint8_t *planes, size_t planes_size)
{
    size_t unwritten;
    if (!chunk_inflate_sparsely(chunk, size, planes, planes_size, &unwritten))
        return false;
    memset(planes + planes_size - unwritten * CHUNK_ROWS, 0, unwritten * CHUNK_ROWS);
    return true;
}

void chunk_unshuffle(const uint8_t *planes, size_t stride, size_t width, size_t rows, void *items)
{
    assert(rows <= stride);
    FOR_WIDTH(width, scatter, planes, stride, rows, items);
}
