#include "store/merge/comparison.h"

#include "job/compare.h"
#include "numeric/statistics.h"
#include "store/file_names.h"

typedef struct ComparisonWriter {
    ComparisonTable *table;
    const Experiment *experiment;
    TableWriter *stored;
    Value *params;
    Student student;
    Error *error;
} ComparisonWriter;

/* A place in the kept runs of one point. */
typedef struct PointCursor {
    uint64_t first_run;
    size_t row, end;
} PointCursor;

bool comparison_add_run(ComparisonTable *table, const Observers *observers, Run run,
                        const RunTotals *totals)
{
    size_t points = table->points.count;
    bool held = (points > 0 && table->points.items[points - 1] == run.point) ||
                array_push(&table->points, run.point);
    if (!held || totals->failed)
        return held;
    for (uint32_t i = 0; held && i < observers->result_count; i++) {
        Value value = totals->results[i];
        held = array_push(&table->results,
                          observers->results[i].type == TYPE_FLOAT ? value.f : (double)value.i);
    }
    return held && array_push(&table->runs, run.index);
}

void comparison_free(ComparisonTable *table)
{
    array_free(&table->runs);
    array_free(&table->results);
    array_free(&table->points);
    text_file_free(&table->text);
}

/* The row of the first kept run from `run` on. */
static size_t find_row(const ComparisonTable *table, uint64_t run)
{
    size_t low = 0;
    for (size_t high = table->runs.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->runs.items[middle] < run)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static PointCursor find_point(const ComparisonWriter *writer, uint64_t point)
{
    uint64_t runs = writer->experiment->replicates;
    return (PointCursor){point * runs, find_row(writer->table, point * runs),
                         find_row(writer->table, (point + 1) * runs)};
}

/* A replicate that either point lacks, or that failed at either, makes no pair. */
static ClusteredMoments pair_up(const ComparisonWriter *writer, PointCursor point,
                                PointCursor baseline, uint32_t result)
{
    const uint64_t *runs = writer->table->runs.items;
    const double *values = writer->table->results.items;
    size_t width = writer->experiment->model->observers.result_count;
    ClusteredMoments differences = {0};
    while (point.row < point.end && baseline.row < baseline.end) {
        uint64_t own = runs[point.row] - point.first_run,
                 other = runs[baseline.row] - baseline.first_run;
        if (own == other)
            clustered_add(&differences, experiment_cluster(writer->experiment, own),
                          values[point.row * width + result] -
                              values[baseline.row * width + result]);
        point.row += own <= other;
        baseline.row += other <= own;
    }
    return differences;
}

static orr_status put_params(ComparisonWriter *writer, uint64_t point)
{
    const Experiment *experiment = writer->experiment;
    Buffer *line = &writer->table->text.text;
    Run run = experiment_run(experiment, point * experiment->replicates, writer->params);
    TRY(experiment_expect_run(experiment, run, writer->params, writer->error));
    for (uint32_t i = 0; i < experiment->model->param_count; i++) {
        const Param *param = &experiment->model->params[i];
        buffer_put(line, ",", 1);
        if (param->labels)
            csv_put_text(line, param_label(param, writer->params[i]));
        else if (param->type == TYPE_FLOAT)
            csv_put_float(line, writer->params[i].f);
        else
            csv_put_int(line, writer->params[i].i);
    }
    return ORR_OK;
}

static void put_statistic(ComparisonWriter *writer, bool known, double number)
{
    buffer_put(&writer->table->text.text, ",", 1);
    if (known)
        csv_put_float(&writer->table->text.text, number);
    table_put_float(writer->stored, value_of_float(number).f);
}

static void put_count(ComparisonWriter *writer, uint64_t number)
{
    buffer_put(&writer->table->text.text, ",", 1);
    csv_put_int(&writer->table->text.text, (int64_t)number);
    table_put_int(writer->stored, (int64_t)number);
}

static orr_status write_row(ComparisonWriter *writer, uint64_t point, uint64_t baseline)
{
    TextFile *file = &writer->table->text;
    csv_put_int(&file->text, (int64_t)point);
    table_put_int(writer->stored, (int64_t)point);
    TRY(put_params(writer, point));
    PointCursor own = find_point(writer, point), other = find_point(writer, baseline);
    uint64_t pairs = 0;
    for (uint32_t i = 0; i < writer->experiment->model->observers.result_count; i++) {
        ClusteredMoments differences = pair_up(writer, own, other, i);
        Moments means = clustered_means(&differences);
        put_statistic(writer, means.count > 0, moments_mean(&means));
        put_statistic(writer, means.count > 1, student_half_width(&writer->student, &means));
        pairs = differences.values.count;
    }
    put_count(writer, baseline);
    put_count(writer, pairs);
    buffer_put(&file->text, "\n", 1);
    return text_file_drain(file, writer->error);
}

static void put_heading(Buffer *line, const char *name)
{
    buffer_put(line, ",", 1);
    csv_put_text(line, name);
}

/* /comparison has the same columns, but for the params. */
static orr_status write_header(ComparisonWriter *writer, TableFile *canonical)
{
    static const char *const SUFFIXES[] = {"diff", "diff_ci95"};
    const Model *model = writer->experiment->model;
    size_t statistics = model->observers.result_count * LENGTH_OF(SUFFIXES), count = 0;
    ColumnSpec *specs = ARENA_NEW(&canonical->arena, ColumnSpec, statistics + 3);
    if (!specs)
        return error_no_memory(writer->error);
    specs[count++] = INT_COLUMN("point");
    for (size_t i = 0; i < statistics; i++) {
        const char *name = arena_format(&canonical->arena, "%s_%s",
                                        model->observers.results[i / LENGTH_OF(SUFFIXES)].name,
                                        SUFFIXES[i % LENGTH_OF(SUFFIXES)]);
        if (!name)
            return error_no_memory(writer->error);
        specs[count++] = FLOAT_COLUMN(name);
    }
    specs[count++] = INT_COLUMN(BASELINE_COLUMN);
    specs[count++] = INT_COLUMN("replicates_ok");
    writer->stored = table_create(canonical, "comparison", specs, count);

    Buffer *line = &writer->table->text.text;
    csv_put_text(line, specs[0].name);
    for (uint32_t i = 0; i < model->param_count; i++)
        put_heading(line, model->params[i].name);
    for (size_t i = 1; i < count; i++)
        put_heading(line, specs[i].name);
    buffer_put(line, "\n", 1);
    return ORR_OK;
}

orr_status comparison_write(ComparisonTable *table, const Experiment *experiment,
                            const char *folder, TableFile *canonical, Error *error)
{
    ComparisonWriter writer = {
        .table = table,
        .experiment = experiment,
        .params = ARENA_NEW(&canonical->arena, Value, experiment->model->param_count),
        .student = {.confidence = 0.95},
        .error = error};
    if (!writer.params)
        return error_no_memory(error);
    Path path;
    TRY(path_format(&path, error, "%s/" COMPARISON_NAME, folder));
    TRY(sealed_open(&table->text.sealed, path.text, error));
    TRY(write_header(&writer, canonical));
    for (size_t i = 0; i < table->points.count; i++) {
        uint64_t point = table->points.items[i], baseline = experiment_baseline(experiment, point);
        if (baseline != point)
            TRY(write_row(&writer, point, baseline));
    }
    return text_file_flush(&table->text, error);
}
