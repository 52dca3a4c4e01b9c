#include "job/job_file.h"

#include <string.h>

#include "input/suggest.h"
#include "job/design.h"
#include "job/params.h"
#include "numeric/statistics.h"

const char *const JOB_LOG_LEVELS[] = {
    [LOG_NONE] = "none", [LOG_CHANGES] = "changes", [LOG_FULL] = "full", NULL};

bool job_file_is_job(const YamlNode *root)
{
    return !node_get(root, "machines") &&
           (node_get(root, "scenario") || node_get(root, "sweep") || node_get(root, "replicates"));
}

orr_status job_file_find_scenario(Experiment *experiment, const YamlNode *root, Error *error)
{
    static const char *const KEYS[] = {
        "scenario",    "description", "seed",     "replicates",
        "set",         "sweep",       "log",      "common_random_numbers",
        "metrics",     "timeout",     "compare",  "branch",
        "sensitivity", "calibrate",   "optimize", "x-",
        NULL};
    if (node_get(root, "machines"))
        return error_at(error, root->at,
                        "this is a scenario, not a job; use 'orrery run', or write a job that "
                        "names it as its 'scenario'");
    const YamlNode *path;
    TRY(node_check_keys(root, KEYS, "a job", error));
    TRY(node_require(root, "scenario", "a job", &path, error));
    TRY(node_expect(path, YAML_SCALAR, "'scenario'", error));
    TRY(inputs_read(&experiment->inputs, path->at, path->text, &experiment->scenario, error));
    if (experiment->scenario == experiment->job)
        return error_at(error, path->at, "a job cannot be its own scenario");
    return ORR_OK;
}

orr_status job_file_find_result(const Observers *observers, const YamlNode *name, uint32_t *index,
                                Error *error)
{
    TRY(node_expect(name, YAML_SCALAR, "'result'", error));
    Suggestion suggestion = {.typed = name->text};
    for (*index = 0; *index < observers->result_count; ++*index) {
        if (strcmp(observers->results[*index].name, name->text) == 0)
            return ORR_OK;
        suggestion_offer(&suggestion, observers->results[*index].name);
    }
    return error_at(error, name->at, "unknown result '%.80s'%s", name->text,
                    observers->result_count ? suggestion_text(&suggestion)
                                            : "; the scenario has none");
}

static orr_status read_width(StoppingRule *until, const YamlNode *node, Error *error)
{
    const YamlNode *absolute = node_get(node, "half_width"), *relative = node_get(node, "relative");
    if (!absolute == !relative)
        return error_at(error, node->at, "'until' needs 'half_width' or 'relative'%s",
                        relative ? ", but not both" : "");
    const YamlNode *given = relative ? relative : absolute;
    const char *what = relative ? "'relative'" : "'half_width'";
    Value width = {0};
    TRY(node_value(given, what, SCALAR_FLOAT, &width, error));
    if (!(width.f > 0))
        return error_at(error, given->at, "%s must be above 0", what);
    if (relative && width.f >= 1)
        return error_at(error, given->at, "'relative' is a share of the mean; for 1%%, write 0.01");
    until->half_width = width.f;
    until->is_relative = relative != NULL;
    return ORR_OK;
}

static orr_status read_until(Experiment *experiment, const YamlNode *node, Error *error)
{
    static const char *const KEYS[] = {"result", "half_width", "relative", "confidence", NULL};
    StoppingRule *until = &experiment->until;
    const YamlNode *result, *confidence_node = node_get(node, "confidence");
    Value confidence = {.f = 0.95};
    TRY(node_check_keys(node, KEYS, "'until'", error));
    TRY(node_require(node, "result", "'until'", &result, error));
    TRY(job_file_find_result(&experiment->model->observers, result, &until->result, error));
    TRY(read_width(until, node, error));
    TRY(node_value(confidence_node, "'confidence'", SCALAR_FLOAT, &confidence, error));
    if (confidence_node && !(confidence.f > 0 && confidence.f < 1))
        return error_at(error, confidence_node->at,
                        "'confidence' must lie between 0 and 1, as 0.95 does");
    until->confidence = confidence.f;
    /* A little lower still, so that rounding never turns this shortcut into a decision. */
    until->least_quantile = student_quantile(confidence.f, experiment->replicates) * 0.999;
    return ORR_OK;
}

static orr_status read_adaptive(Experiment *experiment, const YamlNode *node, Error *error)
{
    static const char *const KEYS[] = {"min", "max", "until", NULL};
    const YamlNode *min_node, *max_node, *until;
    int64_t min = 0, max = 0;
    TRY(node_check_keys(node, KEYS, "'replicates'", error));
    TRY(node_require(node, "min", "'replicates'", &min_node, error));
    TRY(node_require(node, "max", "'replicates'", &max_node, error));
    TRY(node_require(node, "until", "'replicates'", &until, error));
    TRY(node_int(min_node, "'min'", 1, EXPERIMENT_MAX_COUNT, &min, error));
    TRY(node_int(max_node, "'max'", 1, EXPERIMENT_MAX_COUNT, &max, error));
    if (max < min)
        return error_at(error, max_node->at, "'max' must be at least 'min'");
    experiment->adaptive = true;
    experiment->until.min = (uint64_t)min;
    experiment->replicates = (uint64_t)max;
    return read_until(experiment, until, error);
}

static orr_status read_replicates(Experiment *experiment, const YamlNode *node, Error *error)
{
    if (node && node->kind == YAML_MAP)
        return read_adaptive(experiment, node, error);
    int64_t replicates = 1;
    TRY(node_int(node, "'replicates'", 1, EXPERIMENT_MAX_COUNT, &replicates, error));
    experiment->replicates = (uint64_t)replicates;
    return ORR_OK;
}

static orr_status read_set(const Experiment *experiment, const YamlNode *set, Value *base,
                           Error *error)
{
    const Model *model = experiment->model;
    TRY(node_expect(set, YAML_MAP, "'set'", error));
    for (size_t i = 0; i < set->count; i++) {
        const YamlNode *name = set->entries[i].key;
        uint32_t index;
        TRY(param_find(model, name->text, name->at, &index, error));
        if (experiment->swept[index])
            return error_at(error, name->at, "the param '%s' is both set and swept; keep one",
                            name->text);
        experiment->given[index] = true;
        TRY(param_read(&model->params[index], set->entries[i].value, &base[index], error));
    }
    return ORR_OK;
}

static orr_status read_output(Experiment *experiment, const YamlNode *root, Error *error)
{
    int level = (int)experiment->log;
    TRY(node_choice(node_get(root, "log"), "'log'", JOB_LOG_LEVELS, &level, error));
    experiment->log = (LogLevel)level;
    return node_bool(node_get(root, "metrics"), "'metrics'", &experiment->metrics, error);
}

orr_status job_file_read(Experiment *experiment, const YamlNode *root, const uint64_t *seed,
                         Value *base, Error *error)
{
    int64_t own_seed = (int64_t)experiment->seed;
    TRY(node_int(node_get(root, "seed"), "'seed'", 0, SEED_MAX, &own_seed, error));
    experiment->seed = seed ? *seed : (uint64_t)own_seed;
    TRY(node_bool(node_get(root, "common_random_numbers"), "'common_random_numbers'",
                  &experiment->common_random_numbers, error));
    TRY(read_output(experiment, root, error));
    TRY(read_replicates(experiment, node_get(root, "replicates"), error));
    TRY(design_read(experiment, node_get(root, "sweep"), error));
    const YamlNode *set = node_get(root, "set");
    return set ? read_set(experiment, set, base, error) : ORR_OK;
}
