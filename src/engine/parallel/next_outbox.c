#include "engine/parallel/next_outbox.h"

#include <string.h>

#include "engine/partition.h"

/* One fill is short, since other lanes may be waiting for lane 0 to give them work. */
enum { WHEEL_CHUNKS_A_FILL = 16 };

static size_t next_turns_slot(const Partition *part)
{
    return wheel_slot_for(agenda_now(&part->agenda), part->world.turn + 1);
}

/* A full wheel chunk must stay, or the turn could pass for a lone turn. */
static bool can_spare_wheel_chunk(const WheelSlot *slot)
{
    return slot->first != slot->last && slot->first->next != slot->last;
}

/* How many entries a full wheel chunk counts as. It is -1 if there is a wake among them, which may
 * yet become stale. */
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

static bool reserve_wheel_chunk(ValueArray *entries, size_t width)
{
    return array_reserve(entries, entries->count + WHEEL_CHUNK_ENTRIES * width);
}

/* There must be room in `entries`. Says whether the slot has more. */
static bool take_wheel_chunk(Partition *part, ValueArray *entries)
{
    EntrySpan span;
    bool more = wheel_take(&part->agenda.wheel, next_turns_slot(part), part->spec.width, &span);
    size_t words = (size_t)((Value *)span.end - (Value *)span.first);
    memcpy(entries->items + entries->count, span.first, words * sizeof(Value));
    entries->count += words;
    return more;
}

/* Only in the wheel's lowest tier does a turn have a slot to itself. */
bool next_outbox_fill(Partition *part)
{
    NextOutbox *next = &part->parallel.next_outbox;
    size_t index = next_turns_slot(part), width = part->spec.width, taken = 0;
    if (!wheel_reaches(agenda_now(&part->agenda), part->world.turn + 1) ||
        index >= WHEEL_TIER_SLOTS)
        return false;
    const WheelSlot *slot = &part->agenda.wheel.slots[index];
    for (; taken < WHEEL_CHUNKS_A_FILL && can_spare_wheel_chunk(slot); taken++) {
        int64_t entries = count_entries(slot->first, width);
        if (entries < 0 || !reserve_wheel_chunk(&next->envelopes, width))
            break;
        next->entries += entries;
        take_wheel_chunk(part, &next->envelopes);
    }
    return taken > 0;
}

int64_t next_outbox_hand_over(Partition *part)
{
    assert(part->lane.outbox.count == 0);
    NextOutbox filled = part->parallel.next_outbox;
    part->parallel.next_outbox = (NextOutbox){.envelopes = part->lane.outbox};
    part->lane.outbox = filled.envelopes;
    return filled.entries;
}

/* The envelopes belong before the rest of their turn's entries, and the wheel can only append. So
 * the rest are taken too, and all are pushed again. */
bool next_outbox_put_back(Partition *part)
{
    NextOutbox *next = &part->parallel.next_outbox;
    ValueArray *entries = &next->envelopes;
    size_t width = part->spec.width;
    for (bool more = entries->count > 0; more; more = take_wheel_chunk(part, entries))
        if (!reserve_wheel_chunk(entries, width))
            return lane_out_of_memory(&part->lane);
    for (size_t at = 0; at < entries->count; at += width) {
        Entry *entry = wheel_push(&part->agenda.wheel, part->world.turn + 1, width);
        if (!entry)
            return lane_out_of_memory(&part->lane);
        entry_copy(entry, (const Entry *)(entries->items + at), width);
    }
    entries->count = 0;
    next->entries = 0;
    return true;
}
