/* orrery info: where a canonical log came from, and what it holds. */
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/plural.h"
#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/units.h"
#include "job/job_file.h"
#include "model/network.h"
#include "replay/summary.h"
#include "replay/value_phrase.h"

enum { LABEL_WIDTH = 12, NAME_WIDTH = 24 };

static void print_item(const char *label, const char *format, ...) PRINTF_LIKE(2, 3);

/* The text is formatted as an Error, which makes it safe for a terminal whatever the file holds. */
static void print_item(const char *label, const char *format, ...)
{
    Error fact;
    va_list arguments;
    va_start(arguments, format);
    error_describe(&fact, (Position){0}, "", format, arguments);
    va_end(arguments);
    if (fact.text[0])
        printf("%-*s%s\n", LABEL_WIDTH, label, fact.text);
}

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static Phrase words_in(const json_t *object, const char *key)
{
    const json_t *words = json_object_get(object, key);
    Phrase phrase = {""};
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        phrase_append(&phrase, "%s%s", i > 0 ? " " : "", word ? word : "");
    }
    return phrase;
}

static void print_provenance(const Canonical *canonical, const json_t *manifest)
{
    const json_t *timings = json_object_get(manifest, "timings");
    print_item("file", "%s", canonical->file.path);
    print_item("name", "%s", text_in(manifest, "name"));
    print_item("scenario", "%s", text_in(manifest, "scenario"));
    print_item("about", "%s", text_in(manifest, "description"));
    print_item("identity", "%s", canonical->identity);
    print_item("written by",
               "Orrery %s, format_version %" PRId64 ", stream_version %" PRId64
               ", revision %" PRId64,
               canonical->orrery_version, canonical->format_version, canonical->stream_version,
               canonical->revision);
    print_item("command", "%s", words_in(manifest, "command").text);
    print_item("finished", "%s, after %.3g s (ranks %.0f, threads %.0f)",
               text_in(timings, "finished"), number_in(timings, "wall_seconds"),
               number_in(manifest, "ranks"), number_in(manifest, "threads"));
    print_item("hosts", "%s", words_in(manifest, "hosts").text);
    print_item("slurm job", "%s", text_in(manifest, "slurm_job"));
}

static Phrase size_phrase(uint64_t bytes)
{
    Phrase phrase;
    units_bytes(bytes, phrase.text);
    return phrase;
}

static void print_inputs(const Inputs *inputs)
{
    for (size_t i = 0; i < inputs->files.count; i++) {
        const Input *input = inputs->files.items[i];
        print_item(i == 0 ? "inputs" : "", "%s (%s, hash %016" PRIx64 ")", input->name,
                   input->source.text ? size_phrase(input->source.size).text : "a plug-in",
                   input->hash);
    }
}

static void print_networks(const Schema *schema)
{
    for (uint32_t i = 0; i < schema->network_count; i++) {
        const Network *network = &schema->networks[i];
        const char *source = schema->machines[network->source].name;
        Phrase ends = network->directed ? phrase_of("from %s to %s", source,
                                                    schema->machines[network->target].name)
                                        : phrase_of("among %s", source);
        print_item(i == 0 ? "networks" : "", "%s (%s, %s)", network->name, ends.text,
                   network_changes(schema, i) ? "changing" : "fixed");
    }
}

static void print_runs(const Canonical *canonical, const LogSummary *summary)
{
    uint64_t runs = canonical->runs.rows;
    print_item("runs", "%" PRIu64 " (%" PRIu64 " ok, %" PRIu64 " failed)", runs,
               runs - summary->failed, summary->failed);
    if (summary->failed > 0)
        print_item("", "the first to fail is run %" PRIu64 ": %s", summary->first_failed,
                   summary->first_failure.text);
    if (runs == 1) {
        print_item("seed", "%" PRIu64, summary->first.run.seed);
        print_item("fingerprint", "%016" PRIx64, summary->first.fingerprint);
    } else {
        print_item("points", "%" PRIu64, summary->points);
    }
    for (uint32_t i = 0; i < canonical->schema.machine_count; i++)
        print_item(i == 0 ? "machines" : "", "%s (partition %u)",
                   canonical->schema.machines[i].name, canonical->schema.machines[i].partition);
    print_networks(&canonical->schema);
}

