#include "replay/summary.h"

#include <string.h>

static double as_float(TypeKind type, Value value)
{
    return type == TYPE_FLOAT ? value.f : (double)value.i;
}

static bool is_below(TypeKind type, Value first, Value second)
{
    return type == TYPE_FLOAT ? first.f < second.f : first.i < second.i;
}

static void value_stats_add(ValueStats *stats, TypeKind type, Value value)
{
    if (stats->moments.count == 0 || is_below(type, value, stats->least))
        stats->least = value;
    if (stats->moments.count == 0 || is_below(type, stats->most, value))
        stats->most = value;
    moments_add(&stats->moments, as_float(type, value));
}

static void add_label(ValueStats *stats, RunReader *reader, uint64_t row, uint32_t param)
{
    const char *label = run_reader_label(reader, row, param);
    for (uint32_t i = 0; i < stats->label_count; i++)
        if (strcmp(stats->labels[i], label) == 0)
            return;
    if (stats->label_count == SUMMARY_LABELS)
        stats->has_more_labels = true;
    else
        stats->labels[stats->label_count++] =
            cursor_keep_text(&reader->runs, RUNS_PARAMS + param, row);
}

static void add_param(ValueStats *stats, RunReader *reader, uint64_t row, uint32_t param)
{
    TypeKind type = reader->canonical->params[param].type;
    if (type == TYPE_ENUM)
        add_label(stats, reader, row, param);
    else
        value_stats_add(stats, type, run_reader_param(reader, row, param));
}

static orr_status add_runs(LogSummary *summary, RunReader *reader, Error *error)
{
    const Canonical *canonical = reader->canonical;
    const Observers *observers = &canonical->observers;
    uint64_t point = 0;
    for (uint64_t row = 0; row < canonical->runs.rows; row++) {
        StoredRun run;
        TRY(run_reader_run(reader, row, &run, error));
        if (row == 0)
            summary->first = run;
        summary->points += row == 0 || run.run.point != point;
        point = run.run.point;
        summary->timed_out += run.cutoff == CUTOFF_TIME;
        if (run.failed && summary->failed++ == 0) {
            summary->first_failed = run.run.index;
            error_format(&summary->first_failure, "%s",
                         cursor_text(&reader->runs, RUNS_ERROR, row));
        }
        for (uint32_t i = 0; i < canonical->param_count; i++)
            add_param(&summary->params[i], reader, row, i);
        for (uint32_t i = 0; i < observers->result_count && !run.failed; i++)
            value_stats_add(&summary->results[i], observers->results[i].type,
                            run_reader_result(reader, row, i));
    }
    return cursor_status(&reader->runs, error);
}

orr_status log_summary_read(LogSummary *summary, const Canonical *canonical, Error *error)
{
    size_t count = (size_t)canonical->param_count + canonical->observers.result_count;
    *summary = (LogSummary){.params = calloc(count + 1, sizeof(ValueStats))};
    if (!summary->params)
        return error_no_memory(error);
    summary->results = summary->params + canonical->param_count;
    RunReader reader;
    run_reader_init(&reader, canonical);
    orr_status status = add_runs(summary, &reader, error);
    run_reader_free(&reader);
    return status;
}

void log_summary_free(LogSummary *summary)
{
    free(summary->params);
    summary->params = summary->results = NULL;
}
