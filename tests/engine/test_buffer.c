/* The sorts of pairs, against the C library's. */
#include "engine/buffer.h"
#include "support/suite.h"

typedef struct Numbered {
    int64_t key, number;
} Numbered;

static int compare_numbered(const void *first, const void *second)
{
    const Numbered *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

enum { HASHES, FEW_HASHES, CROWDED, FALLING, EXTREMES, KINDS };

static int64_t make_key(int kind, uint64_t hash, int64_t number)
{
    switch (kind) {
    case HASHES: return (int64_t)hash;
    case FEW_HASHES: return (int64_t)stream_mix(hash % 5);
    case CROWDED: return (int64_t)(hash % 1000);
    case FALLING: return -number / 2;
    default: return hash % 2 ? INT64_MAX : INT64_MIN;
    }
}

static void check_sort(int kind, size_t count, bool is_hashed)
{
    Numbered *expected = calloc(count + 1, sizeof *expected);
    ValueArray pairs = {0};
    for (int64_t i = 0; i < (int64_t)count; i++) {
        expected[i] = (Numbered){make_key(kind, stream_mix(count * 7919 + (uint64_t)i), i), i};
        ck_assert(array_push(&pairs, (Value){expected[i].key}) && array_push(&pairs, (Value){i}));
    }
    qsort(expected, count, sizeof *expected, compare_numbered);
    ck_assert(is_hashed ? buffer_sort_hashed_pairs(&pairs) : buffer_sort_pairs(&pairs, false));
    ck_assert_uint_eq(pairs.count, count);
    size_t same = 0;
    while (same < count && pairs.items[same].i == expected[same].number)
        same++;
    ck_assert_uint_eq(same, count);
    array_free(&pairs);
    free(expected);
}

START_TEST(pairs_are_sorted_by_key_and_equal_keys_keep_their_order)
{
    for (size_t count = 0; count < 3000; count += 1 + count / 4) {
        check_sort(_i, count, false);
        check_sort(_i, count, true);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pairs_are_sorted_by_key_and_equal_keys_keep_their_order, 0, KINDS);
}
