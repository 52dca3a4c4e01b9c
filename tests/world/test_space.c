/* `near` and `nearest` against brute force, while entities come, go, move and change state. */
#include "base/cpu.h"
#include "numeric/stream.h"
#include "support/suite.h"
#include "world/lifecycle.h"
#include "world/space.h"

enum { STATES = 2, PATTERNS = 5 };

typedef struct Trial {
    Field fields[SPACE_MAX_DIMENSIONS];
    Machine machine;
    World *world;
    SpaceShape shape;
    Stream stream;
    int pattern;
    RowList rows;
    SortScratch scratch;
} Trial;

static const State STATE_LIST[STATES] = {0};

static double draw(Trial *trial)
{
    return stream_unit(&trial->stream);
}

static double draw_coordinate(Trial *trial, uint32_t axis)
{
    double size = trial->shape.size[axis], share = draw(trial);
    switch (trial->pattern) {
    case 1: return size * floor(share * 5) / 4; /* on edges, and on each other */
    case 2: return draw(trial) < 0.05 ? size * share : size * 1e-6 * (share - 0.5); /* a corner */
    case 3: return size * (0.5 + 1e-11 * share);           /* closer than the index can tell */
    case 4: return size * (0.3 + (share < 0.001) * 1e-12); /* nearly all at one place */
    default: return size * share;
    }
}

static void move(Trial *trial, Handle who, uint32_t axis, double to)
{
    world_set(trial->world, axis, who, (Value){.f = space_fit(&trial->shape, axis, to)});
    space_note_move(trial->world, axis, handle_row(who));
}

static double coordinate(const Trial *trial, Handle who, uint32_t axis)
{
    return trial->world->columns[axis].values[handle_row(who)].f;
}

static void add_entity(Trial *trial)
{
    Handle who = world_create(trial->world, &trial->world->layout, 0);
    for (uint32_t axis = 0; axis < trial->shape.dimensions; axis++)
        move(trial, who, axis, draw_coordinate(trial, axis));
    ck_assert(world_admit(trial->world, &trial->world->layout, 0, who));
}

static Handle draw_entity(Trial *trial)
{
    const EntityTable *table = &trial->world->tables[0];
    for (;;) {
        Handle who = table->handles[stream_below(&trial->stream, table->rows)];
        if (who != HANDLE_NONE)
            return who;
    }
}

static void change_something(Trial *trial, bool growing)
{
    World *world = trial->world;
    uint32_t axis = (uint32_t)stream_below(&trial->stream, trial->shape.dimensions);
    double choice = draw(trial);
    if (world->tables[0].count < 2 || choice < (growing ? 0.4 : 0.1)) {
        add_entity(trial);
        return;
    }
    Handle who = draw_entity(trial);
    if (choice < 0.5)
        world_drop(world, &world->layout, 0, who);
    else if (choice < 0.6)
        world_set_state(world, &world->layout, 0, who, draw(trial) < 0.2);
    else if (choice < 0.8)
        move(trial, who, axis, draw_coordinate(trial, axis));
    else if (trial->pattern < 3)
        move(trial, who, axis, coordinate(trial, who, axis) * (1 + (draw(trial) - 0.5) / 50));
}

static double distance(const Trial *trial, Handle one, Handle other)
{
    double sum = 0;
    for (uint32_t axis = 0; axis < trial->shape.dimensions; axis++) {
        double way = fabs(coordinate(trial, one, axis) - coordinate(trial, other, axis));
        way = trial->shape.wraps ? fmin(way, trial->shape.size[axis] - way) : way;
        sum += way * way;
    }
    return sqrt(sum);
}

/* The distance to some entity, or just short of it, is the hardest radius to get right. */
static double draw_radius(Trial *trial, Handle centre)
{
    double exact = distance(trial, centre, draw_entity(trial));
    const double radii[] = {0, exact, nextafter(exact, 0), exact * draw(trial) / 8, 1e4, INFINITY};
    return radii[stream_below(&trial->stream, LENGTH_OF(radii))];
}

