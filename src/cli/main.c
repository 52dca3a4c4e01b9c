/* The program: finds the command and hands it the command line. */
#include <fcntl.h>
#include <fenv.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/compare.h"
#include "base/nearest.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/report.h"
#include "cluster/launch.h"
#include "numeric/arithmetic_check.h"

static const Command HELP_COMMAND;

/* In the order in which --help lists them. */
static const Command *const COMMANDS[] = {
    &RUN_COMMAND,   &SWEEP_COMMAND,  &STUDY_COMMAND, &STATUS_COMMAND, &MERGE_COMMAND,
    &CHECK_COMMAND, &SUBMIT_COMMAND, &VIEW_COMMAND,  &REPLAY_COMMAND, &LOG_COMMAND,
    &DIFF_COMMAND,  &INFO_COMMAND,   &PHOLD_COMMAND, &HELP_COMMAND,
};

enum { COMMAND_COUNT = LENGTH_OF(COMMANDS) }; /* NOLINT(bugprone-sizeof-expression) */

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(COMMANDS[i]->name, name) == 0)
            return COMMANDS[i];
    return NULL;
}

static ExitCode refuse_command(const char *name)
{
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        nearest_offer(&nearest, COMMANDS[i]->name);
    nearest_offer(&nearest, "--version");
    if (nearest.best)
        return report_usage(&(Invocation){0}, "unknown command '%s'; did you mean '%s'?", name,
                            nearest.best);
    return report_usage(&(Invocation){0}, "unknown command '%s'", name);
}

static ExitCode call_command(const char *name, int argc, char **argv)
{
    Invocation call = {.command = find_command(name), .argc = argc, .argv = argv};
    if (!call.command)
        return refuse_command(name);
    call.operands = calloc((size_t)argc, sizeof *call.operands);
    Error error;
    if (!call.operands)
        return report_status(error_no_memory(&error), &error);
    ExitCode code = call.command->main(&call);
    free((void *)call.operands);
    return code;
}

static ExitCode help_main(Invocation *call)
{
    if (!options_parse(call, NULL, 0))
        return call->exit_code;
    if (call->operand_count == 1)
        return call_command(call->operands[0], 3, (char *[]){"orrery", "help", "--help", NULL});
    help_print_program(stdout, COMMANDS, COMMAND_COUNT);
    return EXIT_DONE;
}

static const Command HELP_COMMAND = {
    .name = "help",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .summary = "list the commands, or one command's options",
    .example = "orrery help sweep",
    .main = help_main,
};

static ExitCode dispatch(int argc, char **argv)
{
    if (argc < 2) {
        help_print_program(stderr, COMMANDS, COMMAND_COUNT);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("orrery " ORRERY_VERSION);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--srun-plugin") == 0) {
        puts(launch_srun_plugin());
        return EXIT_DONE;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    return call_command(wants_help ? "help" : argv[1], argc, argv);
}

/* If a standard stream is closed, the next file that we open would take its descriptor, and
 * receive its messages. So the descriptor is filled with a placeholder, which cannot be written
 * either. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
}

/* glibc reserves 64 MB of addresses for each thread's arena, and twice that while it makes one.
 * Under `ulimit -v`, as some schedulers set it, a few threads could so leave nothing for the run.
 */
static void bound_malloc_arenas(void)
{
#ifdef M_ARENA_MAX
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, (int)least(1 + (int64_t)(addresses.rlim_cur >> 30), 1024));
#endif
}

static orr_status check_arithmetic(Error *error)
{
    /* Start-up code that comes with fast maths, in any library, rounds tiny numbers to zero. */
    (void)fesetenv(FE_DFL_ENV);
    const char *fault = arithmetic_fault();
    if (fault)
        return error_set(error, ORR_SYSTEM,
                         "this build would give wrong results, because its compiler %s; build it "
                         "again without fast maths",
                         fault);
    if (!has_bits(maths_sin(at_run_time(100)), 0xbfe03425b78c4db8) ||
        !has_bits(maths_pow(at_run_time(0.3), 2.5), 0x3fa93d32bceafc29))
        return error_set(error, ORR_SYSTEM,
                         "this build would give wrong results, because its SLEEF library does; "
                         "build that again without fast maths");
    return ORR_OK;
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    bound_malloc_arenas();
    /* A file size limit then fails the write, which is reported like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
    Error error;
    orr_status status = check_arithmetic(&error);
    if (status != ORR_OK)
        return (int)report_status(status, &error);
    return (int)report_flush(dispatch(argc, argv));
}
