#include "cluster/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/sealed.h"
#include "base/text.h"

#define EMBED(symbol, file)                                                                        \
    extern const char(symbol)[] __attribute__((visibility("hidden")));                             \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" ORRERY_SLURM_DIR "/" file "\"\n"       \
            ".byte 0\n.popsection")

EMBED(SWEEP_SCRIPT, "sweep.sbatch");
EMBED(MERGE_SCRIPT, "merge.sbatch");

#define SCRIPT_START "#!/bin/bash\n# Written by orrery submit.\n"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_-."

enum { LONGEST_JOB_NAME = 64, OWN_WORDS = 6 };

static void put_text(Buffer *buffer, const char *text)
{
    buffer_put(buffer, text, strlen(text));
}

static void put_word(Buffer *buffer, const char *word)
{
    if (*word && !word[strspn(word, NAME_CHARACTERS "/=:,%@+")]) {
        put_text(buffer, word);
        return;
    }
    put_text(buffer, "'");
    for (; *word; word++)
        *word == '\'' ? put_text(buffer, "'\\''") : buffer_put(buffer, word, 1);
    put_text(buffer, "'");
}

static void put_words(Buffer *buffer, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_word(buffer, words[i]);
        put_text(buffer, i + 1 < count ? " " : "\n");
    }
}

/* A directive has quoting rules of its own, so the name is kept to what needs none. */
static void put_job_name(Buffer *script, const BatchScript *batch)
{
    put_text(script, "#SBATCH --job-name=");
    for (size_t i = 0; batch->name[i] && i < LONGEST_JOB_NAME; i++)
        buffer_put(script, strchr(NAME_CHARACTERS, batch->name[i]) ? &batch->name[i] : "_", 1);
    put_text(script, batch->kind == BATCH_MERGE ? "-merge\n" : "\n");
}

static void put_shards(Buffer *script, const BatchScript *batch)
{
    buffer_format(script, "#SBATCH --array=0-%" PRIu64 "\n\nORRERY_SHARDS=%" PRIu64,
                  batch->shards - 1, batch->shards);
    if (!batch->shard_starts)
        return;
    put_text(script, "\nORRERY_SHARD_STARTS='");
    for (uint64_t i = 0; i <= batch->shards; i++)
        buffer_format(script, "%" PRIu64 "%s", batch->shard_starts[i],
                      i < batch->shards ? " " : "'");
}

/* A template is a comment on its use, its job name, other directives, an empty line, and code. */
void slurm_script(const BatchScript *batch, Buffer *script)
{
    const char *template = batch->kind == BATCH_SWEEP ? SWEEP_SCRIPT : MERGE_SCRIPT;
    const char *directives = strchr(strstr(template, "#SBATCH --job-name"), '\n') + 1;
    const char *code = strstr(directives, "\n\n") + 1;
    put_text(script, SCRIPT_START);
    put_job_name(script, batch);
    buffer_put(script, directives, (size_t)(code - directives));
    if (batch->shards > 0)
        put_shards(script, batch);
    if (batch->is_study)
        put_text(script, "\nORRERY_STUDY=1");
    if (batch->kind == BATCH_SWEEP && batch->working_folder) {
        put_text(script, "\ncd ");
        put_word(script, batch->working_folder);
        put_text(script, " || exit");
    }
    put_text(script, "\nORRERY=");
    put_word(script, batch->program);
    put_text(script, "\nset -- ");
    put_words(script, batch->arguments, batch->argument_count);
    put_text(script, code);
}

/* Slurm expands % in the pattern. A backslash there would switch that off, and then vanish, so a
 * folder with one leaves the job's output in the working folder. */
static const char *output_option(const BatchScript *batch, Arena *arena)
{
    Buffer option = {0};
    put_text(&option, "--output=");
    if (!strchr(batch->folder, '\\')) {
        for (const char *at = batch->folder; *at; at++)
            *at == '%' ? put_text(&option, "%%") : buffer_put(&option, at, 1);
        put_text(&option, "/");
    }
    put_text(&option, batch->shards > 0 ? "slurm-%A_%a.out" : "slurm-%j.out");
    const char *text = option.failed ? NULL : arena_text(arena, option.bytes, option.size);
    buffer_free(&option);
    return text;
}

