/* orrery replay: proves a canonical log, from its rows or by executing its inputs again. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/plural.h"
#include "cli/columns.h"
#include "cli/commands.h"
#include "cli/entities.h"
#include "cli/execute.h"
#include "cli/measure_table.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/request.h"
#include "cli/time_option.h"
#include "cli/units.h"
#include "model/network.h"
#include "numeric/stream.h"
#include "replay/diff.h"
#include "replay/rerun.h"
#include "replay/value_phrase.h"
#include "replay/verify.h"
#include "store/file_names.h"
#include "store/read/checksums.h"
#include "threads/parallel.h"

typedef struct Replay {
    int64_t run, turn, threads;
    TimeOption time;
    bool state, rerun, force, quiet;
    const char *folder, *plugin;
    ColumnsRequest columns;
    WordList measures;

    Canonical *canonical;
    RunRows rows;
    uint64_t faulty_row;    /* the row of /runs whose log is wrong, or UINT64_MAX */
    Experiment *experiment; /* loaded only when something is to be executed */
} Replay;

/* With --state, standard output carries nothing but the entities. */
static void print_findings(const Replay *replay, const Findings *findings, const char *how,
                           const char *what)
{
    FILE *stream = replay->state ? stderr : stdout;
    if (findings->without_trunk > 0)
        report_note("passed over %" PRIu64
                    " log%s whose trunk's first branch is not done; --rerun checks those too",
                    findings->without_trunk, plural(findings->without_trunk));
    if (findings->passed_over > 0)
        report_note("passed over %" PRIu64
                    " run%s that timed out or ran out of memory, which no rerun could repeat",
                    findings->passed_over, plural(findings->passed_over));
    if (replay->quiet)
        return;
    (void)fprintf(stream, "ok: %" PRIu64 " run%s %s; %s match\n", findings->runs,
                  plural(findings->runs), how, what);
    if (findings->failed_runs > 0)
        (void)fprintf(stream, "%" PRIu64 " of them ended in a failure, as recorded\n",
                      findings->failed_runs);
}

/* A hash shows only which partition is wrong. Executing the model, where that is possible, finds
 * the row. It may take as long as the run did, so the mismatch has already been printed. */
static void locate_faulty_row(Replay *replay, const Error *mismatch)
{
    Error finding;
    Findings findings;
    RunRows faulty = {replay->faulty_row, replay->faulty_row + 1};
    if (rerun_load(replay->canonical, NULL, NULL, &replay->experiment, &finding) != ORR_OK)
        return;
    report_note("executing that run again, to find the place");
    if (replay_rerun(replay->canonical, replay->experiment, faulty, 1, &findings, &finding) ==
            ORR_DAMAGED &&
        !strstr(mismatch->text, finding.text))
        report_note("%s", finding.text);
}

static orr_status check_by_log(Replay *replay, Error *error)
{
    Canonical *canonical = replay->canonical;
    if (canonical->stream_version != STREAM_VERSION)
        report_warning("'%s' has stream_version %" PRId64 " and this program has %d: its log "
                       "replays, but --rerun would draw other random numbers",
                       canonical->file.path, canonical->stream_version, STREAM_VERSION);
    if (!canonical_has_inputs(canonical))
        report_warning("'%s' has no /inputs: its log replays, but nothing shows what made it",
                       canonical->file.path);
    Findings findings;
    orr_status status =
        replay_verify(canonical, replay->rows, (uint32_t)replay->threads, &findings, error);
    replay->faulty_row = findings.faulty_row;
    TRY(status);
    print_findings(replay, &findings,
                   phrase_of("rebuilt from %" PRIu64 " log row%s", findings.log_rows,
                             plural(findings.log_rows))
                       .text,
                   "row hashes, state hashes and fingerprints");
    return ORR_OK;
}

static orr_status check_by_executing(Replay *replay, Error *error)
{
    Canonical *canonical = replay->canonical;
    bool has_log = canonical->log_level != LOG_NONE;
    if (!replay->rerun)
        report_warning("'%s' has no log (its level is none), so its runs are executed again "
                       "instead, as with --rerun",
                       canonical->file.path);
    Findings findings;
    TRY(rerun_load(canonical, NULL, replay->plugin, &replay->experiment, error));
    TRY(replay_rerun(canonical, replay->experiment, replay->rows, (uint32_t)replay->threads,
                     &findings, error));
    print_findings(replay, &findings, "executed again from the embedded inputs",
                   has_log ? "log rows, series, results and fingerprints"
                           : "series, results and fingerprints");
    return ORR_OK;
}

