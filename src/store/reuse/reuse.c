#include "store/reuse/reuse.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/plural.h"
#include "store/folder_contents.h"
#include "store/hdf5/metadata.h"
#include "store/reuse/run_copier.h"

/* Goes through the sources at some paths. A folder that is growing holds more than one. */
typedef struct SourceWalk {
    RunKeys keys;
    RunRange wanted;
    const char *output; /* the folder being written, whose own marker is passed over; or NULL */
    orr_status (*visit)(void *context, ReuseSource *source, Error *error); /* or NULL */
    void *context;
    WarningSink warnings;
    bool stopped;

    /* Of the path being walked. */
    const char *path;
    bool matched;
    Error obstacle;     /* empty until a source has had one */
    uint64_t unmatched; /* the most of any source */
} SourceWalk;

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return strcmp(first, second) == 0 || (stat(first, &a) == 0 && stat(second, &b) == 0 &&
                                          a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static bool is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool is_output(const char *path, const char *folder)
{
    Path canonical;
    Error ignored;
    return is_same_file(path, folder) ||
           (path_format(&canonical, &ignored, "%s/" CANONICAL_NAME, folder) == ORR_OK &&
            is_same_file(path, canonical.text));
}

static orr_status check_path(const char *path, Error *error)
{
    Path file;
    bool finished;
    HashText identity;
    if (is_folder(path) || access(path, F_OK) != 0)
        return folder_find_inputs(path, &file, &finished, error);
    if (!metadata_read_identity(path, &identity))
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' is neither an output folder nor a " CANONICAL_NAME, path);
    return ORR_OK;
}

/* The output folder need not exist yet, so that one command serves from the first sweep on. */
static orr_status check_paths(ReusePaths paths, const char *folder, bool *in_place, Error *error)
{
    *in_place = false;
    for (size_t i = 0; i < paths.count; i++) {
        bool is_own = is_output(paths.items[i], folder);
        orr_status status = is_own ? ORR_OK : check_path(paths.items[i], error);
        if (status != ORR_OK)
            return error_set(error, status, "--reuse: %s", error->text);
        *in_place |= is_own;
    }
    return ORR_OK;
}

static orr_status walk_source(SourceWalk *walk, const char *file, const char *parts_folder,
                              Error *error)
{
    if (walk->stopped)
        return ORR_OK;
    ReuseSource source;
    orr_status status =
        reuse_source_open(&source, file, parts_folder, &walk->keys, walk->wanted, error);
    if (status == ORR_OK && source.obstacle)
        error_format(&walk->obstacle, "%s", source.obstacle);
    if (status == ORR_OK && !source.obstacle) {
        walk->matched = true;
        status = walk->visit ? walk->visit(walk->context, &source, error) : ORR_OK;
    }
    if (source.unmatched > walk->unmatched)
        walk->unmatched = source.unmatched;
    reuse_source_free(&source);
    /* A live writer takes its marker away as it finishes. */
    bool vanished = status == ORR_BAD_INPUT && access(file, F_OK) != 0;
    if (status != ORR_DAMAGED && !vanished)
        return status;
    walk->obstacle = *error;
    return ORR_OK;
}

static orr_status walk_marker(void *context, const char *name, const char *file, Error *error)
{
    SourceWalk *walk = context;
    bool is_own = walk->output && is_same_file(walk->path, walk->output) &&
                  folder_is_marker_of(name, walk->keys.experiment);
    return folder_is_marker(name) && !is_own ? walk_source(walk, file, walk->path, error) : ORR_OK;
}

/* The markers come first. A writer seals the log before it removes the parts, so a sweep that
 * finishes meanwhile is still found. */
static orr_status walk_path(SourceWalk *walk, const char *path, Error *error)
{
    walk->path = walk->output && is_output(path, walk->output) ? walk->output : path;
    walk->matched = false;
    walk->unmatched = 0;
    walk->obstacle.text[0] = '\0';
    Path log;
    TRY(path_format(&log, error, "%s%s", walk->path,
                    is_folder(walk->path) ? "/" CANONICAL_NAME : ""));
    TRY(list_files(walk->path, PRIVATE_NAME, walk_marker, walk, error));
    return access(log.text, F_OK) == 0 ? walk_source(walk, log.text, NULL, error) : ORR_OK;
}

/* A shard may well have no run in common with a source, so only a whole job warns of that. */
static void warn_if_useless(const SourceWalk *walk)
{
    bool whole = walk->wanted.end - walk->wanted.first == walk->keys.experiment->run_count;
    if (walk->matched || !walk->obstacle.text[0] || !whole || !walk->warnings.warn)
        return;
    Error warning;
    error_format(&warning, "no run of '%s' can be reused: %s", walk->path, walk->obstacle.text);
    walk->warnings.warn(walk->warnings.context, warning.text);
}

static orr_status walk_paths(SourceWalk *walk, const Experiment *experiment, ReusePaths paths,
                             Error *error)
{
    orr_status status = run_keys_init(&walk->keys, experiment, error);
    for (size_t i = 0; status == ORR_OK && i < paths.count; i++) {
        status = walk_path(walk, paths.items[i], error);
        if (status == ORR_OK)
            warn_if_useless(walk);
    }
    run_keys_free(&walk->keys);
    return status;
}

typedef ARRAY(uint64_t) RunList;

static orr_status list_matches(void *context, ReuseSource *source, Error *error)
{
    RunList *runs = context;
    for (size_t i = 0; i < source->matches.count; i++)
        if (!array_push(runs, source->matches.items[i].run))
            return error_no_memory(error);
    return ORR_OK;
}

static int compare_runs(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

orr_status reuse_count(const Experiment *experiment, ReusePaths paths, const char *folder,
                       uint64_t *count, Error *obstacle, Error *error)
{
    bool in_place;
    TRY(check_paths(paths, folder, &in_place, error));
    RunList runs = {0};
    SourceWalk walk = {
        .wanted = {0, experiment->run_count}, .visit = list_matches, .context = &runs};
    orr_status status = walk_paths(&walk, experiment, paths, error);
    if (runs.count > 0)
        qsort(runs.items, runs.count, sizeof *runs.items, compare_runs);
    *count = 0;
    for (size_t i = 0; i < runs.count; i++)
        *count += i == 0 || runs.items[i] != runs.items[i - 1];
    error_format(obstacle, "%s",
                 walk.obstacle.text[0] ? walk.obstacle.text : "it holds no run that can be read");
    array_free(&runs);
    return status;
}

static void advise(const Experiment *experiment, const char *folder, Error *refusal)
{
    uint64_t count;
    Error obstacle, ignored;
    if (!experiment->job || reuse_count(experiment, (ReusePaths){&folder, 1}, folder, &count,
                                        &obstacle, &ignored) != ORR_OK)
        return;
    if (count == 0)
        error_format(refusal, "%s. --reuse would keep none of its runs: %s", refusal->text,
                     obstacle.text);
    else
        error_format(refusal,
                     "%s. `--reuse %s` would keep %" PRIu64 " of this job's %s%" PRIu64 " run%s",
                     refusal->text, folder, count, experiment->adaptive ? "up to " : "",
                     experiment->run_count, plural(experiment->run_count));
}

/* Growing in place drops the old runs that the experiment lacks. That is asked about only once,
 * before the folder has the experiment's marker, so that resuming needs no --force. */
static orr_status refuse_loss(const Experiment *experiment, const char *folder, Error *error)
{
    FolderContents contents;
    TRY(folder_examine(folder, experiment, &contents, error));
    if (!folder_can_grow(&contents) || contents.has_marker)
        return ORR_OK;
    SourceWalk walk = {.wanted = {0, experiment->run_count}, .output = folder};
    TRY(walk_paths(&walk, experiment, (ReusePaths){&folder, 1}, error));
    if (walk.unmatched == 0)
        return ORR_OK;
    if (folder_in_use(folder))
        return error_set(error, ORR_BAD_INPUT, "'%s' is in use by another experiment", folder);
    Error loss;
    if (walk.unmatched == UNCOUNTED)
        error_format(&loss, "its runs, since %s", walk.obstacle.text);
    else
        error_format(&loss, "%" PRIu64 " of its finished runs, which this job does not have",
                     walk.unmatched);
    return error_set(error, ORR_BAD_INPUT,
                     "growing '%s' in place would lose %s. Choose another folder with -o, or give "
                     "them up with --force",
                     folder, loss.text);
}

orr_status reuse_open_folder(Folder *folder, const char *path, const Experiment *experiment,
                             FolderClaim claim, const ReusePaths *paths, Error *error)
{
    if (paths)
        TRY(check_paths(*paths, path, &claim.grows, error));
    if (claim.grows && !claim.force)
        TRY(refuse_loss(experiment, path, error));
    orr_status status = folder_open(folder, path, experiment, claim, error);
    if (status != ORR_OK && folder->holds_another && paths && !claim.grows)
        advise(experiment, path, error);
    return status;
}

typedef struct Copying {
    const Experiment *experiment;
    const char *folder;
    const ReuseRequest *request;
    ReuseReport *report;
    SourceWalk walk;
} Copying;

static orr_status copy_source(void *context, ReuseSource *source, Error *error)
{
    Copying *copying = context;
    TRY(copy_matches(copying->experiment, copying->folder, source, copying->request,
                     copying->report, error));
    copying->walk.stopped = copying->report->stopped;
    return ORR_OK;
}

/* A takeover removes the old parts, so it copies for every shard, and not for its own alone. */
orr_status reuse_copy(const Experiment *experiment, Folder *folder, const ReuseRequest *request,
                      ReuseReport *report, Error *error)
{
    *report = (ReuseReport){0};
    Copying copying = {.experiment = experiment,
                       .folder = folder->path.text,
                       .request = request,
                       .report = report};
    copying.walk =
        (SourceWalk){.wanted = folder->taking_over ? (RunRange){0, experiment->run_count}
                                                   : folder_claimed_runs(folder->claim, experiment),
                     .output = folder->path.text,
                     .visit = copy_source,
                     .context = &copying,
                     .warnings = request->warnings};
    TRY(walk_paths(&copying.walk, experiment, request->paths, error));
    return folder->taking_over && !report->stopped ? folder_end_takeover(folder, experiment, error)
                                                   : ORR_OK;
}
