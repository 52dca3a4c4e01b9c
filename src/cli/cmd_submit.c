/* orrery submit: checks a job, claims its folder, and hands a batch script to sbatch. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cluster/slurm.h"
#include "job/job_file.h"
#include "store/folder.h"

enum { MOST_SHARDS = 1000000, MOST_ARGUMENTS = 16 };

typedef struct Submission {
    const char *job, *folder;
    int64_t shards;
    bool dry_run, force;
    ExperimentOptions load;
    int log;
    /* Checked here, and handed to `orrery sweep`; 0 where not given. */
    int64_t threads, checkpoint_every;
    int backend;

    Path program, job_path, folder_path;
    char threads_text[SCALAR_TEXT_SIZE], checkpoint_text[SCALAR_TEXT_SIZE];
    const char *arguments[MOST_ARGUMENTS];
    size_t argument_count;
} Submission;

/* Links stay as they are: a job names its files relative to the path by which it was found. */
static orr_status make_absolute(const char *path, Path *absolute, Error *error)
{
    Path here;
    if (path[0] == '/')
        return path_format(absolute, error, "%s", path);
    if (!getcwd(here.text, sizeof here.text))
        return error_system(error, "cannot find the working folder");
    return path_format(absolute, error, "%s/%s", here.text, path);
}

static orr_status find_paths(Submission *submission, Error *error)
{
    if (!realpath("/proc/self/exe", submission->program.text))
        return error_system(error, "cannot find this program's own path");
    TRY(make_absolute(submission->job, &submission->job_path, error));
    return make_absolute(submission->folder, &submission->folder_path, error);
}

static void add_argument(Submission *submission, const char *word)
{
    submission->arguments[submission->argument_count++] = word;
}

static void add_option(Submission *submission, const char *name, const char *value)
{
    add_argument(submission, name);
    add_argument(submission, value);
}

/* Never --force, which would throw the work away at each requeue. */
static void list_arguments(Submission *submission)
{
    static const char *const BACKENDS[] = {"auto", "vm", "native"};
    add_argument(submission, submission->job_path.text);
    add_option(submission, "-o", submission->folder_path.text);
    if (submission->load.has_log)
        add_option(submission, "--log", JOB_LOG_LEVELS[submission->load.log]);
    if (submission->load.metrics)
        add_argument(submission, "--metrics");
    if (submission->backend)
        add_option(submission, "--backend", BACKENDS[submission->backend]);
    if (submission->threads)
        add_option(
            submission, "--threads",
            scalar_format(SCALAR_INT, (Value){.i = submission->threads}, submission->threads_text));
    if (submission->checkpoint_every)
        add_option(submission, "--checkpoint-every",
                   scalar_format(SCALAR_INT, (Value){.i = submission->checkpoint_every},
                                 submission->checkpoint_text));
}

/* So that a folder that is finished, foreign or in use is found now, and not after the queue. */
static orr_status claim_folder(const Submission *submission, const Experiment *experiment,
                               bool *finished, Error *error)
{
    Folder folder;
    Claim claim = {.shard_count = 1, .force = submission->force};
    TRY(folder_open(&folder, submission->folder, experiment, claim, error));
    *finished = folder.finished;
    folder_close(&folder);
    return ORR_OK;
}

static orr_status show_batch(const Batch *batch, SlurmJob *job, Error *error)
{
    Buffer script = {0}, command = {0};
    slurm_script(batch, &script);
    slurm_command(batch, &command);
    bool failed = script.failed || command.failed;
    if (!failed) {
        (void)fprintf(stderr, "would run: %s", command.bytes);
        (void)fputs(script.bytes, stdout);
    }
    buffer_free(&script);
    buffer_free(&command);
    *job = (SlurmJob){.id = "JOB_ID"};
    return failed ? error_no_memory(error) : ORR_OK;
}

static orr_status send_batch(const Batch *batch, SlurmJob *job, Error *error)
{
    TRY(slurm_submit(batch, job, error));
    printf("Submitted batch job %s\n", job->id);
    return ORR_OK;
}

