/* Lists of neighbours made on any number of lanes, against a matrix of the same edges. */
#include "support/suite.h"
#include "threads/thread_team.h"
#include "world/topology_kinds.h"

enum { MOST_ENTITIES = 40, MOST_EDGES = 400 };

typedef struct RandomEdges {
    uint32_t entities, count;
    Edge edges[MOST_EDGES];
    bool joined[MOST_ENTITIES][MOST_ENTITIES];
} RandomEdges;

/* With loops and repeats, and often fewer entities than lanes. */
static RandomEdges draw_edges(uint64_t seed)
{
    Stream stream = stream_for(seed, 0);
    RandomEdges drawn = {.entities = (uint32_t)stream_below(&stream, seed % 2 ? 5 : MOST_ENTITIES)};
    if (drawn.entities > 0)
        drawn.count = (uint32_t)stream_below(&stream, seed % 3 ? MOST_EDGES : 4);
    for (uint32_t i = 0; i < drawn.count; i++) {
        uint32_t source = (uint32_t)stream_below(&stream, drawn.entities);
        uint32_t target = (uint32_t)stream_below(&stream, drawn.entities);
        drawn.edges[i] = (Edge){source, target};
        drawn.joined[source][target] = drawn.joined[target][source] = source != target;
    }
    return drawn;
}

static bool lists_agree(const Adjacency *lists, const RandomEdges *drawn)
{
    uint64_t at = 0;
    bool agree = lists->starts[0] == 0;
    for (uint32_t id = 0; agree && id < drawn->entities; id++) {
        for (uint32_t other = 0; other < drawn->entities; other++)
            agree &= !drawn->joined[id][other] || lists->ids[at++] == other;
        agree &= lists->starts[id + 1] == at;
    }
    return agree;
}

START_TEST(each_entity_lists_those_that_an_edge_joins_it_to)
{
    static const uint32_t LANES[] = {0, 2, 3, 7};
    ThreadTeam threads = {0};
    thread_team_resize(&threads, LANES[_i]);
    for (uint64_t seed = 0; seed < 200; seed++) {
        RandomEdges drawn = draw_edges(seed);
        Adjacency lists = {0};
        ck_assert(adjacency_from_edges(drawn.edges, drawn.count, drawn.entities,
                                       LANES[_i] > 0 ? &threads.team : NULL, &lists));
        ck_assert_msg(lists_agree(&lists, &drawn), "seed %d", (int)seed);
        adjacency_free(&lists);
    }
    thread_team_resize(&threads, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_entity_lists_those_that_an_edge_joins_it_to, 0, 4);
}
