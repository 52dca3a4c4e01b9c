#include "cli/estimate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/plural.h"
#include "base/text.h"
#include "cli/report.h"
#include "cli/units.h"
#include "codegen/native.h"
#include "runner/sampler.h"
#include "runner/signals.h"
#include "threads/parallel.h"

#define PROBE_SECONDS 0.3
#define SAMPLE_SECONDS 4.0
/* An interpreted step, for judging from CPU time whether the job would be compiled. */
#define STEP_SECONDS 5e-8

/* What the merge adds, as measured on the example jobs. It holds a chunk of each column that it
 * writes, and on each thread that rechunks a log some more. */
#define FIXED_SECONDS 0.03
#define MERGE_SECONDS_A_ROW 25e-9
#define MERGE_SECONDS_A_SAMPLE 40e-9
#define MERGE_SECONDS_A_RUN 2e-6
#define MERGE_BYTES_A_THREAD 8e6
#define WRITER_BYTES 5e6
#define OUTPUT_BYTES 40e3
#define OUTPUT_BYTES_A_RUN 70.0
#define OUTPUT_BYTES_A_COLUMN 14.0
#define MEMORY_ERROR 1.5
enum { RUN_COLUMNS = 26, SERIES_COLUMNS = 3 };

/* The suggested job aims to end within this time, on ranks of at most so many cores. */
#define TARGET_SECONDS 3600.0
#define LONGEST_JOB_SECONDS (24 * 3600.0)
enum { MOST_CORES_A_RANK = 16, MOST_CORES = 4096, LEAST_MINUTES = 10 };

typedef struct Estimate {
    CostSample sample;
    bool native;
    double compile_seconds;
    double base_bytes, thread_bytes; /* of memory: the program's own, and a worker's with its run */
    Forecast cpu_seconds, disk_bytes;
} Estimate;

static double peak_memory(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024;
}

static double children_cpu_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static bool is_stopped(const void *context)
{
    (void)context;
    return signals_caught();
}

/* Gives the native code if the sweep would use it, and otherwise NULL. */
static orr_status choose_backend(const Experiment *experiment, BackendChoice choice,
                                 Native **native, Error *error)
{
    NativeRequest request = {experiment->model, experiment->log, experiment->metrics,
                             cc_instructions_here()};
    Patience patience = {is_stopped, NULL};
    if (choice != BACKEND_AUTO)
        return choice == BACKEND_NATIVE ? native_new(&request, patience, native, error) : ORR_OK;
    if (!native_is_cached(&request)) {
        CostSample probe;
        TRY(sample_cost(experiment, NULL, PROBE_SECONDS, &probe, error));
        if (!native_is_worthwhile(experiment->model, probe.cpu_seconds.likely / STEP_SECONDS))
            return ORR_OK;
    }
    if (native_new(&request, patience, native, error) != ORR_OK)
        report_warning("using the interpreter, which is slower: %s", error->text);
    return ORR_OK;
}

static Forecast forecast_plus(Forecast forecast, double more)
{
    return (Forecast){forecast.low + more / 2, forecast.likely + more, forecast.high + more * 2};
}

static void add_merge(const Experiment *experiment, Estimate *estimate)
{
    const CostSample *sample = &estimate->sample;
    double runs = (double)experiment->run_count * sample->share_of_runs;
    double columns = experiment->model->param_count + experiment->model->observers.result_count;
    estimate->cpu_seconds = forecast_plus(
        sample->cpu_seconds,
        FIXED_SECONDS + estimate->compile_seconds + sample->log_rows * MERGE_SECONDS_A_ROW +
            sample->samples * MERGE_SECONDS_A_SAMPLE + runs * MERGE_SECONDS_A_RUN);
    estimate->disk_bytes =
        forecast_plus(sample->merged_bytes,
                      OUTPUT_BYTES + runs * (OUTPUT_BYTES_A_RUN + columns * OUTPUT_BYTES_A_COLUMN));
}

static orr_status measure(const Experiment *experiment, BackendChoice choice, Estimate *estimate,
                          Error *error)
{
    Native *native = NULL;
    estimate->base_bytes = peak_memory();
    TRY(choose_backend(experiment, choice, &native, error));
    estimate->native = native != NULL;
    estimate->compile_seconds = children_cpu_seconds();
    orr_status status = sample_cost(experiment, native ? native_backend(native) : NULL,
                                    SAMPLE_SECONDS, &estimate->sample, error);
    estimate->thread_bytes = peak_memory() - estimate->base_bytes;
    native_free(native);
    add_merge(experiment, estimate);
    return status;
}

