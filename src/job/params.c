#include "job/params.h"

#include <string.h>

#include "base/phrase.h"
#include "input/suggest.h"

_Static_assert((int)SCALAR_INT == TYPE_INT && (int)SCALAR_FLOAT == TYPE_FLOAT &&
                   (int)SCALAR_BOOL == TYPE_BOOL,
               "a param's type serves as a scalar's kind");

static Phrase label_of(const Param *param)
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

orr_status param_parse(const Param *param, const char *text, Position at, Value *value,
                       Error *error)
{
    Phrase label = label_of(param);
    return scalar_read(text, at, label.text, (ScalarKind)param->type, value, error);
}

orr_status param_read(const Param *param, const YamlNode *node, Value *value, Error *error)
{
    Phrase label = label_of(param);
    return node_value(node, label.text, (ScalarKind)param->type, value, error);
}

const char *param_format(const Param *param, Value value, char text[SCALAR_TEXT_SIZE])
{
    return scalar_format((ScalarKind)param->type, value, text);
}