/* The log has no rows for a fixed network, so its links come from the inputs. */
static void load_fixed_networks(Replay *replay)
{
    const Schema *schema = &replay->canonical->schema;
    bool needed = false;
    for (uint32_t i = 0; i < schema->network_count; i++)
        needed |= !network_changes(schema, i);
    Error error;
    if (needed && !replay->experiment &&
        rerun_load(replay->canonical, NULL, NULL, &replay->experiment, &error) != ORR_OK)
        report_warning(
            "the networks that never change are left out, since only the inputs have them: %s",
            error.text);
}

static orr_status check(Replay *replay, Error *error)
{
    TRY(time_option_resolve(&replay->time, replay->canonical, "--time", "--turn", &replay->turn,
                            error));
    if (replay->turn >= 0)
        TRY(entities_check_turn(replay->canonical, replay->rows, replay->turn, error));
    bool has_log = replay->canonical->log_level != LOG_NONE;
    TRY(has_log && !replay->rerun ? check_by_log(replay, error)
                                  : check_by_executing(replay, error));
    if (!replay->state)
        return ORR_OK;
    load_fixed_networks(replay);
    return entities_print(replay->canonical, replay->experiment, replay->rows, replay->turn, error);
}

/* The copy must not go in the original's folder, where the log would be compared with itself, or
 * removed by --force. */
static orr_status refuse_own_folder(const Replay *replay, Error *error)
{
    Path target;
    struct stat ours;
    struct stat theirs;
    TRY(path_format(&target, error, "%s/" CANONICAL_NAME, replay->folder));
    if (stat(target.text, &theirs) == 0 && stat(replay->canonical->file.path, &ours) == 0 &&
        ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' holds the log that is being checked; give -o another folder",
                         replay->folder);
    return ORR_OK;
}

static orr_status prepare_copy(Replay *replay, Error *error)
{
    TRY(refuse_own_folder(replay, error));
    TRY(rerun_load(replay->canonical, &(LogLevel){LOG_FULL}, replay->plugin, &replay->experiment,
                   error));
    return replay->run < 0 ? ORR_OK
                           : experiment_narrow(replay->experiment, (uint64_t)replay->run, error);
}

static orr_status compare_copy(const Replay *replay, Error *error)
{
    Canonical *original = replay->canonical;
    Canonical *copy = NULL;
    Diff diff = {0};
    TRY(canonical_open(replay->folder, &copy, error));
    orr_status status = replay->run < 0
                            ? diff_outputs(&diff, original, copy, error)
                            : diff_one_run(&diff, original, replay->rows.first, copy, error);
    if (status == ORR_OK && diff.differences.size > 0)
        status =
            error_set(error, ORR_DAMAGED, "'%s' (A) is not what its inputs give (B, in '%s')\n%.*s",
                      original->file.path, replay->folder, (int)diff.differences.size - 1,
                      diff.differences.bytes);
    if (status == ORR_OK)
        status = canonical_verify_checksums(original, replay->rows, error);
    if (status == ORR_OK)
        print_findings(replay, &(Findings){.runs = copy->runs.rows},
                       phrase_of("executed again, with a full log in '%s'", replay->folder).text,
                       "results and fingerprints");
    diff_free(&diff);
    canonical_close(copy);
    return status;
}

