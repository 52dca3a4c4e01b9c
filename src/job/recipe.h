/* What decides an experiment besides its files, as one line of JSON. It holds resolved values, so
 * two command lines that mean the same give the same text, and so the same identity. */
#ifndef ORRERY_JOB_RECIPE_H
#define ORRERY_JOB_RECIPE_H

#include "job/experiment.h"

typedef struct Recipe {
    ExperimentOptions options;
    bool narrowed;
    uint64_t run; /* if narrowed, the only one */
} Recipe;

/* The text lives in the experiment's arena. NULL when memory runs out. */
const char *recipe_write(Experiment *experiment, const CompileOptions *options);
const char *recipe_narrow(Experiment *experiment, uint64_t run);

uint64_t recipe_identity(const Inputs *inputs, const char *text);

/* What the recipe points to lives in `arena`. */
orr_status recipe_read(const char *text, Arena *arena, Recipe *recipe, Error *error);

#endif
