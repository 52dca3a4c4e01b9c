/* Grids against their definition, and each network generator against its known properties. */
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "support/suite.h"
#include "world/topology.h"

static const Source SOURCE = {"model.yaml", "topology", 8};

#define KIND(name) (&(const Topology){.kind = TOPOLOGY_##name, .at = {&SOURCE, 1, 1}})

static int64_t degree_of(const Adjacency *graph, int64_t id)
{
    Neighbors neighbors = adjacency_of(graph, (uint32_t)id);
    return (int64_t)(neighbors.end - neighbors.first);
}

static bool joined(const Adjacency *graph, int64_t a, int64_t b)
{
    for (uint64_t i = graph->starts[a]; i < graph->starts[a + 1]; i++)
        if (graph->ids[i] == b)
            return true;
    return false;
}

static Adjacency build(const TopologyParams *shape, uint64_t seed)
{
    Error error;
    Adjacency graph;
    assert_ok(topology_check(shape, &error), &error);
    ck_assert(topology_build(shape, stream_for(seed, 0), NULL, &graph));
    return graph;
}

/* Also asserts what holds of every network: rising ids, no loop, and each edge both ways. */
static Adjacency build_network(TopologyParams shape, uint64_t seed)
{
    Adjacency graph = build(&shape, seed);
    bool sound = true;
    for (int64_t id = 0; id < shape.count; id++)
        for (uint64_t i = graph.starts[id]; i < graph.starts[id + 1]; i++)
            sound &= graph.ids[i] != id && joined(&graph, graph.ids[i], id) &&
                     (i == graph.starts[id] || graph.ids[i - 1] < graph.ids[i]);
    ck_assert(sound);
    return graph;
}

enum { MAX_SIDE = 5, MAX_CELLS = MAX_SIDE * MAX_SIDE };

static bool cell_is_as_defined(const TopologyParams *shape, const Adjacency *grid, int64_t id)
{
    int64_t radius = shape->radius, width = shape->width, height = shape->height;
    bool seen[20 * 19] = {false};
    seen[id] = true;
    Neighbors listed = adjacency_of(grid, (uint32_t)id);
    int64_t next = listed.first;
    for (int64_t dy = -radius; dy <= radius; dy++) {
        for (int64_t dx = -radius; dx <= radius; dx++) {
            int64_t x = id % width + dx, y = id / width + dy;
            int64_t cell = (y + radius * height) % height * width + (x + radius * width) % width;
            bool inside = shape->wrap || (x >= 0 && x < width && y >= 0 && y < height);
            bool near = !shape->topology->von_neumann || llabs(dx) + llabs(dy) <= radius;
            if (!inside || !near || seen[cell])
                continue;
            seen[cell] = true;
            if (next == listed.end || listed.origin + (int32_t)grid->ids[next++] != cell)
                return false;
        }
    }
    return next == listed.end;
}

START_TEST(every_small_grid_is_as_defined)
{
    Topology topology = {.kind = TOPOLOGY_GRID, .von_neumann = _i % 2};
    for (int64_t size = 0; size < MAX_CELLS; size++) {
        for (int64_t radius = 0; radius < 13; radius++) {
            TopologyParams shape = {&topology, .width = size % MAX_SIDE + 1,
                                    .height = size / MAX_SIDE + 1, .radius = radius,
                                    .wrap = _i / 2};
            Adjacency grid = build(&shape, 0);
            for (int64_t id = 0; id < shape.width * shape.height; id++)
                ck_assert(cell_is_as_defined(&shape, &grid, id));
            adjacency_free(&grid);
        }
    }
}

/* From a radius of 8 the cells no longer share their lists. */
START_TEST(a_grid_wider_than_its_neighbourhood_is_as_defined)
{
    Topology topology = {.kind = TOPOLOGY_GRID, .von_neumann = _i % 2};
    for (int64_t radius = 7; radius <= 8; radius++) {
        TopologyParams shape = {&topology, .width = 20, .height = 19, .radius = radius,
                                .wrap = _i / 2};
        Adjacency grid = build(&shape, 0);
        ck_assert((grid.shared != NULL) == (radius == 7));
        for (int64_t id = 0; id < shape.width * shape.height; id++)
            ck_assert(cell_is_as_defined(&shape, &grid, id));
        adjacency_free(&grid);
    }
}

