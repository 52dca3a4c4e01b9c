#include "cli/request.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/parallel_report.h"
#include "cli/ranks.h"
#include "cli/report.h"
#include "job/study.h"
#include "store/folder.h"

/* A choice option gives the index of its word, which is then cast to an enum. */
_Static_assert(LOG_NONE == 0 && LOG_CHANGES == 1 && LOG_FULL == 2, "the order of --log");
_Static_assert(BACKEND_AUTO == 0 && BACKEND_VM == 1 && BACKEND_NATIVE == 2,
               "the order of --backend");
_Static_assert(PARALLEL_AUTO == 0 && PARALLEL_OFF == 1 && PARALLEL_PHASES == 2 &&
                   PARALLEL_WARP == 3,
               "the order of --parallel");
_Static_assert(CLOCK_TICK == 0 && CLOCK_EVENT == 1, "the order of --clock");
_Static_assert(WAKE_QUEUE_WHEEL == 0 && WAKE_QUEUE_HEAP == 1, "the order of --wake-queue");

typedef struct RequestHandler {
    ExitCode (*body)(Invocation *call, Request *request);
} RequestHandler;

void request_free(Request *request)
{
    experiment_free(request->experiment);
    array_free(&request->sets);
    array_free(&request->reuse);
}

void request_warn(const Experiment *experiment)
{
    for (size_t i = 0; i < experiment->warnings.count; i++)
        report_warning("%s", experiment->warnings.items[i]);
}

static ExitCode call_with_request(Invocation *call, void *context)
{
    Request request = {0};
    ExitCode code = ((RequestHandler *)context)->body(call, &request);
    request_free(&request);
    return code;
}

ExitCode request_run_on_ranks(Invocation *call,
                              ExitCode (*body)(Invocation *call, Request *request))
{
    return ranks_call(call, call_with_request, &(RequestHandler){body});
}

Option request_reuse_option(Request *request)
{
    return (Option){"--reuse", "OLD",
                    "take the runs that this output already has; may be repeated, or be -o's",
                    .texts = &request->reuse};
}

bool request_parse(Invocation *call, Request *request, const Option *own, size_t own_count)
{
    ExecuteOptions *execute = &request->execute;
    ExperimentOptions *overrides = &request->overrides;
    CompileOptions *compile = &overrides->compile;
    int64_t seed = 0;
    int log = 0, clock = 0, wake_queue = 0;
    const Option shared[] = {
        {"--output", "DIR", "the output folder (default: out/NAME-HASH)", "-o",
         .text = &execute->folder},
        {"--set", "NAME=VALUE", "give a param this value; may be repeated",
         .texts = &request->sets},
        {"--seed", "N", "the seed, in place of the file's", .integer = &seed, .max = SEED_MAX,
         .given = &overrides->has_seed},
        {"--turns", "N", "the last turn, in place of the scenario's", .integer = &compile->turns,
         .max = TURN_MAX, .given = &compile->has_turns},
        {"--until", "T", "the end, in the unit of the scenario's `time`", .number = &compile->until,
         .given = &compile->has_until},
        {"--log", "none|changes|full", "how much to log (default: full; for a study, none)",
         .choice = &log, .given = &overrides->has_log},
        {"--metrics", NULL, "keep the timing wheel's statistics", .flag = &overrides->metrics},
        {"--threads", "N", "threads of each rank (default: its share of the cores)",
         .integer = &execute->threads, .min = 1, .max = MAX_THREADS},
        {"--backend", "auto|vm|native", "interpret the model, or compile it (default: auto)",
         .choice = &execute->backend},
        {"--parallel", "auto|off|phases|warp", "how one run uses idle threads (default: auto)",
         .choice = &execute->parallel},
        {"--time-limit", "SECONDS", "then checkpoint and exit with 75; the same command resumes",
         .number = &execute->time_limit, .given = &execute->has_time_limit},
        {"--timeout", "SECONDS", "give up on a run after so long, in all its attempts (0: never)",
         .number = &execute->timeout, .given = &execute->has_timeout},
        {"--checkpoint-every", "SECONDS",
         "checkpoint long runs this often (default: 600; 0: never)",
         .number = &execute->checkpoint_every, .given = &execute->has_checkpoint_every},
        {"--clock", "tick|event", "the clock, in place of the scenario's", .choice = &clock,
         .given = &compile->has_clock},
        {"--wake-queue", "wheel|heap", "the structure behind wakes; never changes a result",
         .choice = &wake_queue, .given = &compile->has_wake_queue},
        {"--no-batching", NULL, "queue each message by itself; never changes a result",
         .flag = &compile->no_batching},
        {"--force", NULL, "replace finished output, or another experiment's",
         .flag = &execute->force},
        {"--quiet", NULL, "print only warnings and errors", "-q", .flag = &execute->quiet},
    };
    Option options[MAX_OWN_OPTIONS + LENGTH_OF(shared)];
    assert(own_count <= MAX_OWN_OPTIONS);
    memcpy(options, own, own_count * sizeof *own);
    memcpy(options + own_count, shared, sizeof shared);
    if (!options_parse(call, options, own_count + LENGTH_OF(shared))) {
        if (call->exit_code == EXIT_FAULT && call->comm) /* the other ranks may not have failed */
            comm_mark_broken(call->comm);
        return false;
    }
    execute->reuse = (ReusePaths){request->reuse.items, request->reuse.count};
    overrides->seed = (uint64_t)seed;
    overrides->log = (LogLevel)log;
    overrides->sets = request->sets.items;
    overrides->set_count = request->sets.count;
    compile->clock = (Clock)clock;
    compile->wake_queue = (WakeQueue)wake_queue;
    return true;
}

