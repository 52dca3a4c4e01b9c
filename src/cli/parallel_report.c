#include "cli/parallel_report.h"

#include <stdio.h>

#include "compile/parallel_plan.h"

/* NULL when memory runs out. */
static const char *explain(const Model *model, Obstacle obstacle, Arena *arena)
{
    const char *place = obstacle_place(model, obstacle, arena);
    return place ? arena_format(arena, "%s %s; %s", *place ? place : "the model",
                                obstacle_reason(obstacle.kind), obstacle_remedy(obstacle.kind))
                 : NULL;
}

static bool print_phase(const Model *model, const char *name, Obstacle obstacle, Arena *arena)
{
    if (obstacle.kind == OBSTACLE_NONE) {
        printf("  %s: parallel\n", name);
        return true;
    }
    const char *why = explain(model, obstacle, arena);
    if (why)
        printf("  %s: serial, because %s\n", name, why);
    return why != NULL;
}

static bool print_partition(const Model *model, uint32_t partition, Arena *arena)
{
    static const char *const METHODS[] = {[PARALLEL_OFF] = "one thread",
                                          [PARALLEL_PHASES] = "parallel phases",
                                          [PARALLEL_WARP] = "Time Warp"};
    ParallelPlan plan;
    if (!parallel_plan(model, partition, arena, &plan))
        return false;
    printf("partition %u: %s\n", partition, METHODS[plan.method]);
    for (size_t i = 0; plan.method != PARALLEL_WARP && i < plan.phase_count; i++)
        if (!print_phase(model, plan.phases[i].name, plan.phases[i].obstacle, arena))
            return false;
    if (plan.to_warp.kind == OBSTACLE_NONE)
        return true;
    const char *why = explain(model, plan.to_warp, arena);
    if (why)
        printf("  no Time Warp, because %s\n", why);
    return why != NULL;
}

orr_status parallel_report_print(const Model *model, Error *error)
{
    Arena arena = {0};
    bool printed = true;
    for (uint32_t i = 0; printed && i < model->partition_count; i++)
        printed = print_partition(model, i, &arena);
    arena_free(&arena);
    return printed ? ORR_OK : error_no_memory(error);
}

static orr_status refuse_warp(const Model *model, Obstacle obstacle, Error *error)
{
    Arena arena = {0};
    const char *why = explain(model, obstacle, &arena);
    orr_status status =
        why ? error_set(error, ORR_BAD_INPUT, "--parallel warp cannot apply, because %s", why)
            : error_no_memory(error);
    arena_free(&arena);
    return status;
}

orr_status parallel_report_expect_warp(const Experiment *experiment, Error *error)
{
    const Model *model = experiment->model;
    for (uint32_t i = 0; i < model->partition_count; i++)
        if (model->program->warp_plans[i].obstacle.kind != OBSTACLE_NONE)
            return refuse_warp(model, model->program->warp_plans[i].obstacle, error);
    return ORR_OK;
}
