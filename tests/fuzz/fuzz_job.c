/* A job's file, through to the runs at both ends of its plan. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "support/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Experiment *experiment;
    Error error;
    if (job_load(data, size, &experiment, &error) != ORR_OK)
        return 0;
    Value *params = calloc(experiment->model->param_count + 1, sizeof *params);
    for (uint64_t third = 0; params && third <= 3; third++) {
        Run run = experiment_run(experiment, (experiment->run_count - 1) * third / 3, params);
        if (run.seed > SEED_MAX || run.point >= experiment->point_count)
            abort();
    }
    free(params);
    experiment_free(experiment);
    return 0;
}
