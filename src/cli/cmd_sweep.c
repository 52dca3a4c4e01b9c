/* orrery sweep: all of a job's runs, or one shard of them. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "cli/axes.h"
#include "cli/commands.h"
#include "cli/estimate.h"
#include "cli/report.h"
#include "cli/request.h"

static bool read_pair(const char *text, char separator, uint64_t *first, uint64_t *second)
{
    char *middle, *end;
    *first = strtoull(text, &middle, 10);
    if (!isdigit((unsigned char)*text) || *middle != separator ||
        !isdigit((unsigned char)middle[1]))
        return false;
    *second = strtoull(middle + 1, &end, 10);
    return *end == '\0';
}

static bool read_shard(const char *text, ExecuteOptions *options)
{
    uint64_t index, count;
    if (!read_pair(text, '/', &index, &count) || index >= count || count > MAX_SHARDS)
        return false;
    options->shard = (uint32_t)index;
    options->shard_count = (uint32_t)count;
    return true;
}

static ExitCode read_shard_runs(const Invocation *call, const char *text, Request *request)
{
    RunRange *runs = &request->execute.shard_runs;
    uint64_t count = request->experiment->run_count;
    uint64_t unit = experiment_shard_unit(request->experiment);
    if (request->execute.shard_count == 0)
        return report_usage(call, "--shard-runs needs --shard");
    if (!read_pair(text, ':', &runs->first, &runs->end) || runs->first > runs->end ||
        runs->end > count)
        return report_usage(call, "--shard-runs takes FIRST:END, within 0:%" PRIu64 "; not '%s'",
                            count, text);
    if (runs->first % unit != 0 || runs->end % unit != 0)
        return report_usage(call,
                            "--shard-runs takes multiples of %" PRIu64
                            " here, because adaptive replicates keep a point in one shard",
                            unit);
    request->execute.has_shard_runs = true;
    return EXIT_DONE;
}

static void print_plan(const Experiment *experiment, const ExecuteOptions *options)
{
    const char *bound = experiment->adaptive ? " at most" : "";
    axes_print(experiment);
    printf("points      %" PRIu64 "\n", experiment->point_count);
    if (experiment->adaptive)
        printf("replicates  %" PRIu64 " to %" PRIu64 "\n", experiment->until.min,
               experiment->replicates);
    else
        printf("replicates  %" PRIu64 "\n", experiment->replicates / experiment->branch.futures);
    if (experiment->branch.is_on)
        printf("futures     %" PRIu64 " of each, from the close of turn %" PRId64 "\n",
               experiment->branch.futures, experiment->branch.at);
    printf("runs        %" PRIu64 "%s\n", experiment->run_count, bound);
    printf("partitions  %u\n", experiment->model->partition_count);
    printf("tasks       %" PRIu64 "%s\n", experiment->task_count, bound);
    if (options->shard_count > 0) {
        RunRange runs = options->has_shard_runs
                            ? options->shard_runs
                            : experiment_shard(experiment, options->shard, options->shard_count);
        printf("shard       %u/%u has %" PRIu64 " of the runs%s, from run %" PRIu64 "\n",
               options->shard, options->shard_count, runs.end - runs.first, bound, runs.first);
    }
    printf("output      %s\n", options->folder ? options->folder : experiment->folder);
}

static orr_status print_reuse(const Experiment *experiment, const ExecuteOptions *options,
                              Error *error)
{
    uint64_t count;
    Error obstacle;
    TRY(reuse_count(experiment, options->reuse,
                    options->folder ? options->folder : experiment->folder, &count, &obstacle,
                    error));
    if (count > 0)
        printf("reused      %" PRIu64 " of the runs\n", count);
    else
        printf("reused      none: %s\n", obstacle.text);
    return ORR_OK;
}

static ExitCode sweep(Invocation *call, Request *request)
{
    bool dry_run = false, estimate = false;
    const char *shard = NULL, *shard_runs = NULL;
    const Option own[] = {
        {"--dry-run", NULL, "list the axes, count the points, runs and tasks, and stop",
         .flag = &dry_run},
        {"--estimate", NULL, "try some runs, print the CPU time, memory and disk needed, and stop",
         .flag = &estimate},
        {"--shard", "I/N", "do part I of N, from 0, and leave the merge to `orrery merge`",
         .text = &shard},
        {"--shard-runs", "A:B", "give the shard runs A to B - 1, in place of an equal share",
         .text = &shard_runs},
        request_reuse_option(request),
    };
    if (!request_parse(call, request, own, LENGTH_OF(own)))
        return call->exit_code;
    if (shard && !read_shard(shard, &request->execute))
        return report_usage(call, "--shard takes I/N, with I from 0 to N - 1, as in 0/4; not '%s'",
                            shard);
    ExitCode code = request_load(call, request, experiment_from_job);
    if (code == EXIT_DONE && shard_runs)
        code = read_shard_runs(call, shard_runs, request);
    if (code != EXIT_DONE)
        return code;
    if (!dry_run && !estimate)
        return execute_experiment(call, request->experiment, &request->execute);
    if (call->muted)
        return EXIT_DONE;
    print_plan(request->experiment, &request->execute);
    Error error;
    if (request->execute.reuse.count > 0)
        code = report_status(print_reuse(request->experiment, &request->execute, &error), &error);
    if (code != EXIT_DONE)
        return code;
    (void)fflush(stdout);
    return estimate ? estimate_print(call, request->experiment, &request->execute) : EXIT_DONE;
}

static ExitCode sweep_main(Invocation *call)
{
    return request_run_on_ranks(call, sweep);
}

const Command SWEEP_COMMAND = {
    .name = "sweep",
    .operands = "JOB",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "do all of a job's runs, alone or under mpirun or srun",
    .example = "orrery sweep jobs/sir.yaml\n"
               "mpirun -np 4 --bind-to none orrery sweep jobs/sir.yaml -o out/sir",
    .main = sweep_main,
};
