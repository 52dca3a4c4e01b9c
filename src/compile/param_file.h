/* File params. The value of one is the position of a path among those that it has been given, so
 * to the rest of Orrery it is an enum whose labels are paths. A model holds the data of one file
 * for each such param, which is always the first. */
#ifndef ORRERY_COMPILE_PARAM_FILE_H
#define ORRERY_COMPILE_PARAM_FILE_H

#include "compile/compile.h"

/* The paths of one file param. It lives in the model's arena, and grows only while an experiment
 * is being loaded. */
typedef struct FileChoices {
    Enum paths;
    Position *named_at; /* by path; with no source for one from the command line */
    uint32_t capacity;
    Arena *arena;
} FileChoices;

/* Finds the path's position, and adds the path if it is new. */
orr_status file_choices_add(FileChoices *choices, const char *path, Position named_at, Value *value,
                            Error *error);

/* The file that a file param names when it has this value. */
ParamText param_file_at(const Param *param, Value value);

/* Reads the model's own file for a file param. */
orr_status param_file_read(const Param *param, struct Inputs *inputs, const Source **source,
                           Error *error);

#endif
