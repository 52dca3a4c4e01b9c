/* Scenarios compiled from text, for tests. */
#ifndef ORRERY_TESTS_SCENARIO_H
#define ORRERY_TESTS_SCENARIO_H

#include "compile/compile.h"
#include "input/inputs.h"

/* A zeroed Scenario is empty. */
typedef struct Scenario {
    Inputs inputs;
    Model *model;
} Scenario;

/* Adds a file that the scenario will name. */
void scenario_add_file(Scenario *scenario, const char *name, const char *text);

/* Compiles `text` as the file test.yaml. `options` may be NULL. Free it after a failure too. */
orr_status scenario_try(Scenario *scenario, const char *text, const CompileOptions *options,
                        Error *error);

/* As scenario_try, but an error fails the test. */
const Model *scenario_compile(Scenario *scenario, const char *text, const CompileOptions *options);

void scenario_free(Scenario *scenario);

#endif
