#include "support/scenario.h"

#include "base/hash.h"
#include "support/suite.h"

void scenario_add_file(Scenario *scenario, const char *name, const char *text)
{
    Error error;
    size_t size = strlen(text);
    assert_ok(
        inputs_restore(&scenario->inputs, name, text, size, hash_bytes(0, text, size), &error),
        &error);
}

orr_status scenario_try(Scenario *scenario, const char *text, const CompileOptions *options,
                        Error *error)
{
    scenario_add_file(scenario, "test.yaml", text);
    const Inputs *inputs = &scenario->inputs;
    const Source *source = &inputs->files.items[inputs->files.count - 1]->source;
    return compile_scenario(&scenario->inputs, source, options ? options : &(CompileOptions){0},
                            &scenario->model, error);
}

const Model *scenario_compile(Scenario *scenario, const char *text, const CompileOptions *options)
{
    Error error;
    assert_ok(scenario_try(scenario, text, options, &error), &error);
    return scenario->model;
}

void scenario_free(Scenario *scenario)
{
    model_free(scenario->model);
    inputs_free(&scenario->inputs);
    *scenario = (Scenario){0};
}
