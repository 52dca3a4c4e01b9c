/* Inverses against plain arrays, while their lengths rise and fall past the most that a head holds
 * and the least that gets an index. */
#include <string.h>

#include "numeric/stream.h"
#include "support/suite.h"
#include "world/lifecycle.h"

enum { ENTITIES = 150, OWNERS = 3, CHANGES_A_ROUND = 500 };

static const Machine MACHINE = {.state_count = 1, .field_count = 1};
static const State STATE = {0};
static const Field FIELD = {.type.kind = TYPE_ENTITY, .kind = FIELD_INVERTED};
static const Schema SCHEMA = {.machines = &MACHINE,
                              .machine_count = 1,
                              .states = &STATE,
                              .state_count = 1,
                              .fields = &FIELD,
                              .field_count = 1};

typedef struct PlainInverse {
    uint32_t length, rows[ENTITIES];
} PlainInverse;

static void remove_from(PlainInverse *plain, uint32_t row)
{
    uint32_t at = 0;
    while (plain->rows[at] != row)
        at++;
    memmove(plain->rows + at, plain->rows + at + 1, (--plain->length - at) * sizeof row);
}

static void point_at(World *world, PlainInverse *plain, uint32_t row, Handle owner)
{
    Handle former = world->columns[0].values[row].i;
    world_set(world, 0, row, (Value){owner});
    if (former == owner)
        return;
    if (former != HANDLE_NONE)
        remove_from(&plain[former], row);
    if (owner != HANDLE_NONE)
        plain[owner].rows[plain[owner].length++] = row;
}

static bool agrees(World *world, uint32_t owner, const PlainInverse *plain)
{
    const Column *column = &world->columns[0];
    InverseWalk walk = inverse_walk(column, owner);
    bool same = inverse_length(column, owner) == plain->length;
    for (uint32_t at = 0; same && at < plain->length; at++)
        same = inverse_walk_has_next(walk) && inverse_walk_next(column, &walk) == plain->rows[at] &&
               world_referrer_at(world, 0, owner, at) == plain->rows[at];
    return same && !inverse_walk_has_next(walk);
}

/* In each round most entities flock to one owner, and so leave the others. */
START_TEST(an_inverse_keeps_its_members_in_the_order_in_which_they_came)
{
    World *world = world_new(&SCHEMA, 0);
    for (int i = 0; i < ENTITIES; i++)
        ck_assert(world_admit(world, &world->layout, 0, world_create(world, &world->layout, 0)));
    PlainInverse plain[OWNERS] = {0};
    Stream stream = stream_for(7, 0);
    for (int change = 0; change < 3 * OWNERS * CHANGES_A_ROUND; change++) {
        Handle favourite = change / CHANGES_A_ROUND % OWNERS;
        Handle any = (Handle)stream_below(&stream, OWNERS + 1) + HANDLE_NONE;
        Handle owner = stream_unit(&stream) < 0.9 ? favourite : any;
        point_at(world, plain, (uint32_t)stream_below(&stream, ENTITIES), owner);
        for (uint32_t i = 0; i < OWNERS; i++)
            if (!agrees(world, i, &plain[i]))
                ck_abort_msg("the inverse of %u is wrong after change %d", i, change);
    }
    ck_assert_ptr_nonnull(world->columns[0].ranks);
    world_check(world);
    world_free(world);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_inverse_keeps_its_members_in_the_order_in_which_they_came);
}
