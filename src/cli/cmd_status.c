/* orrery status: how far an output folder has got. It changes nothing, and takes no lock. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/folder_status.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/units.h"

static bool is_finished(const char *folder)
{
    Path file;
    bool finished;
    Error ignored;
    return folder_find_inputs(folder, &file, &finished, &ignored) == ORR_OK && finished;
}

static void warn(void *context, const char *text)
{
    (void)context;
    report_warning("%s", text);
}

static orr_status survey(const char *folder, RunCounts *counts, bool *adaptive, Error *error)
{
    Experiment *experiment;
    TRY(folder_status_read_experiment(folder, &experiment, error));
    *adaptive = experiment->adaptive;
    Inventory *inventory;
    orr_status status =
        inventory_scan(experiment, folder, (WarningSink){warn, NULL}, &inventory, error);
    if (status == ORR_OK) {
        status =
            inventory_count_runs(inventory, (RunRange){0, experiment->run_count}, counts, error);
        inventory_free(inventory);
    }
    experiment_free(experiment);
    return status;
}

static const char *describe_state(const char *folder, bool finished, const RunCounts *counts)
{
    if (finished)
        return "finished";
    if (folder_in_use(folder))
        return "running";
    return counts->left > 0 ? "stopped; the command that began it resumes it"
                            : "ready for `orrery merge`";
}

static ExitCode status_main(Invocation *call)
{
    if (!options_parse(call, NULL, 0))
        return call->exit_code;
    const char *folder = call->operands[0];
    RunCounts counts = {0};
    bool adaptive = false;
    Error error;
    orr_status status = is_finished(folder) ? ORR_OK : survey(folder, &counts, &adaptive, &error);
    /* Asked again, since a job that finishes during the survey takes its parts away. */
    bool finished = is_finished(folder);
    if (finished)
        status = folder_status_count_finished(folder, &counts, &error);
    if (status != ORR_OK)
        return report_status(status, &error);

    printf("state         %s\n", describe_state(folder, finished, &counts));
    printf("done          %" PRIu64 "\n", counts.done);
    printf("failed        %" PRIu64 "\n", counts.failed);
    printf("checkpointed  %" PRIu64 "\n", counts.checkpointed);
    printf("left          %" PRIu64 "%s\n", counts.left, adaptive && counts.left ? " at most" : "");
    if (counts.left > 0)
        printf("missing       %s\n", counts.missing);
    char size[UNITS_TEXT_SIZE];
    if (!finished)
        printf("parts         %" PRIu64 " (%s)\n", counts.part_count,
               units_bytes(counts.bytes, size));
    return EXIT_DONE;
}

const Command STATUS_COMMAND = {
    .name = "status",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "count the runs that are done, failed, checkpointed and left",
    .example = "orrery status out/sir",
    .main = status_main,
};
