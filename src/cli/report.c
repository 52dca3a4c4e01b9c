#include "cli/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

ExitCode report_exit_code(orr_status status)
{
    switch (status) {
    case ORR_OK: return EXIT_DONE;
    case ORR_BAD_INPUT: return EXIT_USAGE;
    case ORR_RUN_FAILED: return EXIT_RUNS_FAILED;
    default: return EXIT_FAULT;
    }
}

/* A message that starts with a position in a file gets no prefix, so that editors can jump to
 * it. */
static void print_message(const char *severity, const char *text)
{
    char mark[16];
    (void)snprintf(mark, sizeof mark, ": %s: ", severity);
    (void)fprintf(stderr, "%s%s%s\n", strstr(text, mark) ? "" : "orrery",
                  strstr(text, mark) ? "" : mark, text);
}

ExitCode report_status(orr_status status, const Error *error)
{
    if (status != ORR_OK)
        print_message("error", error->text);
    return report_exit_code(status);
}

ExitCode report_flush(ExitCode code)
{
    bool lost = (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE;
    clearerr(stdout);
    Error error;
    return lost && code == EXIT_DONE
               ? report_status(error_system(&error, "cannot write to standard output"), &error)
               : code;
}

ExitCode report_usage(const Invocation *call, const char *format, ...)
{
    if (call->muted)
        return EXIT_USAGE;
    Error mistake;
    va_list arguments;
    va_start(arguments, format);
    error_describe(&mistake, (Position){0}, "error", format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "orrery: error: %s\nSee `orrery %s%s--help`.\n", mistake.text,
                  call->command ? call->command->name : "", call->command ? " " : "");
    return EXIT_USAGE;
}

void report_warning(const char *format, ...)
{
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    error_describe(&warning, (Position){0}, "warning", format, arguments);
    va_end(arguments);
    print_message("warning", warning.text);
}

void report_note(const char *format, ...)
{
    Error note;
    va_list arguments;
    va_start(arguments, format);
    error_describe(&note, (Position){0}, "note", format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "orrery: %s\n", note.text);
}
