/* Turns libyaml's errors into messages that say what to do. Private to this folder. */
#ifndef ORRERY_INPUT_YAML_ERRORS_H
#define ORRERY_INPUT_YAML_ERRORS_H

#include <yaml.h>

#include "base/error.h"

#define FLOW_ADVICE "quote it or use block style"

static inline Position position_of_mark(const Source *source, yaml_mark_t mark)
{
    return (Position){source, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

/* `parsed` is the text that the parser was given for `source`. `found` is that from the problem
 * mark on, or "" if that is not known. */
orr_status explain_yaml_error(const yaml_parser_t *parser, const Source *source, const char *parsed,
                              const char *found, Error *error);

#endif
