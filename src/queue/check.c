/* The invariants of an agenda. */
#include "queue/agenda.h"

#ifdef NDEBUG

void agenda_check(const Agenda *agenda, size_t width)
{
    (void)agenda, (void)width;
}

#else

static void check_slot(const Wheel *wheel, size_t index, size_t width)
{
    const WheelSlot *slot = &wheel->slots[index];
    assert(slot->first && !slot->last->next);
    for (WheelChunk *chunk = slot->first; chunk; chunk = chunk->next) {
        const Entry *end =
            chunk->next ? wheel_chunk_entry(chunk, WHEEL_CHUNK_ENTRIES, width) : slot->free;
        for (const Entry *entry = wheel_chunk_entry(chunk, 0, width); entry != end;
             entry = entry_after(entry, 1, width)) {
            int64_t due = wheel_due_of(wheel, entry);
            assert(due >= wheel->now && wheel_slot_for(wheel->now, due) == index);
        }
    }
}

static void check_wheel(const Wheel *wheel, size_t width)
{
    for (size_t word = 0; word < LENGTH_OF(wheel->occupied); word++) {
        assert((wheel->occupied_words >> word & 1) == (wheel->occupied[word] != 0));
        for (uint64_t left = wheel->occupied[word]; left != 0; left &= left - 1)
            check_slot(wheel, 64 * word + (size_t)__builtin_ctzll(left), width);
    }
}

void agenda_check(const Agenda *agenda, size_t width)
{
    const SmallQueue *small = &agenda->small;
    const Heap *heap = &agenda->heap;
    assert(agenda->mode == AGENDA_SMALL ? heap->count == 0 : small->count == 0);
    assert(agenda->mode == AGENDA_WHEEL || agenda->wheel.occupied_words == 0);
    for (size_t place = 1; place <= small->count; place++)
        assert(small_queue_due_at(small, place - 1) >= small_queue_due_at(small, place));
    for (size_t i = 1; i < heap->count; i++)
        assert(heap->nodes[(i - 1) / 2].due <= heap->nodes[i].due);
    check_wheel(&agenda->wheel, width);
}

#endif
