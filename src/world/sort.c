/* Rows in order of id, in time that follows their number: by a bitmap if they are dense, by
 * insertion or by rank if they are few, and otherwise by radix. */
#include <string.h>

#include "base/cpu.h"
#include "world/world.h"

enum { FEW = 32, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(uint64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift)
{
    uint32_t starts[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % DIGITS]++;
    for (uint32_t digit = 0, total = 0; digit < DIGITS; digit++) {
        uint32_t size = starts[digit];
        starts[digit] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
}

/* `keys` has room for twice `count`; the result lies in either half. */
static const uint64_t *radix_sort(uint64_t *keys, size_t count)
{
    uint64_t differing = 0, *spare = keys + count;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= keys[i] ^ keys[0];
        sorted &= keys[i - 1] <= keys[i];
    }
    for (int shift = HANDLE_ROW_BITS; !sorted && shift < 64 && differing >> shift;
         shift += DIGIT_BITS) {
        sort_by_digit(keys, spare, count, shift);
        uint64_t *filled = spare;
        spare = keys;
        keys = filled;
    }
    return keys;
}

static const uint64_t *mark_rows(SortScratch *scratch, size_t words, const uint32_t *rows,
                                 size_t count)
{
    if (!array_reserve(scratch, words))
        return NULL;
    uint64_t *bits = memset(scratch->items, 0, words * sizeof *bits);
    for (size_t i = 0; i < count; i++)
        bits[rows[i] / 64] |= UINT64_C(1) << rows[i] % 64;
    return bits;
}

/* This needs a machine that is never dropped, in which rows and ids are the same. */
static size_t list_by_row(const uint64_t *bits, size_t words, uint32_t *rows)
{
    size_t kept = 0;
    for (size_t word = 0; word < words; word++)
        for (uint64_t left = bits[word]; left != 0; left &= left - 1)
            rows[kept++] = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(left);
    return kept;
}

/* No CPU could predict which entries are wanted, so each is stored, and then counted or not. */
static size_t list_by_id(const EntityTable *table, const uint64_t *bits, uint32_t *rows,
                         size_t most)
{
    size_t kept = 0;
    for (size_t at = table->id_index.start; at < table->id_index.count && kept < most; at++) {
        Handle who = table->id_index.items[at];
        uint32_t row = rows[kept] = handle_row(who);
        kept += (bits[row / 64] >> row % 64) & (table->handles[row] == who);
    }
    return kept;
}

bool world_sort_rows(const World *world, SortScratch *scratch, uint32_t machine, uint32_t *rows,
                     size_t *count)
{
    const EntityTable *table = &world->tables[machine];
    size_t given = *count, words = table->rows / 64 + 1;
    bool can_drop = world_can_drop(&world->layout, machine);
    if (words <= given && (!can_drop || (given > FEW && table->count <= 3 * given))) {
        const uint64_t *bits = mark_rows(scratch, words, rows, given);
        if (bits)
            *count =
                can_drop ? list_by_id(table, bits, rows, given) : list_by_row(bits, words, rows);
        return bits != NULL;
    }
    if (!array_reserve(scratch, 2 * given))
        return false;
    uint64_t *keys = scratch->items;
    for (size_t i = 0; i < given; i++) {
        int64_t id = handle_id(world_handle(world, &world->layout, machine, rows[i]));
        keys[i] = (uint64_t)id << HANDLE_ROW_BITS | rows[i];
    }
    const uint64_t *sorted = keys;
    if (given <= FEW)
        insertion_sort(keys, given);
    else
        sorted = radix_sort(keys, given);
    size_t kept = 0;
    for (size_t i = 0; i < given; i++)
        if (i == 0 || sorted[i] != sorted[i - 1])
            rows[kept++] = sorted[i] & MAX_ROWS;
    *count = kept;
    return true;
}

enum { RANKED_TOGETHER = 16, MOST_RANKED = 128, MOST_RANKED_IF_DENSE = 48 };

/* Each row goes straight to its place, which is the number of keys below its own. That takes
 * count^2 comparisons, but the C compiler makes vectors of them, and none is a branch. The keys are
 * padded to a multiple of RANKED_TOGETHER. */
ALWAYS_INLINE void sort_by_rank(const int32_t *keys, const uint32_t *unsorted, uint32_t *rows,
                                size_t count)
{
    int32_t places[MOST_RANKED];
    for (size_t first = 0; first < count; first += RANKED_TOGETHER) {
        int32_t ranks[RANKED_TOGETHER] = {0};
        for (size_t i = 0; i < count; i++)
#pragma GCC unroll 1
            for (size_t lane = 0; lane < RANKED_TOGETHER; lane++)
                ranks[lane] += keys[i] < keys[first + lane];
        memcpy(places + first, ranks, sizeof ranks);
    }
    for (size_t i = 0; i < count; i++)
        rows[places[i]] = unsorted[i];
}

WITH_AVX2 static void sort_by_rank_with_avx2(const int32_t *keys, const uint32_t *unsorted,
                                             uint32_t *rows, size_t count)
{
    sort_by_rank(keys, unsorted, rows, count);
}

bool world_sort_distinct_rows(const World *world, SortScratch *scratch, uint32_t machine,
                              RowList *rows)
{
    const EntityTable *table = &world->tables[machine];
    size_t count = rows->count;
    bool can_drop = world_can_drop(&world->layout, machine);
    bool suits_bitmap = !can_drop && count > MOST_RANKED_IF_DENSE && table->rows / 64 < count;
    if (count < 2)
        return true;
    if (count > MOST_RANKED || suits_bitmap || table->next_id > INT32_MAX)
        return world_sort_rows(world, scratch, machine, rows->items, &rows->count);
    uint32_t unsorted[MOST_RANKED + RANKED_TOGETHER], ids[MOST_RANKED + RANKED_TOGETHER];
    uint32_t *keys = can_drop ? ids : unsorted;
    memcpy(unsorted, rows->items, count * sizeof *unsorted);
    for (size_t i = 0; can_drop && i < count; i++)
        ids[i] = (uint32_t)handle_id(table->handles[unsorted[i]]);
    memset(keys + count, 0, RANKED_TOGETHER * sizeof *keys);
    if (cpu_has_avx2())
        sort_by_rank_with_avx2((int32_t *)keys, unsorted, rows->items, count);
    else
        sort_by_rank((int32_t *)keys, unsorted, rows->items, count);
    return true;
}
