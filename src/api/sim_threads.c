/* Giving a sim threads. Its partitions advance one after another, so they share one team. */
#include <inttypes.h>

#include "api/objects.h"
#include "model/program.h"
#include "threads/parallel.h"

static orr_status check_time_warp(const Model *model, Error *error)
{
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        const Machine *machine = &model->schema.machines[i];
        ObstacleKind kind = model->program->warp_plans[machine->partition].obstacle.kind;
        if (kind != OBSTACLE_NONE)
            return error_set(error, ORR_BAD_INPUT,
                             "Time Warp cannot run the partition of %s, which %s; %s",
                             machine->name, obstacle_reason(kind), obstacle_remedy(kind));
    }
    return ORR_OK;
}

static orr_status find_method(const Model *model, orr_parallel asked, ParallelMethod *method,
                              Error *error)
{
    switch (asked) {
    case ORR_PARALLEL_AUTO: *method = PARALLEL_AUTO; return ORR_OK;
    case ORR_PARALLEL_PHASES: *method = PARALLEL_PHASES; return ORR_OK;
    case ORR_PARALLEL_WARP: *method = PARALLEL_WARP; return check_time_warp(model, error);
    }
    return error_set(error, ORR_BAD_INPUT, "%d is not an orr_parallel", (int)asked);
}

orr_status orr_sim_set_threads(orr_sim *sim, int64_t threads, orr_parallel method, orr_error *error)
{
    API_NEEDS(sim);
    if (threads < 1 || threads > ORR_MAX_THREADS)
        return error_set(error, ORR_BAD_INPUT, "a sim takes from 1 to %d threads, not %" PRId64,
                         ORR_MAX_THREADS, threads);
    ParallelMethod found = PARALLEL_OFF;
    TRY(find_method(sim->model, method, &found, error));
    sim->method = found;
    uint32_t size = (uint32_t)threads, cores = parallel_cores();
    thread_team_resize(&sim->lanes, found == PARALLEL_AUTO && size > cores ? cores : size);
    return ORR_OK;
}
