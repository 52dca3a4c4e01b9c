/* Hands a command over to the Python package. The script `orrery-python`, which lies beside the
 * program, finds the package and an interpreter that has its libraries. */
#ifndef ORRERY_CLI_PYTHON_H
#define ORRERY_CLI_PYTHON_H

#include "base/error.h"

/* Replaces this process with `main` of the module orrery.COMMAND.command, and so returns only if it
 * fails. `arguments` ends with NULL. `input` becomes the standard input, unless it is NULL. */
orr_status python_hand_over(const char *command, char *const *arguments, const char *input,
                            Error *error);

#endif
