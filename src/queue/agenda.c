#include "queue/agenda.h"

static Entry *push_among_many(Agenda *agenda, int64_t due, size_t width)
{
    return agenda->mode == AGENDA_WHEEL && wheel_reaches(agenda->wheel.now, due)
               ? wheel_push(&agenda->wheel, due, width)
               : heap_push(&agenda->heap, due, width);
}

Entry *agenda_push_slowly(Agenda *agenda, int64_t due, size_t width)
{
    SmallQueue *small = &agenda->small;
    if (agenda->mode == AGENDA_SMALL && small_queue_has_room(small, due, width)) {
        small_queue_add_slot(small);
        return small_queue_push(small, due, width);
    }
    if (agenda->mode == AGENDA_SMALL)
        agenda->mode = AGENDA_WHEEL;
    small->slots_used = 0; /* so that agenda_push need not ask for the mode */
    for (; small->count > 0; small->count--) {
        Entry *moved = push_among_many(agenda, small_queue_due_at(small, small->count), width);
        if (!moved)
            return NULL;
        entry_copy(moved, small_queue_at(small, small->count, width), width);
    }
    return push_among_many(agenda, due, width);
}

/* The wheel, which is empty and has moved to the heap's first turn, takes all that it reaches. */
static bool refill(Agenda *agenda, size_t width)
{
    Heap *heap = &agenda->heap;
    Wheel *wheel = &agenda->wheel;
    while (heap->count > 0 && wheel_reaches(wheel->now, heap->nodes[0].due)) {
        Entry *moved = wheel_push(wheel, heap->nodes[0].due, width);
        if (!moved)
            return false;
        entry_copy(moved, heap_pop(heap, width), width);
    }
    agenda->found_slot = wheel_lowest_slot(wheel);
    return true;
}

SeekResult agenda_seek_in_heap(Agenda *agenda, int64_t limit, size_t width)
{
    bool uses_wheel = agenda->mode == AGENDA_WHEEL;
    if (agenda->heap.count == 0) {
        agenda->mode = uses_wheel ? AGENDA_SMALL : AGENDA_HEAP;
        return SEEK_NOTHING;
    }
    SeekResult found = agenda_move_to(agenda, agenda->heap.nodes[0].due, limit);
    return found == SEEK_FOUND && uses_wheel && !refill(agenda, width) ? SEEK_NO_MEMORY : found;
}

static void filter_small(SmallQueue *small, size_t width, EntryFilter *keep, void *context)
{
    SmallQueue all = *small;
    small->count = 0;
    for (size_t place = all.count; place > 0; place--) {
        int64_t due = small_queue_due_at(&all, place);
        const Entry *entry = small_queue_at(&all, place, width);
        if (keep(context, due, entry))
            entry_copy(small_queue_push(small, due, width), entry, width);
    }
}

void agenda_filter_beside_wheel(Agenda *agenda, size_t width, EntryFilter *keep, void *context)
{
    filter_small(&agenda->small, width, keep, context);
    heap_filter(&agenda->heap, width, keep, context);
}

void agenda_filter(Agenda *agenda, size_t width, EntryFilter *keep, void *context)
{
    wheel_filter(&agenda->wheel, width, keep, context);
    agenda_filter_beside_wheel(agenda, width, keep, context);
}

int64_t agenda_lower_bound(const Agenda *agenda, size_t width)
{
    const Wheel *wheel = &agenda->wheel;
    if (agenda->small.count > 0)
        return small_queue_due_at(&agenda->small, agenda->small.count);
    if (wheel->occupied_words == 0)
        return agenda->heap.count > 0 ? agenda->heap.nodes[0].due : INT64_MAX;
    size_t index = wheel_lowest_slot(wheel);
    const Entry *first = wheel_chunk_entry(wheel->slots[index].first, 0, width);
    return wheel_has_one_entry(wheel, index, width) ? wheel_due_of(wheel, first)
                                                    : wheel_slot_start(wheel, index);
}

void agenda_free(Agenda *agenda)
{
    wheel_free(&agenda->wheel);
    heap_free(&agenda->heap);
}
