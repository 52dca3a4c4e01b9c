/* An axis: the values that one swept param takes. They are numbered by level from 0, and a range in
 * steps or a sample is computed on demand. */
#ifndef ORRERY_JOB_AXIS_H
#define ORRERY_JOB_AXIS_H

#include "input/document.h"
#include "model/model.h"

enum { AXIS_MAX_POINTS = 1000000 };

typedef enum AxisKind { AXIS_LIST, AXIS_STEPS, AXIS_RANDOM, AXIS_LATIN } AxisKind;
_Static_assert(AXIS_RANDOM == 2 && AXIS_LATIN == 3, "these numbers are hashed into a sample's key");

typedef struct Axis {
    AxisKind kind;
    const Param *param;
    uint64_t levels;
    const Value *values; /* of a list; for a sample of labels, those from `low` to `high` */
    int64_t first, step; /* of steps, in units of 10^exponent */
    int exponent;
    Value low, high; /* of a sample; steps have `high` alone, as their `to` */
    bool misses_end; /* the last of the steps falls short of that */
    uint64_t key;    /* from which a sample is drawn */
} Axis;

Value axis_value(const Axis *axis, uint64_t level);

/* Each fills in an axis whose `param` is set already. For a sample, `kind` and `levels` must be set
 * too. */
orr_status axis_read_grid(Axis *axis, const YamlNode *node, Arena *arena, Error *error);
orr_status axis_read_sample(Axis *axis, const YamlNode *range, uint64_t seed, Arena *arena,
                            Error *error);

#endif
