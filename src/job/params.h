/* A scenario's params as jobs and the command line name and set them. */
#ifndef ORRERY_JOB_PARAMS_H
#define ORRERY_JOB_PARAMS_H

#include "base/phrase.h"
#include "input/document.h"
#include "model/model.h"

orr_status param_find(const Model *model, const char *name, Position at, uint32_t *index,
                      Error *error);

/* For a file param these two add the path to its choices, so they are only for loading. */
orr_status param_parse(const Param *param, const char *text, Position at, Value *value,
                       Error *error);
orr_status param_read(const Param *param, const YamlNode *node, Value *value, Error *error);

/* What to change in the scenario to make an int param a float. */
Phrase param_float_advice(const Param *param);

/* A job may give a file as the scenario does, as {file: PATH}. Any other node is returned. */
const YamlNode *param_path_node(const YamlNode *node);

/* Text that param_parse reads back: a label, or else `text`. */
const char *param_format(const Param *param, Value value, char text[SCALAR_TEXT_SIZE]);

/* Works out each derived param that is not `given` a value of its own, from those above it. */
orr_status params_derive(const Model *model, const bool *given, Value *values, Error *error);

#endif