static bool is_inside(int64_t place, int64_t size, int64_t radius)
{
    return place >= radius && place < size - radius;
}

static bool interior_is_as_defined(const TopologyParams *shape, const Adjacency *grid, int64_t id)
{
    int64_t radius = shape->radius, width = shape->width, height = shape->height;
    bool has_depth = shape->topology->has_depth;
    bool inside = is_inside(id % width, width, radius) &&
                  is_inside(id / width % height, height, radius) &&
                  (!has_depth || is_inside(id / width / height, shape->depth, radius));
    bool agrees = interior_has(&grid->interior, (uint64_t)id, has_depth) == inside;
    Neighbors listed = adjacency_of(grid, (uint32_t)id);
    for (int64_t at = 0, count = listed.end - listed.first; inside && at < count; at++)
        agrees &= grid->ids[at] == grid->ids[listed.first + at] &&
                  interior_offset(grid, count, at) == (int32_t)grid->ids[at];
    return agrees;
}

START_TEST(a_cell_in_the_interior_has_the_neighbours_that_are_listed)
{
    Topology topology = {.kind = TOPOLOGY_GRID, .von_neumann = _i % 2, .has_depth = _i / 4};
    for (int64_t size = 0; size < 2 * 9 * 7 * 6; size++) {
        TopologyParams shape = {&topology,
                                .radius = size % 2 + 1,
                                .width = size / 2 % 9 + 1,
                                .height = size / 18 % 7 + 1,
                                .depth = size / 126 + 1,
                                .wrap = _i / 2 % 2};
        Adjacency grid = build(&shape, 0);
        int64_t cells = shape.width * shape.height * (topology.has_depth ? shape.depth : 1);
        bool agrees = true;
        for (int64_t id = 0; id < cells; id++)
            agrees &= interior_is_as_defined(&shape, &grid, id);
        ck_assert(agrees);
        adjacency_free(&grid);
    }
}

START_TEST(a_huge_radius_costs_only_its_edges)
{
    Topology topology = {.kind = TOPOLOGY_GRID, .von_neumann = _i % 2};
    TopologyParams shape = {&topology, .width = 7, .height = 4, .radius = INT64_MAX,
                            .wrap = _i / 2};
    Adjacency grid = build(&shape, 0);
    for (int64_t id = 0; id < 28; id++)
        ck_assert_int_eq(degree_of(&grid, id), 27);
    adjacency_free(&grid);
}

START_TEST(a_ring_joins_those_within_half_the_degree)
{
    for (int64_t degree = 0; degree <= 12; degree += 2) {
        Adjacency ring = build_network((TopologyParams){KIND(RING), _i, .degree = degree}, 0);
        for (int a = 0; a < _i; a++)
            for (int b = 0; b < a; b++)
                ck_assert(joined(&ring, a, b) == (2 * fmin(a - b, _i - a + b) <= (double)degree));
        adjacency_free(&ring);
    }
}

START_TEST(rewiring_keeps_every_edge_even_when_few_places_are_free)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        int64_t degree = (int64_t)(seed % 6 * 2);
        TopologyParams shape = {KIND(WATTS_STROGATZ), _i, .degree = degree, .rewire = 0.8};
        Adjacency graph = build_network(shape, seed);
        ck_assert_int_eq(graph.starts[_i], _i * (degree < _i ? degree : _i - 1));
        adjacency_free(&graph);
    }
}

/* The share of pairs of neighbours who are themselves neighbours. */
static double clustering(const Adjacency *graph, int64_t count)
{
    int64_t pairs = 0, closed = 0;
    for (int64_t id = 0; id < count; id++)
        for (uint64_t i = graph->starts[id]; i < graph->starts[id + 1]; i++)
            for (uint64_t j = graph->starts[id]; j < i; j++, pairs++)
                closed += joined(graph, graph->ids[i], graph->ids[j]);
    return (double)closed / (double)pairs;
}

/* Barrat and Weigt's formula, with k neighbours a side. */
START_TEST(a_small_world_has_the_predicted_clustering)
{
    double p = _i * _i / 16.0, k = 4;
    TopologyParams shape = {KIND(WATTS_STROGATZ), 20000, .degree = 8, .rewire = p};
    Adjacency graph = build_network(shape, 1);
    double expected = 3 * (k - 1) / (2 * (2 * k - 1) + p * (2 - p)) * pow(1 - p, 3);
    ck_assert_double_eq_tol(clustering(&graph, shape.count), expected, 0.006);
    adjacency_free(&graph);
}

