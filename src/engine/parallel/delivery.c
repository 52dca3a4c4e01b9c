/* Delivering one depth of the drain on the lanes: by range if that is likely to be quicker, and
 * otherwise by owner. */
#include <math.h>

#include "engine/messages.h"
#include "engine/parallel/by_owner.h"
#include "engine/parallel/by_range.h"
#include "engine/parallel/phase_lanes.h"
#include "engine/parallel/pipeline.h"

/* A shorter chunk would cost more to hand out than sorting its envelopes by owner does. */
enum { LEAST_CHUNK_ENVELOPES = 128 };
/* Lane 0 searches every envelope for repeats, and cannot keep up with more lanes than this. */
enum { MOST_PIPELINED_LANES = 4 };
/* The chance, at most, that a chunk has a recipient in common with one that runs beside it. */
#define OVERLAP_CHANCE 0.2
/* After a depth in which most chunks had one, so many depths go by owner. */
enum { DEPTHS_AFTER_CONGESTION = 64 };

static unsigned needs_of_route(const Partition *part, uint32_t route)
{
    const Program *program = part->program;
    uint32_t routine = program->routes[route].deliver;
    return journals_of_routine(program, routine) |
           (program->obstacles[routine].kind != OBSTACLE_NONE ? NEEDS_ONE_LANE : 0);
}

/* Merging the journals is most of what going by owner costs, so a range gains only if there are
 * some. And it cannot decline half way, so no route of the partition may have an obstacle. */
static bool study_routes(Partition *part, PhaseLanes *phases)
{
    const Schema *schema = &part->model->schema;
    phases->route_needs = calloc(schema->route_count, sizeof *phases->route_needs);
    if (!phases->route_needs)
        return lane_out_of_memory(&part->lane);
    unsigned needs = needs_of_log(part);
    for (uint32_t i = 0; i < schema->route_count; i++)
        if (schema->machines[schema->routes[i].recipient].partition == part->world.partition)
            needs |= phases->route_needs[i] = needs_of_route(part, i);
    phases->routes_suit_range = needs != 0 && !(needs & NEEDS_ONE_LANE);
    return true;
}

/* Two chunks of n envelopes, to random entities of N, share one with a chance of about n * n / N.
 */
static size_t most_envelopes_for_few_overlaps(const Partition *part)
{
    double others = part->parallel.team->size - 1;
    return (size_t)fmax(sqrt(OVERLAP_CHANCE * (double)part->world.live / others), 1);
}

/* How many chunks a depth of `count` envelopes makes, or 0 if it should go by owner. Under
 * `--parallel phases` every third depth goes by range in any case, so that tests reach both ways.
 */
static size_t plan_chunks(const Partition *part, PhaseLanes *phases, size_t count)
{
    uint32_t lanes = part->parallel.team->size;
    size_t most = pipeline_most_envelopes(lanes);
    if (part->parallel.method == PARALLEL_PHASES && part->generation % 3 == 0 && most > 0)
        return by_range_count_pipelined_chunks(part, count, most);
    if (phases->congested_depths > 0) {
        phases->congested_depths--;
        return 0;
    }
    if (lanes == 1 || lanes > MOST_PIPELINED_LANES)
        return 0;
    size_t best = most_envelopes_for_few_overlaps(part);
    size_t chunks = by_range_count_pipelined_chunks(part, count, best < most ? best : most);
    return count >= chunks * LEAST_CHUNK_ENVELOPES ? chunks : 0;
}

static bool deliver_range(Partition *view, uint32_t machine, size_t first, size_t end)
{
    (void)machine;
    ValueArray all = view->delivering;
    size_t width = view->spec.width;
    view->delivering =
        (ValueArray){.items = all.items + first * width, .count = (end - first) * width};
    bool succeeded = view->backend->run_turns(view, view->world.turn, 1);
    view->delivering = all;
    return succeeded;
}

static PhaseResult deliver_by_range(Partition *part, PhaseLanes *phases, size_t count,
                                    size_t chunks)
{
    if (!by_range_run(&(RangePhase){.part = part,
                                    .function = deliver_range,
                                    .count = count,
                                    .chunks = chunks,
                                    .is_pipelined = true,
                                    .delivers = true}))
        return PHASE_FAILED;
    if (pipeline_was_congested(phases->pipeline))
        phases->congested_depths = DEPTHS_AFTER_CONGESTION;
    return PHASE_DONE;
}

PhaseResult phases_deliver(Partition *part)
{
    const Entry *first = (const Entry *)part->delivering.items;
    uint32_t handlers = part->spec.routes[envelope_route(first)].deliver;
    size_t count = part->delivering.count / part->spec.width;
    /* Under sync the handlers were judged for a frozen world, which turn 0 is not. */
    if ((part->spec.regime.update == UPDATE_SYNC && !part->frozen) || count < part->parallel_from ||
        part->program->obstacles[handlers].kind != OBSTACLE_NONE)
        return PHASE_DECLINED;
    PhaseLanes *phases = phase_lanes_find(part);
    if (!phases || (!phases->route_needs && !study_routes(part, phases)) ||
        !phase_prepare_handlers(part))
        return PHASE_FAILED;
    size_t chunks = phases->routes_suit_range ? plan_chunks(part, phases, count) : 0;
    return chunks > 0 ? deliver_by_range(part, phases, count, chunks)
                      : by_owner_deliver(part, phases->route_needs);
}
