/* orr_scenario: a compiled scenario, with the params and seed that its next sim will have. */
#include <inttypes.h>

#include "api/objects.h"
#include "compile/param_file.h"
#include "job/params.h"

static orr_status compile(orr_scenario *scenario, const char *path, const char *text,
                          const CompileOptions *options, Error *error)
{
    Inputs *inputs = &scenario->inputs;
    const Source *source;
    TRY(text ? inputs_derive(inputs, (Position){0}, path, text, &source, error)
             : inputs_read(inputs, (Position){0}, path, &source, error));
    TRY(compile_scenario(inputs, source, options, &scenario->model, error));
    const Model *model = scenario->model;
    scenario->seed = model->seed;
    scenario->params = calloc(model->param_count + 1, sizeof(Value));
    scenario->given = calloc(model->param_count + 1, sizeof(bool));
    if (!scenario->params || !scenario->given)
        return error_no_memory(error);
    for (uint32_t i = 0; i < model->param_count; i++)
        scenario->params[i] = model->params[i].value;
    return ORR_OK;
}

orr_status scenario_new(const char *path, const char *text, const CompileOptions *options,
                        orr_scenario **scenario, Error *error)
{
    *scenario = calloc(1, sizeof **scenario);
    orr_status status =
        *scenario ? compile(*scenario, path, text, options, error) : error_no_memory(error);
    if (status != ORR_OK) {
        orr_scenario_free(*scenario);
        *scenario = NULL;
    }
    return status;
}

orr_status orr_scenario_load(const char *path, orr_scenario **scenario, orr_error *error)
{
    if (scenario)
        *scenario = NULL;
    API_NEEDS(path, scenario);
    return scenario_new(path, NULL, &(CompileOptions){0}, scenario, error);
}

void orr_scenario_free(orr_scenario *scenario)
{
    if (!scenario)
        return;
    free(scenario->params);
    free(scenario->given);
    for (size_t i = 0; i < scenario->replaced.count; i++)
        model_free(scenario->replaced.items[i]);
    array_free(&scenario->replaced);
    model_free(scenario->model);
    inputs_free(&scenario->inputs);
    free(scenario);
}

/* A model holds its files' data, so another file takes another model. */
static orr_status set_file(orr_scenario *scenario, const char *name, const char *path, Error *error)
{
    Model *model = scenario->model, *replacement;
    ParamText *files = ARENA_NEW(&scenario->inputs.arena, ParamText, model->param_count + 1);
    if (!files || !array_reserve(&scenario->replaced, scenario->replaced.count + 1))
        return error_no_memory(error);
    CompileOptions options = {.files = files};
    for (uint32_t i = 0; i < model->param_count; i++)
        if (model->params[i].files)
            files[options.file_count++] = param_file_at(&model->params[i], model->params[i].value);
    files[options.file_count++] = (ParamText){name, .text = path};
    TRY(compile_scenario(&scenario->inputs, &scenario->inputs.files.items[0]->source, &options,
                         &replacement, error));
    scenario->replaced.items[scenario->replaced.count++] = model;
    scenario->model = replacement;
    return ORR_OK;
}

static orr_status set_text(orr_scenario *scenario, const char *name, const char *text, Error *error)
{
    uint32_t index;
    Value taken;
    TRY(param_find(scenario->model, name, (Position){0}, &index, error));
    const Param *param = &scenario->model->params[index];
    if (param->files)
        return set_file(scenario, name, text, error);
    TRY(param_parse(param, text, (Position){0}, &taken, error));
    scenario->params[index] = taken;
    scenario->given[index] = true;
    return ORR_OK;
}

/* The value goes through text, so that it is accepted or refused just as it would be by `--set`. */
static orr_status set_param(orr_scenario *scenario, const char *name, ScalarKind kind, Value value,
                            Error *error)
{
    char text[SCALAR_TEXT_SIZE];
    return set_text(scenario, name, scalar_format(kind, value, text), error);
}

orr_status setting_texts_check(const orr_setting *settings, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!settings || !settings[i].param || !settings[i].text)
            return error_set(error, ORR_BAD_INPUT, "setting %zu is NULL, or holds a NULL", i);
    return ORR_OK;
}

static orr_status load_with_files(const char *path, const orr_setting *settings, size_t count,
                                  orr_scenario **scenario, Error *error)
{
    ParamText *files = calloc(count + 1, sizeof *files);
    if (!files)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        files[i] = (ParamText){settings[i].param, .text = settings[i].text};
    orr_status status = scenario_new(
        path, NULL, &(CompileOptions){.files = files, .file_count = count}, scenario, error);
    free(files);
    return status;
}

static orr_status set_all_but_files(orr_scenario *scenario, const orr_setting *settings,
                                    size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t index;
        TRY(param_find(scenario->model, settings[i].param, (Position){0}, &index, error));
        if (!scenario->model->params[index].files)
            TRY(set_text(scenario, settings[i].param, settings[i].text, error));
    }
    return ORR_OK;
}

orr_status orr_scenario_load_with(const char *path, const orr_setting *settings, size_t count,
                                  orr_scenario **scenario, orr_error *error)
{
    if (scenario)
        *scenario = NULL;
    API_NEEDS(path, scenario);
    TRY(setting_texts_check(settings, count, error));
    TRY(load_with_files(path, settings, count, scenario, error));
    orr_status status = set_all_but_files(*scenario, settings, count, error);
    if (status != ORR_OK) {
        orr_scenario_free(*scenario);
        *scenario = NULL;
    }
    return status;
}

orr_status orr_scenario_set_text(orr_scenario *scenario, const char *param, const char *text,
                                 orr_error *error)
{
    API_NEEDS(scenario, param, text);
    return set_text(scenario, param, text, error);
}

orr_status orr_scenario_set_int(orr_scenario *scenario, const char *param, int64_t value,
                                orr_error *error)
{
    API_NEEDS(scenario, param);
    return set_param(scenario, param, SCALAR_INT, (Value){.i = value}, error);
}

orr_status orr_scenario_set_double(orr_scenario *scenario, const char *param, double value,
                                   orr_error *error)
{
    API_NEEDS(scenario, param);
    return set_param(scenario, param, SCALAR_FLOAT, (Value){.f = value}, error);
}

orr_status orr_scenario_set_bool(orr_scenario *scenario, const char *param, bool value,
                                 orr_error *error)
{
    API_NEEDS(scenario, param);
    return set_param(scenario, param, SCALAR_BOOL, (Value){.i = value}, error);
}

orr_status seed_check(uint64_t seed, Error *error)
{
    if (seed > SEED_MAX)
        return error_set(error, ORR_BAD_INPUT, "the seed %" PRIu64 " is past the limit of 2^53 - 1",
                         seed);
    return ORR_OK;
}

orr_status orr_scenario_set_seed(orr_scenario *scenario, uint64_t seed, orr_error *error)
{
    API_NEEDS(scenario);
    TRY(seed_check(seed, error));
    scenario->seed = seed;
    return ORR_OK;
}
