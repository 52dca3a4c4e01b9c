/* Claims a folder for an experiment: refuses it, or clears what must go and marks it. */
#include "store/folder.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/activity.h"
#include "store/folder_contents.h"
#include "store/folder_lock.h"
#include "store/format_version.h"
#include "store/parts/part_index.h"
#include "store/parts/trunk_file.h"

static void remove_inner(const char *folder, const char *name, int (*remove_path)(const char *))
{
    Path path;
    if (folder_inner_path(folder, name, &path))
        remove_path(path.text);
}

static orr_status refuse_foreign(const char *folder, const Experiment *experiment,
                                 const FolderContents *contents, Error *error)
{
    for (size_t i = 0; i < LENGTH_OF(OUTPUT_NAMES); i++) {
        const char *name = OUTPUT_NAMES[i];
        bool foreign = output_is_written(optional_outputs(experiment), name) &&
                       !(contents->ours && output_is_written(contents->optional, name));
        if (foreign && folder_has_file(folder, name))
            return error_set(error, ORR_BAD_INPUT,
                             "'%s' holds a %s that Orrery did not write. Move it, or choose "
                             "another folder with -o",
                             folder, name);
    }
    return ORR_OK;
}

static orr_status refuse_unless_forced(const char *folder, FolderClaim claim,
                                       const FolderContents *contents, Error *error)
{
    if (contents->other && claim.grows)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' cannot grow in place: it is growing into another experiment "
                         "already, or is damaged. Choose another folder with -o",
                         folder);
    if (contents->other)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' holds another experiment: its inputs or options differ. Choose "
                         "another folder with -o, or replace it with --force",
                         folder);
    if (contents->other_build && !contents->finished)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' was begun by a version of Orrery with other rules, formats or "
                         "random streams. Finish it with that version, or start again with --force",
                         folder);
    if (contents->partial && !claim.partial_from)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' holds a partial merge, which cannot be resumed. Choose the folder "
                         "that it was made from, or replace it with --force",
                         folder);
    if (contents->has_canonical && !contents->finished && !contents->partial)
        return error_set(error, ORR_DAMAGED,
                         "'%s/" CANONICAL_NAME "' is damaged. Run it all again with --force",
                         folder);
    return ORR_OK;
}

static orr_status refuse_part_file(void *folder, const char *text, const char *path, Error *error)
{
    (void)path;
    PartFileName name;
    if (!part_file_name_parse(text, &name))
        return ORR_OK;
    return error_set(error, ORR_BAD_INPUT,
                     "'%s' holds unfinished work, which a partial merge must not replace. Choose "
                     "another folder with -o",
                     (const char *)folder);
}

/* Whether this claim is to make another experiment's folder its own, and keep what is in it. */
static bool begins_growing(FolderClaim claim, const FolderContents *contents)
{
    return claim.grows && folder_can_grow(contents);
}

static orr_status check_contents(Folder *folder, const Experiment *experiment,
                                 FolderContents *contents, Error *error)
{
    const char *path = folder->path.text;
    if (folder->claim.partial_from)
        TRY(list_files(path, PARTS_NAME, refuse_part_file, folder->path.text, error));
    TRY(folder_examine(path, experiment, contents, error));
    TRY(refuse_foreign(path, experiment, contents, error));
    if (begins_growing(folder->claim, contents))
        return ORR_OK;
    folder->holds_another = contents->other && !folder->claim.force;
    if (!folder->claim.force)
        TRY(refuse_unless_forced(path, folder->claim, contents, error));
    folder->finished = contents->finished && !folder->claim.force;
    return ORR_OK;
}

static bool is_output(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(OUTPUT_NAMES); i++)
        if (strcmp(name, OUTPUT_NAMES[i]) == 0)
            return true;
    return false;
}

/* A shard removes only its own temporary parts, because other shards may be writing now. */
static orr_status remove_temporary(void *context, const char *text, const char *path, Error *error)
{
    (void)error;
    const FolderClaim *claim = context;
    char final[NAME_MAX + 1];
    PartFileName name;
    if (!sealed_final_name(text, final))
        return ORR_OK;
    bool is_part_file = part_file_name_parse(final, &name);
    if (claim->shard_count == 1
            ? is_part_file || is_output(final) || is_trunk_file(final) || folder_is_marker(final) ||
                  strcmp(final, GROWING_NAME) == 0
            : is_part_file && name.kind == FILE_PART && name.shard == claim->shard)
        unlink(path);
    return ORR_OK;
}

static orr_status remove_temporaries(const char *folder, FolderClaim claim, Error *error)
{
    TRY(list_files(folder, ".", remove_temporary, &claim, error));
    TRY(list_files(folder, PARTS_NAME, remove_temporary, &claim, error));
    return list_files(folder, PRIVATE_NAME, remove_temporary, &claim, error);
}

