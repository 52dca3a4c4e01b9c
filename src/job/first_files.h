/* The scenario is compiled before its job is read, and compiling loads the files of its file
 * params. So that a file is never loaded or stored only to be replaced, the values that the job and
 * the command line give first are found beforehand, by their spelling alone. */
#ifndef ORRERY_JOB_FIRST_FILES_H
#define ORRERY_JOB_FIRST_FILES_H

#include "input/document.h"
#include "job/experiment.h"

/* Splits NAME=VALUE. The name is copied into the arena. */
orr_status assignment_split(const char *assignment, Arena *arena, ParamText *parts, Error *error);

/* Fills in the `files` of `compile`. `job` may be NULL. A mistake is left for the job's reader. */
orr_status first_files_find(const YamlNode *job, const ExperimentOptions *options, Arena *arena,
                            CompileOptions *compile, Error *error);

#endif
