#include "base/hash.h"

#include <string.h>
#include <xxhash.h>
/* This header gives the same hashes with the widest vectors that the CPU has, which matters because
 * every log row is hashed. */
#ifdef ORRERY_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>
#endif

#include "base/cpu.h"

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t hash = XXH3_64bits_withSeed(bytes, size, seed);
    cpu_clear_wide_vectors();
    return hash;
}

uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_bytes(seed, text, strlen(text));
}

uint64_t hash_u64(uint64_t seed, uint64_t number)
{
    return hash_bytes(seed, &number, sizeof number);
}

HashStream *hash_stream_new(void)
{
    HashStream *stream = XXH3_createState();
    if (stream)
        XXH3_64bits_reset(stream);
    return stream;
}

void hash_stream_add(HashStream *stream, const void *bytes, size_t size)
{
    XXH3_64bits_update(stream, bytes, size);
    cpu_clear_wide_vectors();
}

uint64_t hash_stream_result(const HashStream *stream)
{
    return XXH3_64bits_digest(stream);
}

void hash_stream_free(HashStream *stream)
{
    XXH3_freeState(stream);
}