/* The most that a rank holds, while it runs tasks or while it merges. */
static double rank_memory(const Experiment *experiment, const Estimate *estimate, double threads)
{
    const Model *model = experiment->model;
    double runs = fmin((double)experiment->run_count, LOG_BLOCK_ROWS);
    double samples =
        fmin(estimate->sample.samples, (double)model->observers.series_count * LOG_BLOCK_ROWS);
    double cells = runs * (RUN_COLUMNS + model->param_count + model->observers.result_count) +
                   samples * SERIES_COLUMNS;
    bool rechunks = estimate->sample.log_rows > LOG_BLOCK_ROWS;
    double running = fmin(threads, (double)experiment->task_count) * estimate->thread_bytes;
    double merging = cells * sizeof(Value) + (rechunks ? threads * MERGE_BYTES_A_THREAD : 0);
    return estimate->base_bytes + WRITER_BYTES + fmax(running, merging);
}

static const char *bytes_text(double bytes, char text[static UNITS_TEXT_SIZE])
{
    return units_bytes((uint64_t)fmin(bytes, 0x1p63), text);
}

static void print_bytes(const char *name, Forecast bytes)
{
    char low[UNITS_TEXT_SIZE], likely[UNITS_TEXT_SIZE], high[UNITS_TEXT_SIZE];
    printf("%-11s %s (%s to %s)", name, bytes_text(bytes.likely, likely),
           bytes_text(bytes.low, low), bytes_text(bytes.high, high));
}

static void print_sample(const Experiment *experiment, const Estimate *estimate)
{
    const CostSample *sample = &estimate->sample;
    printf("sampled     %" PRIu64 " of %s%" PRIu64 " run%s, on the %s back end", sample->runs,
           experiment->adaptive ? "at most " : "", experiment->run_count,
           plural(experiment->run_count), estimate->native ? "native" : "vm");
    if (sample->extrapolated > 0)
        printf("; %" PRIu64 " cut short, and extrapolated to the last turn", sample->extrapolated);
    printf("\n");
    if (sample->stuck > 0)
        report_warning("a sampled run did not get through one of its turns, so the job may take "
                       "far longer; --timeout bounds it");
}

static void print_needs(const Experiment *experiment, const Estimate *estimate, double threads)
{
    char text[UNITS_TEXT_SIZE];
    Forecast cpu = estimate->cpu_seconds;
    printf("cpu         %.3g hours (%.3g to %.3g), or %s on one core\n", cpu.likely / 3600,
           cpu.low / 3600, cpu.high / 3600, units_seconds(cpu.likely, text));
    double memory = rank_memory(experiment, estimate, threads);
    print_bytes("memory", (Forecast){memory / MEMORY_ERROR, memory, memory * MEMORY_ERROR});
    printf(" for a rank of %.0f thread%s\n", threads, plural((uint64_t)threads));
    print_bytes("disk", estimate->disk_bytes);
    printf(", and %s more until the merge ends\n",
           bytes_text(estimate->sample.part_bytes.likely, text));
}

static void print_shell_word(const char *word)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@";
    if (*word && !word[strspn(word, PLAIN)]) {
        printf(" %s", word);
        return;
    }
    printf(" '");
    for (; *word; word++)
        printf(*word == '\'' ? "'\\''" : "%c", *word);
    printf("'");
}

/* A job that would outlast the longest time is requeued, so that need not cover it. */
static void print_submit_line(const Invocation *call, const Experiment *experiment,
                              const Estimate *estimate)
{
    double seconds = estimate->cpu_seconds.high;
    double wanted =
        fmin(ceil(seconds / TARGET_SECONDS), fmin((double)experiment->task_count, MOST_CORES));
    double ranks = ceil(wanted / MOST_CORES_A_RANK), threads = ceil(wanted / ranks);
    double wall = fmin(seconds / (ranks * threads) + estimate->sample.longest_seconds,
                       LONGEST_JOB_SECONDS - LEAST_MINUTES * 60);
    int minutes = (int)ceil(wall / 60) + LEAST_MINUTES;
    double megabytes = rank_memory(experiment, estimate, threads) * MEMORY_ERROR / threads / 0x1p20;
    printf("submit      orrery submit");
    for (int i = 2; i < call->argc; i++) {
        const char *word = call->argv[i];
        if (starts_with(word, "--threads") || starts_with(word, "--shard"))
            i += !strchr(word, '=');
        else if (strcmp(word, "--estimate") != 0 && strcmp(word, "--dry-run") != 0)
            print_shell_word(word);
    }
    /* The compiler and MPI need some hundreds of megabytes of their own. */
    printf(" -- --ntasks=%.0f --cpus-per-task=%.0f --mem-per-cpu=%.0fM --time=%d:%02d:00\n", ranks,
           threads, ceil((megabytes + 400 / threads) / 100) * 100, minutes / 60, minutes % 60);
}

ExitCode estimate_print(const Invocation *call, const Experiment *experiment,
                        const ExecuteOptions *options)
{
    Estimate estimate = {0};
    Error error;
    orr_status status = measure(experiment, (BackendChoice)options->backend, &estimate, &error);
    if (status != ORR_OK || signals_caught())
        return status == ORR_OK ? EXIT_STOPPED : report_status(status, &error);
    print_sample(experiment, &estimate);
    print_needs(experiment, &estimate,
                options->threads > 0 ? (double)options->threads : parallel_cores());
    print_submit_line(call, experiment, &estimate);
    return EXIT_DONE;
}
