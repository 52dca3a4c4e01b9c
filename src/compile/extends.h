/* A scenario as one YAML tree, with the scenarios that it `extends` merged in. */
#ifndef ORRERY_COMPILE_EXTENDS_H
#define ORRERY_COMPILE_EXTENDS_H

#include "input/document.h"
#include "input/inputs.h"

/* Each node keeps the position that it has in its own file, so errors point there and paths stay
 * relative to that file. The tree lives in `arena`. */
orr_status scenario_parse(Inputs *inputs, const Source *source, Arena *arena, const YamlNode **root,
                          Error *error);

/* Merges more YAML over that tree, as if it extended the scenario. */
orr_status scenario_overlay(const Source *overlay, Arena *arena, const YamlNode **root,
                            Error *error);

#endif