static orr_status remove_file(const char *path, Error *error)
{
    return unlink(path) == 0 || errno == ENOENT ? ORR_OK
                                                : error_system(error, "cannot remove '%s'", path);
}

static orr_status remove_part_file(void *context, const char *text, const char *path, Error *error)
{
    (void)context;
    PartFileName name;
    return part_file_name_parse(text, &name) ? remove_file(path, error) : ORR_OK;
}

static orr_status remove_private(void *context, const char *text, const char *path, Error *error)
{
    (void)context;
    PartFileName name;
    bool ours = folder_is_marker(text) || receipt_name_parse(text, &name) ||
                is_activity_file(text) || is_trunk_file(text) || strcmp(text, GROWING_NAME) == 0;
    return ours ? remove_file(path, error) : ORR_OK;
}

static orr_status remove_unfinished(const char *folder, Error *error)
{
    TRY(remove_temporaries(folder, (FolderClaim){.shard_count = 1}, error));
    TRY(list_files(folder, PARTS_NAME, remove_part_file, NULL, error));
    return list_files(folder, PRIVATE_NAME, remove_private, NULL, error);
}

static orr_status remove_outputs(const char *folder, const FolderContents *contents, Error *error)
{
    for (size_t i = 0; i < LENGTH_OF(OUTPUT_NAMES); i++) {
        Path path;
        TRY(path_format(&path, error, "%s/%s", folder, OUTPUT_NAMES[i]));
        if (output_is_written(contents->optional, OUTPUT_NAMES[i]))
            TRY(remove_file(path.text, error));
    }
    return ORR_OK;
}

/* The outputs are safe by now, so what cannot be removed is only left for the next command. */
void folder_clean_up(Folder *folder)
{
    const char *path = folder->path.text;
    Error ignored;
    remove_unfinished(path, &ignored);
    remove_inner(path, PARTS_NAME, rmdir);
    remove_inner(path, LOCK_NAME, unlink);
    folder_close(folder); /* over NFS, a removed file stays in its folder while it is open */
    remove_inner(path, PRIVATE_NAME, rmdir);
}

static orr_status copy_output(const Folder *folder, const char *from, const char *name,
                              Error *error)
{
    Path source, target;
    TRY(path_format(&source, error, "%s/%s", from, name));
    TRY(path_format(&target, error, "%s/%s", folder->path.text, name));
    return sealed_copy(source.text, target.text, error);
}

orr_status folder_copy_outputs(Folder *folder, const char *from, const Experiment *experiment,
                               Error *error)
{
    for (size_t i = LENGTH_OF(OUTPUT_NAMES); i-- > 0;)
        if (folder_has_file(from, OUTPUT_NAMES[i]) &&
            output_is_written(optional_outputs(experiment), OUTPUT_NAMES[i]))
            TRY(copy_output(folder, from, OUTPUT_NAMES[i], error));
    folder_clean_up(folder);
    return ORR_OK;
}

static orr_status write_marker(const char *folder, const char *name, const Experiment *experiment,
                               Error *error)
{
    Path path;
    TRY(path_format(&path, error, "%s/" PRIVATE_NAME "/%s", folder, name));
    TableFile file = {0};
    orr_status status = table_file_open(&file, path.text, error);
    if (status == ORR_OK) {
        metadata_write_inputs(&file, experiment, format_version_of(experiment));
        status = table_file_close(&file, error);
    }
    if (status == ORR_OK)
        status = sealed_commit(&file.writer.sealed, error);
    table_file_free(&file);
    return status;
}

/* A folder that cannot be written is better found before the work than after it. */
static orr_status make_writable(const char *folder, Error *error)
{
    Path parts;
    TRY(path_format(&parts, error, "%s/" PARTS_NAME "/", folder));
    TRY(path_make_folders(parts.text, error));
    if (access(folder, W_OK) != 0)
        return error_system(error, "cannot write to '%s'", folder);
    if (access(parts.text, W_OK) != 0)
        return error_system(error, "cannot write to '%s'", parts.text);
    return ORR_OK;
}

/* The merge will replace every output but those that the new experiment does not have. */
static orr_status keep_old_outputs(const char *folder, const Experiment *experiment,
                                   const FolderContents *contents, Error *error)
{
    Path path;
    TRY(path_format(&path, error, "%s/" PRIVATE_NAME "/" GROWING_NAME, folder));
    TRY(sealed_save(path.text, "", 0, error));
    for (size_t i = 0; i < LENGTH_OF(OUTPUT_NAMES); i++)
        if (output_is_written(contents->optional, OUTPUT_NAMES[i]) &&
            !output_is_written(optional_outputs(experiment), OUTPUT_NAMES[i]))
            remove_inner(folder, OUTPUT_NAMES[i], unlink);
    return ORR_OK;
}

