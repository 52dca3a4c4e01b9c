/* The B+ tree against a count over a plain array, and its height as a queue comes and goes. */
#include "queue/btree.h"

#include "numeric/stream.h"
#include "support/suite.h"

enum { MEMBERS = 1500, OPERATIONS = 12000, MANY = 100000 };

typedef struct Member {
    BTreeKey key;
    bool is_in;
} Member;

static Member members[MEMBERS];

static uint32_t count_before(BTreeKey key)
{
    uint32_t count = 0;
    for (const Member *other = members; other < members + MEMBERS; other++)
        count += other->is_in &&
                 (other->key.priority == key.priority ? other->key.arrival < key.arrival
                                                      : other->key.priority < key.priority);
    return count;
}

/* Stretches of arrivals alternate with stretches of departures, so the tree grows and empties. */
START_TEST(each_member_is_at_the_position_that_its_key_gives)
{
    static const uint64_t PRIORITIES[] = {1, 3, 1000000};
    BTree tree = {0};
    BTreeMemory memory = {0};
    Stream stream = stream_for(1, 0);
    uint32_t size = 0;
    for (int64_t arrival = 0; arrival < OPERATIONS; arrival++) {
        bool is_emptying = arrival / MEMBERS % 4 == 3;
        Member *member = &members[is_emptying ? (uint64_t)arrival * 7 % MEMBERS
                                              : stream_below(&stream, MEMBERS)];
        if (member->is_in) {
            ck_assert_ptr_eq(btree_at(&tree, count_before(member->key)), member);
            btree_remove(&tree, &memory, member->key);
            member->is_in = false;
            size--;
        } else if (!is_emptying) {
            *member = (Member){{(double)stream_below(&stream, PRIORITIES[_i]), arrival}, true};
            ck_assert(btree_insert(&tree, &memory, member->key, member));
            size++;
        }
        ck_assert_uint_eq(tree.size, size);
    }
    ck_assert_ptr_null(tree.root);
    arena_free(&memory.arena);
}
END_TEST

/* Nodes that split in half have at least 8 children, and 8^6 is above MANY. */
START_TEST(the_height_follows_the_length_of_a_first_come_queue)
{
    BTree tree = {0};
    BTreeMemory memory = {0};
    bool inserted = true;
    for (int64_t arrival = 0; arrival < MANY; arrival++)
        inserted &= btree_insert(&tree, &memory, (BTreeKey){0, arrival}, NULL);
    ck_assert(inserted);
    ck_assert_uint_lt(tree.height, 6);
    for (int64_t arrival = 0; arrival < MANY - 4; arrival++)
        btree_remove(&tree, &memory, (BTreeKey){0, arrival});
    ck_assert_uint_eq(tree.height, 0);
    arena_free(&memory.arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_member_is_at_the_position_that_its_key_gives, 0, 3);
    tcase_add_test(tests, the_height_follows_the_length_of_a_first_come_queue);
}
