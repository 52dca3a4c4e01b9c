/* orrery submit: checks a job, claims its folder, and hands a batch script to sbatch. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/request.h"
#include "cli/study_request.h"
#include "cluster/shards.h"
#include "cluster/slurm.h"
#include "compile/param_file.h"
#include "store/folder.h"

typedef struct Submission {
    const Invocation *call;
    const Request *request;
    const char *folder;
    int64_t shards;
    uint64_t *shard_starts; /* if the job is partly done */
    bool dry_run;
    Path program, job_path, folder_path, working_folder;
    WordList arguments; /* of `orrery sweep` */
} Submission;

/* Symbolic links are not resolved, because a job names its files relative to the path by which
 * it was found. */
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
    TRY(make_absolute(submission->call->operands[0], &submission->job_path, error));
    TRY(make_absolute("", &submission->working_folder, error));
    return make_absolute(submission->folder, &submission->folder_path, error);
}

/* How many words from this one on are not for `orrery sweep`. The script must never hold --force,
 * which would throw work away whenever it was submitted again. */
static int words_to_skip(const char *word)
{
    static const char *const WITH_VALUE[] = {"--array", "--output", "-o"};
    for (size_t i = 0; i < LENGTH_OF(WITH_VALUE); i++) {
        size_t length = strlen(WITH_VALUE[i]);
        if (strncmp(word, WITH_VALUE[i], length) == 0)
            return word[length] ? 1 : 2;
    }
    return strcmp(word, "--dry-run") == 0 || strcmp(word, "--force") == 0;
}

static orr_status list_arguments(Submission *submission, Error *error)
{
    const Invocation *call = submission->call;
    WordList *words = &submission->arguments;
    bool listed = array_push(words, submission->job_path.text) && array_push(words, "-o") &&
                  array_push(words, submission->folder_path.text);
    for (int i = 2; listed && i < call->argc && strcmp(call->argv[i], "--") != 0;) {
        const char *word = call->argv[i];
        int skipped = word == call->operands[0] ? 1 : words_to_skip(word);
        listed = skipped > 0 || array_push(words, word);
        i += skipped > 0 ? skipped : 1;
    }
    return listed ? ORR_OK : error_no_memory(error);
}

static bool passes_option(const Invocation *call, const char *name, const char *letter)
{
    for (int i = 0; i < call->passed_count; i++)
        if (starts_with(call->passed[i], name) || starts_with(call->passed[i], letter))
            return true;
    return false;
}

/* A waiting job holds no lock on its folder, so Slurm is asked. A dependency shows that the user
 * means the jobs to follow one another. */
static orr_status refuse_second_job(const Submission *submission, Error *error)
{
    SlurmJob job;
    if (passes_option(submission->call, "--dep", "-d") || !slurm_find_job(submission->folder, &job))
        return ORR_OK;
    return error_set(error, ORR_BAD_INPUT,
                     "Slurm job %s is already queued or running for '%s'. Wait for it, end it "
                     "with `scancel %s`, or choose another folder with -o",
                     job.id, submission->folder, job.id);
}

/* Claims the folder now, so that one which is finished, in use or of another experiment is
 * refused before the job has waited in the queue. */
static orr_status claim_folder(const Submission *submission, bool *finished, Error *error)
{
    Folder folder;
    FolderClaim claim = {.shard_count = 1, .force = submission->request->execute.force};
    TRY(reuse_open_folder(&folder, submission->folder, submission->request->experiment, claim,
                          &submission->request->execute.reuse, error));
    *finished = folder.finished;
    folder_close(&folder);
    return ORR_OK;
}

static orr_status show_batch(const BatchScript *batch, SlurmJob *job, Error *error)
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

static orr_status send_batch(const BatchScript *batch, SlurmJob *job, Error *error)
{
    TRY(slurm_submit(batch, job, error));
    printf("Submitted batch job %s\n", job->id);
    return ORR_OK;
}

