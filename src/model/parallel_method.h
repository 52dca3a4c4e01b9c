/* How one partition uses several threads. */
#ifndef ORRERY_MODEL_PARALLEL_METHOD_H
#define ORRERY_MODEL_PARALLEL_METHOD_H

typedef enum ParallelMethod {
    PARALLEL_AUTO,
    PARALLEL_OFF,
    PARALLEL_PHASES,
    PARALLEL_WARP
} ParallelMethod;

#endif