static bool resumes_under(const Request *request, const Experiment *experiment, Revision revision)
{
    const char *folder = request->execute.folder ? request->execute.folder : experiment->folder;
    return folder_began_under(folder, experiment, revision);
}

/* The latest rules may refuse inputs that an earlier revision took, and began to run. */
static orr_status load_as_begun(Request *request, const char *path, ExperimentLoader *load)
{
    ExperimentOptions options = request->overrides;
    const char *folder = request->execute.folder;
    if (access(folder ? folder : EXPERIMENT_OUTPUT_ROOT, F_OK) != 0)
        return ORR_BAD_INPUT;
    for (Revision revision = REVISION_1; revision < REVISION_LATEST; revision++) {
        Error ignored;
        options.compile.revision = revision;
        if (load(path, &options, &request->experiment, &ignored) == ORR_OK &&
            resumes_under(request, request->experiment, revision))
            return ORR_OK;
        experiment_free(request->experiment);
        request->experiment = NULL;
    }
    return ORR_BAD_INPUT;
}

orr_status request_load_file(Request *request, const char *path, ExperimentLoader *load,
                             Error *error)
{
    ExperimentOptions options = request->overrides;
    orr_status status = load(path, &options, &request->experiment, error);
    if (status != ORR_OK)
        return status == ORR_BAD_INPUT ? load_as_begun(request, path, load) : status;
    for (Revision revision = REVISION_1; revision < REVISION_LATEST; revision++) {
        if (resumes_under(request, request->experiment, revision)) {
            experiment_free(request->experiment);
            options.compile.revision = revision;
            return load(path, &options, &request->experiment, error);
        }
    }
    return ORR_OK;
}

ExitCode request_load(const Invocation *call, Request *request, ExperimentLoader *load)
{
    Error error;
    orr_status status = request_load_file(request, call->operands[0], load, &error);
    if (status == ORR_OK)
        status = study_expect_none(request->experiment, &error);
    if (status == ORR_OK && request->execute.parallel == PARALLEL_WARP)
        status = parallel_report_expect_warp(request->experiment, &error);
    /* A study gives its warnings once, and sets this for the sweeps of its rounds. */
    if (status == ORR_OK && !call->muted && !getenv("ORRERY_WARNINGS_GIVEN"))
        request_warn(request->experiment);
    return ranks_agree(call, status, &error);
}
