/* The inner loop of a search by radius, which measures groups of points and keeps those within. */
#ifndef ORRERY_WORLD_SPATIAL_SCAN_H
#define ORRERY_WORLD_SPATIAL_SCAN_H

#include "world/spatial_index.h"

enum { SPATIAL_SCAN_MOST_GROUPS = 256 };

/* The ball to be searched. It is measured in floats, in which its radius is 1. */
typedef struct Ball {
    IndexPoint centre;                 /* Its row is the one to leave out. */
    float steps[SPACE_MAX_DIMENSIONS]; /* the length of a unit along each axis */
    float certain;                     /* A squared distance up to this is surely within 1. */
} Ball;

typedef struct SpatialScan {
    Ball ball;
    bool has_doubts; /* It has kept a point that is not surely within the ball. */
    size_t group_count;
    const IndexGroup *groups[SPATIAL_SCAN_MOST_GROUPS + 1];
} SpatialScan;

/* Adds the rows that it keeps to `found`, and empties the list of groups. False when memory runs
 * out. */
bool spatial_scan_groups(const SpatialIndex *index, SpatialScan *scan, RowList *found);

#endif
