/* A command of the `orrery` program, and one invocation of it. Each command lives in a cmd_*.c
 * file of its own, and main.c lists them. */
#ifndef ORRERY_CLI_COMMAND_H
#define ORRERY_CLI_COMMAND_H

#include <stdbool.h>

typedef enum ExitCode {
    EXIT_DONE = 0,
    EXIT_FAULT = 1, /* a difference was found, or the system failed */
    EXIT_USAGE = 2,
    EXIT_RUNS_FAILED = 3,
    EXIT_STOPPED = 75
} ExitCode;

/* One invocation of a command: its command line, and what has been made of it. */
typedef struct Invocation {
    const struct Command *command;
    int argc; /* the whole command line: argv[1] is the command's name */
    char **argv;

    /* Set by ranks_call. */
    struct Comm *comm;
    bool muted;     /* this rank is not the root, and so prints nothing */
    double started; /* on clock_seconds */

    /* Filled by options_parse. */
    const char **operands;
    int operand_count;
    char **passed; /* what follows `--`, for a command that passes it on; ends with NULL */
    int passed_count;
    ExitCode exit_code; /* what to exit with if options_parse returned false */
} Invocation;

typedef struct Command {
    const char *name;
    const char *operands; /* as the usage line shows them: "FILE..." */
    int min_operands, max_operands;
    bool passes_on;      /* words after `--` are not operands */
    const char *summary; /* one line, with no full stop */
    const char *example; /* one or more whole command lines */
    ExitCode (*main)(Invocation *call);
} Command;

#endif
