/* The geometry of a continuous space: a box, or a torus, of one to three dimensions. */
#ifndef ORRERY_WORLD_SPACE_SHAPE_H
#define ORRERY_WORLD_SPACE_SHAPE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"
#include "model/space.h"

typedef struct SpaceShape {
    uint32_t dimensions;
    bool wraps;
    double size[SPACE_MAX_DIMENSIONS];
} SpaceShape;

/* Brings a coordinate into the space: into [0, size) if it wraps, and otherwise into [0, size].
 * The result is NaN if there is no such place, and is never a negative zero. */
ALWAYS_INLINE double space_fit(const SpaceShape *shape, uint32_t axis, double coordinate)
{
    double size = shape->size[axis];
    if (LIKELY(coordinate > 0 && coordinate < size))
        return coordinate;
    if (!shape->wraps)
        return coordinate <= 0 ? 0 : coordinate >= size ? size : coordinate;
    double rest = fmod(coordinate, size);
    rest += rest < 0 ? size : 0;
    return rest == size ? 0 : rest; /* A tiny negative number plus the size rounds to the size. */
}

/* The shortest way along one axis, given the plain difference of two coordinates. If both ways
 * round are as long, it is the one that does not cross the edge. */
ALWAYS_INLINE double space_shortest(const SpaceShape *shape, uint32_t axis, double difference)
{
    double size = shape->size[axis];
    if (UNLIKELY(fabs(difference) > size / 2) && shape->wraps)
        return difference - copysign(size, difference);
    return difference;
}

#endif
