#include "cli/execute.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/plural.h"
#include "cli/folder_status.h"
#include "cli/progress.h"
#include "cli/ranks.h"
#include "cli/report.h"
#include "cli/result_table.h"
#include "cli/units.h"
#include "runner/signals.h"
#include "threads/monitor.h"

typedef struct Execution {
    const Invocation *call;
    const Experiment *experiment;
    const ExecuteOptions *options;
    const char *folder;
    ProgressDisplay display;
    bool failure_shown;
    uint64_t runs, failed; /* once merged */
} Execution;

/* Two kinds of failure are not shown as they happen. That of a single run waits for the merge,
 * which decides which partition's failure to report. One in an adaptive job may belong to a run
 * that will not count. */
static void on_notice(void *context, NoticeKind kind, const char *text)
{
    Execution *execution = context;
    const Experiment *experiment = execution->experiment;
    if (kind == NOTICE_FAILURE && (experiment->run_count == 1 || experiment->adaptive))
        return;
    execution->failure_shown |= kind == NOTICE_FAILURE;
    progress_display_erase(&execution->display);
    if (kind == NOTICE_FAILURE)
        report_note("%s", text);
    else
        report_warning("%s", text);
}

static void on_progress(void *context, const Progress *progress)
{
    Execution *execution = context;
    if (!execution->options->quiet)
        progress_display_show(&execution->display, progress);
}

static void on_merged(void *context, const MergeReport *report)
{
    Execution *execution = context;
    progress_display_erase(&execution->display);
    execution->runs = report->runs;
    execution->failed = report->failed;
    if (report->first_failure && !execution->failure_shown)
        report_note("run %" PRIu64 " failed: %s", report->first_failed_run, report->first_failure);
    if (!execution->options->quiet)
        result_table_print(execution->experiment, report, execution->folder,
                           clock_seconds() - execution->call->started);
    if (report->reused > 0 && !execution->options->quiet)
        printf("%" PRIu64 " of the runs %s reused, and %" PRIu64 " executed.\n", report->reused,
               report->reused == 1 ? "was" : "were", report->runs - report->reused);
    if (report->missing > 0 && !execution->options->quiet)
        printf("This is partial: %s%" PRIu64 " more run%s not done yet.\n",
               execution->experiment->adaptive ? "up to " : "", report->missing,
               report->missing == 1 ? " is" : "s are");
    (void)fflush(stdout);
}

static ExitCode end_with_failures(uint64_t failed, uint64_t runs)
{
    if (failed > 0 && runs > 1)
        report_note("%" PRIu64 " of %" PRIu64 " runs failed; the `error` column of results.csv "
                    "says why",
                    failed, runs);
    return failed > 0 ? EXIT_RUNS_FAILED : EXIT_DONE;
}

static void warn_if_missing(const char *folder, const char *name)
{
    Path path;
    Error ignored;
    if (path_format(&path, &ignored, "%s/%s", folder, name) == ORR_OK &&
        access(path.text, F_OK) != 0)
        report_warning("'%s' is missing; /runs in " CANONICAL_NAME " has every result", path.text);
}

/* Exits with the code of the command that finished the folder, even if that command was killed
 * before it could exit. */
