/* A run's continuous spaces: their sizes, and who is in them. */
#ifndef ORRERY_ENGINE_SPACE_H
#define ORRERY_ENGINE_SPACE_H

#include "engine/partition.h"
#include "world/space.h"

/* Refuses a size that no space can have. */
orr_status spaces_check(const Model *model, const Value *settings, Error *error);
/* Puts a machine in its space, if it has one. False when memory runs out. */
bool partition_place(Partition *part, uint32_t machine);

/* Returns false. */
COLD bool fail_coordinate(Partition *part, uint32_t field, double coordinate);

/* Brings a value for the coordinate `field` into its space, or fails the run. */
ALWAYS_INLINE bool fit_coordinate(Partition *part, const Layout *layout, uint32_t field,
                                  double *coordinate)
{
    const Field *about = &layout->schema.fields[field];
    double given = *coordinate;
    *coordinate =
        space_fit(&part->world.tables[about->machine].placement->shape, about->axis - 1, given);
    return LIKELY(!isnan(*coordinate)) || fail_coordinate(part, field, given);
}

#endif