static void print_sizes(const Canonical *canonical)
{
    uint64_t rows = canonical->log.rows;
    uint64_t size = table_view_size(&canonical->log);
    Phrase log = phrase_of("%s, %" PRIu64 " row%s", JOB_LOG_LEVELS[canonical->log_level], rows,
                           plural(rows));
    if (rows > 0)
        phrase_append(&log, " in %s (%.1f bytes a row)", size_phrase(size).text,
                      (double)size / (double)rows);
    print_item("size", "%s", size_phrase(canonical->file.size).text);
    print_item("log", "%s", log.text);
    for (uint32_t i = 0; i < canonical->observers.series_count; i++)
        print_item(i == 0 ? "series" : "", "%s (%" PRIu64 " sample%s)",
                   canonical->observers.series[i].name, canonical->series[i].rows,
                   plural(canonical->series[i].rows));
}

static Phrase spread_phrase(const char *name, TypeKind type, const ValueStats *spread,
                            bool with_mean)
{
    int padding = NAME_WIDTH - (int)utf8_count(name, strlen(name));
    Phrase phrase = phrase_of("%s %*s", name, padding > 0 ? padding : 0, "");
    Phrase least = value_phrase(show_as_of(type), spread->least);
    for (uint32_t i = 0; i < spread->label_count; i++)
        phrase_append(&phrase, "%s%s", i > 0 ? ", " : "", spread->labels[i]);
    if (spread->label_count > 0)
        phrase_append(&phrase, "%s", spread->has_more_labels ? ", and more" : "");
    else if (spread->moments.count == 0)
        phrase_append(&phrase, "-");
    else if (spread->least.i == spread->most.i)
        phrase_append(&phrase, "%s", least.text);
    else if (!with_mean)
        phrase_append(&phrase, "%s to %s", least.text,
                      value_phrase(show_as_of(type), spread->most).text);
    else
        phrase_append(&phrase, "mean %.6g, sd %.3g, from %.6g to %.6g",
                      moments_mean(&spread->moments), moments_sd(&spread->moments),
                      type == TYPE_FLOAT ? spread->least.f : (double)spread->least.i,
                      type == TYPE_FLOAT ? spread->most.f : (double)spread->most.i);
    return phrase;
}

static void print_values(const Canonical *canonical, const LogSummary *summary)
{
    for (uint32_t i = 0; i < canonical->param_count; i++) {
        const Param *param = &canonical->params[i];
        print_item(i == 0 ? "params" : "", "%s",
                   spread_phrase(param->name, param->type, &summary->params[i], false).text);
    }
    for (uint32_t i = 0; i < canonical->observers.result_count; i++) {
        const Result *result = &canonical->observers.results[i];
        print_item(i == 0 ? "results" : "", "%s",
                   spread_phrase(result->name, result->type, &summary->results[i], true).text);
    }
}

/* Everything is read before anything is printed, so a damaged file gives no partial report. */
typedef struct LogInfo {
    Canonical *canonical;
    json_t *manifest;
    Inputs inputs;
    LogSummary summary;
} LogInfo;

static orr_status read_info(LogInfo *info, const char *path, Error *error)
{
    const char *text = NULL;
    json_error_t fault;
    TRY(canonical_open(path, &info->canonical, error));
    TRY(canonical_manifest(info->canonical, &text, error));
    info->manifest = json_loads(text, 0, &fault);
    if (!info->manifest)
        return file_view_damaged(&info->canonical->file, error, "/manifest cannot be read: %s",
                                 fault.text);
    TRY(canonical_inputs(info->canonical, &info->inputs, &text, error));
    return log_summary_read(&info->summary, info->canonical, error);
}

static ExitCode info_main(Invocation *call)
{
    if (!options_parse(call, NULL, 0))
        return call->exit_code;
    Error error;
    LogInfo info = {0};
    orr_status status = read_info(&info, call->operands[0], &error);
    if (status == ORR_OK) {
        print_provenance(info.canonical, info.manifest);
        print_inputs(&info.inputs);
        print_runs(info.canonical, &info.summary);
        print_sizes(info.canonical);
        print_values(info.canonical, &info.summary);
    }
    log_summary_free(&info.summary);
    inputs_free(&info.inputs);
    json_decref(info.manifest);
    canonical_close(info.canonical);
    return report_status(status, &error);
}

const Command INFO_COMMAND = {
    .name = "info",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "show a canonical log's provenance, runs, sizes and results",
    .example = "orrery info out/sir",
    .main = info_main,
};
