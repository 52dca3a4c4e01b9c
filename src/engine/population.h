/* The entities and the topologies that a run starts with. */
#ifndef ORRERY_ENGINE_POPULATION_H
#define ORRERY_ENGINE_POPULATION_H

#include "engine/spawn.h"

/* Builds the topologies, which a checkpoint does not hold. */
bool partition_build_topologies(Partition *part);
/* Does turn 0, up to the delivery of its messages. */
bool population_create(Partition *part);

/* Supplies the values that a file has for an entity, apart from its references. */
bool population_supply(Partition *part, uint32_t machine, Handle id);

/* Makes a machine's entities with the ids from `first` up to `end`. */
ALWAYS_INLINE bool population_create_range(Partition *part, const Specialization *spec,
                                           RunRoutine *run, uint32_t machine, size_t first,
                                           size_t end, bool admits)
{
    bool from_file = part->model->populations[machine].column_count > 0;
    for (Handle id = (Handle)first, who; id < (Handle)end; id++)
        if (!lane_may_continue(&part->lane) ||
            (from_file && !population_supply(part, machine, id)) ||
            !spawn_create(part, spec, run, machine, &who) ||
            (admits && !spawn_admit(part, spec, machine, who)))
            return false;
    return true;
}

#endif
