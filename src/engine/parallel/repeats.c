#include "engine/parallel/repeats.h"

#include "world/handle.h"

enum { BLOCK_ENVELOPES = 64 }; /* one for each bit of RepeatSearch.suspects */

static uint32_t row_at(const RepeatSearch *search, size_t place)
{
    return handle_row(entry_after(search->envelopes, place, search->width)->target);
}

/* Follows the chain of the envelope at `place`, whose count is `own`. A link that leads no further
 * back is left from an earlier lap of the count. */
static bool find_earlier(const Repeats *repeats, const RepeatSearch *search, size_t place,
                         uint16_t own, Repeat *found)
{
    uint16_t other = own;
    for (size_t passed = 0;;) {
        other = repeats->previous[other % REPEATS_REACH];
        size_t distance = (uint16_t)(own - other);
        if (distance <= passed || distance > place - search->oldest)
            return false;
        *found = (Repeat){place, place - distance};
        if (row_at(search, found->earlier) == row_at(search, place))
            return true;
        passed = distance;
    }
}

/* Enters the next few envelopes in the table, and sets a bit for each whose hash has been seen
 * lately. That is too common and too random to branch on. */
static void enter_block(Repeats *repeats, RepeatSearch *search)
{
    size_t width = search->width, left = search->end - search->next;
    size_t length = left < BLOCK_ENVELOPES ? left : BLOCK_ENVELOPES;
    const Entry *envelope = entry_after(search->envelopes, search->next, width);
    uint16_t count = repeats->count, reach = (uint16_t)(search->end - search->oldest);
    uint64_t suspects = 0;
    for (const Entry *end = entry_after(envelope, length, width); envelope != end;
         envelope = entry_after(envelope, 1, width)) {
        uint32_t hash = handle_row(envelope->target) * 0x9e3779b9U >> (32 - REPEATS_HASH_BITS);
        uint16_t other = repeats->previous[++count % REPEATS_REACH] = repeats->latest[hash];
        repeats->latest[hash] = count;
        suspects = 2 * suspects + ((uint16_t)(count - other) < reach);
    }
    repeats->count = count;
    search->next += length;
    search->suspects = suspects;
}

bool repeats_find(Repeats *repeats, RepeatSearch *search, Repeat *found)
{
    assert(search->end - search->oldest <= REPEATS_REACH);
    while (search->suspects != 0 || search->next < search->end) {
        if (search->suspects == 0) {
            enter_block(repeats, search);
            continue;
        }
        unsigned back = 63 - (unsigned)__builtin_clzll(search->suspects);
        search->suspects ^= UINT64_C(1) << back;
        if (find_earlier(repeats, search, search->next - 1 - back,
                         (uint16_t)(repeats->count - back), found))
            return true;
    }
    return false;
}
