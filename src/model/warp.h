/* What Time Warp must know of a model's code. lower/warp.h works it out. */
#ifndef ORRERY_MODEL_WARP_H
#define ORRERY_MODEL_WARP_H

#include "model/obstacle.h"
#include "model/schema.h"

/* What a routine may change of its own entity, and so what must be saved before it runs. */
/* clang-format off */
#define ROUTINE_WRITES_MEMBERS(X) \
    X(bool, stream) X(bool, state) X(bool, wake) \
    X(uint32_t, field_count) X(uint32_t, list_count) \
    X(bool, moves) /* whether it may also change an index */
/* clang-format on */

typedef struct RoutineWrites {
    ROUTINE_WRITES_MEMBERS(AS_MEMBER)
    const uint32_t *fields; /* and after them the lists */
} RoutineWrites;

/* For one partition. Its *turn measures* are those that are evaluated whenever a turn closes: time
 * averages, invariants and `stop_when`. A measure *scans* if it reads something that an entity
 * changes in itself. Counts are brought up to date in order, so reading them is not scanning. */
typedef struct WarpPlan {
    Obstacle obstacle;
    bool has_turn_measures, turn_measures_scan;
    bool turn_measures_read_time; /* so they may change in a turn in which no count does */
    bool series_scan;
} WarpPlan;

#endif
