#include "store/merge/result_tables.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "job/branch.h"
#include "store/hdf5/keys.h"
#include "store/hdf5/metadata.h"

static const char *const LEADING_NAMES[] = {"run", "point", "replicate"};
static const char *const COUNT_NAMES[] = {"turns",
                                          "steps",
                                          "messages_delivered",
                                          "messages_dropped",
                                          "mailbox_drops",
                                          "cascade_loops_detected"};
static const char *const STATISTIC_NAMES[] = {"mean", "sd", "ci95"};

static void put_comma(Buffer *line)
{
    buffer_put(line, ",", 1);
}

/* Every cell is followed by a comma, so a line is ended by replacing its last comma. */
static orr_status end_line(TextFile *file, Error *error)
{
    if (file->text.failed)
        return error_no_memory(error);
    file->text.bytes[file->text.size - 1] = '\n';
    return text_file_drain(file, error);
}

static void put_text(Buffer *line, const char *text)
{
    csv_put_text(line, text);
    put_comma(line);
}

static void put_int(Buffer *line, int64_t number)
{
    csv_put_int(line, number);
    put_comma(line);
}

static void put_value(Buffer *line, TypeKind type, Value value)
{
    if (type == TYPE_FLOAT)
        csv_put_float(line, value.f);
    else
        csv_put_int(line, value.i);
    put_comma(line);
}

static orr_status begin_runs(ResultTables *tables, TableFile *canonical, size_t longest_failure,
                             Error *error)
{
    const Model *model = tables->experiment->model;
    const Observers *observers = &model->observers;
    size_t count = 0, other_columns = 5;
    ColumnSpec *specs = ARENA_NEW(&tables->arena, ColumnSpec,
                                  LENGTH_OF(LEADING_NAMES) + LENGTH_OF(COUNT_NAMES) +
                                      other_columns + model->param_count + observers->result_count);
    if (!specs)
        return error_no_memory(error);
    for (size_t i = 0; i < LENGTH_OF(LEADING_NAMES); i++)
        specs[count++] = INT_COLUMN(LEADING_NAMES[i]);
    if (tables->experiment->branch.is_on)
        specs[count++] = INT_COLUMN(FUTURE_COLUMN);
    specs[count++] = INT_COLUMN("seed");
    specs[count++] = (ColumnSpec){"status", CELL_TEXT,
                                  strlen(tables->report.timed_out > 0 ? "timeout" : "failed")};
    for (uint32_t i = 0; i < model->param_count; i++)
        specs[count++] = param_column(&model->params[i]);
    for (uint32_t i = 0; i < observers->result_count; i++)
        specs[count++] = column_of(observers->results[i].name, observers->results[i].type);
    for (size_t i = 0; i < LENGTH_OF(COUNT_NAMES); i++)
        specs[count++] = INT_COLUMN(COUNT_NAMES[i]);
    specs[count++] = (ColumnSpec){"fingerprint", CELL_TEXT, sizeof(HashText) - 1};
    specs[count++] = (ColumnSpec){"error", CELL_TEXT, longest_failure};
    tables->runs = table_create(canonical, "runs", specs, count);
    for (size_t i = 0; i < count; i++)
        put_text(&tables->results.text, specs[i].name);
    return end_line(&tables->results, error);
}

static orr_status begin_summary(ResultTables *tables, Error *error)
{
    const Model *model = tables->experiment->model;
    Buffer *line = &tables->summary.text;
    put_text(line, "point");
    for (uint32_t i = 0; i < model->param_count; i++)
        put_text(line, model->params[i].name);
    put_text(line, "replicates_ok");
    put_text(line, "replicates_failed");
    for (uint32_t i = 0; i < model->observers.result_count; i++)
        for (size_t k = 0; k < LENGTH_OF(STATISTIC_NAMES); k++) {
            const char *name = arena_format(&tables->arena, "%s_%s",
                                            model->observers.results[i].name, STATISTIC_NAMES[k]);
            if (!name)
                return error_no_memory(error);
            put_text(line, name);
        }
    return end_line(&tables->summary, error);
}

static orr_status open_text(TextFile *file, const char *folder, const char *name, Error *error)
{
    Path path;
    TRY(path_format(&path, error, "%s/%s", folder, name));
    return sealed_open(&file->sealed, path.text, error);
}

orr_status result_tables_open(ResultTables *tables, const Experiment *experiment,
                              const char *folder, TableFile *canonical, size_t longest_failure,
                              Error *error)
{
    tables->experiment = experiment;
    tables->student.confidence = 0.95;
    tables->moments =
        ARENA_NEW(&tables->arena, ClusteredMoments, experiment->model->observers.result_count);
    if (!tables->moments)
        return error_no_memory(error);
    TRY(open_text(&tables->results, folder, RESULTS_NAME, error));
    TRY(open_text(&tables->summary, folder, SUMMARY_NAME, error));
    TRY(begin_runs(tables, canonical, longest_failure, error));
    tables->key_runs = keys_write(canonical, experiment);
    return begin_summary(tables, error);
}

void result_tables_free(ResultTables *tables)
{
    text_file_free(&tables->results);
    text_file_free(&tables->summary);
    comparison_free(&tables->comparison);
    buffer_free(&tables->param_cells);
    arena_free(&tables->arena);
}

static void store_ints(ResultTables *tables, const int64_t *numbers, size_t count)
{
    table_put_ints(tables->runs, numbers, count);
    for (size_t i = 0; i < count; i++)
        put_int(&tables->results.text, numbers[i]);
}

static void store_text(ResultTables *tables, const char *text)
{
    table_put_text(tables->runs, text);
    put_text(&tables->results.text, text);
}

