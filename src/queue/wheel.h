/* A hierarchical timing wheel: 4 tiers of 256 slots, for turns that share their high half with
 * `now`. A zeroed one is empty.
 *
 * An entry's tier is the highest byte in which its turn differs from `now`, and its slot is that
 * byte. So the lowest occupied slot holds the earliest entry, which two bit scans find; and the
 * entries of one turn always share a slot, which keeps them first in, first out. Slots are chains
 * of small chunks from one pool, so memory follows the entries, not the slots' history. */
#ifndef ORRERY_QUEUE_WHEEL_H
#define ORRERY_QUEUE_WHEEL_H

#include "queue/entry.h"

enum {
    WHEEL_TIERS = 4,
    WHEEL_TIER_SLOTS = 256,
    WHEEL_SLOTS = WHEEL_TIERS * WHEEL_TIER_SLOTS,
    WHEEL_CHUNK_ENTRIES = 64
};

typedef struct WheelChunk {
    struct WheelChunk *next;
    Value words[];
} WheelChunk;

typedef struct WheelSlot {
    Entry *free, *end; /* of the last chunk */
    WheelChunk *first, *last;
} WheelSlot;

typedef struct Wheel {
    int64_t now;
    uint64_t occupied_words; /* a bit for each word of `occupied` that is not 0 */
    uint64_t occupied[WHEEL_SLOTS / 64];
    WheelChunk *pool;
    struct WheelSlab *slabs; /* the memory of all chunks */
    WheelSlot slots[WHEEL_SLOTS];
} Wheel;

bool wheel_fill_pool(Wheel *wheel, size_t width);
/* Moves `now` to the start of the lowest slot, and that slot's entries to the tiers below. */
bool wheel_cascade(Wheel *wheel, size_t width);
/* Shows each turn's entries to `keep` in the order in which they would be taken. */
void wheel_filter(Wheel *wheel, size_t width, EntryFilter *keep, void *context);
/* The same, but it changes nothing, so several threads may do it at once. */
void wheel_visit(const Wheel *wheel, size_t width, EntryVisitor *visit, void *context);
void wheel_free(Wheel *wheel);

ALWAYS_INLINE bool wheel_reaches(int64_t now, int64_t due)
{
    return (uint64_t)(now ^ due) >> 32 == 0;
}

ALWAYS_INLINE int64_t wheel_last_turn(int64_t now)
{
    return now | UINT32_MAX;
}

/* The slot's index among all tiers: tier * 256 + slot. */
ALWAYS_INLINE size_t wheel_slot_for(int64_t now, int64_t due)
{
    size_t tier = (size_t)(31 ^ __builtin_clz((uint32_t)(now ^ due) | 1)) / 8;
    return tier * WHEEL_TIER_SLOTS + (uint8_t)(due >> 8 * tier);
}

ALWAYS_INLINE size_t wheel_lowest_slot(const Wheel *wheel)
{
    assert(wheel->occupied_words != 0);
    size_t word = (size_t)__builtin_ctzll(wheel->occupied_words);
    return 64 * word + (size_t)__builtin_ctzll(wheel->occupied[word]);
}

ALWAYS_INLINE int64_t wheel_slot_start(const Wheel *wheel, size_t index)
{
    size_t shift = 8 * (index / WHEEL_TIER_SLOTS);
    return (int64_t)(((uint64_t)wheel->now >> shift >> 8 << 8 | (uint8_t)index) << shift);
}

/* How many turns a slot holds. */
ALWAYS_INLINE int64_t wheel_slot_turns(size_t index)
{
    return INT64_C(1) << 8 * (index / WHEEL_TIER_SLOTS);
}

ALWAYS_INLINE int64_t wheel_due_of(const Wheel *wheel, const Entry *entry)
{
    return (int64_t)((uint64_t)wheel->now >> 32 << 32 | (uint32_t)entry->head);
}

ALWAYS_INLINE Entry *wheel_chunk_entry(WheelChunk *chunk, size_t index, size_t width)
{
    return (Entry *)(chunk->words + index * width);
}

