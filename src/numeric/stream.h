/* Random streams: xoroshiro128++ (Blackman and Vigna), small enough for each entity to own one. */
#ifndef ORRERY_NUMERIC_STREAM_H
#define ORRERY_NUMERIC_STREAM_H

#include <stdint.h>

#include "base/compiler.h"

/* Rises with any change to what a seed yields: a stream, a sampler, a function in maths.h or a
 * network generator. */
#define STREAM_VERSION 1

typedef struct Stream {
    uint64_t a, b;
} Stream;

/* Names a family of streams, such as those of one machine's entities. */
uint64_t stream_key(uint64_t seed, const char *purpose, const char *name);

/* SplitMix64's finaliser: a bijection in which each input bit stirs every output bit. */
ALWAYS_INLINE uint64_t stream_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* One member of a family. No two (key, index) pairs give one state, and no index below 2^63 gives
 * the all-zero state that the generator cannot leave. */
ALWAYS_INLINE Stream stream_for(uint64_t key, uint64_t index)
{
    uint64_t a = stream_mix(key + (index + 1) * 0x9e3779b97f4a7c15U);
    return (Stream){a, stream_mix(a + index + 0x6a09e667f3bcc909U)};
}

ALWAYS_INLINE uint64_t stream_rotate(uint64_t bits, int places)
{
    return bits << places | bits >> (64 - places);
}

ALWAYS_INLINE uint64_t stream_next(Stream *stream)
{
    uint64_t a = stream->a, b = stream->b, both = a ^ b;
    stream->a = stream_rotate(a, 49) ^ both ^ both << 21;
    stream->b = stream_rotate(both, 28);
    return stream_rotate(a + b, 17) + a;
}

/* The top 53 bits as a fraction in [0, 1). */
ALWAYS_INLINE double stream_fraction(uint64_t bits)
{
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

/* Uniform in [0, 1). */
ALWAYS_INLINE double stream_unit(Stream *stream)
{
    return stream_fraction(stream_next(stream));
}

/* Uniform in [0, n), for n > 0, with no bias. Lemire's method divides once in 2^64 / n draws. The
 * low half of the product is worked out by itself, because gcc keeps a 128-bit number that crosses
 * a branch in memory. */
ALWAYS_INLINE uint64_t stream_below(Stream *stream, uint64_t n)
{
    uint64_t bits = stream_next(stream);
    if (UNLIKELY(bits * n < n))
        while (bits * n < -n % n)
            bits = stream_next(stream);
    return (uint64_t)((__uint128_t)bits * n >> 64);
}

#endif
