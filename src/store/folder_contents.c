/* Three files can say which experiment a folder belongs to: the canonical log, the manifest and,
 * while the folder is unfinished, a marker. The marker is a hidden file that holds the inputs and
 * has the experiment's identity in its name. If a copy of the folder lacks the marker, the parts'
 * trailers are used instead.
 *
 * A folder grows in place by getting the new experiment's marker and parts beside the old one's
 * outputs, which the merge then replaces. A hidden file tells that from a mix-up of two folders. */
#include "store/folder_contents.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "numeric/stream.h"
#include "store/format_version.h"
#include "store/parts/part_index.h"

#define MARKER_PREFIX "inputs-"

bool folder_inner_path(const char *folder, const char *name, Path *path)
{
    Error ignored;
    return path_format(path, &ignored, "%s/%s", folder, name) == ORR_OK;
}

bool folder_has_file(const char *folder, const char *name)
{
    Path path;
    struct stat info;
    return folder_inner_path(folder, name, &path) && lstat(path.text, &info) == 0;
}

bool folder_is_marker(const char *name)
{
    return starts_with(name, MARKER_PREFIX);
}

static MarkerName marker_name(const Experiment *experiment, Revision revision)
{
    char suffix[16] = "";
    if (revision > REVISION_1)
        snprintf(suffix, sizeof suffix, "-%d", (int)revision);
    MarkerName name;
    snprintf(name.text, sizeof name.text, MARKER_PREFIX "%s-%d-%d%s.h5",
             hash_to_hex(experiment->identity).text, FOLDER_FORMAT_VERSION, STREAM_VERSION, suffix);
    return name;
}

bool folder_is_marker_of(const char *name, const Experiment *experiment)
{
    return strcmp(name, marker_name(experiment, experiment->model->revision).text) == 0;
}

bool output_is_written(OptionalOutputs optional, const char *name)
{
    if (strcmp(name, METRICS_JSON_NAME) == 0 || strcmp(name, METRICS_CSV_NAME) == 0)
        return optional.metrics;
    return strcmp(name, COMPARISON_NAME) != 0 || optional.comparison;
}

OptionalOutputs optional_outputs(const Experiment *experiment)
{
    return (OptionalOutputs){experiment->metrics, experiment->compares};
}

static void note_owner(FolderContents *contents, const char *identity)
{
    contents->ours = true;
    contents->other |= strncmp(identity, contents->identity.text, sizeof(HashText) - 1) != 0;
}

static orr_status note_marker(void *context, const char *name, const char *path, Error *error)
{
    (void)path, (void)error;
    FolderContents *contents = context;
    if (!folder_is_marker(name))
        return ORR_OK;
    note_owner(contents, name + strlen(MARKER_PREFIX));
    if (strcmp(name, contents->marker.text) == 0)
        contents->has_marker = true;
    else
        contents->other_build = true;
    return ORR_OK;
}

static orr_status note_part_file(void *context, const char *text, const char *path, Error *error)
{
    (void)error;
    FolderContents *contents = context;
    PartFileName name;
    if (!contents->other && part_file_name_parse(text, &name))
        contents->other = part_file_is_foreign(path, contents->key);
    return ORR_OK;
}

orr_status folder_examine(const char *folder, const Experiment *experiment,
                          FolderContents *contents, Error *error)
{
    *contents = (FolderContents){.identity = hash_to_hex(experiment->identity),
                                 .key = part_file_key(experiment),
                                 .marker = marker_name(experiment, experiment->model->revision)};
    TRY(list_files(folder, PRIVATE_NAME, note_marker, contents, error));
    bool has_other_marker = contents->other;
    Path path;
    HashText identity;
    bool has_manifest = folder_inner_path(folder, MANIFEST_NAME, &path) &&
                        manifest_read(path.text, &identity, &contents->optional);
    if (has_manifest)
        note_owner(contents, identity.text);
    contents->has_canonical = folder_has_file(folder, CANONICAL_NAME);
    if (contents->has_canonical && folder_inner_path(folder, CANONICAL_NAME, &path) &&
        metadata_read_identity(path.text, &identity)) {
        note_owner(contents, identity.text);
        contents->partial = metadata_is_partial(path.text);
        contents->finished = !contents->other && !contents->partial;
        if (!has_manifest)
            contents->optional = (OptionalOutputs){true, true};
        contents->has_old_log = strcmp(identity.text, contents->identity.text) != 0;
    }
    /* The outputs in a growing folder are only waiting to be replaced. */
    if (contents->has_marker && contents->has_old_log && !has_other_marker &&
        folder_has_file(folder, PRIVATE_NAME "/" GROWING_NAME))
        contents->other = contents->has_canonical = contents->partial = false;
    return contents->ours ? ORR_OK
                          : list_files(folder, PARTS_NAME, note_part_file, contents, error);
}

