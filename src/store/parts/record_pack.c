#include "store/parts/record_pack.h"

#include <assert.h>
#include <stdlib.h>

#include "store/parts/encoded_block.h"

enum { WORD = sizeof(uint64_t), CHUNK_BYTES = CHUNK_ROWS * WORD };

/* Compressing is worth its time only where series make up most of the records. And a chunk is
 * padded to its full length, so few bytes are not worth one. */
enum { LEAST_BYTES_A_RECORD = 256, LEAST_BYTES = 4096 };

static size_t chunk_bytes(uint64_t size, uint64_t at)
{
    return size - at < CHUNK_BYTES ? size - at : CHUNK_BYTES;
}

/* Returns false, and appends nothing, if the chunks are no shorter than the records. */
static bool add_chunks(Deflater *deflater, const char *records, size_t size, Buffer *packed)
{
    size_t start = packed->size;
    for (size_t at = 0; at < size; at += CHUNK_BYTES)
        encoded_block_add_chunk(deflater, NULL, records + at, WORD, chunk_bytes(size, at) / WORD,
                                packed);
    if (packed->size - start < size)
        return true;
    packed->size = start;
    return false;
}

void records_pack(Deflater *deflater, const char *records, size_t size, uint64_t count,
                  Buffer *packed)
{
    assert(count > 0 && size % WORD == 0);
    buffer_put_u64(packed, -(uint64_t)size);
    bool worthwhile = size >= LEAST_BYTES && size / count >= LEAST_BYTES_A_RECORD;
    if (!worthwhile || !add_chunks(deflater, records, size, packed))
        buffer_put(packed, records, size);
}

bool records_are_packed(const Buffer *stored)
{
    return (int64_t)reader_u64(&(Reader){.next = stored->bytes, .left = stored->size}) < 0;
}

static bool inflate_chunks(Reader chunks, uint64_t size, Buffer *records)
{
    struct {
        uint8_t planes[CHUNK_BYTES];
        uint64_t words[CHUNK_ROWS];
    } *scratch = malloc(sizeof *scratch);
    records->failed |= !scratch;
    bool sound = size % WORD == 0;
    for (uint64_t at = 0; at < size && sound && !records->failed; at += CHUNK_BYTES) {
        size_t chunk_size;
        const void *chunk = encoded_block_next_chunk(&chunks, &chunk_size);
        sound = chunk && chunk_inflate(chunk, chunk_size, scratch->planes, CHUNK_BYTES);
        if (sound) {
            chunk_unshuffle(scratch->planes, CHUNK_ROWS, WORD, chunk_bytes(size, at) / WORD,
                            scratch->words);
            buffer_put(records, scratch->words, chunk_bytes(size, at));
        }
    }
    free(scratch);
    return sound && !records->failed;
}

bool records_unpack(const Buffer *packed, Buffer *records)
{
    Reader reader = {.next = packed->bytes, .left = packed->size};
    uint64_t size = -reader_u64(&reader);
    records->size = 0;
    if (size != reader.left)
        return inflate_chunks(reader, size, records);
    buffer_put(records, reader.next, reader.left);
    return !records->failed;
}
