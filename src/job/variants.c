#include "job/variants.h"

#include <string.h>

#include "codegen/source.h"
#include "compile/param_file.h"

static orr_status add_variant(Experiment *experiment, Model *model, const Value *params,
                              bool shares_code, Error *error)
{
    Value *kept = ARENA_NEW(&experiment->arena, Value, model->param_count);
    for (uint32_t i = 0; kept && params && i < model->param_count; i++)
        kept[i] = params[i];
    if (!kept || !array_push(&experiment->variants, (Variant){model, kept, shares_code}))
        return error_no_memory(error);
    return ORR_OK;
}

orr_status variants_start(Experiment *experiment, const CompileOptions *options, Error *error)
{
    experiment->compile = *options;
    for (uint32_t i = 0; i < experiment->model->warning_count; i++)
        TRY(experiment_warn(experiment, experiment->model->warnings[i], error));
    return add_variant(experiment, experiment->model, NULL, true, error);
}

static bool name_same_files(const Model *model, const Value *first, const Value *second)
{
    for (uint32_t i = 0; i < model->param_count; i++)
        if (model->params[i].files && first[i].i != second[i].i)
            return false;
    return true;
}

const Variant *variants_find(const Experiment *experiment, const Value *params)
{
    for (size_t i = 0; i < experiment->variants.count; i++)
        if (name_same_files(experiment->model, experiment->variants.items[i].params, params))
            return &experiment->variants.items[i];
    return NULL;
}

orr_status variants_compile(Experiment *experiment, const Value *params, const Source *overlay,
                            Model **variant, Error *error)
{
    const Model *model = experiment->model;
    ParamText *files = ARENA_NEW(&experiment->arena, ParamText, model->param_count);
    if (!files)
        return error_no_memory(error);
    CompileOptions options = experiment->compile;
    options.overlay = overlay;
    options.files = files;
    options.file_count = 0;
    for (uint32_t i = 0; i < model->param_count; i++)
        if (model->params[i].files)
            files[options.file_count++] = param_file_at(&model->params[i], params[i]);
    return compile_scenario(&experiment->inputs, experiment->scenario, &options, variant, error);
}

/* Names come from the scenario alone, but a type may follow from a file's cells. */
static const char *first_of_another_type(const Model *first, const Model *second)
{
    for (uint32_t i = 0; i < first->schema.field_count; i++)
        if (first->schema.fields[i].type.kind != second->schema.fields[i].type.kind)
            return first->schema.fields[i].name;
    for (uint32_t i = 0; i < first->observers.result_count; i++)
        if (first->observers.results[i].type != second->observers.results[i].type)
            return first->observers.results[i].name;
    for (uint32_t i = 0; i < first->param_count; i++)
        if (first->params[i].type != second->params[i].type)
            return first->params[i].name;
    return NULL;
}

orr_status variants_check_alike(const Model *first, const Model *second, Error *error)
{
    if (first->schema.field_count != second->schema.field_count ||
        first->observers.result_count != second->observers.result_count ||
        first->observers.series_count != second->observers.series_count ||
        first->partition_count != second->partition_count)
        return error_set(error, ORR_BAD_INPUT,
                         "these files give the scenario other fields, results or partitions than "
                         "the first point's do; sweep them in a job of their own");
    const char *name = first_of_another_type(first, second);
    if (name)
        return error_set(error, ORR_BAD_INPUT,
                         "these files give '%s' another type than the first point's do; put its "
                         "value in float()",
                         name);
    return ORR_OK;
}

static orr_status compare_code(const Model *first, const Model *second, bool *same, Error *error)
{
    Buffer a = {0}, b = {0};
    source_write(first, LOG_FULL, false, &a);
    source_write(second, LOG_FULL, false, &b);
    bool written = !a.failed && !b.failed;
    *same = written && a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
    buffer_free(&a);
    buffer_free(&b);
    return written ? ORR_OK : error_no_memory(error);
}

static orr_status adopt(Experiment *experiment, Model *model, const Value *params, Error *error)
{
    bool shares_code;
    TRY(variants_check_alike(experiment->model, model, error));
    TRY(compare_code(experiment->model, model, &shares_code, error));
    for (uint32_t i = 0; i < model->warning_count; i++)
        TRY(experiment_warn(experiment, model->warnings[i], error));
    return add_variant(experiment, model, params, shares_code, error);
}

orr_status variants_load(Experiment *experiment, const Value *params, Error *error)
{
    if (variants_find(experiment, params))
        return ORR_OK;
    Model *model;
    TRY(variants_compile(experiment, params, NULL, &model, error));
    orr_status status = adopt(experiment, model, params, error);
    if (status != ORR_OK)
        model_free(model);
    return status;
}

void variants_free(Experiment *experiment)
{
    for (size_t i = 1; i < experiment->variants.count; i++)
        model_free(experiment->variants.items[i].model);
    array_free(&experiment->variants);
}
