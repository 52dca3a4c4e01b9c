#include "codegen/cc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/sealed.h"

#define FLAGS                                                                                      \
    "-std=gnu11", "-O2", "-ftree-vectorize", "-fno-tree-slp-vectorize", "-fno-fast-math",          \
        "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-DNDEBUG", "-fPIC",         \
        "-fno-plt", "-shared", "-pipe", "-w"

/* Never -march=native: the library goes to other nodes, whose CPUs may be older. Nor -mfma, so that
 * no compiler can fuse a product with a sum. */
static const char *const INSTRUCTION_FLAGS[][3] = {
    [INSTRUCTIONS_AVX2] = {"-mavx2", "-mbmi", "-mbmi2"}};

/* Intel's cores from Skylake to Cascade Lake cannot cache the decoded form of a jump that crosses a
 * 32-byte boundary. A model's loops are full of checks, and so take a sixth longer without this. */
#define PADDING_OPTION "-mbranches-within-32B-boundaries"

typedef struct Workplace {
    Path folder, source, library, messages;
    InstructionSet instructions;
} Workplace;

/* A shell that waits for the end of a pipe, which comes only if this process dies. It then ends the
 * compiler, all of whose passes are in its process group, and removes the workplace. */
typedef struct Guard {
    pid_t process;
    int pipe;
} Guard;

InstructionSet cc_instructions_here(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return INSTRUCTIONS_AVX2;
#endif
    return INSTRUCTIONS_BASIC;
}

uint64_t cc_key(const Buffer *source, InstructionSet instructions)
{
    static const char *const ALL[] = {FLAGS};
    struct utsname system = {0};
    uname(&system);
    uint64_t key = hash_text(hash_bytes(0, source->bytes, source->size), system.machine);
    for (size_t i = 0; i < LENGTH_OF(ALL); i++)
        key = hash_text(key, ALL[i]);
    return hash_u64(key, instructions);
}

static const char *compiler_name(void)
{
    const char *chosen = getenv("ORRERY_CC");
    return chosen && *chosen ? chosen : "cc";
}

/* Looks for the program as posix_spawnp does. */
static bool find_program(const char *name, Path *path)
{
    Error ignored;
    if (strchr(name, '/'))
        return path_format(path, &ignored, "%s", name) == ORR_OK;
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        if (path_format(path, &ignored, "%.*s%s/%s", length, at, length ? "" : ".", name) ==
                ORR_OK &&
            access(path->text, X_OK) == 0)
            return true;
        at += length;
        if (!*at)
            return false;
    }
}

/* Asking the compiler for its version would cost every short run a process. */
uint64_t cc_identity(void)
{
    Path path;
    struct stat about;
    if (!find_program(compiler_name(), &path) || stat(path.text, &about) != 0)
        return 0;
    return hash_u64(hash_text((uint64_t)about.st_size, path.text), (uint64_t)about.st_mtime);
}

static orr_status make_workplace(Workplace *place, Error *error)
{
    const char *parent = getenv("TMPDIR");
    TRY(path_format(&place->folder, error, "%s/orrery-XXXXXX",
                    parent && *parent ? parent : "/tmp"));
    if (!mkdtemp(place->folder.text))
        return error_system(error, "cannot make a folder like %s to compile in",
                            place->folder.text);
    TRY(path_format(&place->source, error, "%s/model.c", place->folder.text));
    TRY(path_format(&place->library, error, "%s/model.so", place->folder.text));
    return path_format(&place->messages, error, "%s/messages", place->folder.text);
}

static void remove_workplace(const Workplace *place)
{
    unlink(place->source.text);
    unlink(place->library.text);
    unlink(place->messages.text);
    rmdir(place->folder.text);
}

/* Starts a program in a process group, which is a new one if `group` is 0. Its output goes to the
 * file `output`. This and the next two functions give 0 or an error number. */