static ExitCode end_already_finished(const Execution *execution)
{
    RunCounts counts;
    Error error;
    orr_status status = folder_status_count_finished(execution->folder, &counts, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    warn_if_missing(execution->folder, RESULTS_NAME);
    warn_if_missing(execution->folder, SUMMARY_NAME);
    report_note("%s is already finished, so there is nothing to do%s", execution->folder,
                execution->options->merge_only ? "" : "; --force runs it again");
    if (counts.failed > 0 && (counts.timed_out > 0 || execution->options->reuse.count > 0))
        report_note(
            "to execute only the runs that timed out or ran out of memory, sweep into a new "
            "folder with `--reuse %s`",
            execution->folder);
    return end_with_failures(counts.failed, counts.done);
}

static ExitCode end_shard(const Execution *execution, const AttemptReport *report)
{
    const ExecuteOptions *options = execution->options;
    if (!options->quiet)
        printf("Shard %u/%u is done: %" PRIu64 " run%s, in %s.\n"
               "When all shards are, `orrery merge` on that folder makes the output.\n",
               options->shard, options->shard_count, report->shard_runs, plural(report->shard_runs),
               execution->folder);
    return end_with_failures(report->shard_failed, report->shard_runs);
}

static ExitCode end_stopped(const Execution *execution, const Progress *progress)
{
    const ExecuteOptions *options = execution->options;
    bool late = options->has_time_limit && !signals_caught() &&
                clock_seconds() >= execution->call->started + options->time_limit;
    report_note("stopped %s with %.0f%% of the work saved in %s; the same command resumes",
                late ? "at the time limit" : "by a signal",
                floor(progress_fraction(progress) * 100), execution->folder);
    return EXIT_STOPPED;
}

static ExitCode end(const Execution *execution, const AttemptReport *report)
{
    uint64_t warnings = report->progress.counts.warnings;
    if (warnings > NOTICES_SHOWN)
        report_note("there were %" PRIu64 " warnings in all", warnings);
    switch (report->outcome) {
    case ATTEMPT_ALREADY_FINISHED: return end_already_finished(execution);
    case ATTEMPT_SHARD_DONE: return end_shard(execution, report);
    case ATTEMPT_STOPPED: return end_stopped(execution, &report->progress);
    default: return end_with_failures(execution->failed, execution->runs);
    }
}

static Provenance provenance_of(const Invocation *call)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double elapsed = clock_seconds() - call->started;
    return (Provenance){.argument_count = call->argc,
                        .arguments = call->argv,
                        .slurm_job = getenv("SLURM_JOB_ID"),
                        .started = (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - elapsed};
}

static AttemptOptions attempt_options(const Execution *execution)
{
    const ExecuteOptions *options = execution->options;
    double checkpoint_every =
        options->has_checkpoint_every ? options->checkpoint_every : DEFAULT_CHECKPOINT_SECONDS;
    double timeout = options->has_timeout ? options->timeout : execution->experiment->timeout;
    bool sharded = options->shard_count > 0;
    return (AttemptOptions){.folder = execution->folder,
                            .claim = {.shard = options->shard,
                                      .shard_count = sharded ? options->shard_count : 1,
                                      .force = options->force,
                                      .runs = options->has_shard_runs ? &options->shard_runs : NULL,
                                      .partial_from = options->partial_from},
                            .reuse = options->reuse,
                            .sharded = sharded,
                            .merge_only = options->merge_only,
                            .print = options->print,
                            .threads = (uint32_t)options->threads,
                            .backend = (BackendChoice)options->backend,
                            .parallel = (ParallelMethod)options->parallel,
                            .started = execution->call->started,
                            .time_limit = options->has_time_limit ? options->time_limit : INFINITY,
                            .checkpoint_every = checkpoint_every > 0 ? checkpoint_every : INFINITY,
                            .timeout = timeout > 0 ? timeout : INFINITY,
                            .provenance = provenance_of(execution->call)};
}

static ExitCode execute(Invocation *call, void *context)
{
    Execution *execution = context;
    AttemptOptions options = attempt_options(execution);
    AttemptListener listener = {on_notice, on_progress, on_merged, execution};
    AttemptReport report;
    Error error;
    orr_status status =
        attempt_run(call->comm, execution->experiment, &options, &listener, &report, &error);
    progress_display_erase(&execution->display);
    if (status != ORR_OK || call->muted)
        return ranks_report(call, status, &error);
    return end(execution, &report);
}

ExitCode execute_experiment(Invocation *call, const Experiment *experiment,
                            const ExecuteOptions *options)
{
    Execution execution = {.call = call,
                           .experiment = experiment,
                           .options = options,
                           .folder = options->folder ? options->folder : experiment->folder,
                           .display = progress_display_make(experiment)};
    return call->comm ? execute(call, &execution) : ranks_call(call, execute, &execution);
}