static orr_status begin_growing(Folder *folder, const Experiment *experiment,
                                const FolderContents *contents, Error *error)
{
    const char *path = folder->path.text;
    TRY(lock_claim(folder, true, error));
    TRY(make_writable(path, error));
    TRY(remove_temporaries(path, (FolderClaim){.shard_count = 1}, error));
    TRY(contents->has_old_log ? keep_old_outputs(path, experiment, contents, error)
                              : remove_outputs(path, contents, error));
    folder->taking_over = contents->other_build;
    return contents->has_marker ? ORR_OK
                                : write_marker(path, contents->marker.text, experiment, error);
}

typedef struct Takeover {
    const char *folder;
    const Experiment *experiment;
} Takeover;

static orr_status remove_old_part(void *context, const char *text, const char *path, Error *error)
{
    (void)error;
    const Takeover *takeover = context;
    PartFileName name;
    if (part_file_name_parse(text, &name) &&
        part_file_is_foreign(path, part_file_key(takeover->experiment)))
        part_file_remove(takeover->folder, name);
    return ORR_OK;
}

/* These files go by the numbers of the old experiment's tasks. */
static orr_status remove_task_file(void *context, const char *text, const char *path, Error *error)
{
    (void)context;
    return is_activity_file(text) || is_trunk_file(text) ? remove_file(path, error) : ORR_OK;
}

static orr_status remove_old_marker(void *context, const char *text, const char *path, Error *error)
{
    const Takeover *takeover = context;
    bool is_old = folder_is_marker(text) && !folder_is_marker_of(text, takeover->experiment);
    return is_old ? remove_file(path, error) : ORR_OK;
}

/* The old marker goes last, so that after a kill the next command takes over again. */
orr_status folder_end_takeover(Folder *folder, const Experiment *experiment, Error *error)
{
    assert(folder->taking_over);
    Takeover takeover = {folder->path.text, experiment};
    TRY(list_files(takeover.folder, PARTS_NAME, remove_old_part, &takeover, error));
    TRY(list_files(takeover.folder, PRIVATE_NAME, remove_task_file, NULL, error));
    TRY(list_files(takeover.folder, PRIVATE_NAME, remove_old_marker, &takeover, error));
    folder->taking_over = false;
    lock_end_setup(folder);
    return ORR_OK;
}

static orr_status set_up(Folder *folder, const Experiment *experiment, Error *error)
{
    const char *path = folder->path.text;
    FolderContents contents;
    TRY(check_contents(folder, experiment, &contents, error));
    if (begins_growing(folder->claim, &contents))
        return begin_growing(folder, experiment, &contents, error);
    bool replace = contents.other || contents.other_build || contents.has_canonical;
    TRY(lock_claim(folder, replace, error));
    if (folder->finished) {
        folder_clean_up(folder);
        return ORR_OK;
    }
    if (replace) {
        TRY(remove_outputs(path, &contents, error));
        TRY(remove_unfinished(path, error));
    }
    TRY(make_writable(path, error));
    TRY(remove_temporaries(path, folder->claim, error));
    return contents.has_marker && !replace
               ? ORR_OK
               : write_marker(path, contents.marker.text, experiment, error);
}

RunRange folder_claimed_runs(FolderClaim claim, const Experiment *experiment)
{
    return claim.runs ? *claim.runs : experiment_shard(experiment, claim.shard, claim.shard_count);
}

orr_status folder_open(Folder *folder, const char *path, const Experiment *experiment,
                       FolderClaim claim, Error *error)
{
    assert(claim.shard < claim.shard_count);
    claim.force &= !claim.grows;
    *folder = (Folder){.claim = claim, .lock = -1};
    TRY(path_format(&folder->path, error, "%s", path));
    struct stat info;
    if (!*path || (stat(path, &info) == 0 && !S_ISDIR(info.st_mode)))
        return error_set(error, ORR_BAD_INPUT, "'%s' is not a folder", path);
    /* A first look without the lock leaves a finished or a refused folder untouched. */
    FolderContents contents;
    TRY(check_contents(folder, experiment, &contents, error));
    if (folder->finished && !folder_has_file(path, PRIVATE_NAME))
        return ORR_OK;
    orr_status status = lock_begin_setup(folder, error);
    if (status == ORR_OK)
        status = set_up(folder, experiment, error);
    if (status != ORR_OK)
        folder_close(folder);
    else if (!folder->taking_over)
        lock_end_setup(folder);
    return folder->finished ? ORR_OK : status;
}
