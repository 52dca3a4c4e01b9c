/* What is due on later turns. However it holds them, entries come out by turn, and within a turn in
 * the order in which they went in. */
#ifndef ORRERY_QUEUE_AGENDA_H
#define ORRERY_QUEUE_AGENDA_H

#include "queue/heap.h"
#include "queue/small_queue.h"
#include "queue/wheel.h"

typedef enum AgendaMode {
    AGENDA_SMALL, /* until the small queue overflows, and again once the agenda is empty */
    AGENDA_WHEEL, /* with the heap for its overflow */
    AGENDA_HEAP   /* for good, if it is set before the first push */
} AgendaMode;

/* A zeroed one is empty. */
typedef struct Agenda {
    AgendaMode mode;
    size_t found_slot; /* of the wheel, by agenda_seek */
    SmallQueue small;
    Heap heap;
    Wheel wheel;
} Agenda;

typedef enum SeekResult { SEEK_FOUND, SEEK_NOTHING, SEEK_NO_MEMORY } SeekResult;

/* The rare cases of the inline functions below. */
Entry *agenda_push_slowly(Agenda *agenda, int64_t due, size_t width);
SeekResult agenda_seek_in_heap(Agenda *agenda, int64_t limit, size_t width);

/* Shows each turn's entries to `keep` in the order in which they would be taken. */
void agenda_filter(Agenda *agenda, size_t width, EntryFilter *keep, void *context);
/* The same, for the turns that are not in the wheel. */
void agenda_filter_beside_wheel(Agenda *agenda, size_t width, EntryFilter *keep, void *context);
/* No entry is due before this turn. It is INT64_MAX for an empty agenda. Where it is too early, a
 * seek up to it makes it later. */
int64_t agenda_lower_bound(const Agenda *agenda, size_t width);
void agenda_free(Agenda *agenda);
/* Asserts that each structure is in order. It does nothing under NDEBUG. */
void agenda_check(const Agenda *agenda, size_t width);

/* The turn that agenda_seek found. */
ALWAYS_INLINE int64_t agenda_now(const Agenda *agenda)
{
    return agenda->wheel.now;
}

/* `due` must lie beyond any turn that agenda_seek has found, or found nothing up to. The caller
 * fills in the rest of the entry before it next uses the agenda. NULL when memory runs out. */
ALWAYS_INLINE Entry *agenda_push(Agenda *agenda, int64_t due, uint32_t tag, size_t width)
{
    assert(due >= agenda_now(agenda));
    Entry *entry;
    if (small_queue_has_free_slot(&agenda->small, due))
        entry = small_queue_push(&agenda->small, due, width);
    else if (LIKELY(agenda->mode == AGENDA_WHEEL && wheel_reaches(agenda->wheel.now, due)))
        entry = wheel_push(&agenda->wheel, due, width);
    else
        entry = agenda_push_slowly(agenda, due, width);
    if (LIKELY(entry))
        entry->head = entry_head(tag, due);
    return entry;
}

ALWAYS_INLINE SeekResult agenda_move_to(Agenda *agenda, int64_t due, int64_t limit)
{
    assert(due >= agenda_now(agenda));
    if (due > limit)
        return SEEK_NOTHING;
    agenda->wheel.now = due;
    return SEEK_FOUND;
}

ALWAYS_INLINE SeekResult agenda_seek_in_wheel(Agenda *agenda, int64_t limit, size_t width)
{
    for (Wheel *wheel = &agenda->wheel;;) {
        size_t index = agenda->found_slot = wheel_lowest_slot(wheel);
        const Entry *first = wheel_chunk_entry(wheel->slots[index].first, 0, width);
        /* A lone entry need not come down the tiers, which is most of a sparse model's work. */
        if (index < WHEEL_TIER_SLOTS || wheel_has_one_entry(wheel, index, width))
            return agenda_move_to(agenda, wheel_due_of(wheel, first), limit);
        if (wheel_slot_start(wheel, index) > limit)
            return SEEK_NOTHING;
        if (!wheel_cascade(wheel, width))
            return SEEK_NO_MEMORY;
    }
}

/* Finds the earliest turn with entries, unless it is after `limit`. Take them all next. */
ALWAYS_INLINE SeekResult agenda_seek(Agenda *agenda, int64_t limit, size_t width)
{
    if (agenda->small.count > 0)
        return agenda_move_to(agenda, small_queue_due_at(&agenda->small, agenda->small.count),
                              limit);
    if (agenda->wheel.occupied_words != 0)
        return agenda_seek_in_wheel(agenda, limit, width);
    return agenda->mode == AGENDA_SMALL ? SEEK_NOTHING : agenda_seek_in_heap(agenda, limit, width);
}

/* Takes some entries of the turn just found, good until the next push, and says if it has more. */
ALWAYS_INLINE bool agenda_take(Agenda *agenda, size_t width, EntrySpan *span)
{
    if (agenda->mode == AGENDA_SMALL) {
        SmallQueue *small = &agenda->small;
        span->first = small_queue_at(small, small->count--, width);
        span->end = entry_after(span->first, 1, width);
        return small_queue_due_at(small, small->count) == agenda_now(agenda);
    }
    if (LIKELY(agenda->mode == AGENDA_WHEEL))
        return wheel_take(&agenda->wheel, agenda->found_slot, width, span);
    span->first = heap_pop(&agenda->heap, width);
    span->end = entry_after(span->first, 1, width);
    return agenda->heap.count > 0 && agenda->heap.nodes[0].due == agenda_now(agenda);
}

/* Seeks and takes the earliest entry, if no other shares its turn. It is good until the next push.
 * After SEEK_NOTHING, agenda_seek must be asked with the same limit, before any push. */
ALWAYS_INLINE SeekResult agenda_take_lone(Agenda *agenda, int64_t limit, size_t width,
                                          const Entry **entry)
{
    SmallQueue *small = &agenda->small;
    if (small->count > 0) {
        int64_t due = small_queue_due_at(small, small->count);
        if (UNLIKELY(due > limit || due == small_queue_due_at(small, small->count - 1)))
            return SEEK_NOTHING;
        agenda->wheel.now = due;
        *entry = small_queue_at(small, small->count--, width);
        return SEEK_FOUND;
    }
    if (agenda->wheel.occupied_words == 0)
        return SEEK_NOTHING;
    SeekResult found = agenda_seek_in_wheel(agenda, limit, width);
    if (found != SEEK_FOUND)
        return found;
    if (!wheel_has_one_entry(&agenda->wheel, agenda->found_slot, width))
        return SEEK_NOTHING;
    EntrySpan span;
    wheel_take(&agenda->wheel, agenda->found_slot, width, &span);
    *entry = span.first;
    return SEEK_FOUND;
}

#endif
