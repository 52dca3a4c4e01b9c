/* A scenario's params: their declaration, and their use in expressions and as paths. */
#ifndef ORRERY_COMPILE_PARAMS_H
#define ORRERY_COMPILE_PARAMS_H

#include "compile/check_code.h"

/* `params` may be NULL. */
orr_status declare_params(Checker *c, const YamlNode *params, const CompileOptions *options);
/* Gives a condition the params and enums of its scenario. */
orr_status borrow_params(Checker *c, const Model *scenario);

orr_status param_term(Checker *c, uint32_t index, Position at, Term *term);
/* The file param that a scalar names in place of a path, or NULL. */
const Param *find_file_param(const Checker *c, const YamlNode *path);
/* Reads the file that a scalar names, either by its path or as a file param. */
orr_status read_named_file(Checker *c, const YamlNode *path, const Source **source);

/* Gives each derived param its formula, once the whole scenario is checked. */
orr_status lower_formulas(Checker *c);
void formulas_free(const Model *model);

#endif