static orr_status find_marker(void *file, const char *name, const char *path, Error *error)
{
    return folder_is_marker(name) ? path_format(file, error, "%s", path) : ORR_OK;
}

/* `marker` is the path of one of the folder's, or is empty. */
static bool is_finished(const char *folder, const Path *marker)
{
    Path log;
    HashText of_log, of_marker;
    bool growing = marker->text[0] && folder_has_file(folder, PRIVATE_NAME "/" GROWING_NAME) &&
                   folder_inner_path(folder, CANONICAL_NAME, &log) &&
                   metadata_read_identity(log.text, &of_log) &&
                   metadata_read_identity(marker->text, &of_marker) &&
                   strcmp(of_log.text, of_marker.text) != 0;
    return !growing && folder_has_file(folder, CANONICAL_NAME);
}

typedef struct KeySearch {
    uint64_t key;
    bool found;
} KeySearch;

static orr_status find_key(void *context, const char *text, const char *path, Error *error)
{
    (void)error;
    KeySearch *search = context;
    PartFileName name;
    if (!search->found && part_file_name_parse(text, &name))
        search->found = part_file_has_key(path, search->key);
    return ORR_OK;
}

bool folder_began_under(const char *path, const Experiment *experiment, Revision revision)
{
    Path marker = {0};
    Error ignored;
    list_files(path, PRIVATE_NAME, find_marker, &marker, &ignored);
    if (is_finished(path, &marker))
        return false;
    if (marker.text[0])
        return strcmp(strrchr(marker.text, '/') + 1, marker_name(experiment, revision).text) == 0;
    KeySearch search = {.key = part_file_key_under(experiment, revision)};
    list_files(path, PARTS_NAME, find_key, &search, &ignored);
    return search.found;
}

bool folder_is_study(const char *folder)
{
    return folder_has_file(folder, "study.json") && !folder_has_file(folder, CANONICAL_NAME) &&
           !folder_has_file(folder, PARTS_NAME);
}

orr_status folder_refuse_study(const char *folder, Error *error)
{
    if (!folder_is_study(folder))
        return ORR_OK;
    return error_set(error, ORR_BAD_INPUT,
                     "'%s' holds a study; name one of its rounds, such as '%s/round-001'", folder,
                     folder);
}

orr_status folder_find_inputs(const char *path, Path *file, bool *finished, Error *error)
{
    file->text[0] = '\0';
    if (access(path, F_OK) != 0)
        return error_set(error, ORR_BAD_INPUT, "there is no folder '%s'", path);
    /* The marker is looked for first. A writer seals the log before it removes the marker, so one
     * of them is found even if it finishes meanwhile. */
    TRY(list_files(path, PRIVATE_NAME, find_marker, file, error));
    *finished = is_finished(path, file);
    if (*finished)
        return path_format(file, error, "%s/" CANONICAL_NAME, path);
    if (!file->text[0] && folder_has_file(path, PARTS_NAME))
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' has " PARTS_NAME "/ but not the hidden " PRIVATE_NAME "/ that goes "
                         "with it. Copy that too, or run the sweep on this folder",
                         path);
    if (!file->text[0])
        TRY(folder_refuse_study(path, error));
    if (!file->text[0])
        return error_set(error, ORR_BAD_INPUT, "'%s' is not an output folder of Orrery's", path);
    return ORR_OK;
}
