/* An experiment's output folder: whose it is, who may write to it, and whether it is finished.
 *
 * The store starts no threads. Its functions that are marked "Calls HDF5" must run one at a time
 * in a process; any other may run on any thread, on objects of that thread's own. */
#ifndef ORRERY_STORE_FOLDER_H
#define ORRERY_STORE_FOLDER_H

#include "job/experiment.h"
#include "store/file_names.h"

/* What a writer asks for. The whole, which a merge needs, is shard 0 of 1. */
typedef struct FolderClaim {
    uint32_t shard, shard_count;
    bool force; /* remove our files first, if they are finished or another experiment's */
} FolderClaim;

/* One process of a job holds this, and the others know only the path. */
typedef struct Folder {
    Path path;
    FolderClaim claim;
    int lock;
    bool finished; /* it holds this experiment's canonical log; there is nothing to do */
} Folder;

/* Makes or reopens the folder, locks it, and clears away what dead writers left half-written.
 * Another experiment's folder and a live writer are ORR_BAD_INPUT. Calls HDF5. */
orr_status folder_open(Folder *folder, const char *path, const Experiment *experiment,
                       FolderClaim claim, Error *error);
void folder_close(Folder *folder);
/* Says that this writer is about to go, so that the next waits for it instead of being refused. */
void folder_announce_exit(const Folder *folder);

/* Once the canonical log is sealed: removes all of ours that is not output, and gives up the lock.
 */
void folder_clean_up(Folder *folder);

/* For commands that are given only a folder: the file in it that holds the root attributes and
 * /inputs (see docs/format.md), which is the canonical log once it is finished. */
orr_status folder_find_inputs(const char *path, Path *file, bool *finished, Error *error);
/* Whether some live process is writing to it. */
bool folder_in_use(const char *path);

#endif
