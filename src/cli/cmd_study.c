/* orrery study: checks a job's sensitivity analysis, calibration or optimisation, and hands it over
 * to the Python package. */
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/study_request.h"
#include "cluster/launch.h"

/* The driver is one process, which launches each round itself. */
static orr_status expect_no_launcher(Error *error)
{
    Launch launch;
    TRY(launch_detect(&launch, error));
    if (!launch.joins_mpi && launch.processes <= 1)
        return ORR_OK;
    return error_set(error, ORR_BAD_INPUT,
                     "a study launches its own ranks; start it alone, as in `orrery study JOB "
                     "--launcher \"%s -n 4\"`",
                     launch.launcher);
}

static orr_status load_study(Request *request, const char *path, Error *error)
{
    TRY(expect_no_launcher(error));
    TRY(experiment_from_job(path, &request->overrides, &request->experiment, error));
    if (!request->experiment->study)
        return error_at(error, ((Position){request->experiment->job, 1, 1}),
                        "this job has no 'sensitivity', 'calibrate' or 'optimize'; use 'orrery "
                        "sweep'");
    return ORR_OK;
}

static ExitCode run_study(Invocation *call, Request *request)
{
    StudyRequest study = {.call = call, .request = request};
    const Option own[] = {
        {"--launcher", "COMMAND", "start each round under this, as \"mpirun -np 4\"",
         .text = &study.launcher},
        {"--dry-run", NULL, "say how many runs it needs, and stop", .flag = &study.dry_run},
    };
    if (!request_parse(call, request, own, LENGTH_OF(own)))
        return call->exit_code;
    Error error;
    orr_status status = load_study(request, call->operands[0], &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    request_warn(request->experiment);
    return study_hand_over(&study);
}

static ExitCode study_main(Invocation *call)
{
    Request request = {0};
    ExitCode code = run_study(call, &request);
    request_free(&request);
    return code;
}

const Command STUDY_COMMAND = {
    .name = "study",
    .operands = "JOB",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "do a job's sensitivity analysis, calibration or optimisation",
    .example = "orrery study jobs/boarding_school_fit.yaml -o out/fit\n"
               "orrery study jobs/sir_sobol.yaml --launcher \"mpirun -np 4 --bind-to none\"",
    .main = study_main,
};