/* The script's path comes last, and then NULL. The user's options may override the output's place,
 * but not what a merge waits for. NULL when memory runs out. */
static const char **command_words(const BatchScript *batch, Arena *arena, size_t *count)
{
    size_t passed = 0;
    while (batch->sbatch_options[passed])
        passed++;
    const char **words = ARENA_NEW(arena, const char *, passed + OWN_WORDS);
    if (!words)
        return NULL;
    *count = 0;
    words[(*count)++] = "sbatch";
    words[(*count)++] = "--parsable";
    words[(*count)++] = output_option(batch, arena);
    for (size_t i = 0; i < passed; i++)
        words[(*count)++] = batch->sbatch_options[i];
    /* Not afterok: a shard with a failed run exits 3, and its other runs are all there. */
    if (batch->after)
        words[(*count)++] = arena_format(arena, "--dependency=afterany:%s", batch->after);
    words[(*count)++] = arena_format(arena, "%s/%s.sbatch", batch->folder,
                                     batch->kind == BATCH_SWEEP ? "sweep" : "merge");
    for (size_t i = 0; i < *count; i++)
        if (!words[i])
            return NULL;
    return words;
}

void slurm_command(const BatchScript *batch, Buffer *command)
{
    Arena arena = {0};
    size_t count;
    const char **words = command_words(batch, &arena, &count);
    if (words)
        put_words(command, words, count);
    command->failed |= !words;
    arena_free(&arena);
}

/* Variables that describe a job or a step. A job that is submitted from within another would
 * inherit them, and its srun would take many of them as options. */
static const char *const OF_A_JOB[] = {"SLURM_ARRAY_",
                                       "SLURM_CPU",
                                       "SLURM_DISTRIBUTION=",
                                       "SLURM_GPUS",
                                       "SLURM_JOB",
                                       "SLURM_MEM_",
                                       "SLURM_MPI_TYPE=none",
                                       "SLURM_NNODES=",
                                       "SLURM_NODE",
                                       "SLURM_NPROCS=",
                                       "SLURM_NTASKS",
                                       "SLURM_PTY_",
                                       "SLURM_RESTART_COUNT=",
                                       "SLURM_STEP",
                                       "SLURM_TASK",
                                       "SLURM_TRES_",
                                       "SRUN_CPUS_PER_TASK=",
                                       "PMI_",
                                       "PMIX_NAMESPACE=",
                                       "PMIX_RANK=",
                                       "OMPI_COMM_WORLD_",
                                       "MPI_LOCAL",
                                       NULL};
/* Variables that filter or reshape what squeue prints. */
static const char *const OF_SQUEUE[] = {"SQUEUE_", NULL};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; prefixes && *prefixes; prefixes++)
        if (starts_with(text, *prefixes))
            return true;
    return false;
}

/* Returns 0 or an error number. */
static int spawn_without(const char *const *hidden, const char *const *words,
                         const posix_spawn_file_actions_t *actions, pid_t *child)
{
    ARRAY(char *) variables = {0};
    bool listed = true;
    for (char **variable = environ; listed && *variable; variable++)
        listed = starts_with_any(*variable, hidden) || array_push(&variables, *variable);
    int fault =
        listed && array_push(&variables, NULL)
            ? posix_spawnp(child, words[0], actions, NULL, (char *const *)words, variables.items)
            : ENOMEM;
    array_free(&variables);
    return fault;
}

/* Returns the reading end of the program's standard output, or -1 with errno set. */
static int start_program(const char *const *words, const char *const *hidden, pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    int fault = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!fault)
        fault = spawn_without(hidden, words, &actions, child);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)close(ends[1]);
    if (!fault)
        return ends[0];
    (void)close(ends[0]);
    errno = fault;
    return -1;
}

/* Runs a program without the variables whose names start with one of `hidden`, and collects what it
 * prints. Returns its wait status, or -1 with errno set. */
