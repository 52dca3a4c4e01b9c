#include "support/job.h"

#include <string.h>

#include "base/hash.h"

static const char SCENARIO[] = "params: {n: 1, k: 0, a: 0.5, b: 0.5, flag: false}\n"
                               "turns: 1\n"
                               "machines: {M: {count: n}}\n"
                               "observe: {results: {y: a * k}}\n";
static const char TABLE[] = "a,k\n0.25,1\n0.25,1\n";
static const char RECIPE[] =
    "{\"seed\": 1, \"log\": \"none\", \"metrics\": false, \"clock\": \"tick\", \"set\": {}}";

static orr_status add(Inputs *inputs, const char *name, const void *text, size_t size, Error *error)
{
    return inputs_restore(inputs, name, text, size, hash_bytes(0, text, size), error);
}

orr_status job_load(const void *text, size_t size, Experiment **experiment, Error *error)
{
    Inputs inputs = {0};
    *experiment = NULL;
    orr_status status = add(&inputs, "job.yaml", text, size, error);
    if (status == ORR_OK)
        status = add(&inputs, "s.yaml", SCENARIO, strlen(SCENARIO), error);
    if (status == ORR_OK)
        status = add(&inputs, "t.csv", TABLE, strlen(TABLE), error);
    if (status == ORR_OK)
        status = experiment_restore(&inputs, RECIPE, REVISION_LATEST, NULL, experiment, error);
    inputs_free(&inputs);
    return status;
}
