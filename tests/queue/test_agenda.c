/* The wheel against the heap, and both against what a queue must do. */
#include "numeric/stream.h"
#include "queue/agenda.h"
#include "support/suite.h"

/* Two agendas given the same entries. An entry's target is its number, and its word its turn. */
typedef struct Pair {
    Agenda wheel, heap;
    size_t width;
    int64_t now, pushed, held, most;
    Stream stream;
    int64_t placed[WHEEL_TIERS + 1]; /* by tier, then the overflow */
} Pair;

static void push(Pair *pair, int64_t due)
{
    Agenda *both[] = {&pair->wheel, &pair->heap};
    int64_t now = pair->wheel.wheel.now;
    pair->placed[wheel_reaches(now, due) ? wheel_slot_for(now, due) / WHEEL_TIER_SLOTS
                                         : WHEEL_TIERS]++;
    for (size_t i = 0; i < 2; i++) {
        Entry *entry = agenda_push(both[i], due, (uint32_t)pair->pushed * 7919, pair->width);
        if (!entry)
            ck_abort_msg("out of memory");
        entry->target = pair->pushed;
        for (size_t word = ENTRY_MIN_WIDTH; word < pair->width; word++)
            entry->words[word - ENTRY_MIN_WIDTH].i = due;
    }
    pair->pushed++;
    pair->held++;
}

/* Half lie within two turns of a boundary of some tier, or of the overflow. */
static int64_t random_due(Pair *pair)
{
    int64_t span = INT64_C(1) << 8 * (1 + stream_below(&pair->stream, 5));
    if (stream_below(&pair->stream, 2))
        return pair->now + 1 + (int64_t)stream_below(&pair->stream, (uint64_t)span);
    int64_t due = (pair->now / span + 1) * span - 2 + (int64_t)stream_below(&pair->stream, 5);
    return due > pair->now ? due : pair->now + 1;
}

/* Takes a turn's entries, which must be whole and in order, and gives a hash of their numbers. */
static uint64_t take_turn(Pair *pair, Agenda *agenda, int64_t due, int64_t *count)
{
    uint64_t hash = 0;
    int64_t previous = -1;
    *count = 0;
    for (bool more = true; more;) {
        EntrySpan span;
        more = agenda_take(agenda, pair->width, &span);
        for (const Entry *entry = span.first; entry != span.end;
             entry = entry_after(entry, 1, pair->width)) {
            if (entry->target <= previous || entry_tag(entry) != (uint32_t)entry->target * 7919 ||
                (pair->width > ENTRY_MIN_WIDTH &&
                 entry->words[pair->width - ENTRY_MIN_WIDTH - 1].i != due))
                ck_abort_msg("entry %ld is wrong at turn %ld", entry->target, due);
            previous = entry->target;
            hash = hash * 1000003 + (uint64_t)entry->target;
            ++*count;
        }
    }
    return hash;
}

static bool advance(Pair *pair, int64_t limit)
{
    int64_t count, heap_count;
    SeekResult found = agenda_seek(&pair->wheel, limit, pair->width);
    if (found != agenda_seek(&pair->heap, limit, pair->width))
        ck_abort_msg("only one finds a turn up to %ld", limit);
    if (found != SEEK_FOUND) {
        pair->now = limit;
        return false;
    }
    int64_t due = agenda_now(&pair->wheel), heap_due = agenda_now(&pair->heap);
    if (due != heap_due || due <= pair->now || due > limit ||
        take_turn(pair, &pair->wheel, due, &count) !=
            take_turn(pair, &pair->heap, due, &heap_count))
        ck_abort_msg("the wheel differs at turn %ld from the heap at %ld", due, heap_due);
    pair->held -= count;
    pair->now = due;
    return true;
}

static bool is_kept(void *removed, int64_t due, const Entry *entry)
{
    bool kept = (entry->target + due) % 3 != 0;
    *(int64_t *)removed += !kept;
    return kept;
}

static void filter(Pair *pair)
{
    int64_t removed = 0, heap_removed = 0;
    agenda_filter(&pair->wheel, pair->width, is_kept, &removed);
    agenda_filter(&pair->heap, pair->width, is_kept, &heap_removed);
    ck_assert_int_eq(removed, heap_removed);
    pair->held -= removed;
}

static void act_at_random(Pair *pair)
{
    uint64_t choice = stream_below(&pair->stream, 1000);
    int64_t due = random_due(pair);

    if (choice < 500 && pair->held < pair->most)
        for (uint64_t copies = choice < 10 && pair->most > SMALL_QUEUE_ENTRIES ? 30 * choice : 1;
             copies > 0; copies--)
            push(pair, due);
    else if (choice < 997)
        advance(pair, due);
    else
        filter(pair);
}

static const size_t WIDTHS[] = {ENTRY_MIN_WIDTH, 3, 4, SMALL_QUEUE_MAX_WIDTH,
                                SMALL_QUEUE_MAX_WIDTH + 1};

START_TEST(the_wheel_gives_what_the_heap_gives)
{
    Pair pair = {.heap.mode = AGENDA_HEAP,
                 .most = _i % 4 ? INT64_MAX : SMALL_QUEUE_ENTRIES,
                 .width = WIDTHS[_i % LENGTH_OF(WIDTHS)],
                 .stream = stream_for(2024, (uint64_t)_i)};
    for (int action = 0; action < 50000; action++)
        act_at_random(&pair);
    while (advance(&pair, INT64_MAX))
        continue;
    ck_assert_int_eq(pair.held, 0);
    for (size_t tier = 0; tier < LENGTH_OF(pair.placed); tier++)
        ck_assert_int_gt(pair.placed[tier], 100);
    agenda_free(&pair.wheel);
    agenda_free(&pair.heap);
}
END_TEST

START_TEST(a_slot_is_the_highest_byte_that_differs)
{
    ck_assert_uint_eq(wheel_slot_for(0x1200, 0x12FF), 0xFF);
    ck_assert_uint_eq(wheel_slot_for(0x12FF, 0x1300), 256 + 0x13);
    ck_assert_uint_eq(wheel_slot_for(0xFFFF, 0x10000), 512 + 1);
    ck_assert_uint_eq(wheel_slot_for(0, 0xFFFFFFFF), 768 + 0xFF);
    ck_assert(!wheel_reaches(0xFFFFFFFF, 0x100000000));
}
END_TEST

START_TEST(a_small_queue_makes_way_for_a_turn_that_its_keys_cannot_hold)
{
    Pair pair = {.heap.mode = AGENDA_HEAP, .width = ENTRY_MIN_WIDTH};
    for (int64_t due = SMALL_QUEUE_END - 2; due <= SMALL_QUEUE_END - 2 + _i; due++)
        push(&pair, due);
    while (advance(&pair, INT64_MAX))
        continue;
    ck_assert_int_eq(pair.held, 0);
    agenda_free(&pair.wheel);
    agenda_free(&pair.heap);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_small_queue_makes_way_for_a_turn_that_its_keys_cannot_hold, 0, 4);
    add_sampled_loop_test(tests, the_wheel_gives_what_the_heap_gives, 4 * LENGTH_OF(WIDTHS));
    tcase_add_test(tests, a_slot_is_the_highest_byte_that_differs);
}
