/* A sweep over files needs a model for each combination of them that its points have. These
 * variants are loaded once, before any run. They differ in their data, but not in their names and
 * types, so the first stands for all of them wherever only those matter. */
#ifndef ORRERY_JOB_VARIANTS_H
#define ORRERY_JOB_VARIANTS_H

#include "job/experiment.h"

/* Makes the experiment's own model the first variant. */
orr_status variants_start(Experiment *experiment, const CompileOptions *options, Error *error);

/* The variant for the files that these params name, or NULL if it is not loaded. */
const Variant *variants_find(const Experiment *experiment, const Value *params);

/* Loads that variant, unless it is there already. */
orr_status variants_load(Experiment *experiment, const Value *params, Error *error);

/* Compiles a model with those files, which is the caller's to free. `overlay` may be NULL. */
orr_status variants_compile(Experiment *experiment, const Value *params, const Source *overlay,
                            Model **variant, Error *error);

/* Refuses two models whose runs could not share a table. */
orr_status variants_check_alike(const Model *first, const Model *second, Error *error);

void variants_free(Experiment *experiment);

#endif