/* A point's params are turned into text once. */
static void store_params(ResultTables *tables, const Value *params)
{
    const Model *model = tables->experiment->model;
    bool first = tables->ok + tables->failed == 0;
    for (uint32_t i = 0; i < model->param_count; i++) {
        const Param *param = &model->params[i];
        if (param->labels)
            table_put_text(tables->runs, param_label(param, params[i]));
        else
            table_put_int(tables->runs, params[i].i);
        if (first && param->labels)
            put_text(&tables->param_cells, param_label(param, params[i]));
        else if (first)
            put_value(&tables->param_cells, param->type, params[i]);
    }
    tables->results.text.failed |= tables->param_cells.failed;
    buffer_put(&tables->results.text, tables->param_cells.bytes, tables->param_cells.size);
}

static void store_results(ResultTables *tables, uint64_t cluster, const RunTotals *totals)
{
    const Observers *observers = &tables->experiment->model->observers;
    for (uint32_t i = 0; i < observers->result_count; i++) {
        TypeKind type = observers->results[i].type;
        if (totals->failed) {
            table_put_int(tables->runs, type == TYPE_FLOAT ? value_of_float(NAN).i : 0);
            put_comma(&tables->results.text);
            continue;
        }
        Value value = totals->results[i];
        table_put_int(tables->runs, value.i);
        put_value(&tables->results.text, type, value);
        clustered_add(&tables->moments[i], cluster, type == TYPE_FLOAT ? value.f : (double)value.i);
    }
}

/* Adds a run to the merge's report. Returns false if memory runs out. */
static bool report_run(ResultTables *tables, uint64_t run, const RunTotals *totals,
                       const char *failure)
{
    MergeReport *report = &tables->report;
    counters_add(&report->counters, &totals->counters);
    report->reused += totals->reused;
    if (report->runs++ == 0) {
        report->first_run = *totals;
        report->first_run.results =
            arena_copy(&tables->arena, totals->results,
                       tables->experiment->model->observers.result_count, sizeof(Value));
    }
    if (totals->failed && report->failed++ == 0) {
        report->first_failed_run = run;
        report->first_failure = arena_text(&tables->arena, failure, strlen(failure));
    }
    return report->first_run.results && (report->failed == 0 || report->first_failure);
}

orr_status result_tables_add_run(ResultTables *tables, Run run, const Value *params,
                                 const RunTotals *totals, const char *failure, Error *error)
{
    assert(tables->ok + tables->failed == 0 || run.point == tables->point);
    const Counters *counters = &totals->counters;
    const int64_t leading[] = {(int64_t)run.index, (int64_t)run.point, (int64_t)run.replicate};
    const int64_t counts[] = {totals->turns,
                              counters->steps,
                              counters->messages_delivered,
                              counters->messages_dropped,
                              counters->mailbox_drops,
                              counters->cascade_loops_detected};
    store_ints(tables, leading, LENGTH_OF(leading));
    if (tables->experiment->branch.is_on)
        store_ints(tables, &(int64_t){(int64_t)run.future}, 1);
    store_ints(tables, &(int64_t){(int64_t)run.seed}, 1);
    store_text(tables, totals->cutoff == CUTOFF_TIME ? "timeout"
                       : totals->failed              ? "failed"
                                                     : "ok");
    store_params(tables, params);
    store_results(tables, experiment_cluster(tables->experiment, run.index), totals);
    store_ints(tables, counts, LENGTH_OF(counts));
    store_text(tables, hash_to_hex(totals->fingerprint).text);
    store_text(tables, failure);
    table_put_int(tables->key_runs, run.variant - tables->experiment->variants.items);
    tables->point = run.point;
    tables->ok += !totals->failed;
    tables->failed += totals->failed;
    if (!report_run(tables, run.index, totals, failure) ||
        (tables->experiment->compares &&
         !comparison_add_run(&tables->comparison, &tables->experiment->model->observers, run,
                             totals)))
        return error_no_memory(error);
    return end_line(&tables->results, error);
}

static void put_statistic(Buffer *line, bool known, double number)
{
    if (known)
        csv_put_float(line, number);
    put_comma(line);
}

orr_status result_tables_end_point(ResultTables *tables, Error *error)
{
    assert(tables->ok + tables->failed > 0);
    uint32_t result_count = tables->experiment->model->observers.result_count;
    MergeReport *report = &tables->report;
    ResultSummary *reported = NULL;
    if (report->point_count < REPORT_POINTS) {
        reported = ARENA_NEW(&tables->arena, ResultSummary, result_count);
        if (!reported)
            return error_no_memory(error);
        report->points[report->point_count++] =
            (PointSummary){tables->ok, tables->failed, reported};
    }
    Buffer *line = &tables->summary.text;
    put_int(line, (int64_t)tables->point);
    buffer_put(line, tables->param_cells.bytes, tables->param_cells.size);
    put_int(line, (int64_t)tables->ok);
    put_int(line, (int64_t)tables->failed);
    for (uint32_t i = 0; i < result_count; i++) {
        ClusteredMoments *moments = &tables->moments[i];
        Moments means =
            tables->experiment->cluster_size > 1 ? clustered_means(moments) : moments->values;
        ResultSummary summary = {moments_mean(&means), moments_sd(&moments->values),
                                 student_half_width(&tables->student, &means)};
        put_statistic(line, tables->ok > 0, summary.mean);
        put_statistic(line, tables->ok > 1, summary.sd);
        put_statistic(line, means.count > 1, summary.ci95);
        if (reported)
            reported[i] = summary;
        *moments = (ClusteredMoments){0};
    }
    tables->ok = tables->failed = tables->param_cells.size = 0;
    return end_line(&tables->summary, error);
}
