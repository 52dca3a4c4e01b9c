/* A command's options as a table, which drives both parsing and --help:
 *
 *     const Option options[] = {
 *         {"--turn", "T", "stop at this turn", .integer = &turn, .max = TURN_MAX},
 *         {"--format", "csv|jsonl", "how to print rows", .choice = &format},
 *         {"--state", NULL, "print the entities", .flag = &state},
 *     };
 *     if (!options_parse(call, options, LENGTH_OF(options)))
 *         return call->exit_code;
 */
#ifndef ORRERY_CLI_OPTIONS_H
#define ORRERY_CLI_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "cli/command.h"

/* The strings belong to the command line. The caller frees only the array. */
typedef ARRAY(const char *) WordList;

/* Exactly one target is set. It keeps its value unless the option is given. */
typedef struct Option {
    const char *name;  /* "--threads" */
    const char *value; /* its placeholder in the help; NULL for a flag */
    const char *help;
    const char *alias; /* "-o" */

    bool *flag;
    const char **text;
    WordList *texts; /* an option that repeats */
    int64_t *integer;
    double *number;
    int *choice; /* the index of a word in `value`, which reads "one|two|three" */

    int64_t min, max; /* of an integer or a number, both included; a max of 0 means none */
    bool *given;      /* may be NULL */
} Option;

/* Reads `--name value` and `--name=value`, before or after the operands. False means that it has
 * printed the help or a mistake, and set the call's exit code. */
bool options_parse(Invocation *call, const Option *options, size_t count);

#endif
