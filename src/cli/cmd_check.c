/* orrery check: loads scenarios and jobs as a run would, and runs nothing. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/plural.h"
#include "cli/commands.h"
#include "cli/parallel_report.h"
#include "cli/report.h"
#include "cli/request.h"
#include "cli/units.h"
#include "job/study.h"

static void print_count(uint64_t count, const char *noun, const char *after)
{
    printf("%" PRIu64 " %s%s%s", count, noun, plural(count), after);
}

static void print_summary(const char *path, const Experiment *experiment)
{
    printf("%s: ok, ", path);
    if (experiment->study) {
        printf("a study of ");
        print_count(experiment->study->range_count, "param", "\n");
    } else if (experiment->job) {
        print_count(experiment->point_count, "point", experiment->adaptive ? ", at most " : ", ");
        print_count(experiment->run_count, "run", "\n");
    } else {
        print_count(experiment->model->schema.machine_count, "machine", ", ");
        print_count(experiment->model->partition_count, "partition", "\n");
    }
}

static ExitCode check_file(const char *path, bool quiet, bool parallel)
{
    Experiment *experiment;
    Error error;
    ExperimentOptions options = {.thorough = true};
    orr_status status = experiment_from_file(path, &options, &experiment, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    request_warn(experiment);
    if (experiment->spot_checked)
        report_warning("%s has so many points that only a sample of them was checked", path);
    if (!quiet)
        print_summary(path, experiment);
    if (parallel)
        status = parallel_report_print(experiment->model, &error);
    experiment_free(experiment);
    return report_status(status, &error);
}

static ExitCode check_main(Invocation *call)
{
    bool quiet = false, parallel = false;
    const Option options[] = {
        {"--parallel", NULL, "say how one run would use several threads, and what stays serial",
         .flag = &parallel},
        {"--quiet", NULL, "print only warnings and errors", "-q", .flag = &quiet},
    };
    if (!options_parse(call, options, LENGTH_OF(options)))
        return call->exit_code;
    ExitCode worst = EXIT_DONE;
    for (int i = 0; i < call->operand_count; i++) {
        ExitCode code = check_file(call->operands[i], quiet, parallel);
        worst = code > worst ? code : worst;
    }
    return worst;
}

const Command CHECK_COMMAND = {
    .name = "check",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .summary = "validate scenarios and jobs, with every point of a sweep",
    .example = "orrery check scenarios/sir.yaml jobs/sir.yaml",
    .main = check_main,
};
