/* A lane's shared effects, which wait until they can be applied in the order of one thread.
 *
 * Each kind has a journal of its own, since the order between kinds never matters. The outbox and
 * the deferred writes are journals even on one thread, and are in the Lane. */
#ifndef ORRERY_ENGINE_PARALLEL_JOURNAL_H
#define ORRERY_ENGINE_PARALLEL_JOURNAL_H

#include "engine/lane.h"
#include "model/program.h"
#include "queue/entry.h"

typedef enum JournalKind {
    JOURNAL_OUTBOX,
    JOURNAL_WRITES,
    JOURNAL_TERMS, /* of a measure's pass, on the stash */
    JOURNAL_AGENDA,
    JOURNAL_RECORDS,
    JOURNAL_MOVES,
    JOURNAL_ROWS,
    JOURNAL_KINDS
} JournalKind;

typedef struct TallyRecord {
    int64_t tally;
    double value;
} TallyRecord;

typedef ARRAY(LogRow) LogRows;

typedef struct Journals {
    ValueArray agenda; /* for each entry, the turn that it is due and then the entry */
    ARRAY(TallyRecord) records;
    IndexMoves moves;
    LogRows rows; /* those that have left the lane's block */

    /* If causes are being told apart: after each, the length of each journal that it can use. */
    const size_t *marked_lengths[JOURNAL_KINDS];
    uint32_t marked_count;
    size_t *next_mark;
    World *marked_log; /* whose block to empty first, or NULL */
} Journals;

/* A journal is written by one core and read by another, and each cache line of it must travel
 * between the two. Asking for the lines this many bytes early lets those journeys overlap. */
enum { JOURNAL_LOOKAHEAD = 512 };

ALWAYS_INLINE void journal_prefetch_read(const void *place)
{
    __builtin_prefetch((const char *)place + JOURNAL_LOOKAHEAD);
}

/* Unless it is told the CPU, gcc fetches for reading, which leaves the other core its copy. */
ALWAYS_INLINE void prefetch_to_own(const void *place)
{
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(place));
#else
    __builtin_prefetch(place, 1);
#endif
}

ALWAYS_INLINE void journal_prefetch_write(const void *place)
{
    prefetch_to_own((const char *)place + JOURNAL_LOOKAHEAD);
}

/* Spoils an item that has been read for the last time, and fetches those to come. Between cores
 * that share no cache, a line that the reader has changed goes back to the writer up to four times
 * as fast as one of which the reader keeps a copy. */
ALWAYS_INLINE void journal_discard(void *item)
{
    journal_prefetch_write(item);
    *(char *)item = 0;
}

/* As agenda_push. */
ALWAYS_INLINE Entry *journal_entry(Journals *journals, int64_t due, uint32_t tag, size_t width)
{
    ValueArray *agenda = &journals->agenda;
    size_t at = agenda->count;
    if (!array_reserve(agenda, at + 1 + width))
        return NULL;
    agenda->count = at + 1 + width;
    journal_prefetch_write(agenda->items + at);
    agenda->items[at].i = due;
    Entry *entry = (Entry *)(agenda->items + at + 1);
    entry->head = entry_head(tag, due);
    return entry;
}

/* Ends the effects of one cause. */
void journals_mark_all(Journals *journals);

ALWAYS_INLINE void journals_mark(Journals *journals)
{
    journal_prefetch_write(journals->next_mark);
    if (journals->marked_count == 1 && !journals->marked_log)
        *journals->next_mark++ = *journals->marked_lengths[0];
    else
        journals_mark_all(journals);
}

/* A stretch of a journal. Every item is a whole number of words. */
typedef struct Span {
    Value *words;
    size_t count;
} Span;

/* Where a lane keeps one of its journals. */
typedef struct JournalPlace {
    Value *words;
    size_t *length; /* in items */
    size_t item_words;
} JournalPlace;

JournalPlace journal_place(Lane *lane, Journals *journals, JournalKind kind);

/* The journals that code can add to, apart from the log's, as a bit for each kind. */
unsigned journals_of_operation(uint32_t op);
unsigned journals_of_routine(const Program *program, uint32_t routine);

struct Partition;
/* Applies effects to the run's own partition, and discards them. False if that fails the run. */
bool journal_apply(struct Partition *part, JournalKind kind, Span span);

/* For the kinds before JOURNAL_AGENDA, whose effects are only appended: makes room for so many
 * words, and gives the first. NULL when memory runs out. */
Value *journal_extend(Lane *lane, JournalKind kind, size_t words);

void journals_free(Journals *journals);

#endif
