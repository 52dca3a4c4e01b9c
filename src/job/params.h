/* A scenario's params as jobs and the command line name and set them. */
#ifndef ORRERY_JOB_PARAMS_H
#define ORRERY_JOB_PARAMS_H

#include "input/document.h"
#include "model/model.h"

orr_status param_find(const Model *model, const char *name, Position at, uint32_t *index,
                      Error *error);

orr_status param_parse(const Param *param, const char *text, Position at, Value *value,
                       Error *error);
orr_status param_read(const Param *param, const YamlNode *node, Value *value, Error *error);

/* Text that param_parse reads back. Returns `text`. */
const char *param_format(const Param *param, Value value, char text[SCALAR_TEXT_SIZE]);

#endif
