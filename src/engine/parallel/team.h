/* The threads that one partition may use. The engine starts none of its own. */
#ifndef ORRERY_ENGINE_PARALLEL_TEAM_H
#define ORRERY_ENGINE_PARALLEL_TEAM_H

#include <stdint.h>

typedef enum ParallelMethod {
    PARALLEL_AUTO,
    PARALLEL_OFF,
    PARALLEL_PHASES,
    PARALLEL_WARP
} ParallelMethod;

typedef void LaneJob(void *context, uint32_t lane);

typedef struct Team Team;
struct Team {
    uint32_t size;
    /* Runs the job on every lane at once, with the caller as lane 0, and waits for them all. */
    void (*run)(Team *team, LaneJob *job, void *context);
    /* Within a job, waits until every lane has called it. */
    void (*barrier)(Team *team);
    /* A clock, by which the engine judges whether the lanes pay. */
    double (*seconds)(void);
};

#endif
