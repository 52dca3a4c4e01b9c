#include "cluster/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/sealed.h"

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
        buffer_format(script, "#SBATCH --array=0-%" PRIu64 "\n\nORRERY_SHARDS=%" PRIu64,
                      batch->shards - 1, batch->shards);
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

/* Returns the reading end of the program's standard output, or -1 with errno set. */
static int start_program(const char *const *words, pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    int fault = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!fault)
        fault = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)close(ends[1]);
    if (!fault)
        return ends[0];
    (void)close(ends[0]);
    errno = fault;
    return -1;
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
    pid_t child = 0;
    int from_child = start_program(words, &child);
    if (from_child < 0)
        return error_system(error, "wrote %s, but cannot run sbatch", script);
    Buffer output = {0};
    char bytes[BUFSIZ];
    for (ssize_t got; (got = read(from_child, bytes, sizeof bytes)) > 0;)
        buffer_put(&output, bytes, (size_t)got);
    (void)close(from_child);
    find_job_id(&output, job);
    buffer_free(&output);
    int result = 0;
    if (waitpid(child, &result, 0) < 0)
        return error_system(error, "cannot wait for sbatch");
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
                   strncmp(old.bytes, SCRIPT_START, strlen(SCRIPT_START)) != 0;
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