static void assert_searches_agree(Trial *trial, uint16_t state)
{
    World *world = trial->world;
    SpaceSearch search = {{0, state, 0}};
    Handle centre = draw_entity(trial), nearest, closest = HANDLE_NONE;
    double radius = draw_radius(trial, centre), least = INFINITY;
    ck_assert(space_nearest(world, search, handle_row(centre), &nearest) &&
              space_near(world, search, handle_row(centre), radius, &trial->rows, &trial->scratch));
    size_t found = 0;
    int64_t at = 0;
    for (Handle who; (who = world_next_entity(world, &world->layout, 0, &at)) != HANDLE_NONE;) {
        if (who == centre ||
            (state != ANY_STATE && world->tables[0].state[handle_row(who)] != state))
            continue;
        double apart = distance(trial, centre, who);
        closest = apart < least ? who : closest;
        least = fmin(apart, least);
        if (apart <= radius &&
            (found == trial->rows.count || trial->rows.items[found++] != handle_row(who)))
            ck_abort_msg("near misses %ld, at %a of %a", handle_id(who), apart, radius);
    }
    ck_assert(found == trial->rows.count && nearest == closest);
}

static void start_trial(Trial *trial, int number)
{
    uint32_t dimensions = 1 + (uint32_t)number % SPACE_MAX_DIMENSIONS;
    *trial = (Trial){.machine = {.space = 1,
                                 .state_count = STATES,
                                 .field_count = dimensions,
                                 .droppable = true,
                                 .lists_states = true},
                     .shape = {dimensions, number / SPACE_MAX_DIMENSIONS % 2, {150, 0.7, 33}},
                     .stream = stream_for(15, (uint64_t)number),
                     .pattern = number / (2 * SPACE_MAX_DIMENSIONS)};
    for (uint32_t axis = 0; axis < dimensions; axis++)
        trial->fields[axis] = (Field){.type.kind = TYPE_FLOAT, .axis = axis + 1};
    Schema schema = {.machines = &trial->machine,
                     .machine_count = 1,
                     .states = STATE_LIST,
                     .state_count = STATES,
                     .fields = trial->fields,
                     .field_count = dimensions};
    trial->world = world_new(&schema, 0);
    ck_assert(trial->world && world_place(trial->world, 0, &trial->shape));
}

/* The population rises to about 1,500 and falls again, so leaves split and merge, and each index is
 * outgrown in both directions. The two forms of the scan take turns. */
START_TEST(searches_agree_with_brute_force)
{
    Trial trial;
    start_trial(&trial, _i);
    for (int change = 0; change < 10000; change++) {
        change_something(&trial, change < 5000);
        SpatialIndex *index = trial.world->tables[0].placement->all;
        if (index)
            index->uses_avx2 = cpu_has_avx2() && change % 50 == 0;
        if (change % 25 == 0)
            assert_searches_agree(&trial, change % 75 == 0 ? (uint16_t)(change % 2) : ANY_STATE);
    }
    world_free(trial.world);
    array_free(&trial.rows);
    array_free(&trial.scratch);
}

START_TEST(a_coordinate_is_wrapped_or_held)
{
    const SpaceShape torus = {1, true, {10}}, box = {1, false, {10}};
    const double CASES[][3] = {{3, 3, 3},   {10, 0, 10},     {-0.0, 0, 0},    {-1e-20, 0, 0},
                               {-20, 0, 0}, {-12.5, 7.5, 0}, {1e6 + 1, 1, 10}};
    for (size_t i = 0; i < LENGTH_OF(CASES); i++) {
        Value wrapped = {.f = space_fit(&torus, 0, CASES[i][0])},
              held = {.f = space_fit(&box, 0, CASES[i][0])};
        ck_assert_int_eq(wrapped.i, ((Value){.f = CASES[i][1]}).i);
        ck_assert_int_eq(held.i, ((Value){.f = CASES[i][2]}).i);
    }
    ck_assert(isnan(space_fit(&torus, 0, INFINITY)) && isnan(space_fit(&box, 0, NAN)));
    ck_assert(space_fit(&box, 0, INFINITY) == 10);
}

void add_tests(TCase *tests)
{
    add_sampled_loop_test(tests, searches_agree_with_brute_force,
                          2 * SPACE_MAX_DIMENSIONS * PATTERNS);
    tcase_add_test(tests, a_coordinate_is_wrapped_or_held);
}
