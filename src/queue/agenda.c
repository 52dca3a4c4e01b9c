#include "queue/agenda.h"

bool agenda_refill(Agenda *agenda, size_t width)
{
    Heap *heap = &agenda->heap;
    Wheel *wheel = &agenda->wheel;
    wheel->now = heap->nodes[0].due;
    while (heap->count > 0 && wheel_reaches(wheel->now, heap->nodes[0].due)) {
        Entry *moved = wheel_push(wheel, heap->nodes[0].due, width);
        if (!moved)
            return false;
        entry_copy(moved, heap_pop(heap, width), width);
    }
    return true;
}

void agenda_filter(Agenda *agenda, size_t width, EntryFilter *keep, void *context)
{
    wheel_filter(&agenda->wheel, width, keep, context);
    heap_filter(&agenda->heap, width, keep, context);
}

void agenda_free(Agenda *agenda)
{
    wheel_free(&agenda->wheel);
    heap_free(&agenda->heap);
}
