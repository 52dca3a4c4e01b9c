/* A scenario file to a model. */
#ifndef ORRERY_COMPILE_COMPILE_H
#define ORRERY_COMPILE_COMPILE_H

#include "model/model.h"

struct Inputs;
struct YamlNode;

/* What the command line may override. A zeroed one overrides nothing. */
typedef struct CompileOptions {
    bool has_turns, has_clock, has_wake_queue, no_batching;
    int64_t turns;
    Clock clock;
    WakeQueue wake_queue;
    const struct AgentSupply *supplies; /* a builder's: by machine, in place of any library */
} CompileOptions;

/* Further files are read through `inputs`, which must outlive the model. */
orr_status compile_scenario(struct Inputs *inputs, const Source *scenario,
                            const CompileOptions *options, Model **model, Error *error);

/* A bool expression of the scenario's params, as a model with those params, no machines and one
 * setting, for engine_settings to evaluate. `scenario` must outlive it. */
orr_status compile_condition(const Model *scenario, const struct YamlNode *expression,
                             Model **condition, Error *error);

/* Accepts NULL. */
void model_free(Model *model);

#endif
