/* What the public API's opaque types hold. */
#ifndef ORRERY_API_OBJECTS_H
#define ORRERY_API_OBJECTS_H

#include <string.h>

#include "compile/compile.h"
#include "engine/engine.h"
#include "input/inputs.h"
#include "orrery/orrery.h"
#include "threads/thread_team.h"

struct orr_scenario {
    Inputs inputs;
    Model *model;
    ARRAY(Model *) replaced; /* by a change of file; sims may still run them */
    Value *params;
    bool *given; /* by param: it has been set, so its formula is not used */
    uint64_t seed;
};

/* A partition that is executed again makes rows that the caller has had already. */
typedef struct RowCounts {
    uint64_t made, delivered;
} RowCounts;

struct orr_sim {
    const Model *model;
    orr_scenario *owned; /* a builder's scenario, which lives as long as the sim */
    orr_options options;
    LogBlock *block; /* shared by the partitions, each of which leaves it empty */
    RowCounts *rows; /* by partition */
    uint32_t moving; /* the partition whose rows are in the block */
    Value *params;   /* with the derived ones worked out */
    uint64_t seed;
    ThreadTeam lanes;
    ParallelMethod method;
    bool has_stepped_entity; /* so the run cannot be executed again from its start */
    RunTotals totals;
    bool ended;
    Partition *partitions[];
};

/* Starts each public function that has an `error` parameter. It substitutes a local Error if
 * that is NULL, and returns ORR_BAD_INPUT if any of the listed arguments is NULL. */
#define API_NEEDS(...)                                                                             \
    Error unwanted;                                                                                \
    error = error ? error : &unwanted;                                                             \
    const void *const needed[] = {__VA_ARGS__};                                                    \
    TRY(arguments_check(__func__, #__VA_ARGS__, needed, LENGTH_OF(needed), error))

/* `names` has a name for each of the arguments, with ", " between. */
static inline orr_status arguments_check(const char *function, const char *names,
                                         const void *const *arguments, size_t count, Error *error)
{
    size_t at = 0;
    while (at < count && arguments[at])
        at++;
    if (LIKELY(at == count))
        return ORR_OK;
    while (at-- > 0)
        names += strcspn(names, " ") + 1;
    return error_set(error, ORR_BAD_INPUT, "%s: `%.*s` is NULL", function, (int)strcspn(names, ","),
                     names);
}

/* Compiles the file at `path`. If `text` is not NULL, that is compiled instead, under the name
 * `path`. */
orr_status scenario_new(const char *path, const char *text, const CompileOptions *options,
                        orr_scenario **scenario, Error *error);
orr_status seed_check(uint64_t seed, Error *error);
/* Returns ORR_BAD_INPUT if the array, or a text in it, is NULL. */
orr_status setting_texts_check(const orr_setting *settings, size_t count, Error *error);

/* Returns ORR_BAD_INPUT unless the machine has a live entity with that id. */
orr_status sim_find_entity(const orr_sim *sim, const char *name, int64_t id, uint32_t *machine,
                           Error *error);

static inline Partition *sim_partition_of(const orr_sim *sim, uint32_t machine)
{
    return sim->partitions[sim->model->schema.machines[machine].partition];
}

#endif
