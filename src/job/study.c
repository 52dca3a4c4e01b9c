#include "job/study.h"

#include <math.h>
#include <string.h>

#include "job/design.h"
#include "job/job_file.h"
#include "job/params.h"

enum { MAX_SIZE = 100000000, MAX_GENERATIONS = 1000, DEFAULT_FRESH_REPLICATES = 50 };

typedef struct StudyReader {
    Experiment *experiment;
    Study *study;
    const YamlNode *job, *node;
    Phrase what;
    Error *error;
} StudyReader;

static orr_status read_bound(const Param *param, const YamlNode *node, double *bound, Error *error)
{
    Value value;
    TRY(param_read(param, node, &value, error));
    *bound = param->type == TYPE_FLOAT ? value.f : (double)value.i;
    if (!(fabs(*bound) < (param->type == TYPE_FLOAT ? 1e300 : 0x1p53)))
        return error_at(error, node->at, "the range of '%s' must be finite, and within %s of 0",
                        param->name, param->type == TYPE_FLOAT ? "1e300" : "2^53");
    return ORR_OK;
}

static orr_status read_bounds(StudyRange *range, const YamlNode *node, Error *error)
{
    const char *name = range->param->name;
    range->is_log = node->count == 1 && node_get(node, "log");
    if (range->is_log)
        node = node_get(node, "log");
    if (node->kind != YAML_LIST || node->count != 2)
        return error_at(error, node->at,
                        "the range of '%s' must be [low, high], or {log: [low, high]}", name);
    TRY(read_bound(range->param, node->entries[0].value, &range->low, error));
    TRY(read_bound(range->param, node->entries[1].value, &range->high, error));
    if (range->low > range->high)
        return error_at(error, node->at, "the range of '%s' goes backward; write [low, high]",
                        name);
    if (range->low == range->high)
        return error_at(
            error, node->at,
            "the range of '%s' is empty; to hold the param at one value, put it in 'set'", name);
    if (range->is_log && range->low <= 0)
        return error_at(error, node->at, "on a log scale, the range of '%s' must be above 0", name);
    return ORR_OK;
}

static orr_status read_range(StudyReader *reader, const YamlEntry *entry, StudyRange *range)
{
    Experiment *experiment = reader->experiment;
    const YamlNode *name = entry->key;
    uint32_t index;
    TRY(param_find(experiment->model, name->text, name->at, &index, reader->error));
    range->param = &experiment->model->params[index];
    if (experiment->given[index])
        return error_at(reader->error, name->at, "the param '%s' is set, and has a range; keep one",
                        name->text);
    if (range->param->type != TYPE_INT && range->param->type != TYPE_FLOAT)
        return error_at(reader->error, name->at,
                        "a study varies only numbers, and '%s' is none; make a study for each of "
                        "its values, with --set",
                        name->text);
    TRY(read_bounds(range, entry->value, reader->error));
    return design_warn_of_whole_range(experiment, range->param,
                                      range->is_log ? node_get(entry->value, "log") : entry->value,
                                      reader->error);
}

static orr_status read_ranges(StudyReader *reader)
{
    const YamlNode *map;
    TRY(node_require(reader->node, "ranges", reader->what.text, &map, reader->error));
    TRY(node_expect(map, YAML_MAP, "'ranges'", reader->error));
    if (map->count == 0)
        return error_at(reader->error, map->at, "'ranges' is empty; give it 'param: [low, high]'");
    StudyRange *ranges = ARENA_NEW(&reader->experiment->arena, StudyRange, map->count);
    if (!ranges)
        return error_no_memory(reader->error);
    reader->study->ranges = ranges;
    reader->study->range_count = map->count;
    for (size_t i = 0; i < map->count; i++)
        TRY(read_range(reader, &map->entries[i], &ranges[i]));
    return ORR_OK;
}

/* Reads one name, or a list of them if `may_list`. */
static orr_status read_results(StudyReader *reader, const YamlNode *node, bool may_list)
{
    const Observers *observers = &reader->experiment->model->observers;
    Study *study = reader->study;
    bool is_list = may_list && node->kind == YAML_LIST;
    study->result_count = is_list ? node->count : 1;
    study->results = ARENA_NEW(&reader->experiment->arena, const char *, study->result_count);
    if (!study->results)
        return error_no_memory(reader->error);
    for (size_t i = 0; i < study->result_count; i++) {
        uint32_t index;
        TRY(job_file_find_result(observers, is_list ? node->entries[i].value : node, &index,
                                 reader->error));
        study->results[i] = observers->results[index].name;
    }
    return ORR_OK;
}

static orr_status read_count(StudyReader *reader, const char *key, int64_t least, int64_t most,
                             int64_t *count)
{
    const YamlNode *node;
    TRY(node_require(reader->node, key, reader->what.text, &node, reader->error));
    return node_int(node, phrase_of("'%s'", key).text, least, most, count, reader->error);
}

