/* What is due on later turns: the wheel with a heap for its overflow, or the heap alone. Either
 * way entries come out by turn, and within a turn in the order in which they went in. */
#ifndef ORRERY_QUEUE_AGENDA_H
#define ORRERY_QUEUE_AGENDA_H

#include "queue/heap.h"
#include "queue/wheel.h"

/* A zeroed one is empty. `heap_only` may be set before the first push. */
typedef struct Agenda {
    bool heap_only;
    size_t found_slot; /* what agenda_seek found; WHEEL_SLOTS for the top of the heap */
    Heap heap;
    Wheel wheel;
} Agenda;

typedef enum Sought { SOUGHT_FOUND, SOUGHT_NOTHING, SOUGHT_NO_MEMORY } Sought;

/* Moves the wheel, which is empty, to the heap's first turn, and takes in all that it reaches. */
bool agenda_refill(Agenda *agenda, size_t width);
/* Shows each turn's entries to `keep` in the order in which they would be taken. */
void agenda_filter(Agenda *agenda, size_t width, EntryFilter *keep, void *context);
void agenda_free(Agenda *agenda);

/* `due` must lie beyond any turn that agenda_seek has found, or found nothing up to. The caller
 * fills in the rest of the entry before it next uses the agenda. NULL when memory runs out. */
ALWAYS_INLINE Entry *agenda_push(Agenda *agenda, int64_t due, uint32_t tag, size_t width)
{
    Entry *entry = LIKELY(!agenda->heap_only && wheel_reaches(agenda->wheel.now, due))
                       ? wheel_push(&agenda->wheel, due, width)
                       : heap_push(&agenda->heap, due, width);
    if (LIKELY(entry))
        entry->head = entry_head(tag, due);
    return entry;
}

ALWAYS_INLINE Sought agenda_seek_in_wheel(Agenda *agenda, int64_t limit, size_t width, int64_t *due)
{
    for (Wheel *wheel = &agenda->wheel;;) {
        size_t index = wheel_lowest_slot(wheel);
        const WheelSlot *slot = &wheel->slots[index];
        const Entry *first = wheel_chunk_entry(slot->first, 0, width);
        /* A lone entry need not come down the tiers, which is most of a sparse model's work. */
        if ((index < WHEEL_TIER_SLOTS) | (entry_after(first, 1, width) == slot->free)) {
            *due = wheel_due_of(wheel, first);
            if (*due > limit)
                return SOUGHT_NOTHING;
            wheel->now = *due;
            agenda->found_slot = index;
            return SOUGHT_FOUND;
        }
        if (wheel_slot_start(wheel, index) > limit)
            return SOUGHT_NOTHING;
        if (!wheel_cascade(wheel, width))
            return SOUGHT_NO_MEMORY;
    }
}

/* Finds the earliest turn with entries, unless it is after `limit`. Take them all next. */
ALWAYS_INLINE Sought agenda_seek(Agenda *agenda, int64_t limit, size_t width, int64_t *due)
{
    if (UNLIKELY(agenda->wheel.occupied_words == 0)) {
        if (agenda->heap.count == 0 || agenda->heap.nodes[0].due > limit)
            return SOUGHT_NOTHING;
        if (agenda->heap_only) {
            *due = agenda->heap.nodes[0].due;
            agenda->found_slot = WHEEL_SLOTS;
            return SOUGHT_FOUND;
        }
        if (!agenda_refill(agenda, width))
            return SOUGHT_NO_MEMORY;
    }
    return agenda_seek_in_wheel(agenda, limit, width, due);
}

/* Takes some entries of the turn just found, good until the next push, and says if it has more. */
ALWAYS_INLINE bool agenda_take(Agenda *agenda, size_t width, EntrySpan *span)
{
    if (LIKELY(agenda->found_slot != WHEEL_SLOTS))
        return wheel_take(&agenda->wheel, agenda->found_slot, width, span);
    int64_t due = agenda->heap.nodes[0].due;
    span->first = heap_pop(&agenda->heap, width);
    span->end = entry_after(span->first, 1, width);
    return agenda->heap.count > 0 && agenda->heap.nodes[0].due == due;
}

#endif
