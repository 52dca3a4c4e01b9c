/* XXH3, 64 bits. To hash several things, pass each hash on as the next one's seed. */
#ifndef ORRERY_BASE_HASH_H
#define ORRERY_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t hash_text(uint64_t seed, const char *text);
uint64_t hash_u64(uint64_t seed, uint64_t number);

/* Works out hash_bytes(0, ...) of bytes that come in pieces. hash_stream_new returns NULL if memory
 * runs out, and hash_stream_free accepts that. */
typedef struct XXH3_state_s HashStream;
HashStream *hash_stream_new(void);
void hash_stream_add(HashStream *stream, const void *bytes, size_t size);
uint64_t hash_stream_result(const HashStream *stream);
void hash_stream_free(HashStream *stream);

#endif
