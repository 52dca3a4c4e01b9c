/* Compiles a log's scenario again, with more results. */
#include <string.h>

#include "job/variants.h"
#include "replay/measure.h"

static void put_quoted(Buffer *yaml, const char *text, size_t length)
{
    buffer_put(yaml, "'", 1);
    for (size_t i = 0; i < length; i++)
        buffer_put(yaml, text[i] == '\'' ? "''" : &text[i], text[i] == '\'' ? 2 : 1);
    buffer_put(yaml, "'", 1);
}

static bool has_result(const Observers *observers, const char *name, size_t length)
{
    for (uint32_t i = 0; i < observers->result_count; i++) {
        const Result *result = &observers->results[i];
        const char *taken = result->group.measure ? result->group.measure : result->name;
        if (strlen(taken) == length && memcmp(taken, name, length) == 0)
            return true;
    }
    return false;
}

/* The long form, {value: ..., by: ...}, is YAML already. */
static orr_status put_definition(Buffer *yaml, const Observers *observers, const char *definition,
                                 Error *error)
{
    const char *name = definition + strspn(definition, " "), *equals = strchr(name, '=');
    if (!equals || equals == name || equals[1] == '=')
        return error_set(error, ORR_BAD_INPUT,
                         "--measure takes NAME=EXPRESSION, as in 'ill=count(Person.Ill)'; not "
                         "'%.200s'",
                         definition);
    size_t length = (size_t)(equals - name);
    while (name[length - 1] == ' ')
        length--;
    if (has_result(observers, name, length))
        return error_set(error, ORR_BAD_INPUT,
                         "--measure: the runs have a result '%.*s' already; choose another name",
                         (int)length, name);
    const char *value = equals + 1 + strspn(equals + 1, " ");
    buffer_format(yaml, "\n  ");
    put_quoted(yaml, name, length);
    buffer_format(yaml, ": %s", *value == '{' ? value : "");
    if (*value != '{')
        put_quoted(yaml, value, strlen(value));
    return ORR_OK;
}

static orr_status write_overlay(NewMeasures *measures, const Observers *observers,
                                const char *const *definitions, size_t count, Error *error)
{
    Buffer yaml = {0};
    orr_status status = ORR_OK;
    buffer_format(&yaml, "observe:\n results:");
    for (size_t i = 0; i < count && status == ORR_OK; i++)
        status = put_definition(&yaml, observers, definitions[i], error);
    const char *text = yaml.failed ? NULL : arena_text(&measures->arena, yaml.bytes, yaml.size);
    measures->overlay = (Source){"--measure", text, yaml.size};
    buffer_free(&yaml);
    TRY(status);
    return text ? ORR_OK : error_no_memory(error);
}

orr_status measures_compile(NewMeasures *measures, Experiment *experiment,
                            const char *const *definitions, size_t count, Error *error)
{
    const Observers *old = &experiment->model->observers;
    TRY(write_overlay(measures, old, definitions, count, error));
    if (!array_reserve(&measures->models, experiment->variants.count))
        return error_no_memory(error);
    for (size_t i = 0; i < experiment->variants.count; i++) {
        TRY(variants_compile(experiment, experiment->variants.items[i].params, &measures->overlay,
                             &measures->models.items[i], error));
        measures->models.count++;
        TRY(variants_check_alike(measures->models.items[0], measures->models.items[i], error));
    }
    /* The overlay's results follow the scenario's own, and come before its statistics. */
    const Observers *observers = &measures->models.items[0]->observers;
    measures->first = old->final_count;
    measures->count = observers->final_count - old->final_count;
    measures->results = observers->results + measures->first;
    return ORR_OK;
}

void measures_free(NewMeasures *measures)
{
    for (size_t i = 0; i < measures->models.count; i++)
        model_free(measures->models.items[i]);
    array_free(&measures->models);
    for (uint64_t i = 0; i < measures->run_count; i++)
        free(measures->failures[i]);
    arena_free(&measures->arena);
}
