/* Errors and warnings on standard error, and the exit code that goes with each. */
#ifndef ORRERY_CLI_REPORT_H
#define ORRERY_CLI_REPORT_H

#include "base/error.h"
#include "cli/command.h"

ExitCode report_exit_code(orr_status status);

/* Prints the error, unless the status is ORR_OK, and gives the status's exit code. */
ExitCode report_status(orr_status status, const Error *error);
/* Flushes standard output and returns `code`, unless that is success and some output was lost.
 * It is no loss if the reader has closed the pipe, as `head` does. */
ExitCode report_flush(ExitCode code);

/* Prints a mistake on the command line, and where help is. Gives EXIT_USAGE. */
ExitCode report_usage(const Invocation *call, const char *format, ...) PRINTF_LIKE(2, 3);

void report_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void report_note(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
