/* A set of links, grown to three levels and emptied again, against a plain array of flags. */
#include "numeric/stream.h"
#include "support/suite.h"
#include "world/link_set.h"

enum { KEYS = 40000, PHASES = 4 };

typedef enum Pattern { AT_RANDOM, RISING, FALLING, PATTERN_COUNT } Pattern;

static void assert_agrees(const LinkSet *set, uint32_t width, const bool *present)
{
    uint32_t position = 0;
    for (int64_t key = 0; key < KEYS; key++) {
        const Value *link = link_set_find(set, width, key);
        if ((link != NULL) != present[key] ||
            (link && (link != link_set_at(set, width, position++) || link[width - 1].i != key)))
            ck_abort_msg("the set is wrong about %ld", key);
    }
    ck_assert_uint_eq(set->count, position);
}

static void change(LinkSet *set, uint32_t width, bool *present, int64_t key, bool adds)
{
    if (!adds && link_set_remove(set, width, key) != present[key])
        ck_abort_msg("the removal of %ld is misreported", key);
    if (adds && !present[key]) {
        if (!link_set_insert(set, width, key))
            ck_abort_msg("out of memory");
        Value *last_word = &link_set_find(set, width, key)[width - 1];
        if (width > 1 && last_word->i != 0)
            ck_abort_msg("the field of %ld does not start at zero", key);
        last_word->i = key;
    }
    present[key] = adds;
}

START_TEST(keys_and_positions_agree_as_it_grows_and_shrinks)
{
    bool present[KEYS] = {false};
    Pattern pattern = _i % PATTERN_COUNT;
    uint32_t width = _i < PATTERN_COUNT ? 1 : 3, highest = 0;
    Stream stream = stream_for(11, (uint64_t)_i);
    LinkSet set = {0};
    for (int64_t step = 0; step < (int64_t)PHASES * KEYS; step++) {
        int64_t key = pattern == AT_RANDOM ? (int64_t)stream_below(&stream, KEYS)
                      : pattern == RISING  ? step % KEYS
                                           : KEYS - 1 - step % KEYS;
        bool growing = step / KEYS % 2 == 0;
        change(&set, width, present, key, stream_unit(&stream) < (growing ? 0.9 : 0.002));
        highest = set.height > highest ? set.height : highest;
        if (step % (KEYS / 2) == KEYS / 3)
            assert_agrees(&set, width, present);
    }
    for (int64_t key = 0; key < KEYS; key++)
        change(&set, width, present, key, false);
    assert_agrees(&set, width, present);
    ck_assert_uint_eq(highest, 2);
    ck_assert_uint_eq(set.height, 0);
    link_set_free(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, keys_and_positions_agree_as_it_grows_and_shrinks, 0,
                        2 * PATTERN_COUNT);
}