static ExitCode submit_batches(const Submission *submission, const char *name, const Call *call)
{
    static char *const NONE[] = {NULL};
    orr_status (*act)(const Batch *, SlurmJob *, Error *) =
        submission->dry_run ? show_batch : send_batch;
    Batch batch = {.kind = BATCH_SWEEP,
                   .name = name,
                   .program = submission->program.text,
                   .folder = submission->folder_path.text,
                   .arguments = submission->arguments,
                   .argument_count = submission->argument_count,
                   .shards = (uint64_t)submission->shards,
                   .sbatch_options = call->passed_count ? call->passed : NONE};
    SlurmJob sweep, merge;
    Error error;
    orr_status status = act(&batch, &sweep, &error);
    if (status != ORR_OK || batch.shards == 0)
        return status == ORR_OK ? (ExitCode)sweep.status : report_status(status, &error);
    batch.kind = BATCH_MERGE;
    batch.arguments = &batch.folder;
    batch.argument_count = 1;
    batch.shards = 0;
    batch.after = sweep.id;
    status = act(&batch, &merge, &error);
    if (status == ORR_OK)
        return (ExitCode)merge.status;
    error_format(&error, "%s; when the array has finished, run `orrery merge` on the folder",
                 error.text);
    return report_status(status, &error);
}

static ExitCode submit_experiment(Submission *submission, const Experiment *experiment,
                                  const Call *call)
{
    Error error;
    bool finished = false;
    uint64_t units = experiment->adaptive ? experiment->point_count : experiment->run_count;
    if ((uint64_t)submission->shards > units)
        report_warning("the job has fewer %s than shards, so some will have nothing to do",
                       experiment->adaptive ? "points" : "runs");
    if (!submission->folder)
        submission->folder = experiment->folder;
    orr_status status = find_paths(submission, &error);
    if (status == ORR_OK && !submission->dry_run)
        status = claim_folder(submission, experiment, &finished, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    if (finished) {
        (void)fprintf(stderr, "%s is already finished; nothing to submit\n", submission->folder);
        return EXIT_DONE;
    }
    list_arguments(submission);
    ExitCode code = submit_batches(submission, experiment->name, call);
    if (code == EXIT_DONE && !submission->dry_run)
        (void)fprintf(stderr, "output: %s\n", submission->folder);
    return code;
}

static bool passes_array(const Call *call)
{
    for (int i = 0; i < call->passed_count; i++)
        if (strncmp(call->passed[i], "--array", 7) == 0 || strncmp(call->passed[i], "-a", 2) == 0)
            return true;
    return false;
}

static bool parse_options(Call *call, Submission *to)
{
    static const LogLevel LEVELS[] = {LOG_FULL, LOG_CHANGES, LOG_NONE};
    const Option options[] = {
        {"--array", "N", "run N shards as a job array, and then a merge", .integer = &to->shards,
         .min = 1, .max = MOST_SHARDS},
        {"--dry-run", NULL, "print the scripts, and write and submit nothing",
         .flag = &to->dry_run},
        {"--output", "DIR", "the output folder (default: out/NAME-HASH)", "-o",
         .text = &to->folder},
        {"--force", NULL, "first remove Orrery's files from a folder in the way",
         .flag = &to->force},
        {"--log", "full|changes|none", "how much to log", .choice = &to->log,
         .given = &to->load.has_log},
        {"--metrics", NULL, "keep the timing wheel's statistics", .flag = &to->load.metrics},
        {"--backend", "auto|vm|native", "how to run the model's code", .choice = &to->backend},
        {"--threads", "N", "workers in each rank (default: its CPUs)", .integer = &to->threads,
         .min = 1},
        {"--checkpoint-every", "SECONDS", "how often to save long runs",
         .integer = &to->checkpoint_every, .min = 1},
    };
    if (!options_parse(call, options, LENGTH_OF(options)))
        return false;
    to->load.log = LEVELS[to->log];
    to->job = call->operands[0];
    return true;
}

static ExitCode submit_main(Call *call)
{
    Submission submission = {.load.thorough = true};
    if (!parse_options(call, &submission))
        return call->exit_code;
    if (passes_array(call))
        return report_usage(call, "give --array N before the '--', so that a merge follows it");
    Experiment *experiment;
    Error error;
    orr_status status = experiment_from_job(submission.job, &submission.load, &experiment, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    for (uint32_t i = 0; i < experiment->model->warning_count; i++)
        (void)fprintf(stderr, "%s\n", experiment->model->warnings[i]);
    ExitCode code = submit_experiment(&submission, experiment, call);
    experiment_free(experiment);
    return code;
}

const Command SUBMIT_COMMAND = {
    .name = "submit",
    .operands = "JOB [-- SBATCH OPTIONS]",
    .min_operands = 1,
    .max_operands = 1,
    .passes_on = true,
    .summary = "write a job's batch script and submit it to Slurm",
    .example = "orrery submit jobs/sir.yaml -- --nodes=4 --cpus-per-task=32 --time=4:00:00\n"
               "orrery submit jobs/sir.yaml --array 100 -- --time=1:00:00",
    .main = submit_main,
};