START_TEST(each_pair_is_equally_likely_in_a_random_graph)
{
    enum { COUNT = 6, GRAPHS = 2000 };
    const double means[] = {0, 1.5, 5}, p = means[_i] / (COUNT - 1);
    int edges[COUNT][COUNT] = {{0}};
    for (uint64_t seed = 0; seed < GRAPHS; seed++) {
        TopologyParams shape = {KIND(ERDOS_RENYI), COUNT, .mean_degree = means[_i]};
        Adjacency graph = build_network(shape, seed);
        for (int pair = 0; pair < COUNT * COUNT; pair++)
            edges[pair / COUNT][pair % COUNT] += joined(&graph, pair / COUNT, pair % COUNT);
        adjacency_free(&graph);
    }
    for (int a = 0; a < COUNT; a++)
        for (int b = 0; b < a; b++)
            ck_assert_double_le(fabs(edges[a][b] - GRAPHS * p), 4 * sqrt(GRAPHS * p * (1 - p)));
}

static double share_of_degree(const Adjacency *graph, int64_t count, int64_t degree)
{
    double found = 0;
    for (int64_t id = 0; id < count; id++)
        found += degree_of(graph, id) == degree;
    return found / (double)count;
}

START_TEST(degrees_follow_poisson_and_the_power_law)
{
    enum { N = 50000, M = 3 };
    Adjacency random = build_network((TopologyParams){KIND(ERDOS_RENYI), N, .mean_degree = 4}, 1);
    Adjacency grown = build_network((TopologyParams){KIND(BARABASI_ALBERT), N, .degree = M}, 1);
    ck_assert_int_eq(grown.starts[N], M * (M + 1) + 2 * M * (N - M - 1));
    for (int k = 0; k < 12; k++) {
        double poisson = exp(-4) * pow(4, k) / tgamma(k + 1);
        double power_law = k < M ? 0 : 2.0 * M * (M + 1) / (k * (k + 1) * (k + 2));
        ck_assert_double_le(fabs(share_of_degree(&random, N, k) - poisson), 4 * sqrt(poisson / N));
        ck_assert_double_le(fabs(share_of_degree(&grown, N, k) - power_law),
                            4 * sqrt(power_law / N));
    }
    adjacency_free(&random);
    adjacency_free(&grown);
}

static const Edge EDGES[] = {{3, 0}, {1, 1}, {0, 1}, {0, 3}, {1, 0}, {3, 0}, {1, 3}};
static const Topology FROM_FILE = {
    .kind = TOPOLOGY_EDGES, .at = {&SOURCE, 1, 1}, .edges = EDGES, .edge_count = LENGTH_OF(EDGES)};

START_TEST(an_edge_list_loses_its_loops_and_repeats)
{
    Adjacency graph = build_network((TopologyParams){&FROM_FILE, .count = 5}, 0);
    const uint64_t starts[] = {0, 2, 4, 4, 6, 6};
    const uint32_t ids[] = {1, 3, 0, 3, 0, 1};
    ck_assert_mem_eq(graph.starts, starts, sizeof starts);
    ck_assert_mem_eq(graph.ids, ids, sizeof ids);
    adjacency_free(&graph);
}

START_TEST(a_hub_listed_backwards_has_its_neighbours_in_order)
{
    enum { SPOKES = 200 };
    Edge edges[SPOKES];
    for (uint32_t i = 0; i < SPOKES; i++)
        edges[i] = (Edge){0, SPOKES - i};
    Topology star = FROM_FILE;
    star.edges = edges;
    star.edge_count = SPOKES;
    Adjacency graph = build_network((TopologyParams){&star, .count = SPOKES + 1}, 0);
    ck_assert_int_eq(degree_of(&graph, 0), SPOKES);
    for (uint32_t i = 0; i < SPOKES; i++)
        ck_assert_uint_eq(graph.ids[i], i + 1);
    adjacency_free(&graph);
}

