#include "engine/keyed.h"

#include <string.h>

#include "engine/buffer.h"
#include "engine/messages.h"

bool keyed_order_steps(Partition *part, uint32_t machine, uint32_t *rows, size_t count)
{
    ValueArray *pairs = &part->lane.ranked;
    if (!array_reserve(pairs, 2 * count))
        return lane_out_of_memory(&part->lane);
    uint64_t key = part->runtimes[machine].shuffle_key;
    for (size_t i = 0; i < count; i++) {
        Handle who = world_handle(&part->world, &part->spec.layout, machine, rows[i]);
        pairs->items[2 * i].i = keyed_rank(key, part->world.turn, handle_id(who));
        pairs->items[2 * i + 1].i = rows[i];
    }
    pairs->count = 2 * count;
    if (!buffer_sort_hashed_pairs(pairs))
        return lane_out_of_memory(&part->lane);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)pairs->items[i].i;
    return true;
}

static int64_t rank_of_sender(const Partition *part, const Entry *envelope)
{
    const Specialization *spec = &part->spec;
    uint32_t machine = spec->layout.schema.routes[envelope_route(envelope)].sender;
    return keyed_rank(part->runtimes[machine].shuffle_key, envelope_turn_sent(spec, envelope),
                      handle_id(envelope_sender(spec, envelope)));
}

/* Orders envelopes that were all sent in one turn. */
static bool order_by_sender(Partition *part, Entry *first, size_t count)
{
    ValueArray *pairs = &part->lane.ranked;
    size_t width = part->spec.width;
    if (!array_reserve(pairs, (width + 1) * count))
        return false;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        pairs->items[2 * i].i = rank_of_sender(part, entry_after(first, i, width));
        pairs->items[2 * i + 1].i = (int64_t)i;
        is_sorted &= i == 0 || pairs->items[2 * i - 2].i <= pairs->items[2 * i].i;
    }
    pairs->count = 2 * count;
    if (is_sorted)
        return true;
    if (!buffer_sort_hashed_pairs(pairs))
        return false;
    const Entry *unsorted = memcpy(pairs->items + count, first, count * width * sizeof(Value));
    for (size_t i = 0; i < count; i++)
        entry_copy(entry_after(first, i, width),
                   entry_after(unsorted, (size_t)pairs->items[i].i, width), width);
    return true;
}

bool keyed_order_envelopes(Partition *part, ValueArray *envelopes)
{
    const Specialization *spec = &part->spec;
    const Entry *end = (Entry *)(envelopes->items + envelopes->count);
    for (Entry *first = (Entry *)envelopes->items, *next = first; first != end; first = next) {
        size_t count = 0;
        for (; next != end && envelope_turn_sent(spec, next) == envelope_turn_sent(spec, first);
             next = entry_after(next, 1, spec->width))
            count++;
        if (count > 1 && !order_by_sender(part, first, count))
            return lane_out_of_memory(&part->lane);
    }
    return true;
}
