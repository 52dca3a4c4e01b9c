/* XXH3, 64 bits. To hash several things, pass each hash on as the next one's seed. */
#ifndef ORRERY_BASE_HASH_H
#define ORRERY_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t hash_text(uint64_t seed, const char *text);
uint64_t hash_u64(uint64_t seed, uint64_t number);

#endif
