/* Finding the envelopes whose recipient has another a little earlier in the same depth. In a large
 * world they are rare, and all the rest can be delivered in any order. */
#ifndef ORRERY_ENGINE_PARALLEL_REPEATS_H
#define ORRERY_ENGINE_PARALLEL_REPEATS_H

#include "queue/entry.h"

/* How far back a search may look, in envelopes. */
enum { REPEATS_REACH = 4096, REPEATS_HASH_BITS = 15 };

/* A hash table of the latest envelopes, by recipient. It knows each by the low bits of a running
 * count, and is never cleared: whatever it proposes is checked against the envelope. */
typedef struct Repeats {
    uint16_t count;
    uint16_t latest[1 << REPEATS_HASH_BITS];
    uint16_t previous[REPEATS_REACH]; /* of the same hash */
} Repeats;

typedef struct Repeat {
    size_t place, earlier; /* of the envelope, and of the latest before it for the same row */
} Repeat;

typedef struct RepeatSearch {
    const Entry *envelopes;
    size_t width;
    size_t oldest;     /* Envelopes before this place do not matter. */
    size_t next, end;  /* the places still to be searched */
    uint64_t suspects; /* Bit i is set if the envelope i + 1 before `next` is yet to be checked. */
} RepeatSearch;

/* Goes on to the next repeat. False if there is none before the end. All the envelopes from
 * `oldest` on must have been searched, in their order. */
bool repeats_find(Repeats *repeats, RepeatSearch *search, Repeat *found);

#endif
