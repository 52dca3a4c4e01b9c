/* A job's `sweep`, as factors in the order in which it lists them. */
#include <inttypes.h>
#include <string.h>

#include "input/csv_table.h"
#include "job/design.h"
#include "job/params.h"

typedef struct DesignReader {
    Experiment *experiment;
    Design *design;
    bool *swept;
    Axis *axes; /* room for one for each param, as none is swept twice */
    uint64_t combinations;
    const Source *table_source;
    Error *error;
} DesignReader;

static orr_status add_axis(DesignReader *reader, const char *name, Position at, Axis **axis)
{
    Design *design = reader->design;
    uint32_t index;
    TRY(param_find(design->model, name, at, &index, reader->error));
    if (reader->swept[index])
        return error_at(reader->error, at, "the param '%s' is swept twice", name);
    reader->swept[index] = reader->experiment->given[index] = true;
    *axis = &reader->axes[design->swept_count];
    (*axis)->param = design->by_name[design->swept_count++] = &design->model->params[index];
    return ORR_OK;
}

/* Adds a factor made of the last `axis_count` axes. */
static orr_status add_factor(DesignReader *reader, FactorKind kind, size_t axis_count, Position at)
{
    Design *design = reader->design;
    const Axis *axes = &reader->axes[design->swept_count - axis_count];
    design->factors[design->factor_count++] =
        (Factor){kind, axes, axis_count, .levels = axes->levels};
    reader->experiment->sampled |= kind != FACTOR_GRID;
    if (__builtin_mul_overflow(reader->combinations, axes->levels, &reader->combinations) ||
        reader->combinations > EXPERIMENT_MAX_COUNT)
        return error_at(reader->error, at, "the sweep has too many points: the limit is 2^53 runs");
    return ORR_OK;
}

static orr_status read_grid(DesignReader *reader, const YamlNode *grid)
{
    TRY(node_expect(grid, YAML_MAP, "'grid'", reader->error));
    for (size_t i = 0; i < grid->count; i++) {
        const YamlEntry *entry = &grid->entries[i];
        Axis *axis;
        TRY(add_axis(reader, entry->key->text, entry->key->at, &axis));
        TRY(axis_read_grid(axis, entry->value, &reader->experiment->arena, reader->error));
        TRY(add_factor(reader, FACTOR_GRID, 1, entry->key->at));
    }
    return ORR_OK;
}

static orr_status warn_at(Experiment *experiment, Error *error, Position at, const char *format,
                          ...) PRINTF_LIKE(4, 5);

static orr_status warn_at(Experiment *experiment, Error *error, Position at, const char *format,
                          ...)
{
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    error_describe(&warning, at, "warning", format, arguments);
    va_end(arguments);
    return experiment_warn(experiment, warning.text, error);
}

/* Whoever writes 1.0 expects fractions, but 1.5e3 is just a way to write a whole number. */
static bool is_typed_with_point(const YamlNode *bound)
{
    return strchr(bound->text, '.') && !strpbrk(bound->text, "eE");
}

/* Whoever wants one of a few whole numbers lists them in a grid, so a narrow range suggests a rate
 * or a share that was written with no point. A study leans on small steps, and so needs a wider
 * range. A param that gives a size, or has a formula such as `int(1.0)`, is an int on purpose. */
static bool seems_too_narrow(const Experiment *experiment, const Param *param, int64_t low,
                             int64_t high)
{
    enum { NARROW_IN_SWEEP = 5, NARROW_IN_STUDY = 10 };
    double width = (double)high - (double)low;
    return width <= (experiment->study ? NARROW_IN_STUDY : NARROW_IN_SWEEP) && !param->formula &&
           (!param->in_setting || param->in_formula);
}