/* Of a slot that is occupied. */
ALWAYS_INLINE bool wheel_has_one_entry(const Wheel *wheel, size_t index, size_t width)
{
    return wheel_chunk_entry(wheel->slots[index].first, 1, width) == wheel->slots[index].free;
}

ALWAYS_INLINE bool wheel_extend_slot(Wheel *wheel, size_t index, size_t width)
{
    if (UNLIKELY(!wheel->pool) && !wheel_fill_pool(wheel, width))
        return false;
    WheelSlot *slot = &wheel->slots[index];
    WheelChunk *chunk = wheel->pool;
    wheel->pool = chunk->next;
    chunk->next = NULL;
    *(slot->first ? &slot->last->next : &slot->first) = chunk;
    slot->last = chunk;
    slot->free = wheel_chunk_entry(chunk, 0, width);
    slot->end = wheel_chunk_entry(chunk, WHEEL_CHUNK_ENTRIES, width);
    wheel->occupied[index / 64] |= UINT64_C(1) << index % 64;
    wheel->occupied_words |= UINT64_C(1) << index / 64;
    return true;
}

/* The caller fills the entry in, its head included. NULL when memory runs out. */
ALWAYS_INLINE Entry *wheel_push(Wheel *wheel, int64_t due, size_t width)
{
    assert(due >= wheel->now && wheel_reaches(wheel->now, due));
    size_t index = wheel_slot_for(wheel->now, due);
    WheelSlot *slot = &wheel->slots[index];
    if (slot->free == slot->end && !wheel_extend_slot(wheel, index, width))
        return NULL;
    Entry *entry = slot->free;
    slot->free = entry_after(entry, 1, width);
    /* Hundreds of slots fill at once, which is more than a CPU's own prefetcher follows. This
     * reaches at least to the end of the next entry. */
    __builtin_prefetch((const Value *)entry + (width > 4 ? 2 * width - 1 : 8), 1);
    return entry;
}

ALWAYS_INLINE void wheel_vacate(Wheel *wheel, size_t index)
{
    wheel->slots[index] = (WheelSlot){0};
    uint64_t word = wheel->occupied[index / 64] &= ~(UINT64_C(1) << index % 64);
    wheel->occupied_words &= ~((uint64_t)(word == 0) << index / 64);
}

/* A slot's chunks were filled long ago, and lie far apart. */
ALWAYS_INLINE void wheel_prefetch_chunk(const WheelChunk *chunk, size_t width)
{
    for (size_t word = 0; chunk && word < WHEEL_CHUNK_ENTRIES * width; word += 8)
        __builtin_prefetch(chunk->words + word);
}

/* Takes a slot's first chunk, which is good until it is given back, and says if there are more. */
ALWAYS_INLINE bool wheel_borrow(Wheel *wheel, size_t index, size_t width, EntrySpan *span)
{
    WheelSlot *slot = &wheel->slots[index];
    WheelChunk *chunk = slot->first, *next = chunk->next;
    span->first = wheel_chunk_entry(chunk, 0, width);
    span->end = next ? wheel_chunk_entry(chunk, WHEEL_CHUNK_ENTRIES, width) : slot->free;
    if (next) {
        slot->first = next;
        wheel_prefetch_chunk(next, width);
    } else {
        wheel_vacate(wheel, index);
    }
    return next != NULL;
}

ALWAYS_INLINE void wheel_give_back(Wheel *wheel, EntrySpan span)
{
    WheelChunk *chunk = (WheelChunk *)((char *)span.first - offsetof(WheelChunk, words));
    chunk->next = wheel->pool;
    wheel->pool = chunk;
}

/* As wheel_borrow, but the chunk is good only until the next push. */
ALWAYS_INLINE bool wheel_take(Wheel *wheel, size_t index, size_t width, EntrySpan *span)
{
    bool has_more = wheel_borrow(wheel, index, width, span);
    wheel_give_back(wheel, *span);
    return has_more;
}

#endif
