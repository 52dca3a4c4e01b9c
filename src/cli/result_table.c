#include "cli/result_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/plural.h"
#include "base/utf8.h"
#include "cli/units.h"
#include "input/scalar.h"

enum { MAX_COLUMNS = 16, SCREEN_WIDTH = 120, GAP = 2 };

/* A heading and a cell for each point. */
typedef struct TextColumn {
    const char *cells[1 + REPORT_POINTS];
    int width;
} TextColumn;

typedef struct ResultTable {
    const Experiment *experiment;
    const MergeReport *report;
    TextColumn columns[MAX_COLUMNS];
    uint32_t column_count, results_shown;
    int width;
    Arena arena;
} ResultTable;

static int text_width(const char *text)
{
    return (int)utf8_count(text, strlen(text));
}

static const char *value_text(TypeKind type, Value value, char text[static SCALAR_TEXT_SIZE])
{
    if (type != TYPE_FLOAT)
        return scalar_format((ScalarKind)type, value, text);
    (void)snprintf(text, SCALAR_TEXT_SIZE, "%.6g", value.f);
    return text;
}

/* Returns false if the column was left out. Unless it is `needed`, it must fit the screen. */
static bool add_column(ResultTable *table, TextColumn column, bool needed)
{
    for (uint32_t row = 0; row <= table->report->point_count; row++) {
        if (!column.cells[row]) /* memory ran out */
            return false;
        if (text_width(column.cells[row]) > column.width)
            column.width = text_width(column.cells[row]);
    }
    if (table->column_count == MAX_COLUMNS ||
        (!needed && table->width + GAP + column.width > SCREEN_WIDTH))
        return false;
    table->width += GAP + column.width;
    table->columns[table->column_count++] = column;
    return true;
}

static void add_param(ResultTable *table, uint32_t index, Value *params)
{
    const Param *param = &table->experiment->model->params[index];
    TextColumn column = {.cells = {param->name}};
    char text[SCALAR_TEXT_SIZE];
    for (uint32_t point = 0; point < table->report->point_count; point++) {
        experiment_point(table->experiment, point, params);
        column.cells[1 + point] =
            param->labels
                ? param_label(param, params[index])
                : arena_format(&table->arena, "%s", value_text(param->type, params[index], text));
    }
    add_column(table, column, false);
}

static void add_runs(ResultTable *table)
{
    TextColumn column = {.cells = {"runs"}};
    for (uint32_t point = 0; point < table->report->point_count; point++) {
        const PointSummary *summary = &table->report->points[point];
        column.cells[1 + point] = summary->failed == 0
                                      ? arena_format(&table->arena, "%" PRIu64, summary->ok)
                                      : arena_format(&table->arena, "%" PRIu64 " of %" PRIu64,
                                                     summary->ok, summary->ok + summary->failed);
    }
    add_column(table, column, true);
}

static bool add_result(ResultTable *table, uint32_t index)
{
    TextColumn column = {.cells = {table->experiment->model->observers.results[index].name}};
    for (uint32_t point = 0; point < table->report->point_count; point++) {
        ResultSummary result = table->report->points[point].results[index];
        if (isnan(result.mean))
            column.cells[1 + point] = table->report->points[point].ok > 0 ? "nan" : "-";
        else if (isnan(result.ci95))
            column.cells[1 + point] = arena_format(&table->arena, "%.6g", result.mean);
        else
            column.cells[1 + point] = arena_format(&table->arena, "%.6g +/- %.*g", result.mean,
                                                   result.ci95 < 999 ? 3 : 6, result.ci95);
    }
    return add_column(table, column, index == 0);
}

static void print_table(const ResultTable *table)
{
    for (uint32_t row = 0; row <= table->report->point_count; row++) {
        for (uint32_t i = 0; i < table->column_count; i++) {
            const char *cell = table->columns[i].cells[row];
            printf("%*s%s", GAP + table->columns[i].width - text_width(cell), "", cell);
        }
        putchar('\n');
    }
    uint64_t points = table->experiment->point_count - table->report->point_count;
    uint32_t results = table->experiment->model->observers.result_count - table->results_shown;
    if (table->results_shown > 0 && table->experiment->replicates > 1)
        puts("Means, +/- half their 95% confidence interval.");
    if (points > 0)
        printf("summary.csv has %" PRIu64 " more point%s.\n", points, plural(points));
    if (results > 0)
        printf("summary.csv has %u more result%s.\n", results, plural(results));
}

static void print_points(const Experiment *experiment, const MergeReport *report)
{
    const Model *model = experiment->model;
    ResultTable table = {.experiment = experiment, .report = report};
    Value *params = ARENA_NEW(&table.arena, Value, model->param_count + 1);
    for (uint32_t i = 0; params && i < model->param_count; i++)
        if (experiment->swept[i] && table.column_count < MAX_COLUMNS / 2)
            add_param(&table, i, params);
    add_runs(&table);
    while (table.results_shown < model->observers.result_count &&
           add_result(&table, table.results_shown))
        table.results_shown++;
    print_table(&table);
    arena_free(&table.arena);
}

static void print_line(const char *name, int width, const char *value)
{
    printf("%*s%s%*s%s\n", GAP, "", name, GAP + width - text_width(name), "", value);
}

static void print_run(const Observers *observers, const RunTotals *run)
{
    int width = text_width("fingerprint");
    for (uint32_t i = 0; i < observers->result_count; i++)
        if (text_width(observers->results[i].name) > width)
            width = text_width(observers->results[i].name);
    char text[SCALAR_TEXT_SIZE];
    for (uint32_t i = 0; !run->failed && i < observers->result_count; i++)
        print_line(observers->results[i].name, width,
                   value_text(observers->results[i].type, run->results[i], text));
    print_line("turns", width, value_text(TYPE_INT, (Value){.i = run->turns}, text));
    (void)snprintf(text, sizeof text, "%016" PRIx64, run->fingerprint);
    print_line("fingerprint", width, text);
}

void result_table_print(const Experiment *experiment, const MergeReport *report, const char *folder,
                        double seconds)
{
    if (experiment->run_count == 1)
        print_run(&experiment->model->observers, &report->first_run);
    else
        print_points(experiment, report);
    char time[UNITS_TEXT_SIZE], size[UNITS_TEXT_SIZE];
    uint64_t steps = (uint64_t)report->counters.steps;
    uint64_t messages = (uint64_t)report->counters.messages_delivered;
    printf("\n%" PRIu64 " run%s in %s: %" PRIu64 " step%s, %" PRIu64 " message%s, %" PRIu64
           " log row%s.\n",
           report->runs, plural(report->runs), units_seconds(seconds, time), steps, plural(steps),
           messages, plural(messages), report->log_rows, plural(report->log_rows));
    printf("Output is in %s: results.csv, summary.csv%s and %s (%s).\n", folder,
           experiment->compares ? ", " COMPARISON_NAME : "", CANONICAL_NAME,
           units_bytes(report->canonical_bytes, size));
}
