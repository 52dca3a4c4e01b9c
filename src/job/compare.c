#include "job/compare.h"

#include <assert.h>
#include <string.h>

#include "job/design.h"
#include "job/params.h"

static Factor *find_grid_axis(const Design *design, const Param *param)
{
    for (size_t i = 0; i < design->factor_count; i++)
        if (design->factors[i].kind == FACTOR_GRID && design->factors[i].axes->param == param)
            return &design->factors[i];
    return NULL;
}

static bool is_same_value(const Param *param, Value a, Value b)
{
    if (param->labels)
        return strcmp(param_label(param, a), param_label(param, b)) == 0;
    return param->type == TYPE_FLOAT ? a.f == b.f : a.i == b.i;
}

static orr_status refuse_value(const Axis *axis, Value value, Position at, Error *error)
{
    enum { MOST_SHOWN = 8 };
    char text[SCALAR_TEXT_SIZE];
    Phrase known = {""};
    for (uint64_t level = 0; level < axis->levels && level < MOST_SHOWN; level++)
        phrase_append(&known, "%s%s", level > 0 ? ", " : "",
                      param_format(axis->param, axis_value(axis, level), text));
    return error_at(error, at, "no point has %s = %s to be the baseline; choose from %s%s",
                    axis->param->name, param_format(axis->param, value, text), known.text,
                    axis->levels > MOST_SHOWN ? ", ..." : "");
}

static orr_status read_baseline(Design *design, const YamlEntry *entry, Error *error)
{
    uint32_t index;
    TRY(param_find(design->model, entry->key->text, entry->key->at, &index, error));
    const Param *param = &design->model->params[index];
    Factor *factor = find_grid_axis(design, param);
    if (!factor)
        return error_at(error, entry->key->at,
                        "'%s' is no axis of a grid, so there is nothing to compare; list its "
                        "values under 'grid', the baseline among them",
                        param->name);
    Value value;
    TRY(param_read(param, entry->value, &value, error));
    factor->compared = true;
    for (factor->baseline = 0; factor->baseline < factor->levels; factor->baseline++)
        if (is_same_value(param, axis_value(factor->axes, factor->baseline), value))
            return ORR_OK;
    return refuse_value(factor->axes, value, entry->value->at, error);
}

/* A combination is one of the factors that `where` names. */
static uint64_t baseline_combination(const Design *design, uint64_t combination)
{
    uint64_t baseline = 0, stride = 1;
    for (size_t i = design->factor_count; i-- > 0;) {
        const Factor *factor = &design->factors[i];
        if (!factor->filtered)
            continue;
        baseline +=
            stride * (factor->compared ? factor->baseline : combination / stride % factor->levels);
        stride *= factor->levels;
    }
    return baseline;
}

static orr_status check_points(const Design *design, Position at, Error *error)
{
    for (uint64_t i = 0; i < design->filtered_count; i++)
        if (design_keeps(design, i) && !design_keeps(design, baseline_combination(design, i)))
            return error_at(error, at,
                            "'where' drops the baseline of a point that it keeps; keep both, or "
                            "name here every param in which the two differ");
    return ORR_OK;
}

static bool is_column(const Observers *observers, const char *name)
{
    for (uint32_t i = 0; i < observers->result_count; i++) {
        size_t length = strlen(observers->results[i].name);
        if (strncmp(name, observers->results[i].name, length) == 0 &&
            (strcmp(name + length, "_diff") == 0 || strcmp(name + length, "_diff_ci95") == 0))
            return true;
    }
    return strcmp(name, BASELINE_COLUMN) == 0;
}

static orr_status check_columns(const Model *model, Position at, Error *error)
{
    if (model->observers.result_count == 0)
        return error_at(error, at,
                        "the scenario has no results to compare; name some under 'observe'");
    for (uint32_t i = 0; i < model->param_count; i++)
        if (is_column(&model->observers, model->params[i].name))
            return error_at(error, at,
                            "comparison.csv would have two columns named '%s'; rename that param",
                            model->params[i].name);
    return ORR_OK;
}

orr_status compare_read(Experiment *experiment, const YamlNode *job, Error *error)
{
    const YamlNode *node = node_get(job, "compare"),
                   *common = node_get(job, "common_random_numbers");
    if (!node)
        return ORR_OK;
    if (node->kind != YAML_MAP || node->count == 0)
        return error_at(error, node->at,
                        "'compare' names the baseline, as in 'compare: {param: value}'");
    if (common && !experiment->common_random_numbers)
        return error_at(error, common->at,
                        "'compare' pairs runs by common random numbers; leave this key out");
    for (size_t i = 0; i < node->count; i++)
        TRY(read_baseline(experiment->design, &node->entries[i], error));
    experiment->compares = experiment->common_random_numbers = true;
    TRY(check_points(experiment->design, node->at, error));
    return check_columns(experiment->model, node->at, error);
}

uint64_t experiment_baseline(const Experiment *experiment, uint64_t point)
{
    assert(experiment->compares);
    return design_baseline(experiment->design, point);
}
