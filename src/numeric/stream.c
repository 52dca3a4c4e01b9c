#include "numeric/stream.h"

#include "base/hash.h"

uint64_t stream_key(uint64_t seed, const char *purpose, const char *name)
{
    /* XXH3 only XORs its seed into a short input, so the run's seed goes in as data. */
    return hash_text(hash_text(hash_u64(0, seed), purpose), name);
}
