/* orrery status: how far an output folder has got. It changes nothing, and takes no lock. */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/folder_status.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/study_status.h"
#include "cli/time_left.h"
#include "cli/units.h"
#include "compile/json.h"
#include "store/folder_contents.h"

/* The JSON lists them all. */
enum { MOST_LISTED = 10 };

typedef enum FolderState {
    STATE_RUNNING,
    STATE_STOPPED,
    STATE_READY,
    STATE_PARTIAL,
    STATE_FINISHED
} FolderState;

static const struct {
    const char *word, *sentence;
} STATES[] = {
    [STATE_RUNNING] = {"running", "running"},
    [STATE_STOPPED] = {"stopped", "stopped; the command that began it resumes it"},
    [STATE_READY] = {"ready", "ready for `orrery merge`"},
    [STATE_PARTIAL] = {"partial", "partial: the runs that were done when it was merged"},
    [STATE_FINISHED] = {"finished", "finished"},
};

typedef struct Survey {
    FolderState state;
    RunCounts counts;
    bool adaptive;
    uint32_t partitions;
    Activity activity;
    double seconds_left; /* NaN if unknown */
    RoundName round;     /* a study's latest; else empty */
} Survey;

static void warn(void *context, const char *text)
{
    (void)context;
    report_warning("%s", text);
}

static orr_status survey_parts(const char *folder, const Experiment *experiment, Survey *survey,
                               Error *error)
{
    survey->adaptive = experiment->adaptive;
    survey->partitions = experiment->model->partition_count;
    bool in_use = folder_in_use(folder);
    if (in_use)
        TRY(activity_read(folder, &survey->activity, error));
    Inventory *inventory;
    TRY(inventory_scan(experiment, folder, (WarningSink){warn, NULL}, &inventory, error));
    orr_status status = inventory_count_runs(inventory, (RunRange){0, experiment->run_count},
                                             &survey->counts, error);
    size_t kept = 0; /* A task may have been sealed since its rank last spoke. */
    for (size_t i = 0; i < survey->activity.tasks.count; i++) {
        TaskUnderWay task = survey->activity.tasks.items[i];
        if (inventory_next_undone(inventory, task.task) == task.task)
            survey->activity.tasks.items[kept++] = task;
    }
    survey->activity.tasks.count = kept;
    inventory_free(inventory);
    survey->state = in_use ? STATE_RUNNING : survey->counts.left > 0 ? STATE_STOPPED : STATE_READY;
    survey->seconds_left = time_left(experiment, &survey->counts, &survey->activity);
    return status;
}

static orr_status survey_unfinished(const char *folder, Survey *survey, Error *error)
{
    Experiment *experiment;
    TRY(folder_status_read_experiment(folder, &experiment, error));
    orr_status status = survey_parts(folder, experiment, survey, error);
    experiment_free(experiment);
    return status;
}

static orr_status survey_folder(const char *folder, Survey *survey, Error *error)
{
    orr_status status =
        folder_status_is_finished(folder) ? ORR_OK : survey_unfinished(folder, survey, error);
    /* Asked again, since a job that finishes during the survey takes its parts away. */
    if (!folder_status_is_finished(folder))
        return status;
    survey->activity.tasks.count = 0;
    survey->seconds_left = NAN;
    status = folder_status_count_finished(folder, &survey->counts, error);
    survey->state = survey->counts.partial ? STATE_PARTIAL : STATE_FINISHED;
    return status;
}

/* Does nothing for a round whose sweep has not yet begun. */
static orr_status add_round(const char *folder, RoundName name, Survey *survey, Error *error)
{
    Path path, inputs;
    bool finished;
    Error ignored;
    TRY(path_format(&path, error, "%s/%s", folder, name.text));
    if (folder_find_inputs(path.text, &inputs, &finished, &ignored) != ORR_OK)
        return ORR_OK;
    RunCounts before = survey->counts;
    array_free(&survey->activity.tasks);
    *survey = (Survey){.round = name};
    TRY(survey_folder(path.text, survey, error));
    survey->counts.done += before.done;
    survey->counts.failed += before.failed;
    survey->counts.timed_out += before.timed_out;
    return ORR_OK;
}

static orr_status survey_study(const char *folder, Survey *survey, Error *error)
{
    survey->seconds_left = NAN;
    RoundName name;
    for (uint32_t number = 1; study_status_find_round(folder, number, &name); number++)
        TRY(add_round(folder, name, survey, error));
    /* The lock is tried first, since a driver lets go of it only after its last table. */
    survey->state = study_status_is_running(folder) ? STATE_RUNNING : STATE_STOPPED;
    if (study_status_is_finished(folder))
        survey->state = STATE_FINISHED;
    return ORR_OK;
}

