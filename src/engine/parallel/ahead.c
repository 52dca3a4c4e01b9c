#include "engine/parallel/ahead.h"

#include <string.h>

#include "engine/partition.h"

/* A call takes at most so many of the wheel's chunks, since other lanes may be waiting for work. */
enum { CHUNKS_A_CALL = 16 };

static size_t next_slot(const Partition *part)
{
    return wheel_slot_for(agenda_now(&part->agenda), part->world.turn + 1);
}

/* Whether a slot has a chunk to spare. A full one stays, or the turn could pass for a lone turn. */
static bool has_spare_chunk(const WheelSlot *slot)
{
    return slot->first != slot->last && slot->first->next != slot->last;
}

/* How many entries a full chunk counts as. It is -1 if the chunk has a wake, which may yet become
 * stale. */
static int64_t count_entries(WheelChunk *chunk, size_t width)
{
    uint32_t flags = 0, joined = 0;
    for (size_t i = 0; i < WHEEL_CHUNK_ENTRIES; i++) {
        uint32_t tag = entry_tag(wheel_chunk_entry(chunk, i, width));
        flags |= tag;
        joined += tag & TAG_JOINED;
    }
    return flags & TAG_WAKE ? -1 : WHEEL_CHUNK_ENTRIES - (int64_t)(joined / TAG_JOINED);
}

static bool reserve_chunk(ValueArray *envelopes, size_t width)
{
    return array_reserve(envelopes, envelopes->count + WHEEL_CHUNK_ENTRIES * width);
}

/* There must be room. Says whether the slot has more. */
static bool take_chunk(Partition *part, size_t slot)
{
    ValueArray *envelopes = &part->parallel.ahead.envelopes;
    EntrySpan span;
    bool more = wheel_take(&part->agenda.wheel, slot, part->spec.width, &span);
    size_t words = (size_t)((Value *)span.end - (Value *)span.first);
    memcpy(envelopes->items + envelopes->count, span.first, words * sizeof(Value));
    envelopes->count += words;
    return more;
}

bool ahead_take(Partition *part)
{
    TakenAhead *ahead = &part->parallel.ahead;
    size_t index = next_slot(part), width = part->spec.width, chunks = 0;
    if (!wheel_reaches(agenda_now(&part->agenda), part->world.turn + 1) ||
        index >= WHEEL_TIER_SLOTS)
        return false;
    const WheelSlot *slot = &part->agenda.wheel.slots[index];
    for (; chunks < CHUNKS_A_CALL && has_spare_chunk(slot); chunks++) {
        int64_t entries = count_entries(slot->first, width);
        if (entries < 0 || !reserve_chunk(&ahead->envelopes, width))
            break;
        ahead->entries += entries;
        take_chunk(part, index);
    }
    return chunks > 0;
}

int64_t ahead_hand_over(Partition *part)
{
    assert(part->lane.outbox.count == 0);
    TakenAhead taken = part->parallel.ahead;
    part->parallel.ahead = (TakenAhead){.envelopes = part->lane.outbox};
    part->lane.outbox = taken.envelopes;
    return taken.entries;
}

/* They belong before the rest of their turn's entries, so those are taken too. */
bool ahead_put_back(Partition *part)
{
    ValueArray *entries = &part->parallel.ahead.envelopes;
    size_t width = part->spec.width;
    for (bool more = entries->count > 0; more; more = take_chunk(part, next_slot(part)))
        if (!reserve_chunk(entries, width))
            return lane_out_of_memory(&part->lane);
    for (size_t at = 0; at < entries->count; at += width) {
        Entry *entry = wheel_push(&part->agenda.wheel, part->world.turn + 1, width);
        if (!entry)
            return lane_out_of_memory(&part->lane);
        entry_copy(entry, (const Entry *)(entries->items + at), width);
    }
    entries->count = 0;
    part->parallel.ahead.entries = 0;
    return true;
}
