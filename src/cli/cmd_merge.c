/* orrery merge: the output of a folder whose shards have all run, or of the runs that are done so
 * far. */
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/folder_status.h"
#include "cli/ranks.h"
#include "cli/report.h"
#include "cli/request.h"

/* A job may finish at any moment, and a partial merge of it then gives the whole. */
static orr_status copy_finished(const Experiment *experiment, const ExecuteOptions *options,
                                Error *error)
{
    Folder folder;
    FolderClaim claim = {
        .shard_count = 1, .force = options->force, .partial_from = options->partial_from};
    TRY(folder_open(&folder, options->folder, experiment, claim, error));
    orr_status status =
        folder.finished ? ORR_OK
                        : folder_copy_outputs(&folder, options->partial_from, experiment, error);
    folder_close(&folder);
    if (status == ORR_OK && !options->quiet)
        report_note("%s is finished, so %s has a copy of all its output", options->partial_from,
                    options->folder);
    return status;
}

static bool is_same_folder(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static ExitCode merge_folder(Invocation *call, Request *request)
{
    const ExecuteOptions *execute = &request->execute;
    Error error;
    orr_status status =
        folder_status_read_experiment(call->operands[0], &request->experiment, &error);
    ExitCode code = ranks_agree(call, status, &error);
    if (code != EXIT_DONE)
        return code;
    /* Ranks could disagree on whether it has just finished, so only a lone one looks. */
    if (execute->partial_from && comm_size(call->comm) == 1 &&
        folder_status_is_finished(execute->partial_from))
        return report_status(copy_finished(request->experiment, execute, &error), &error);
    return execute_experiment(call, request->experiment, execute);
}

static ExitCode merge(Invocation *call, Request *request)
{
    ExecuteOptions *execute = &request->execute;
    bool partial = false;
    const Option options[] = {
        {"--partial", NULL,
         "merge the runs that are done into another folder, and disturb no writer",
         .flag = &partial},
        {"--output", "OUT", "that folder", "-o", .text = &execute->folder},
        {"--force", NULL, "replace its finished output, or another experiment's",
         .flag = &execute->force},
        {"--threads", "N", "threads of each rank (default: its share of the cores)",
         .integer = &execute->threads, .min = 1, .max = MAX_THREADS},
        {"--quiet", NULL, "print only warnings and errors", "-q", .flag = &execute->quiet},
    };
    if (!options_parse(call, options, LENGTH_OF(options)))
        return call->exit_code;
    if (partial && (!execute->folder || is_same_folder(execute->folder, call->operands[0])))
        return report_usage(call, "--partial needs another folder to write to: give it -o OUT");
    if (!partial && (execute->folder || execute->force))
        return report_usage(
            call, "-o and --force go with --partial; a whole merge writes into DIR itself");
    if (partial)
        execute->partial_from = call->operands[0];
    else
        execute->folder = call->operands[0];
    execute->merge_only = true;
    return merge_folder(call, request);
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
               "orrery merge out/sir\n"
               "orrery merge out/sir --partial -o out/so-far",
    .main = merge_main,
};