static int run_program(const char *const *words, const char *const *hidden, Buffer *output)
{
    pid_t child = 0;
    int from_child = start_program(words, hidden, &child);
    if (from_child < 0)
        return -1;
    char bytes[BUFSIZ];
    for (ssize_t got; (got = read(from_child, bytes, sizeof bytes)) > 0;)
        buffer_put(output, bytes, (size_t)got);
    (void)close(from_child);
    int result = 0;
    return waitpid(child, &result, 0) < 0 ? -1 : result;
}

/* The id is the first number on the last line: a site's wrapper may print more above it. */
static void find_job_id(const Buffer *output, SlurmJob *job)
{
    for (const char *line = output->bytes; line && *line; line += strspn(line, "\n")) {
        const char *number = line + strcspn(line, DIGITS "\n");
        (void)snprintf(job->id, sizeof job->id, "%.*s", (int)strspn(number, DIGITS), number);
        line += strcspn(line, "\n");
    }
}

static orr_status call_sbatch(const char *const *words, const char *script, SlurmJob *job,
                              Error *error)
{
    Buffer output = {0};
    int result = run_program(words, getenv("SLURM_JOB_ID") ? OF_A_JOB : NULL, &output);
    find_job_id(&output, job);
    orr_status status =
        result < 0 ? error_system(error, "wrote %s, but cannot run sbatch", script) : ORR_OK;
    buffer_free(&output);
    TRY(status);
    /* With --wait, sbatch ends with the job's own status. */
    if (*job->id && WIFEXITED(result)) {
        job->status = WEXITSTATUS(result);
        return ORR_OK;
    }
    return error_set(error, ORR_SYSTEM, "sbatch did not submit %s", script);
}

static orr_status save_script(const char *path, const Buffer *script, Error *error)
{
    Buffer old = {0};
    bool foreign = path_read(path, &old, error) == ORR_OK && old.size > 0 &&
                   !starts_with(old.bytes, SCRIPT_START);
    buffer_free(&old);
    if (foreign)
        return error_set(error, ORR_BAD_INPUT, "Orrery did not write '%s', and will not replace it",
                         path);
    return sealed_save(path, script->bytes, script->size, error);
}

orr_status slurm_submit(const BatchScript *batch, SlurmJob *job, Error *error)
{
    *job = (SlurmJob){0};
    Arena arena = {0};
    Buffer script = {0};
    size_t count = 0;
    slurm_script(batch, &script);
    const char **words = command_words(batch, &arena, &count);
    orr_status status = words && !script.failed ? save_script(words[count - 1], &script, error)
                                                : error_no_memory(error);
    if (status == ORR_OK)
        status = call_sbatch(words, words[count - 1], job, error);
    buffer_free(&script);
    arena_free(&arena);
    return status;
}

static bool is_script_in(const struct stat *folder, char *command)
{
    char *name = strrchr(command, '/');
    if (!name || (strcmp(name, "/sweep.sbatch") != 0 && strcmp(name, "/merge.sbatch") != 0))
        return false;
    *name = '\0';
    struct stat about;
    return stat(command, &about) == 0 && about.st_dev == folder->st_dev &&
           about.st_ino == folder->st_ino;
}

bool slurm_find_job(const char *folder, SlurmJob *job)
{
    *job = (SlurmJob){0};
    Path script;
    Error ignored;
    struct stat about;
    if (path_format(&script, &ignored, "%s/sweep.sbatch", folder) != ORR_OK ||
        access(script.text, F_OK) != 0 || stat(folder, &about) != 0)
        return false;
    char user[32];
    (void)snprintf(user, sizeof user, "--user=%u", getuid());
    const char *const words[] = {
        "squeue",         "--noheader", "--all", user, "--states=PENDING,RUNNING,SUSPENDED",
        "--format=%F %o", NULL};
    Buffer output = {0};
    (void)run_program(words, OF_SQUEUE, &output);
    for (char *rest = output.bytes; rest && !*job->id;) {
        char *line = strsep(&rest, "\n");
        int digits = (int)strspn(line, DIGITS);
        if (digits > 0 && line[digits] == ' ' && is_script_in(&about, line + digits + 1))
            (void)snprintf(job->id, sizeof job->id, "%.*s", digits, line);
    }
    buffer_free(&output);
    return *job->id != '\0';
}