static void print_under_way(const Survey *survey)
{
    size_t count = survey->activity.tasks.count;
    char text[UNITS_TEXT_SIZE];
    for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
        const TaskUnderWay *task = &survey->activity.tasks.items[i];
        printf("running       run %" PRIu64, task->task / survey->partitions);
        if (survey->partitions > 1)
            printf(", partition %" PRIu64, task->task % survey->partitions);
        printf(": turn %" PRId64 " of %" PRId64 ", after %s\n", task->turn, task->last_turn,
               units_seconds(task->seconds, text));
    }
    if (count > MOST_LISTED)
        printf("running       %zu more, which --json lists\n", count - MOST_LISTED);
    if (survey->state == STATE_RUNNING)
        printf("time_left     %s%s\n", isnan(survey->seconds_left) ? "" : "about ",
               isnan(survey->seconds_left) ? "unknown" : units_seconds(survey->seconds_left, text));
}

static void print_text(const Survey *survey)
{
    const RunCounts *counts = &survey->counts;
    printf("state         %s\n", STATES[survey->state].sentence);
    if (survey->round.text[0])
        printf("round         %s\n", survey->round.text);
    printf("done          %" PRIu64 "\n", counts->done);
    printf("failed        %" PRIu64 "\n", counts->failed);
    if (counts->timed_out > 0)
        printf("timed_out     %" PRIu64 " of those\n", counts->timed_out);
    printf("checkpointed  %" PRIu64 "\n", counts->checkpointed);
    printf("left          %" PRIu64 "%s\n", counts->left,
           survey->adaptive && counts->left ? " at most" : "");
    if (counts->left > 0)
        printf("missing       %s\n", counts->missing);
    char size[UNITS_TEXT_SIZE];
    if (survey->state != STATE_FINISHED && survey->state != STATE_PARTIAL)
        printf("parts         %" PRIu64 " (%s)\n", counts->part_count,
               units_bytes(counts->bytes, size));
    print_under_way(survey);
}

/* Returns NULL if memory runs out. */
static json_t *under_way_json(const Survey *survey)
{
    json_t *tasks = json_array();
    for (size_t i = 0; tasks && i < survey->activity.tasks.count; i++) {
        const TaskUnderWay *task = &survey->activity.tasks.items[i];
        json_t *item = json_pack(
            "{sI sI sI sI sf}", "run", (json_int_t)(task->task / survey->partitions), "partition",
            (json_int_t)(task->task % survey->partitions), "turn", (json_int_t)task->turn,
            "last_turn", (json_int_t)task->last_turn, "seconds", task->seconds);
        tasks = json_appended(tasks, item);
    }
    return tasks;
}

static orr_status print_json(const Survey *survey, Error *error)
{
    const RunCounts *counts = &survey->counts;
    json_t *root = json_pack(
        "{ss sI sI sI sI sI sb ss sI sI so so ss*}", "state", STATES[survey->state].word, "done",
        (json_int_t)counts->done, "failed", (json_int_t)counts->failed, "timed_out",
        (json_int_t)counts->timed_out, "checkpointed", (json_int_t)counts->checkpointed, "left",
        (json_int_t)counts->left, "adaptive", survey->adaptive, "missing", counts->missing, "parts",
        (json_int_t)counts->part_count, "bytes", (json_int_t)counts->bytes, "running",
        under_way_json(survey), "seconds_left",
        isfinite(survey->seconds_left) ? json_real(survey->seconds_left) : json_null(), "round",
        survey->round.text[0] ? survey->round.text : NULL);
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(root);
    if (!text)
        return error_no_memory(error);
    puts(text);
    free(text);
    return ORR_OK;
}

static ExitCode status_main(Invocation *call)
{
    bool json = false;
    const Option options[] = {
        {"--json", NULL, "print one JSON object, for scripts", .flag = &json}};
    if (!options_parse(call, options, LENGTH_OF(options)))
        return call->exit_code;
    Survey survey = {0};
    Error error;
    const char *folder = call->operands[0];
    orr_status status = folder_is_study(folder) ? survey_study(folder, &survey, &error)
                                                : survey_folder(folder, &survey, &error);
    if (status == ORR_OK && json)
        status = print_json(&survey, &error);
    else if (status == ORR_OK)
        print_text(&survey);
    array_free(&survey.activity.tasks);
    return report_status(status, &error);
}

const Command STATUS_COMMAND = {
    .name = "status",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "count the runs that are done and left, and list those under way",
    .example = "orrery status out/sir",
    .main = status_main,
};
