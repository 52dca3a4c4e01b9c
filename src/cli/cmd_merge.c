/* orrery merge: the output of a folder whose shards have all run. */
#include "cli/commands.h"
#include "cli/folder_status.h"
#include "cli/ranks.h"
#include "cli/request.h"

static ExitCode merge(Invocation *call, Request *request)
{
    ExecuteOptions *execute = &request->execute;
    const Option options[] = {
        {"--threads", "N", "threads of each rank (default: its share of the cores)",
         .integer = &execute->threads, .min = 1, .max = MAX_THREADS},
        {"--quiet", NULL, "print only warnings and errors", "-q", .flag = &execute->quiet},
    };
    if (!options_parse(call, options, LENGTH_OF(options)))
        return call->exit_code;
    execute->folder = call->operands[0];
    execute->merge_only = true;
    Error error;
    orr_status status =
        folder_status_read_experiment(execute->folder, &request->experiment, &error);
    ExitCode code = ranks_agree(call, status, &error);
    return code == EXIT_DONE ? execute_experiment(call, request->experiment, execute) : code;
}

static ExitCode merge_main(Invocation *call)
{
    return request_run_on_ranks(call, merge);
}

const Command MERGE_COMMAND = {
    .name = "merge",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "make the canonical log and the tables from finished parts",
    .example = "orrery sweep jobs/sir.yaml --shard 0/2 -o out/sir\n"
               "orrery sweep jobs/sir.yaml --shard 1/2 -o out/sir\n"
               "orrery merge out/sir",
    .main = merge_main,
};
