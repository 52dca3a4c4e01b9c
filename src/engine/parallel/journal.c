#include "engine/parallel/journal.h"

#include "engine/partition.h"

#define WORDS_OF(type) (sizeof(type) / sizeof(Value))
#define PLACE_OF(array) place_of((array).items, &(array).count, sizeof(__typeof__(*(array).items)))

_Static_assert((sizeof(DeferredWrite) | sizeof(TallyRecord) | sizeof(IndexMove) | sizeof(LogRow)) %
                       sizeof(Value) ==
                   0,
               "a journal is copied by the word");

static JournalPlace place_of(void *items, size_t *length, size_t item_size)
{
    return (JournalPlace){items, length, item_size / sizeof(Value)};
}

JournalPlace journal_place(Lane *lane, Journals *journals, JournalKind kind)
{
    switch (kind) {
    case JOURNAL_OUTBOX: return PLACE_OF(lane->outbox);
    case JOURNAL_WRITES: return PLACE_OF(lane->writes);
    case JOURNAL_TERMS: return PLACE_OF(lane->stash);
    case JOURNAL_AGENDA: return PLACE_OF(journals->agenda);
    case JOURNAL_RECORDS: return PLACE_OF(journals->records);
    case JOURNAL_MOVES: return PLACE_OF(journals->moves);
    default: return PLACE_OF(journals->rows);
    }
}

void journals_mark_all(Journals *journals)
{
    if (UNLIKELY(journals->marked_log))
        world_flush_log(journals->marked_log);
    size_t *mark = journals->next_mark;
    for (uint32_t i = 0; i < journals->marked_count; i++)
        *mark++ = *journals->marked_lengths[i];
    journals->next_mark = mark;
}

unsigned journals_of_operation(uint32_t op)
{
    switch (op) {
    case OP_SEND_NOW: return 1U << JOURNAL_OUTBOX;
    case OP_SEND_LATER:
    case OP_SEND_JOINING: return 1U << JOURNAL_OUTBOX | 1U << JOURNAL_AGENDA;
    case OP_ARM:
    case OP_REARM:
    case OP_APPLY_WAKE: return 1U << JOURNAL_AGENDA;
    case OP_DEFER: return 1U << JOURNAL_WRITES;
    case OP_RECORD:
    case OP_RECORD_IN_GROUP: return 1U << JOURNAL_RECORDS;
    case OP_SET_STATE:
    case OP_SET_REFERENCE: return 1U << JOURNAL_MOVES;
    default: return 0;
    }
}

unsigned journals_of_routine(const Program *program, uint32_t routine)
{
    unsigned kinds = 0;
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++)
        kinds |= journals_of_operation(program->code[site].op);
    return program->effects[routine].least_delay > 0 ? kinds & ~(1U << JOURNAL_OUTBOX) : kinds;
}

Value *journal_extend(Lane *lane, JournalKind kind, size_t words)
{
    assert(kind < JOURNAL_AGENDA);
    if (kind != JOURNAL_WRITES) {
        ValueArray *array = kind == JOURNAL_OUTBOX ? &lane->outbox : &lane->stash;
        size_t at = array->count;
        if (!array_reserve(array, at + words))
            return NULL;
        array->count += words;
        return array->items + at;
    }
    size_t at = lane->writes.count, more = words / WORDS_OF(DeferredWrite);
    if (!array_reserve(&lane->writes, at + more))
        return NULL;
    lane->writes.count += more;
    return (Value *)(lane->writes.items + at);
}

/* A push changes neither the agenda's clock, nor its mode once that is the wheel. */
ALWAYS_INLINE bool push_entries(Agenda *agenda, Span span, size_t width)
{
    int64_t last = agenda->mode == AGENDA_WHEEL ? wheel_last_turn(agenda_now(agenda)) : -1;
    for (Value *due = span.words; due < span.words + span.count; due += 1 + width) {
        const Entry *entry = (const Entry *)(due + 1);
        Entry *pushed = LIKELY(due->i <= last)
                            ? wheel_push(&agenda->wheel, due->i, width)
                            : agenda_push(agenda, due->i, entry_tag(entry), width);
        if (UNLIKELY(!pushed))
            return false;
        entry_copy(pushed, entry, width);
        journal_discard(due);
    }
    return true;
}

/* A copy of a constant width is a few moves, and no loop. */
static bool apply_to_agenda(Partition *part, Span span)
{
    switch (part->spec.width) {
    case 2: return push_entries(&part->agenda, span, 2);
    case 3: return push_entries(&part->agenda, span, 3);
    case 4: return push_entries(&part->agenda, span, 4);
    default: return push_entries(&part->agenda, span, part->spec.width);
    }
}

static bool apply_to_tallies(Partition *part, const TallyRecord *records, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!tally_add(&part->tallies[records[i].tally], records[i].value))
            return false;
    return true;
}

static bool apply_to_log(Partition *part, LogRow *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        world_log_dated(&part->world, rows[i]);
        journal_discard(rows + i);
    }
    return true;
}

static bool apply(Partition *part, JournalKind kind, Span span)
{
    void *items = span.words;
    switch (kind) {
    case JOURNAL_AGENDA: return apply_to_agenda(part, span);
    case JOURNAL_RECORDS: return apply_to_tallies(part, items, span.count / WORDS_OF(TallyRecord));
    case JOURNAL_MOVES:
        return world_apply_moves(&part->world, items, span.count / WORDS_OF(IndexMove));
    default:
        assert(kind == JOURNAL_ROWS);
        return apply_to_log(part, items, span.count / WORDS_OF(LogRow));
    }
}

bool journal_apply(Partition *part, JournalKind kind, Span span)
{
    return span.count == 0 || apply(part, kind, span) || lane_out_of_memory(&part->lane);
}

void journals_free(Journals *journals)
{
    array_free(&journals->agenda);
    array_free(&journals->records);
    array_free(&journals->moves);
    array_free(&journals->rows);
}
