/* What the public API's opaque types hold. */
#ifndef ORRERY_API_OBJECTS_H
#define ORRERY_API_OBJECTS_H

#include "compile/compile.h"
#include "engine/engine.h"
#include "input/inputs.h"
#include "orrery/orrery.h"

struct orr_scenario {
    Inputs inputs;
    Model *model;
    Value *params;
    uint64_t seed;
};

struct orr_sim {
    const Model *model;
    orr_scenario *owned; /* a builder's, which lives as long as the sim */
    orr_options options;
    LogBlock *block; /* shared by the partitions, each of which leaves it empty */
    RunTotals totals;
    bool ended;
    Partition *partitions[];
};

/* Compiles the file `path`; or, if it is not NULL, `text` under that name. */
orr_status scenario_new(const char *path, const char *text, const CompileOptions *options,
                        orr_scenario **scenario, Error *error);
orr_status seed_check(uint64_t seed, Error *error);

/* ORR_BAD_INPUT unless the machine has a live entity with that id. */
orr_status sim_find_entity(const orr_sim *sim, const char *name, int64_t id, uint32_t *machine,
                           Error *error);

static inline Partition *sim_partition_of(const orr_sim *sim, uint32_t machine)
{
    return sim->partitions[sim->model->schema.machines[machine].partition];
}

#endif
