#include "queue/wheel.h"

#include <stdlib.h>

#include "base/pages.h"

/* Each slab is twice the one before, up to this size, so a large wheel lies in huge pages. */
enum { MOST_SLAB_BYTES = 8 << 20 };

typedef struct WheelSlab {
    struct WheelSlab *previous;
    size_t chunks, used;
    Value words[];
} WheelSlab;

static WheelSlab *add_slab(Wheel *wheel, size_t chunk_size)
{
    size_t chunks = wheel->slabs ? wheel->slabs->chunks : 1;
    chunks *= chunks * chunk_size < MOST_SLAB_BYTES / 2 ? 2 : 1;
    WheelSlab *slab = malloc(sizeof *slab + chunks * chunk_size);
    if (!slab)
        return NULL;
    pages_prefer_huge(slab, chunks * chunk_size);
    *slab = (WheelSlab){.previous = wheel->slabs, .chunks = chunks};
    return wheel->slabs = slab;
}

bool wheel_fill_pool(Wheel *wheel, size_t width)
{
    size_t size = sizeof(WheelChunk) + WHEEL_CHUNK_ENTRIES * width * sizeof(Value);
    WheelSlab *slab = wheel->slabs;
    if (!slab || slab->used == slab->chunks)
        slab = add_slab(wheel, size);
    if (!slab)
        return false;
    WheelChunk *chunk = (WheelChunk *)((char *)slab->words + slab->used++ * size);
    chunk->next = wheel->pool;
    wheel->pool = chunk;
    return true;
}

static Entry *chunk_end(const WheelSlot *slot, WheelChunk *chunk, size_t width)
{
    return chunk == slot->last ? slot->free : wheel_chunk_entry(chunk, WHEEL_CHUNK_ENTRIES, width);
}

ALWAYS_INLINE bool push_all(Wheel *wheel, const Entry *entry, const Entry *end, size_t width)
{
    for (; entry != end; entry = entry_after(entry, 1, width)) {
        Entry *moved = wheel_push(wheel, wheel_due_of(wheel, entry), width);
        if (!moved)
            return false;
        entry_copy(moved, entry, width);
    }
    return true;
}

/* A copy of a constant width is a few moves, and no loop. */
static bool push_chunk(Wheel *wheel, const Entry *first, const Entry *end, size_t width)
{
    switch (width) {
    case 2: return push_all(wheel, first, end, 2);
    case 3: return push_all(wheel, first, end, 3);
    case 4: return push_all(wheel, first, end, 4);
    case 5: return push_all(wheel, first, end, 5);
    case 6: return push_all(wheel, first, end, 6);
    case 7: return push_all(wheel, first, end, 7);
    default: return push_all(wheel, first, end, width);
    }
}

bool wheel_cascade(Wheel *wheel, size_t width)
{
    size_t index = wheel_lowest_slot(wheel);
    WheelSlot *slot = &wheel->slots[index];
    wheel->now = wheel_slot_start(wheel, index);
    EntrySpan span;
    do {
        /* A chunk is taken only once it is copied, or a push would get it from the pool. */
        const Entry *first = wheel_chunk_entry(slot->first, 0, width);
        const Entry *end = chunk_end(slot, slot->first, width);
        wheel_prefetch_chunk(slot->first->next, width);
        if (!push_chunk(wheel, first, end, width))
            return false;
    } while (wheel_take(wheel, index, width, &span));
    return true;
}

static void pool_chunks(Wheel *wheel, WheelChunk *first, WheelChunk *last)
{
    last->next = wheel->pool;
    wheel->pool = first;
}

/* Ends the slot after `used` entries of `chunk`. */
static void truncate_slot(Wheel *wheel, size_t index, WheelChunk *chunk, size_t used, size_t width)
{
    WheelSlot *slot = &wheel->slots[index];
    if (used == 0) {
        pool_chunks(wheel, slot->first, slot->last);
        wheel_vacate(wheel, index);
        return;
    }
    if (chunk != slot->last)
        pool_chunks(wheel, chunk->next, slot->last);
    chunk->next = NULL;
    slot->last = chunk;
    slot->free = wheel_chunk_entry(chunk, used, width);
    slot->end = wheel_chunk_entry(chunk, WHEEL_CHUNK_ENTRIES, width);
}

static void filter_slot(Wheel *wheel, size_t index, size_t width, EntryFilter *keep, void *context)
{
    const WheelSlot *slot = &wheel->slots[index];
    WheelChunk *filling = slot->first;
    size_t used = 0;
    for (WheelChunk *chunk = slot->first; chunk; chunk = chunk->next) {
        const Entry *entry = wheel_chunk_entry(chunk, 0, width),
                    *end = chunk_end(slot, chunk, width);
        wheel_prefetch_chunk(chunk->next, width);
        for (; entry != end; entry = entry_after(entry, 1, width)) {
            if (!keep(context, wheel_due_of(wheel, entry), entry))
                continue;
            if (used == WHEEL_CHUNK_ENTRIES) {
                filling = filling->next;
                used = 0;
            }
            entry_copy(wheel_chunk_entry(filling, used++, width), entry, width);
        }
    }
    truncate_slot(wheel, index, filling, used, width);
}

void wheel_filter(Wheel *wheel, size_t width, EntryFilter *keep, void *context)
{
    for (size_t index = 0; index < WHEEL_SLOTS; index++)
        if (wheel->slots[index].first)
            filter_slot(wheel, index, width, keep, context);
}

void wheel_visit(const Wheel *wheel, size_t width, EntryVisitor *visit, void *context)
{
    for (const WheelSlot *slot = wheel->slots; slot < wheel->slots + WHEEL_SLOTS; slot++)
        for (WheelChunk *chunk = slot->first; chunk; chunk = chunk->next) {
            const Entry *entry = wheel_chunk_entry(chunk, 0, width),
                        *end = chunk_end(slot, chunk, width);
            wheel_prefetch_chunk(chunk->next, width);
            for (; entry != end; entry = entry_after(entry, 1, width))
                visit(context, wheel_due_of(wheel, entry), entry);
        }
}

void wheel_free(Wheel *wheel)
{
    while (wheel->occupied_words)
        wheel_vacate(wheel, wheel_lowest_slot(wheel));
    wheel->pool = NULL;
    while (wheel->slabs) {
        WheelSlab *previous = wheel->slabs->previous;
        free(wheel->slabs);
        wheel->slabs = previous;
    }
}
