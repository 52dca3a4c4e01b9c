/* A scenario file to a model. */
#ifndef ORRERY_COMPILE_COMPILE_H
#define ORRERY_COMPILE_COMPILE_H

#include "model/model.h"

struct Inputs;

/* What the command line may override. A zeroed one overrides nothing. */
typedef struct CompileOptions {
    bool has_turns, has_clock, has_wake_queue, no_batching;
    int64_t turns;
    Clock clock;
    WakeQueue wake_queue;
} CompileOptions;

/* Further files are read through `inputs`, which must outlive the model. */
orr_status compile_scenario(struct Inputs *inputs, const Source *scenario,
                            const CompileOptions *options, Model **model, Error *error);

/* Accepts NULL. */
void model_free(Model *model);

#endif
