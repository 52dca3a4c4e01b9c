/* orrery run: one run of a scenario, as a sweep of one. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/report.h"
#include "cli/request.h"
#include "compile/dump.h"

static orr_status describe(const Experiment *experiment, Value *values, Buffer *json, Error *error)
{
    const Model *model = experiment->model;
    Value *params = values, *settings = values + model->param_count;
    Run run = experiment_run(experiment, 0, params);
    TRY(experiment_expect_run(experiment, run, params, error));
    TRY(engine_settings(model, params, settings, error));
    return model_dump(model, run.seed, params, settings, json, error);
}

static ExitCode dump(const Experiment *experiment)
{
    const Model *model = experiment->model;
    Value *values = calloc((size_t)model->param_count + model->setting_count + 1, sizeof(Value));
    Buffer json = {0};
    Error error;
    orr_status status =
        values ? describe(experiment, values, &json, &error) : error_no_memory(&error);
    if (status == ORR_OK)
        (void)fputs(json.bytes, stdout);
    buffer_free(&json);
    free(values);
    return report_status(status, &error);
}

static void print_line(const char *line)
{
    (void)fprintf(stderr, "%s\n", line);
}

static ExitCode run(Invocation *call, Request *request)
{
    bool dumps = false;
    const Option own[] = {
        {"--dump", NULL, "print the resolved scenario, regime and plan as JSON, and stop",
         .flag = &dumps},
    };
    if (!request_parse(call, request, own, LENGTH_OF(own)))
        return call->exit_code;
    ExitCode code = request_load(call, request, experiment_from_scenario);
    if (code != EXIT_DONE || (dumps && call->muted))
        return code;
    request->execute.print = print_line;
    return dumps ? dump(request->experiment)
                 : execute_experiment(call, request->experiment, &request->execute);
}

static ExitCode run_main(Invocation *call)
{
    return request_run_on_ranks(call, run);
}

const Command RUN_COMMAND = {
    .name = "run",
    .operands = "SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "run a scenario once",
    .example = "orrery run scenarios/sir.yaml --seed 7 --set beta=0.08 -o out/first",
    .main = run_main,
};
