/* An experiment's output folder: which experiment it belongs to, who may write to it, and whether
 * it is finished.
 *
 * The store's folders follow the data. Workers write parts/, merge/ turns those into the canonical
 * log, and read/ reads that log; hdf5/ wraps the library for them.
 *
 * The store starts no threads. Its functions that are marked "Calls HDF5" must run one at a time in
 * a process; any other may run on any thread, on objects of that thread's own. */
#ifndef ORRERY_STORE_FOLDER_H
#define ORRERY_STORE_FOLDER_H

#include "job/experiment.h"
#include "store/file_names.h"

/* The share of the experiment that a writer asks to work on. A merge needs the whole, which is
 * shard 0 of 1. */
typedef struct FolderClaim {
    uint32_t shard, shard_count;
    bool force;           /* remove our files first, if they are finished or another experiment's */
    const RunRange *runs; /* NULL for the shard's equal share */
    const char *partial_from; /* for a partial merge, the folder that has the parts; else NULL */
    /* The folder may be another experiment's, whose runs are to be reused. Its canonical log then
     * stays until the new one replaces it. This overrides `force`. */
    bool grows;
} FolderClaim;

static inline const char *folder_of_parts(FolderClaim claim, const char *claimed)
{
    return claim.partial_from ? claim.partial_from : claimed;
}

RunRange folder_claimed_runs(FolderClaim claim, const Experiment *experiment);

/* One process of a job holds the Folder, and the others know only its path. */
typedef struct Folder {
    Path path;
    FolderClaim claim;
    int lock;
    bool finished;      /* it holds this experiment's canonical log; there is nothing to do */
    bool holds_another; /* it was refused, and is another experiment's */
    /* It still holds another experiment's parts. Other writers wait until the takeover ends. */
    bool taking_over;
} Folder;

/* Makes or reopens the folder, locks it, and removes what dead writers left half-written. It is
 * ORR_BAD_INPUT if the folder is another experiment's, or a live writer's claim overlaps. Calls
 * HDF5. */
orr_status folder_open(Folder *folder, const char *path, const Experiment *experiment,
                       FolderClaim claim, Error *error);
void folder_close(Folder *folder);
/* Removes the other experiment's parts, once all that is wanted of them has been copied. */
orr_status folder_end_takeover(Folder *folder, const Experiment *experiment, Error *error);
/* Announces that this writer is about to exit, so that the next one waits for it instead of being
 * refused. */
void folder_announce_exit(const Folder *folder);

/* Removes every file of Orrery's that is not an output, and releases the lock. Call it once the
 * canonical log is sealed. */
void folder_clean_up(Folder *folder);

/* Copies a finished folder's outputs into one that has been opened for them, and cleans that up. */
orr_status folder_copy_outputs(Folder *folder, const char *from, const Experiment *experiment,
                               Error *error);

/* Finds the file that holds the root attributes and /inputs (see docs/reference/format.md), for
 * commands that are given only a folder. In a finished folder, that is the canonical log. */
orr_status folder_find_inputs(const char *path, Path *file, bool *finished, Error *error);
/* Whether a name in the private folder is that of such a file; and that of this experiment's. */
bool folder_is_marker(const char *name);
bool folder_is_marker_of(const char *name, const Experiment *experiment);
/* Whether the folder is unfinished, and holds work that this experiment did under `revision`. */
bool folder_began_under(const char *path, const Experiment *experiment, Revision revision);
/* Whether some live process is writing to it. */
bool folder_in_use(const char *path);

#endif
