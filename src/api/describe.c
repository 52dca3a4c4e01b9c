/* A scenario's names and types as JSON, for programs that know them only when they run. */
#include <jansson.h>

#include "api/objects.h"
#include "compile/json.h"

static const char *type_name(TypeKind type)
{
    switch (type) {
    case TYPE_FLOAT: return "float";
    case TYPE_BOOL: return "bool";
    case TYPE_ENUM: return "enum";
    default: return "int";
    }
}

static json_t *strings(const char *const *texts, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++)
        array = json_appended(array, json_string(texts[i]));
    return array;
}

static json_t *describe_params(const Model *model)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < model->param_count; i++) {
        const Param *param = &model->params[i];
        const Enum *labels = param->labels ? param->labels : &(Enum){0};
        array = json_appended(array, json_pack("{ss ss sb so}", "name", param->name, "type",
                                               param->files ? "file" : type_name(param->type),
                                               "derived", param->formula != NULL, "labels",
                                               strings(labels->labels, labels->label_count)));
    }
    return array;
}

static json_t *describe_results(const Observers *observers)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < observers->result_count; i++)
        array = json_appended(array, json_pack("{ss ss}", "name", observers->results[i].name,
                                               "type", type_name(observers->results[i].type)));
    return array;
}

static json_t *describe_series(const Observers *observers)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < observers->series_count; i++)
        array = json_appended(array, json_pack("{ss}", "name", observers->series[i].name));
    return array;
}

static json_t *describe_time(const TimeScale *time)
{
    if (!time->unit)
        return json_null();
    return json_pack("{ss sf ss?}", "unit", time->unit, "resolution", time->resolution, "start",
                     time->start);
}

orr_status orr_scenario_describe(orr_scenario *scenario, const char **json, orr_error *error)
{
    API_NEEDS(scenario, json);
    const Model *model = scenario->model;
    json_t *object =
        json_pack("{sI so so so so sI}", "seed", (json_int_t)scenario->seed, "params",
                  describe_params(model), "results", describe_results(&model->observers), "series",
                  describe_series(&model->observers), "time", describe_time(&model->time),
                  "warning_count", (json_int_t)model->warning_count);
    char *text = json_dumps(object, 0);
    *json = text ? arena_text(&scenario->inputs.arena, text, strlen(text)) : NULL;
    free(text);
    json_decref(object);
    return *json ? ORR_OK : error_no_memory(error);
}
