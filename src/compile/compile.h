/* Compiles a scenario file to a model. The text is parsed (syntax/), checked into a tree (this
 * folder; start at checker.h), and turned into instructions (lower/). */
#ifndef ORRERY_COMPILE_COMPILE_H
#define ORRERY_COMPILE_COMPILE_H

#include "model/model.h"

struct Inputs;
struct YamlNode;

/* A value for a param, as it was typed. `at` has no source if that was on the command line. */
typedef struct ParamText {
    const char *param, *text;
    Position at;
} ParamText;

/* What the command line may override. A zeroed CompileOptions overrides nothing. */
typedef struct CompileOptions {
    bool has_turns, has_until, has_clock, has_wake_queue, no_batching;
    int64_t turns;
    double until; /* in the unit of the scenario's `time` */
    Clock clock;
    WakeQueue wake_queue;
    /* Paths in place of the file params' own. The last for a param wins, and any for another kind
     * of param is passed over. */
    const ParamText *files;
    size_t file_count;
    const Source *overlay; /* YAML that is merged over the scenario, as by `extends`; may be NULL */
    Revision revision;     /* 0 is the latest */
    const struct AgentSupply *supplies; /* from the C API, by machine; they replace any library */
} CompileOptions;

/* Further files are read through `inputs`, which must outlive the model. */
orr_status compile_scenario(struct Inputs *inputs, const Source *scenario,
                            const CompileOptions *options, Model **model, Error *error);

/* Compiles a bool expression over the scenario's params, such as a job's `where`. The result is a
 * model with those params, no machines and one setting, for engine_settings to evaluate. `scenario`
 * must outlive it. */
orr_status compile_condition(const Model *scenario, const struct YamlNode *expression,
                             Model **condition, Error *error);

/* Accepts NULL. */
void model_free(Model *model);

#endif