static int spawn_in_group(const char *const *arguments, pid_t group, int input, const char *output,
                          pid_t *child)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&attributes, group);
    posix_spawn_file_actions_init(&actions);
    int failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, output,
                                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments,
                               environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static int start_guard(Guard *guard, const Workplace *place)
{
    static const char SCRIPT[] =
        "trap '' TERM; read -r _; kill -s TERM 0; command -p rm -rf -- \"$0\"";
    const char *arguments[] = {"/bin/sh", "-c", SCRIPT, place->folder.text, NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    int failure = spawn_in_group(arguments, 0, ends[0], "/dev/null", &guard->process);
    close(ends[0]);
    guard->pipe = ends[1];
    if (failure)
        close(ends[1]);
    return failure;
}

static int start_compiler(const char *compiler, const Workplace *place, bool pads, Guard guard,
                          pid_t *child)
{
    const char *const *more = INSTRUCTION_FLAGS[place->instructions];
    const char *arguments[32] = {compiler, FLAGS, "-o", place->library.text};
    size_t count = 0;
    while (arguments[count])
        count++;
    for (size_t i = 0; i < LENGTH_OF(*INSTRUCTION_FLAGS) && more[i]; i++)
        arguments[count++] = more[i];
    if (pads)
        arguments[count++] = "-Wa," PADDING_OPTION;
    arguments[count] = place->source.text;
    return spawn_in_group(arguments, guard.process, STDIN_FILENO, place->messages.text, child);
}

static void dismiss_guard(Guard guard)
{
    kill(guard.process, SIGKILL);
    waitpid(guard.process, NULL, 0);
    close(guard.pipe);
}

/* False if the child is lost. */
static bool await(pid_t child, pid_t group, Patience patience, int *status)
{
    const struct timespec pause = {.tv_nsec = 5000000};
    pid_t ended;
    while ((ended = waitpid(child, status, WNOHANG)) == 0) {
        if (patience.has_run_out(patience.context))
            kill(-group, SIGTERM);
        nanosleep(&pause, NULL);
    }
    return ended > 0;
}

static orr_status report_refusal(const char *compiler, const Workplace *place, Error *error)
{
    Buffer said = {0};
    bool spoke = path_read(place->messages.text, &said, error) == ORR_OK && said.size > 0;
    error_format(error, "the C compiler `%s` failed%s%.500s", compiler, spoke ? ": " : "",
                 spoke ? said.bytes : "");
    buffer_free(&said);
    return ORR_SYSTEM;
}

static bool has_refused_padding(const Workplace *place)
{
    Buffer said = {0};
    Error ignored;
    bool has_refused = path_read(place->messages.text, &said, &ignored) == ORR_OK &&
                       said.size > 0 && strstr(said.bytes, PADDING_OPTION);
    buffer_free(&said);
    return has_refused;
}

/* Clang, and binutils before 2.34, refuse the padding. They are then asked again without it. */
static orr_status run_compiler(const Workplace *place, bool pads, Guard guard, Patience patience,
                               Error *error)
{
    const char *compiler = compiler_name();
    pid_t child = 0;
    errno = start_compiler(compiler, place, pads, guard, &child);
    if (errno)
        return error_system(error, "cannot run the C compiler `%s`", compiler);
    int status;
    if (!await(child, guard.process, patience, &status))
        return error_system(error, "lost the C compiler `%s`", compiler);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return ORR_OK;
    return pads && has_refused_padding(place) ? run_compiler(place, false, guard, patience, error)
                                              : report_refusal(compiler, place, error);
}

static orr_status compile_in(const Workplace *place, Guard guard, const Buffer *source,
                             Patience patience, Buffer *library, Error *error)
{
    TRY(sealed_save(place->source.text, source->bytes, source->size, error));
    TRY(run_compiler(place, place->instructions == INSTRUCTIONS_AVX2, guard, patience, error));
    return path_read(place->library.text, library, error);
}

static orr_status compile_guarded(const Workplace *place, const Buffer *source, Patience patience,
                                  Buffer *library, Error *error)
{
    Guard guard = {0};
    errno = start_guard(&guard, place);
    if (errno)
        return error_system(error, "cannot run /bin/sh beside the C compiler");
    orr_status status = compile_in(place, guard, source, patience, library, error);
    remove_workplace(place);
    dismiss_guard(guard);
    return status;
}

orr_status cc_compile(const Buffer *source, InstructionSet instructions, Patience patience,
                      Buffer *library, Error *error)
{
    Workplace place = {.instructions = instructions};
    orr_status status = make_workplace(&place, error);
    if (status == ORR_OK)
        status = compile_guarded(&place, source, patience, library, error);
    remove_workplace(&place);
    return status;
}