orr_status design_warn_of_whole_range(Experiment *experiment, const Param *param,
                                      const YamlNode *range, Error *error)
{
    if (param->type != TYPE_INT)
        return ORR_OK;
    const YamlNode *ends[] = {range->entries[0].value, range->entries[1].value};
    Value low, high;
    TRY(param_read(param, ends[0], &low, error));
    TRY(param_read(param, ends[1], &high, error));
    bool has_point = is_typed_with_point(ends[0]) || is_typed_with_point(ends[1]);
    if (!has_point && !seems_too_narrow(experiment, param, low.i, high.i))
        return ORR_OK;
    Phrase if_meant =
        phrase_of(", or as `int(%" PRId64 ".0)` if whole numbers are meant", param->value.i);
    return warn_at(experiment, error, range->at,
                   "'%s' is an int, like its value in the scenario, so only whole numbers are "
                   "sampled; for fractions, %s there%s",
                   param->name, param_float_advice(param).text, has_point ? "" : if_meant.text);
}

static orr_status read_sample(DesignReader *reader, const YamlNode *sample, FactorKind kind)
{
    static const char *const KEYS[] = {"samples", "ranges", NULL};
    const char *what = kind == FACTOR_LATIN ? "'latin_hypercube'" : "'random'";
    Error *error = reader->error;
    const YamlNode *samples, *ranges;
    int64_t count = 0;
    TRY(node_check_keys(sample, KEYS, what, error));
    TRY(node_require(sample, "samples", what, &samples, error));
    TRY(node_require(sample, "ranges", what, &ranges, error));
    TRY(node_int(samples, "'samples'", 1, EXPERIMENT_MAX_COUNT, &count, error));
    TRY(node_expect(ranges, YAML_MAP, "'ranges'", error));
    if (ranges->count == 0)
        return error_at(error, ranges->at, "'ranges' is empty; give it 'param: [low, high]'");
    for (size_t i = 0; i < ranges->count; i++) {
        const YamlEntry *entry = &ranges->entries[i];
        Axis *axis;
        TRY(add_axis(reader, entry->key->text, entry->key->at, &axis));
        axis->kind = kind == FACTOR_LATIN ? AXIS_LATIN : AXIS_RANDOM;
        axis->levels = (uint64_t)count;
        TRY(axis_read_sample(axis, entry->value, reader->experiment->seed,
                             &reader->experiment->arena, error));
        TRY(design_warn_of_whole_range(reader->experiment, axis->param, entry->value, error));
    }
    return add_factor(reader, kind, ranges->count, samples->at);
}

static orr_status add_table_axes(DesignReader *reader, const CsvTable *table)
{
    const Model *model = reader->design->model;
    size_t most_rows = csv_table_row_bound(table);
    for (uint32_t i = 0; i < model->param_count; i++) {
        if (!csv_table_has(table, i))
            continue;
        Axis *axis;
        TRY(add_axis(reader, model->params[i].name, csv_table_position(table, i), &axis));
        axis->values = ARENA_NEW(&reader->experiment->arena, Value, most_rows);
        if (!axis->values)
            return error_no_memory(reader->error);
    }
    return ORR_OK;
}

static orr_status read_cell(DesignReader *reader, CsvTable *table, const Param *param, Value *value)
{
    size_t column = (size_t)(param - reader->design->model->params);
    if (!param->labels)
        return csv_table_value(table, column, (ScalarKind)param->type, value, reader->error);
    Position at = csv_table_position(table, column);
    /* A path is relative to the table's own file, and not to a copy of that in UTF-8. */
    if (param->files && at.source != reader->table_source)
        at = (Position){reader->table_source, at.line, 1};
    return param_parse(param, csv_table_text(table, column), at, value, reader->error);
}

static orr_status read_rows(DesignReader *reader, CsvTable *table, Position at)
{
    Design *design = reader->design;
    Axis *first = &reader->axes[design->swept_count];
    TRY(add_table_axes(reader, table));
    Axis *end = &reader->axes[design->swept_count];
    for (;;) {
        bool found;
        TRY(csv_table_next(table, &found, reader->error));
        if (!found)
            break;
        for (Axis *axis = first; axis < end; axis++)
            TRY(read_cell(reader, table, axis->param, (Value *)&axis->values[axis->levels++]));
    }
    if (first->levels == 0)
        return error_at(reader->error, at, "this table has no rows below its header");
    return add_factor(reader, FACTOR_TABLE, (size_t)(end - first), at);
}

