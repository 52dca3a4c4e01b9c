#include "job/params.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "compile/param_file.h"
#include "engine/engine.h"
#include "input/suggest.h"

_Static_assert((int)SCALAR_INT == TYPE_INT && (int)SCALAR_FLOAT == TYPE_FLOAT &&
                   (int)SCALAR_BOOL == TYPE_BOOL,
               "a param's type serves as a scalar's kind");

static Phrase describe(const Param *param)
{
    return phrase_of("the param '%s'", param->name);
}

orr_status param_find(const Model *model, const char *name, Position at, uint32_t *index,
                      Error *error)
{
    for (*index = 0; *index < model->param_count; ++*index)
        if (strcmp(model->params[*index].name, name) == 0)
            return ORR_OK;
    Suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < model->param_count; i++)
        suggestion_offer(&suggestion, model->params[i].name);
    return error_at(error, at, "unknown param '%.80s'%s", name,
                    model->param_count ? suggestion_text(&suggestion) : "; the scenario has none");
}

/* A label may also have spaces around it, or be written as in a scenario: Policy.easy. */
static orr_status parse_label(const Param *param, const char *text, Position at, Value *value,
                              Error *error)
{
    const Enum *labels = param->labels;
    value->i = enum_find(labels, text);
    if (value->i >= 0)
        return ORR_OK;
    text += strspn(text, " ");
    size_t prefix = strlen(labels->name), length;
    if (strncmp(text, labels->name, prefix) == 0 && text[prefix] == '.')
        text += prefix + 1;
    for (length = strlen(text); length > 0 && text[length - 1] == ' ';)
        length--;
    Phrase bare = phrase_of("%.*s", (int)length, text);
    value->i = enum_find(labels, bare.text);
    if (value->i >= 0)
        return ORR_OK;
    Phrase known = {""};
    for (uint32_t i = 0; i < labels->label_count; i++)
        phrase_append(&known, "%s%s", i > 0 ? ", " : "", labels->labels[i]);
    return error_at(error, at, "%s takes a label of %s, and '%.80s' is none; choose from %s",
                    describe(param).text, labels->name, bare.text, known.text);
}

static orr_status parse_number(const Param *param, const char *text, Position at, Value *value,
                               Error *error)
{
    Value real;
    if (param->type == TYPE_INT && scalar_parse(text, SCALAR_INT, value) &&
        !scalar_parse(text, SCALAR_FLOAT, &real) && real.f != trunc(real.f) && !isnan(real.f))
        return error_at(error, at,
                        "%s takes an int, and '%.80s' is not a whole number; for fractions, %s in "
                        "the scenario",
                        describe(param).text, text, param_float_advice(param).text);
    return scalar_read(text, at, describe(param).text, (ScalarKind)param->type, value, error);
}

Phrase param_float_advice(const Param *param)
{
    return param->formula ? phrase_of("put its formula in float()")
                          : phrase_of("write it as `%" PRId64 ".0`", param->value.i);
}

orr_status param_parse(const Param *param, const char *text, Position at, Value *value,
                       Error *error)
{
    if (param->files)
        return file_choices_add(param->files, text, at, value, error);
    if (param->labels)
        return parse_label(param, text, at, value, error);
    return parse_number(param, text, at, value, error);
}

const YamlNode *param_path_node(const YamlNode *node)
{
    const YamlNode *path = node_get(node, "file");
    return path && node->count == 1 ? path : node;
}

orr_status param_read(const Param *param, const YamlNode *node, Value *value, Error *error)
{
    if (param->files)
        node = param_path_node(node);
    TRY(node_expect(node, YAML_SCALAR, describe(param).text, error));
    return param_parse(param, node->text, node->at, value, error);
}

const char *param_format(const Param *param, Value value, char text[SCALAR_TEXT_SIZE])
{
    return param->labels ? param_label(param, value)
                         : scalar_format((ScalarKind)param->type, value, text);
}

orr_status params_derive(const Model *model, const bool *given, Value *values, Error *error)
{
    for (uint32_t i = 0; i < model->param_count; i++)
        if (model->params[i].formula && !given[i])
            TRY(engine_settings(model->params[i].formula, values, &values[i], error));
    return ORR_OK;
}