static orr_status read_sensitivity(StudyReader *reader)
{
    static const char *const KEYS[] = {"method", "samples", "ranges", "results", NULL};
    static const char *const METHODS[] = {[STUDY_SOBOL] = "sobol", [STUDY_MORRIS] = "morris", NULL};
    const YamlNode *results = node_get(reader->node, "results");
    int method = STUDY_SOBOL;
    TRY(node_check_keys(reader->node, KEYS, reader->what.text, reader->error));
    TRY(node_choice(node_get(reader->node, "method"), "'method'", METHODS, &method, reader->error));
    reader->study->method = (StudyMethod)method;
    TRY(read_ranges(reader));
    TRY(read_count(reader, "samples", method == STUDY_SOBOL ? 8 : 2, MAX_SIZE,
                   &reader->study->size));
    if (reader->experiment->model->observers.result_count == 0)
        return error_at(reader->error, reader->study->at,
                        "the scenario has no results to analyse; name some under 'observe'");
    return results ? read_results(reader, results, true) : ORR_OK;
}

static orr_status read_calibrate(StudyReader *reader)
{
    static const char *const KEYS[] = {"distance", "particles", "generations",
                                       "quantile", "ranges",    NULL};
    Study *study = reader->study;
    const YamlNode *distance, *quantile = node_get(reader->node, "quantile");
    Value share = {.f = 0.5};
    study->method = STUDY_CALIBRATE;
    TRY(node_check_keys(reader->node, KEYS, reader->what.text, reader->error));
    TRY(node_require(reader->node, "distance", reader->what.text, &distance, reader->error));
    TRY(read_results(reader, distance, false));
    TRY(read_ranges(reader));
    /* With fewer, the particles say too little of their covariance. */
    TRY(read_count(reader, "particles", 10 * (int64_t)study->range_count, MAX_SIZE, &study->size));
    TRY(read_count(reader, "generations", 1, MAX_GENERATIONS, &study->generations));
    TRY(node_value(quantile, "'quantile'", SCALAR_FLOAT, &share, reader->error));
    if (quantile && !(share.f >= 0.01 && share.f < 1))
        return error_at(reader->error, quantile->at, "'quantile' must be from 0.01 to below 1");
    study->quantile = share.f;
    const YamlNode *common = node_get(reader->job, "common_random_numbers");
    if (common && reader->experiment->common_random_numbers)
        return error_at(reader->error, common->at,
                        "with common random numbers a posterior would leave out chance, and be too "
                        "narrow; remove this key");
    return ORR_OK;
}

static orr_status read_optimize(StudyReader *reader)
{
    static const char *const KEYS[] = {"minimize", "maximize",         "evaluations",
                                       "ranges",   "fresh_replicates", NULL};
    Study *study = reader->study;
    const YamlNode *least = node_get(reader->node, "minimize");
    const YamlNode *most = node_get(reader->node, "maximize");
    TRY(node_check_keys(reader->node, KEYS, reader->what.text, reader->error));
    if (!least == !most)
        return error_at(reader->error, study->at,
                        "'optimize' needs either 'minimize' or 'maximize', with a result's name");
    study->method = least ? STUDY_MINIMIZE : STUDY_MAXIMIZE;
    TRY(read_results(reader, least ? least : most, false));
    TRY(read_ranges(reader));
    TRY(read_count(reader, "evaluations", 20, MAX_SIZE, &study->size));
    study->fresh_replicates = DEFAULT_FRESH_REPLICATES;
    return node_int(node_get(reader->node, "fresh_replicates"), "'fresh_replicates'", 2, MAX_SIZE,
                    &study->fresh_replicates, reader->error);
}

typedef struct StudyKind {
    const char *key;
    orr_status (*read)(StudyReader *reader);
} StudyKind;

static const StudyKind KINDS[] = {
    {"sensitivity", read_sensitivity}, {"calibrate", read_calibrate}, {"optimize", read_optimize}};

/* A study chooses its own points and their number, so no other key of the job may. */
static orr_status refuse_other_designs(const StudyReader *reader)
{
    static const char *const KEYS[] = {"sweep",       "branch",    "compare",
                                       "sensitivity", "calibrate", "optimize"};
    const char *own = reader->study->key;
    for (size_t i = 0; i < LENGTH_OF(KEYS); i++) {
        const YamlNode *other = node_get(reader->job, KEYS[i]);
        if (other && strcmp(KEYS[i], own) != 0)
            return error_at(reader->error, other->at,
                            "'%s' chooses the job's points, so '%s' needs a job of its own", own,
                            KEYS[i]);
    }
    if (reader->experiment->adaptive)
        return error_at(reader->error, node_get(reader->job, "replicates")->at,
                        "with '%s', 'replicates' must be a number, and not a rule", own);
    return ORR_OK;
}

orr_status study_read(Experiment *experiment, const YamlNode *job, Error *error)
{
    for (const StudyKind *kind = KINDS; kind < KINDS + LENGTH_OF(KINDS); kind++) {
        const YamlNode *node = node_get(job, kind->key);
        if (!node)
            continue;
        Study *study = ARENA_NEW(&experiment->arena, Study, 1);
        if (!study)
            return error_no_memory(error);
        *study = (Study){.key = kind->key, .at = node->at};
        experiment->study = study;
        StudyReader reader = {experiment, study, job, node, phrase_of("'%s'", kind->key), error};
        TRY(refuse_other_designs(&reader));
        return kind->read(&reader);
    }
    return ORR_OK;
}

orr_status study_expect_none(const Experiment *experiment, Error *error)
{
    if (!experiment->study)
        return ORR_OK;
    return error_at(error, experiment->study->at,
                    "a job with '%s' is a study, not one sweep; use 'orrery study'",
                    experiment->study->key);
}