static orr_status read_table(DesignReader *reader, const YamlNode *node)
{
    Experiment *experiment = reader->experiment;
    const Model *model = experiment->model;
    CsvFile file;
    TRY(csv_file_options(node, "'table'", false, &file, reader->error));
    const YamlNode *path = file.path;
    TRY(inputs_read(&experiment->inputs, path->at, path->text, &file.source, reader->error));
    reader->table_source = file.source;
    TRY(csv_file_decode(&file, &experiment->arena, reader->error));
    CsvColumn *columns = ARENA_NEW(&experiment->arena, CsvColumn, model->param_count);
    if (!columns)
        return error_no_memory(reader->error);
    for (uint32_t i = 0; i < model->param_count; i++)
        columns[i] = (CsvColumn){model->params[i].name,
                                 .content = model->params[i].labels ? CSV_LABELS : CSV_NUMBERS};
    CsvTable *table;
    CsvRequest request = {CSV_RECORDS, columns, model->param_count,
                          .as_first_release = model->revision == REVISION_1};
    TRY(csv_table_open(&file, request, &table, reader->error));
    orr_status status = read_rows(reader, table, path->at);
    const CsvWarning *warnings;
    for (size_t i = 0; i < csv_table_warnings(table, &warnings) && status == ORR_OK; i++)
        status = warn_at(experiment, reader->error, warnings[i].at, "%s", warnings[i].text.text);
    csv_table_close(table);
    return status;
}

static orr_status read_designs(DesignReader *reader, const YamlNode *sweep)
{
    static const char *const KEYS[] = {"grid", "latin_hypercube", "random", "table", "where", NULL};
    TRY(node_check_keys(sweep, KEYS, "'sweep'", reader->error));
    for (size_t i = 0; i < sweep->count; i++) {
        const char *key = sweep->entries[i].key->text;
        const YamlNode *value = sweep->entries[i].value;
        if (strcmp(key, "grid") == 0)
            TRY(read_grid(reader, value));
        else if (strcmp(key, "latin_hypercube") == 0)
            TRY(read_sample(reader, value, FACTOR_LATIN));
        else if (strcmp(key, "random") == 0)
            TRY(read_sample(reader, value, FACTOR_RANDOM));
        else if (strcmp(key, "table") == 0)
            TRY(read_table(reader, value));
    }
    return ORR_OK;
}

static int compare_params(const void *a, const void *b)
{
    return strcmp((*(const Param *const *)a)->name, (*(const Param *const *)b)->name);
}

orr_status design_read(Experiment *experiment, const YamlNode *sweep, Error *error)
{
    Arena *arena = &experiment->arena;
    uint32_t most = experiment->model->param_count;
    Design design = {.model = experiment->model,
                     .at = sweep ? sweep->at : (Position){experiment->job, 1, 1},
                     .factors = ARENA_NEW(arena, Factor, most),
                     .by_name = ARENA_NEW(arena, const Param *, most)};
    DesignReader reader = {.experiment = experiment,
                           .design = arena_copy(arena, &design, 1, sizeof design),
                           .swept = ARENA_NEW(arena, bool, most),
                           .axes = ARENA_NEW(arena, Axis, most),
                           .combinations = 1,
                           .error = error};
    if (!design.factors || !design.by_name || !reader.design || !reader.swept || !reader.axes)
        return error_no_memory(error);
    experiment->design = reader.design;
    experiment->swept = reader.swept;
    if (sweep)
        TRY(read_designs(&reader, sweep));
    qsort(design.by_name, reader.design->swept_count, sizeof(const Param *), compare_params);
    return ORR_OK;
}

orr_status design_add_arms(Experiment *experiment, const YamlNode *grid, Error *error)
{
    Design *design = experiment->design;
    uint32_t most = experiment->model->param_count;
    DesignReader reader = {
        .experiment = experiment,
        .design = design,
        .swept = arena_copy(&experiment->arena, experiment->swept, most, sizeof(bool)),
        .axes = ARENA_NEW(&experiment->arena, Axis, most),
        .combinations = design->point_count,
        .error = error};
    if (!reader.swept || !reader.axes)
        return error_no_memory(error);
    experiment->swept = reader.swept;
    TRY(read_grid(&reader, grid));
    design->branched_count = grid->count;
    design->free_count *= reader.combinations / design->point_count;
    design->point_count = reader.combinations;
    return ORR_OK;
}
