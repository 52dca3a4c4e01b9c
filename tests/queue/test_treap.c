/* The treap against a count over a plain array, and its depth under keys that come in order. */
#include "queue/treap.h"

#include "numeric/stream.h"
#include "support/suite.h"

enum { NODES = 200, OPERATIONS = 5000, MANY = 100000 };

static uint32_t count_before(const TreapNode *nodes, const TreapNode *node)
{
    uint32_t count = 0;
    for (const TreapNode *other = nodes; other < nodes + NODES; other++)
        count += other->size > 0 && (other->key.priority == node->key.priority
                                         ? other->key.arrival < node->key.arrival
                                         : other->key.priority < node->key.priority);
    return count;
}

START_TEST(each_member_is_at_the_position_that_its_key_gives)
{
    static TreapNode nodes[NODES];
    TreapNode *root = NULL;
    Stream stream = stream_for(1, 0);
    uint32_t size = 0;
    for (int64_t arrival = 0; arrival < OPERATIONS; arrival++) {
        TreapNode *node = &nodes[stream_below(&stream, NODES)];
        if (node->size > 0) {
            ck_assert_ptr_eq(treap_at(root, count_before(nodes, node)), node);
            treap_remove(&root, node);
            size--;
        } else {
            treap_insert(&root, node, (TreapKey){(double)stream_below(&stream, 5), arrival});
            size++;
        }
        ck_assert_uint_eq(treap_size(root), size);
        ck_assert(size == 0 || count_before(nodes, treap_first(root)) == 0);
    }
}
END_TEST

static int height(const TreapNode *tree)
{
    if (!tree)
        return 0;
    int left = height(tree->left), right = height(tree->right);
    return 1 + (left > right ? left : right);
}

/* A random search tree of this size is about 40 high. */
START_TEST(a_first_come_queue_stays_balanced)
{
    static TreapNode nodes[MANY];
    TreapNode *root = NULL;
    for (int64_t arrival = 0; arrival < MANY; arrival++)
        treap_insert(&root, &nodes[arrival], (TreapKey){0, arrival});
    ck_assert_int_lt(height(root), 55);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_member_is_at_the_position_that_its_key_gives);
    tcase_add_test(tests, a_first_come_queue_stays_balanced);
}
