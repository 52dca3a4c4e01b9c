/* How a partition would use several threads, in words and lines of the scenario. */
#ifndef ORRERY_COMPILE_PARALLEL_PLAN_H
#define ORRERY_COMPILE_PARALLEL_PLAN_H

#include "model/parallel_method.h"
#include "model/program.h"

typedef struct PlannedPhase {
    const char *name; /* "steps of Person" */
    Obstacle obstacle;
} PlannedPhase;

typedef struct ParallelPlan {
    ParallelMethod method; /* that `auto` tries */
    Obstacle to_warp;
    const PlannedPhase *phases;
    size_t phase_count;
} ParallelPlan;

/* The plan lies in the arena. False when memory runs out. */
bool parallel_plan(const Model *model, uint32_t partition, Arena *arena, ParallelPlan *plan);

/* "FILE:LINE:COLUMN", or "" for an obstacle that has no place. NULL when memory runs out. */
const char *obstacle_place(const Model *model, Obstacle obstacle, Arena *arena);

#endif