/* A path from --set is also a label and part of the experiment, so it must stay as it was typed. */
static bool sets_relative_path(const Model *model)
{
    for (uint32_t i = 0; i < model->param_count; i++) {
        const Param *param = &model->params[i];
        ParamText file = param->files ? param_file_at(param, param->value) : (ParamText){0};
        if (file.text && !file.at.source && file.text[0] != '/')
            return true;
    }
    return false;
}

static ExitCode submit_batches(const Submission *submission)
{
    const Invocation *call = submission->call;
    static char *const NONE[] = {NULL};
    orr_status (*act)(const BatchScript *, SlurmJob *, Error *) =
        submission->dry_run ? show_batch : send_batch;
    BatchScript batch = {.kind = BATCH_SWEEP,
                         .is_study = submission->request->experiment->study != NULL,
                         .name = submission->request->experiment->name,
                         .program = submission->program.text,
                         .folder = submission->folder_path.text,
                         .arguments = submission->arguments.items,
                         .argument_count = submission->arguments.count,
                         .shards = (uint64_t)submission->shards,
                         .shard_starts = submission->shard_starts,
                         .sbatch_options = call->passed_count ? call->passed : NONE};
    if (sets_relative_path(submission->request->experiment->model))
        batch.working_folder = submission->working_folder.text;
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

static ExitCode submit_experiment(Submission *submission)
{
    const Experiment *experiment = submission->request->experiment;
    const char *folder = submission->request->execute.folder;
    uint64_t units = experiment->adaptive ? experiment->point_count : experiment->run_count;
    if (experiment->study && submission->shards > 0)
        return report_usage(submission->call,
                            "a study is one Slurm job; in place of --array, ask for more nodes");
    if ((uint64_t)submission->shards > units)
        report_warning("the job has fewer %s than shards, so some will have nothing to do",
                       experiment->adaptive ? "points" : "runs");
    submission->folder = folder ? folder : experiment->folder;
    Error error;
    bool finished = false;
    orr_status status = find_paths(submission, &error);
    if (status == ORR_OK)
        status = list_arguments(submission, &error);
    if (status == ORR_OK && !submission->dry_run)
        status = refuse_second_job(submission, &error);
    if (status == ORR_OK && !submission->dry_run && !experiment->study)
        status = claim_folder(submission, &finished, &error);
    if (status == ORR_OK && !finished && submission->shards > 0)
        status = shards_divide_rest(experiment, submission->folder, (uint64_t)submission->shards,
                                    &submission->shard_starts, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    if (experiment->study && !submission->dry_run) {
        ExitCode claim = study_claim_folder(submission->call, submission->request, &finished);
        if (claim != EXIT_DONE)
            return claim;
    }
    if (finished) {
        report_note("%s is already finished; nothing to submit", submission->folder);
        return EXIT_DONE;
    }
    ExitCode code = submit_batches(submission);
    if (code == EXIT_DONE && !submission->dry_run && !submission->request->execute.quiet)
        report_note("the output will be in %s", submission->folder);
    return code;
}

static ExitCode submit(Invocation *call, Request *request)
{
    Submission submission = {.call = call, .request = request};
    const Option own[] = {
        {"--array", "N", "do N shards as a job array, and then a merge",
         .integer = &submission.shards, .min = 1, .max = MAX_SHARDS},
        {"--dry-run", NULL, "print the scripts, and write and submit nothing",
         .flag = &submission.dry_run},
        request_reuse_option(request),
    };
    if (!request_parse(call, request, own, LENGTH_OF(own)))
        return call->exit_code;
    if (passes_option(call, "--array", "-a"))
        return report_usage(call, "give --array N before the '--', so that a merge follows it");
    request->overrides.thorough = true;
    Error error;
    orr_status status = request_load_file(request, call->operands[0], experiment_from_job, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    request_warn(request->experiment);
    ExitCode code = submit_experiment(&submission);
    array_free(&submission.arguments);
    free(submission.shard_starts);
    return code;
}

/* This does not use request_run_on_ranks, because it joins no MPI job and a signal may simply
 * end it. */
static ExitCode submit_main(Invocation *call)
{
    Request request = {0};
    ExitCode code = submit(call, &request);
    request_free(&request);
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