static uint64_t hash_network(uint64_t hash, TopologyParams shape)
{
    Adjacency graph = build_network(shape, 1);
    hash = hash_bytes(hash, graph.ids, graph.starts[shape.count] * sizeof *graph.ids);
    adjacency_free(&graph);
    return hash;
}

/* A change in these two is a change of STREAM_VERSION. */
START_TEST(generated_networks_are_pinned)
{
    const Topology kinds[] = {*KIND(ERDOS_RENYI), *KIND(WATTS_STROGATZ), *KIND(BARABASI_ALBERT)};
    uint64_t hash = STREAM_VERSION;
    for (size_t i = 0; i < LENGTH_OF(kinds); i++)
        hash = hash_network(
            hash, (TopologyParams){&kinds[i], 500, .degree = 4, .mean_degree = 4, .rewire = 0.3});
    ck_assert_uint_eq(hash, 5367785813107130892U);
}

/* Here many targets must be drawn again, and some entities neighbour all others. */
START_TEST(dense_networks_are_pinned)
{
    const Topology kinds[] = {*KIND(WATTS_STROGATZ), *KIND(BARABASI_ALBERT)};
    uint64_t hash = STREAM_VERSION;
    for (int64_t count = 3; count < 24; count++)
        for (int64_t degree = 2; degree < count; degree++)
            hash = hash_network(
                hash, (TopologyParams){&kinds[degree % 2], count, .degree = degree, .rewire = 0.5});
    ck_assert_uint_eq(hash, 907187518175429660U);
}

START_TEST(impossible_shapes_are_refused_with_the_reason)
{
    const struct {
        TopologyParams shape;
        const char *reason;
    } cases[] = {
        {{KIND(GRID), .width = 0, .height = 3}, "at least 1"},
        {{KIND(GRID), .width = 3, .height = 3, .radius = -1}, "radius"},
        {{KIND(GRID), .width = INT64_MAX, .height = INT64_MAX}, "entities, and the limit"},
        {{KIND(GRID), .width = 1000, .height = 1000, .radius = 500}, "edges, and the limit"},
        {{KIND(RING), 10, .degree = 3}, "even"},
        {{KIND(RING), 10, .degree = -2}, "at least 0"},
        {{KIND(RING), 10000000, .degree = 1000000}, "edges, and the limit"},
        {{KIND(RING), INT64_MAX, .degree = 0}, "entities, and the limit"},
        {{KIND(WATTS_STROGATZ), 10, .degree = 2, .rewire = NAN}, "probability"},
        {{KIND(ERDOS_RENYI), 10, .mean_degree = 9.5}, "from 0 to 9,"},
        {{KIND(BARABASI_ALBERT), 10, .degree = 10}, "below the count"},
        {{KIND(BARABASI_ALBERT), 10, .degree = 0}, "at least 1"},
        {{&FROM_FILE, .count = 3}, "joins 3 and 0"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        Error error;
        ck_assert_int_eq(topology_check(&cases[i].shape, &error), ORR_BAD_INPUT);
        assert_contains(error.text, "model.yaml:1:1: error");
        assert_contains(error.text, cases[i].reason);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_small_grid_is_as_defined, 0, 4);
    tcase_add_loop_test(tests, a_grid_wider_than_its_neighbourhood_is_as_defined, 0, 4);
    tcase_add_loop_test(tests, a_cell_in_the_interior_has_the_neighbours_that_are_listed, 0, 8);
    tcase_add_loop_test(tests, a_huge_radius_costs_only_its_edges, 0, 4);
    tcase_add_loop_test(tests, a_ring_joins_those_within_half_the_degree, 0, 10);
    tcase_add_loop_test(tests, rewiring_keeps_every_edge_even_when_few_places_are_free, 0, 14);
    tcase_add_loop_test(tests, a_small_world_has_the_predicted_clustering, 0, 5);
    tcase_add_loop_test(tests, each_pair_is_equally_likely_in_a_random_graph, 0, 3);
    tcase_add_test(tests, degrees_follow_poisson_and_the_power_law);
    tcase_add_test(tests, an_edge_list_loses_its_loops_and_repeats);
    tcase_add_test(tests, a_hub_listed_backwards_has_its_neighbours_in_order);
    tcase_add_test(tests, generated_networks_are_pinned);
    tcase_add_test(tests, dense_networks_are_pinned);
    tcase_add_test(tests, impossible_shapes_are_refused_with_the_reason);
}
