#include "cli/study_request.h"

#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/python.h"
#include "cli/report.h"
#include "compile/json.h"
#include "compile/param_file.h"
#include "job/job_file.h"
#include "job/params.h"
#include "job/study.h"

/* How a driver that only claims the folder says that the study is finished. */
enum { DRIVER_ALREADY_FINISHED = 10 };

static const char *const METHODS[] = {[STUDY_SOBOL] = "sobol",
                                      [STUDY_MORRIS] = "morris",
                                      [STUDY_CALIBRATE] = "calibrate",
                                      [STUDY_MINIMIZE] = "minimize",
                                      [STUDY_MAXIMIZE] = "maximize"};

static json_t *list_ranges(const Study *study)
{
    json_t *list = json_array();
    for (const StudyRange *range = study->ranges; range < study->ranges + study->range_count;
         range++)
        list =
            json_appended(list, json_pack("{ss sf sf sb sb}", "param", range->param->name, "low",
                                          range->low, "high", range->high, "is_log", range->is_log,
                                          "is_int", range->param->type == TYPE_INT));
    return list;
}

static json_t *list_results(const Study *study)
{
    json_t *list = json_array();
    for (size_t i = 0; i < study->result_count; i++)
        list = json_appended(list, json_string(study->results[i]));
    return list;
}

/* A file's path comes with that of the file which it is relative to, or else with "". */
static json_t *list_settings(const Experiment *experiment)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < experiment->model->param_count; i++) {
        const Param *param = &experiment->model->params[i];
        if (!experiment->given[i])
            continue;
        char number[SCALAR_TEXT_SIZE];
        const char *beside = NULL;
        if (param->files) {
            const Source *source = param_file_at(param, experiment->base[i]).at.source;
            beside = source ? source->path : "";
        }
        list = json_appended(list, json_pack("{ss ss ss?}", "param", param->name, "value",
                                             param_format(param, experiment->base[i], number),
                                             "beside", beside));
    }
    return list;
}

static json_t *list_observations(const Observations *data)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < data->count; i++)
        list = json_appended(list, json_pack("[ff]", data->times[i], data->values[i]));
    return list;
}

static json_t *list_observed(const Observers *observers)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < observers->series_count; i++) {
        const Series *series = &observers->series[i];
        if (series->observed.count > 0)
            list = json_appended(list, json_pack("{ss so}", "series", series->name, "points",
                                                 list_observations(&series->observed)));
    }
    return list;
}

static json_t *describe_plan(const Experiment *experiment)
{
    const Study *study = experiment->study;
    return json_pack("{ss ss ss so so sI sI sf sI sI sI sb so}", "name", experiment->name,
                     "identity", phrase_of("%016" PRIx64, experiment->identity).text, "method",
                     METHODS[study->method], "ranges", list_ranges(study), "results",
                     list_results(study), "size", (json_int_t)study->size, "generations",
                     (json_int_t)study->generations, "quantile", study->quantile,
                     "fresh_replicates", (json_int_t)study->fresh_replicates, "seed",
                     (json_int_t)experiment->seed, "replicates", (json_int_t)experiment->replicates,
                     "common_random_numbers", experiment->common_random_numbers, "observed",
                     list_observed(&experiment->model->observers));
}

static json_t *list_inputs(const Inputs *inputs)
{
    json_t *list = json_array();
    for (size_t i = 1; i < inputs->files.count; i++) /* No round reads the first, the job. */
        list = json_appended(list, json_string(inputs->files.items[i]->source.path));
    return list;
}

/* How many words from this one on go to each round's `orrery sweep` as they are. */
static int words_to_forward(const char *word)
{
    static const char *const WITH_VALUE[] = {"--turns",   "--until",      "--clock",
                                             "--threads", "--backend",    "--checkpoint-every",
                                             "--timeout", "--wake-queue", "--parallel"};
    for (size_t i = 0; i < LENGTH_OF(WITH_VALUE); i++) {
        size_t length = strlen(WITH_VALUE[i]);
        if (strncmp(word, WITH_VALUE[i], length) == 0)
            return word[length] ? 1 : 2;
    }
    return strcmp(word, "--no-batching") == 0;
}

static json_t *list_options(const Invocation *call)
{
    json_t *list = json_array();
    for (int i = 2; i < call->argc && strcmp(call->argv[i], "--") != 0; i++)
        for (int j = i; j < i + words_to_forward(call->argv[i]) && j < call->argc; j++)
            list = json_appended(list, json_string(call->argv[j]));
    return list;
}

static json_t *describe_attempt(const StudyRequest *study)
{
    const Experiment *experiment = study->request->experiment;
    const ExecuteOptions *options = &study->request->execute;
    return json_pack(
        "{ss ss so so ss sb sf so ss so sb sb sb sb}", "folder",
        options->folder ? options->folder : experiment->folder, "scenario",
        experiment->scenario->path, "inputs", list_inputs(&experiment->inputs), "settings",
        list_settings(experiment), "log", JOB_LOG_LEVELS[experiment->log], "metrics",
        experiment->metrics, "timeout", fmin(experiment->timeout, DBL_MAX), "options",
        list_options(study->call), "launcher", study->launcher ? study->launcher : "", "time_limit",
        json_real(options->has_time_limit ? fmin(options->time_limit, DBL_MAX) : DBL_MAX), "force",
        options->force, "quiet", options->quiet, "dry_run", study->dry_run, "claim_only",
        study->claim_only);
}

ExitCode study_hand_over(const StudyRequest *study)
{
    Error error;
    json_t *object = json_pack("{so so}", "plan", describe_plan(study->request->experiment),
                               "attempt", describe_attempt(study));
    char *text = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    orr_status status =
        text ? python_hand_over("study", (char *[]){NULL}, text, &error)
             : error_set(&error, ORR_SYSTEM,
                         "cannot describe the study: a path is not UTF-8, or memory ran out");
    free(text);
    return report_status(status, &error);
}

ExitCode study_claim_folder(const Invocation *call, const Request *request, bool *finished)
{
    pid_t child = fork();
    if (child == 0)
        _exit((int)study_hand_over(&(StudyRequest){call, request, .claim_only = true}));
    int result = 0;
    Error error;
    if (child < 0 || waitpid(child, &result, 0) < 0)
        return report_status(error_system(&error, "cannot start the study's driver"), &error);
    int code = WIFEXITED(result) ? WEXITSTATUS(result) : EXIT_FAULT;
    *finished = code == DRIVER_ALREADY_FINISHED;
    return *finished ? EXIT_DONE : (ExitCode)code;
}
