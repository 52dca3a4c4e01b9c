/* Dropping, many at a time, the messages whose recipients are in a state with no handler for them.
 *
 * Which are dropped cannot be predicted, and a wrong guess costs more than a delivery. So a stretch
 * of envelopes of one route is first screened, with no branch on any state, and only those that
 * pass are prefetched and delivered. That changes nothing: only this route's handlers run within
 * the stretch, and an entity's state changes only by a handler that it runs itself. */
#ifndef ORRERY_ENGINE_SCREEN_H
#define ORRERY_ENGINE_SCREEN_H

#include "engine/prefetch.h"

enum {
    SCREEN_LONGEST = 64,      /* the envelopes in a stretch, which has a bit for each */
    SCREEN_LEAST_LEFT = 16,   /* Fewer envelopes are not worth screening. */
    SCREEN_LEAST_DROPPED = 8, /* A screening that drops fewer has not paid, */
    SCREEN_PAUSE = 1024       /* and then so many envelopes go unscreened. */
};

typedef struct Screen {
    uint64_t passed;   /* a bit for each envelope left in the stretch, whose last always passes */
    const Value *from; /* No stretch starts before this. */
} Screen;

/* Gives Screen.passed for a stretch of up to `most` envelopes, or 0 if the route is never screened.
 * The stretch ends early where the route changes, or with an envelope that is sent to none. */
ALWAYS_INLINE uint64_t screen_stretch(const Partition *part, const Specialization *spec,
                                      const Entry *first, size_t most)
{
    uint32_t route = envelope_route(first), machine = spec->layout.schema.routes[route].recipient;
    uint32_t first_state = spec->layout.schema.machines[machine].first_state;
    const uint16_t *states = part->world.tables[machine].state;
    uint64_t screened = spec->routes[route].screened_states, dropped = 0, bit = 1;
    if (screened == 0)
        return 0;
    /* Rotated, so that a state's own number finds its bit. */
    screened = screened << first_state % 64 | screened >> -first_state % 64;
    for (const Entry *at = first, *last = entry_after(first, most - 1, spec->width); at != last;
         at = entry_after(at, 1, spec->width), bit += bit) {
        if (UNLIKELY(envelope_route(entry_after(at, 1, spec->width)) != route || at->target < 0))
            break;
        dropped |= screened >> states[handle_row(at->target)] % 64 & 1 ? bit : 0;
    }
    return (2 * bit - 1) & ~dropped;
}

/* Screens a stretch from `at` on, prefetches for those that pass, and sets Screen.from. */
ALWAYS_INLINE void screen_open(const Partition *part, const Specialization *spec, Screen *screen,
                               const Value *at, const Value *end)
{
    screen->from = end;
    if ((size_t)(end - at) < (size_t)SCREEN_LEAST_LEFT * spec->width)
        return;
    size_t left = (size_t)(end - at) / spec->width;
    uint64_t passed = screen_stretch(part, spec, (const Entry *)at,
                                     left < SCREEN_LONGEST ? left : SCREEN_LONGEST);
    size_t length = passed ? 64 - (size_t)__builtin_clzll(passed) : 0, passing = 0;
    for (uint64_t rest = passed; rest != 0; rest &= rest - 1, passing++)
        prefetch_recipient(
            part, spec, entry_after((const Entry *)at, (size_t)__builtin_ctzll(rest), spec->width));
    screen->passed = passed;
    if (length - passing >= SCREEN_LEAST_DROPPED)
        screen->from = at;
    else if (left > SCREEN_PAUSE)
        screen->from = at + (size_t)SCREEN_PAUSE * spec->width;
}

/* Drops the envelopes from `at` up to the next that passes, and gives that one. */
ALWAYS_INLINE const Value *screen_skip(Partition *part, const Specialization *spec, Screen *screen,
                                       const Value *at)
{
    int skipped = __builtin_ctzll(screen->passed);
    screen->passed = screen->passed >> skipped >> 1;
    part->envelopes -= skipped;
    part->lane.counters.messages_dropped += skipped;
    if (spec->has_ignores && part->model->observers.ignored[envelope_route((const Entry *)at)])
        part->lane.messages_ignored += skipped;
    return at + (size_t)skipped * spec->width;
}

#endif