static ExitCode rerun_into_folder(Invocation *call, Replay *replay)
{
    Error error;
    orr_status status = prepare_copy(replay, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    ExecuteOptions options = {.folder = replay->folder,
                              .threads = replay->threads,
                              .force = replay->force,
                              .quiet = replay->quiet};
    ExitCode code = execute_experiment(call, replay->experiment, &options);
    if (call->muted || (code != EXIT_DONE && code != EXIT_RUNS_FAILED))
        return code;
    return report_status(compare_copy(replay, &error), &error);
}

/* With a log, the inputs add only a grid's size and the fixed networks, so it can do without. */
static orr_status print_columns(Replay *replay, Error *error)
{
    Canonical *canonical = replay->canonical;
    replay->columns.turn = replay->turn;
    TRY(time_option_resolve(&replay->time, canonical, "--time", "--turn", &replay->columns.turn,
                            error));
    orr_status status = rerun_load(canonical, NULL, replay->plugin, &replay->experiment, error);
    if (canonical->log_level == LOG_NONE || replay->plugin)
        TRY(status);
    return columns_print(canonical, replay->experiment, replay->rows, &replay->columns, error);
}

static ExitCode print_measures(Replay *replay)
{
    Error error;
    orr_status status =
        rerun_load(replay->canonical, NULL, replay->plugin, &replay->experiment, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    return measure_table_print(replay->canonical, replay->experiment, replay->rows,
                               &replay->measures, (uint32_t)replay->threads);
}

static bool wants_columns(const Replay *replay)
{
    return replay->columns.machine || replay->columns.network || replay->columns.arrays;
}

static const char *find_conflict(const Replay *replay)
{
    int outputs = (replay->columns.machine != NULL) + (replay->columns.network != NULL) +
                  replay->columns.arrays + (replay->measures.count > 0);
    if (outputs > 0 && outputs + replay->state + (replay->folder != NULL) > 1)
        return "give only one of --entities, --links, --arrays, --measure, --state or --turn, and "
               "-o";
    if (replay->columns.turns.count > 0 && !wants_columns(replay))
        return "--turns needs --entities, --links or --arrays";
    if (replay->folder && !replay->rerun)
        return "-o needs --rerun";
    if (replay->plugin && !replay->rerun && outputs == 0)
        return "--plugin needs --rerun";
    if (replay->time.given && replay->turn >= 0)
        return "give either --time or --turn, not both";
    if (replay->force && !replay->folder)
        return "--force needs -o";
    return replay->folder && replay->state ? "--turn and --state do not go with -o" : NULL;
}

static ExitCode replay_file(Invocation *call, Replay *replay)
{
    Error error;
    orr_status status = canonical_open(call->operands[0], &replay->canonical, &error);
    if (status == ORR_OK)
        status = canonical_find_runs(replay->canonical, replay->run, &replay->rows, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    if (replay->folder)
        return rerun_into_folder(call, replay);
    if (replay->measures.count > 0)
        return print_measures(replay);
    status = wants_columns(replay) ? print_columns(replay, &error) : check(replay, &error);
    ExitCode code = report_status(status, &error);
    if (status == ORR_DAMAGED && replay->faulty_row != UINT64_MAX)
        locate_faulty_row(replay, &error);
    return code;
}

static ExitCode parse_and_replay(Invocation *call, Replay *replay)
{
    const Option options[] = {
        {"--run", "N", "only this run", .integer = &replay->run},
        {"--state", NULL, "print the live entities as JSON lines", .flag = &replay->state},
        {"--turn", "T", "print them at the close of this turn, not the last",
         .integer = &replay->turn, .max = TURN_MAX},
        {"--time", "T", "the same, in the unit of the scenario's `time`",
         .number = &replay->time.time, .given = &replay->time.given},
        {"--entities", "MACHINE", "print its entities as columns, in a line of JSON for each turn",
         .text = &replay->columns.machine},
        {"--links", "NETWORK", "print its links in the same way", .text = &replay->columns.network},
        {"--arrays", NULL, "write all entities and links as binary columns",
         .flag = &replay->columns.arrays},
        {"--turns", "T,T,...", "the turns for those three; may be repeated",
         .texts = &replay->columns.turns},
        {"--measure", "NAME=EXPRESSION", "print a new result for each run, as CSV; may be repeated",
         .texts = &replay->measures},
        {"--rerun", NULL, "execute the embedded inputs again, and compare", .flag = &replay->rerun},
        {"--output", "DIR", "keep what --rerun gives, with a full log", "-o",
         .text = &replay->folder},
        {"--force", NULL, "replace other output in that folder", .flag = &replay->force},
        {"--plugin", "PATH", "the plug-in library that --rerun may load", .text = &replay->plugin},
        {"--threads", "N", "how many threads (default: one a core)", .integer = &replay->threads,
         .min = 1, .max = MAX_THREADS},
        {"--quiet", NULL, "print no progress and no verdict", .flag = &replay->quiet},
    };
    if (!options_parse(call, options, LENGTH_OF(options)))
        return call->exit_code;
    replay->state |= !wants_columns(replay) && (replay->turn >= 0 || replay->time.given);
    const char *conflict = find_conflict(replay);
    return conflict ? report_usage(call, "%s", conflict) : replay_file(call, replay);
}

static ExitCode replay_main(Invocation *call)
{
    Replay replay = {.run = -1, .turn = -1, .threads = parallel_cores(), .faulty_row = UINT64_MAX};
    ExitCode code = parse_and_replay(call, &replay);
    array_free(&replay.columns.turns);
    array_free(&replay.measures);
    experiment_free(replay.experiment);
    canonical_close(replay.canonical);
    return code;
}

const Command REPLAY_COMMAND = {
    .name = "replay",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "rebuild the runs of a canonical log and check them, or execute them again",
    .example = "orrery replay out/sir\n"
               "orrery replay out/sir --run 3 --turn 40 --state\n"
               "orrery replay out/sir --measure 'peak=max(series.infected)'\n"
               "orrery replay out/sir --rerun --run 3 -o out/run3",
    .main = replay_main,
};
