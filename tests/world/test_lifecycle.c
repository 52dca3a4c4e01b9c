/* Births and deaths at random, against a plain array of who is alive. */
#include "numeric/stream.h"
#include "support/suite.h"
#include "world/lifecycle.h"

enum { IDS = 20000 };

static const Machine MACHINE = {.state_count = 1, .droppable = true, .lists_states = true};
static const State STATE = {0};
static const Schema SCHEMA = {
    .machines = &MACHINE, .machine_count = 1, .states = &STATE, .state_count = 1};

static void assert_agrees(World *world, const bool *alive, int64_t born)
{
    static uint32_t rows[2 * IDS];
    size_t count = world->members[0].count, at = 0;
    for (size_t i = 0; i < 2 * count; i++)
        rows[i] = world->members[0].items[i % count];
    count *= 2;
    SortScratch scratch = {0};
    ck_assert(world_sort_rows(world, &scratch, 0, rows, &count));
    array_free(&scratch);
    world_check(world);
    int64_t next = world_next_id(world, 0, 0);
    for (int64_t id = 0; id <= born; id++) {
        Handle who = world_find(world, 0, id);
        if ((who != HANDLE_NONE) != alive[id] ||
            (alive[id] && (next != id || rows[at++] != handle_row(who))))
            ck_abort_msg("the world is wrong about %ld", id);
        next = world_next_id(world, 0, id + 1);
    }
    const EntityTable *table = &world->tables[0];
    ck_assert_uint_eq(at, count);
    ck_assert_uint_eq(at, table->count);
    ck_assert_uint_le(table->id_index.count - table->id_index.start, 2 * at);
}

START_TEST(ids_are_found_walked_and_sorted_as_rows_are_used_again)
{
    static bool alive[IDS + 1];
    World *world = world_new(&SCHEMA, 0);
    Stream stream = stream_for(7, (uint64_t)_i);
    for (int64_t born = 0; born < IDS;) {
        bool growing = born / 2000 % 2 == 0;
        const StateMembers *members = &world->members[0];
        if (members->count == 0 || stream_unit(&stream) < (growing ? 0.7 : 0.4)) {
            ck_assert(
                world_admit(world, &world->layout, 0, world_create(world, &world->layout, 0)));
            alive[born++] = true;
        } else {
            Handle who =
                world->tables[0].handles[members->items[stream_below(&stream, members->count)]];
            alive[handle_id(who)] = false;
            ck_assert(world_drop(world, &world->layout, 0, who));
        }
        if (stream_below(&stream, 500) == 0)
            assert_agrees(world, alive, born);
    }
    ck_assert_uint_lt(world->tables[0].rows, IDS / 4);
    world_free(world);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ids_are_found_walked_and_sorted_as_rows_are_used_again, 0, 3);
}
