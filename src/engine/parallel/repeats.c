#include "engine/parallel/repeats.h"

#include "world/handle.h"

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

bool repeats_find(Repeats *repeats, RepeatSearch *search, Repeat *found)
{
    assert(search->end - search->oldest <= REPEATS_REACH);
    size_t place = search->next, end = search->end, width = search->width;
    const Entry *envelope = entry_after(search->envelopes, place, width);
    uint16_t count = repeats->count, reach = (uint16_t)(end - search->oldest);
    bool has_found = false;
    while (place < end) {
        uint32_t hash = handle_row(envelope->target) * 0x9e3779b9U >> (32 - REPEATS_HASH_BITS);
        uint16_t other = repeats->previous[++count % REPEATS_REACH] = repeats->latest[hash];
        repeats->latest[hash] = count;
        envelope = entry_after(envelope, 1, width);
        place++;
        if (UNLIKELY((uint16_t)(count - other) < reach) &&
            (has_found = find_earlier(repeats, search, place - 1, count, found)))
            break;
    }
    repeats->count = count;
    search->next = place;
    return has_found;
}
