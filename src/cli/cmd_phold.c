/* orrery phold: runs the PHOLD workload, and reports its speed and timing wheel statistics. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/plural.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/phold.h"
#include "cli/report.h"
#include "cli/units.h"
#include "input/scalar.h"
#include "store/merge/wheel_stats.h"
#include "threads/monitor.h"
#include "world/handle.h"

enum { MAX_FANOUT = 1000000 };

typedef struct Bench {
    Phold phold;
    int64_t seed, runs, top;
    const char *json, *csv;

    PholdRun first, all; /* `all` sums the runs, but takes the maximum of peaks */
    double seconds;
    WheelStats stats;
} Bench;

static bool read_operand(Invocation *call, int index, const char *name, int64_t min, int64_t max,
                         int64_t *number)
{
    Value value;
    if (scalar_parse(call->operands[index], SCALAR_INT, &value) || value.i < min || value.i > max) {
        call->exit_code =
            report_usage(call, "%s is a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                         name, min, max, call->operands[index]);
        return false;
    }
    *number = value.i;
    return true;
}

static bool parse(Invocation *call, Bench *bench)
{
    Phold *phold = &bench->phold;
    *phold = (Phold){.remote = 0.1, .fanout = 4, .stim = 0.05, .capacity = 64};
    bench->seed = bench->runs = 1;
    bench->top = WHEEL_STATS_TOP;
    const Option options[] = {
        {"--remote", "P", "the chance that a message makes more (default: 0.1)",
         .number = &phold->remote, .max = 1},
        {"--fanout", "K", "it then makes 1 to K (default: 4)", .integer = &phold->fanout, .min = 1,
         .max = MAX_FANOUT},
        {"--stim", "P", "the chance that an agent with no mail sends itself some (default: 0.05)",
         .number = &phold->stim, .max = 1},
        {"--capacity", "N", "the messages that an inbox holds (default: 64)",
         .integer = &phold->capacity, .min = 1, .max = ORR_MAX_MAILBOX_CAPACITY},
        {"--seed", "N", "the first run's seed; each run after it takes the next (default: 1)",
         .integer = &bench->seed, .max = SEED_MAX},
        {"--runs", "N", "how many runs (default: 1)", .integer = &bench->runs, .min = 1},
        {"--threads", "N", "run by Time Warp on N threads, in the keyed order",
         .integer = &phold->threads, .min = 1, .max = ORR_MAX_THREADS},
        {"--metrics", NULL, "gather the timing wheel's statistics", .flag = &phold->metrics},
        {"--top", "N", "how many of the busiest slots to list (default: 10)",
         .integer = &bench->top},
        {"--metrics-json", "FILE", "write them as JSON (default: phold_metrics_EPOCH.json)",
         .text = &bench->json, .given = &phold->metrics},
        {"--metrics-csv", "FILE", "write the slots' counts as CSV", .text = &bench->csv,
         .given = &phold->metrics},
        {"--no-batching", NULL, "give every message a queue entry of its own",
         .flag = &phold->no_batching},
    };
    return options_parse(call, options, LENGTH_OF(options)) &&
           read_operand(call, 0, "AGENTS", 1, MAX_ROWS, &phold->agents) &&
           read_operand(call, 1, "TERMINAL_TIME", 0, TURN_MAX, &phold->terminal_time);
}

static void add_run(PholdRun *all, const PholdRun *run)
{
    all->events += run->events;
    all->counters.steps += run->counters.steps;
    all->counters.processed += run->counters.processed;
    all->counters.messages_delivered += run->counters.messages_delivered;
    all->counters.mailbox_drops += run->counters.mailbox_drops;
    all->time_warp.executed += run->time_warp.executed;
    all->time_warp.committed += run->time_warp.committed;
    all->time_warp.rollbacks += run->time_warp.rollbacks;
    all->time_warp.anti_messages += run->time_warp.anti_messages;
    all->time_warp.gvt_rounds += run->time_warp.gvt_rounds;
    if (run->counters.peak_queued > all->counters.peak_queued)
        all->counters.peak_queued = run->counters.peak_queued;
    if (run->fullest_inbox > all->fullest_inbox)
        all->fullest_inbox = run->fullest_inbox;
}

static orr_status run_one(Bench *bench, int64_t index, Error *error)
{
    PholdRun run;
    int64_t seed = (int64_t)((uint64_t)(bench->seed + index) & SEED_MAX);
    double started = clock_seconds();
    TRY(phold_run(&bench->phold, (uint64_t)seed, &run, error));
    bench->seconds += clock_seconds() - started;
    if (index == 0)
        bench->first = run;
    add_run(&bench->all, &run);
    if (!bench->phold.metrics)
        return ORR_OK;
    RunMetrics metrics = {.run = index,
                          .seed = seed,
                          .processed = run.counters.processed,
                          .peak_queued = run.counters.peak_queued,
                          .overflowed = run.counters.overflowed,
                          .delivered = run.counters.messages_delivered,
                          .mailbox_drops = run.counters.mailbox_drops};
    const orr_time_warp *warp = &run.time_warp;
    WarpedTask task = {.run = index,
                       .metrics = {.executed = warp->executed,
                                   .committed = warp->committed,
                                   .rollbacks = warp->rollbacks,
                                   .anti_messages = warp->anti_messages,
                                   .gvt_rounds = warp->gvt_rounds,
                                   .cascaded_rollbacks = warp->cascaded_rollbacks}};
    TRY(wheel_stats_add_time_warp(&bench->stats, task, error));
    return wheel_stats_add(&bench->stats, metrics, (const int64_t *)run.wheel, error);
}

static void print_rate(const char *name, int64_t count, double seconds)
{
    printf("%-15s%" PRId64 " (%.0f a second)\n", name, count, (double)count / seconds);
}

static void print_counters(const Bench *bench)
{
    const Phold *phold = &bench->phold;
    const orr_counters *counters = &bench->all.counters;
    char time[UNITS_TEXT_SIZE];
    printf("%" PRId64 " run%s of %" PRId64 " agent%s to turn %" PRId64 " in %s\n", bench->runs,
           plural((uint64_t)bench->runs), phold->agents, plural((uint64_t)phold->agents),
           phold->terminal_time, units_seconds(bench->seconds, time));
    print_rate("events", bench->all.events, bench->seconds);
    print_rate("steps", counters->steps, bench->seconds);
    print_rate("delivered", counters->messages_delivered, bench->seconds);
    printf("processed      %" PRId64 "\n", counters->processed);
    printf("peak_queued    %" PRId64 "\n", counters->peak_queued);
    printf("mailbox_drops  %" PRId64 "\n", counters->mailbox_drops);
    printf("fullest inbox  %" PRId64 " of %" PRId64 "\n", bench->all.fullest_inbox,
           phold->capacity);
    const PholdRun *first = &bench->first;
    printf("events of an agent in the first run: min %" PRId64 ", mean %.2f, max %" PRId64
           ", sd %.2f\n",
           first->fewest_events, (double)first->events / (double)phold->agents, first->most_events,
           first->events_sd);
    if (counters->mailbox_drops > 0)
        report_warning("mailbox_drop: mail found an inbox full, and was dropped; raise --capacity");
}

static void print_time_warp(const Bench *bench)
{
    const orr_time_warp *warp = &bench->all.time_warp;
    double efficiency = warp->executed > 0 ? (double)warp->committed / (double)warp->executed : 1;
    printf("\nTime Warp on %" PRId64 " thread%s\n", bench->phold.threads,
           plural((uint64_t)bench->phold.threads));
    printf("efficiency     %.4f (%" PRId64 " committed of %" PRId64 " executed)\n", efficiency,
           warp->committed, warp->executed);
    printf("rollbacks      %" PRId64 "\n", warp->rollbacks);
    printf("anti_messages  %" PRId64 "\n", warp->anti_messages);
    printf("gvt_rounds     %" PRId64 "\n", warp->gvt_rounds);
}

static void print_busiest(const Bench *bench)
{
    RankedSlot ranked[WHEEL_STATS_SLOTS];
    size_t count = wheel_stats_rank(&bench->stats, ranked);
    printf("\nbusiest slots\n  tier  slot         count  percent\n");
    for (size_t i = 0; i < count && i < (size_t)bench->top; i++)
        printf("  %4" PRId64 "  %4" PRId64 "  %12" PRId64 "  %7.3f\n", ranked[i].tier,
               ranked[i].slot, ranked[i].count, 100 * ranked[i].prob);
}

static orr_status save_metrics(const Bench *bench, Error *error)
{
    char named_by_time[64];
    (void)snprintf(named_by_time, sizeof named_by_time, "phold_metrics_%jd.json",
                   (intmax_t)time(NULL));
    const char *json = bench->json || bench->csv ? bench->json : named_by_time;
    (void)fflush(stdout); /* a metrics file may be standard output itself */
    if (json) {
        TRY(wheel_stats_save_json(&bench->stats, (size_t)bench->top, sealed_open_chosen, json,
                                  error));
        report_note("wrote %s", json);
    }
    if (bench->csv) {
        TRY(wheel_stats_save_csv(&bench->stats, sealed_open_chosen, bench->csv, error));
        report_note("wrote %s", bench->csv);
    }
    return ORR_OK;
}

static orr_status check_files(const Bench *bench, Error *error)
{
    if (bench->json && bench->csv && strcmp(bench->json, bench->csv) == 0)
        return error_set(error, ORR_BAD_INPUT, "--metrics-json and --metrics-csv name one file");
    if (bench->json)
        TRY(sealed_check_chosen(bench->json, error));
    return bench->csv ? sealed_check_chosen(bench->csv, error) : ORR_OK;
}

static orr_status run_all(Bench *bench, Error *error)
{
    TRY(check_files(bench, error));
    for (int64_t index = 0; index < bench->runs; index++)
        TRY(run_one(bench, index, error));
    print_counters(bench);
    if (bench->phold.threads > 0)
        print_time_warp(bench);
    if (!bench->phold.metrics)
        return ORR_OK;
    print_busiest(bench);
    return save_metrics(bench, error);
}

static ExitCode phold_main(Invocation *call)
{
    Bench bench = {0};
    if (!parse(call, &bench))
        return call->exit_code;
    Error error;
    orr_status status = run_all(&bench, &error);
    wheel_stats_free(&bench.stats);
    return report_status(status, &error);
}

const Command PHOLD_COMMAND = {
    .name = "phold",
    .operands = "AGENTS TERMINAL_TIME",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "run the PHOLD workload on the C API, with the timing wheel's statistics",
    .example = "orrery phold 32 20000 --remote 0.12 --fanout 6 --stim 0.08 --metrics --runs 5",
    .main = phold_main,
};
