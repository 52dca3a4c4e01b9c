/* The state at the end of a trunk, from which its branches start. Any branch can execute its trunk
 * again, so these files, and the locks that say who is making one, only save time: no result
 * depends on them. A trunk goes by the task of its first branch. */
#ifndef ORRERY_STORE_PARTS_TRUNK_FILE_H
#define ORRERY_STORE_PARTS_TRUNK_FILE_H

#include "job/experiment.h"

typedef enum TrunkFileState {
    TRUNK_FILE_ABSENT,
    TRUNK_FILE_SAVED,
    TRUNK_FILE_FORGONE /* there will be none, so no branch should wait for one */
} TrunkFileState;

bool is_trunk_file(const char *name);
TrunkFileState trunk_file_state(const char *folder, uint64_t task);

orr_status trunk_file_write(const Experiment *experiment, const char *folder, uint64_t task,
                            Partition *partition, Error *error);
void trunk_file_forgo(const char *folder, uint64_t task);
/* Loads the state into a new partition. A damaged file is removed. */
orr_status trunk_file_read(const Experiment *experiment, const char *folder, uint64_t task,
                           Partition *partition, Error *error);

/* Returns false if another thread or process holds the trunk's lock. Otherwise `lock` is a
 * descriptor, whose closing releases it; or -1 where the file system has no locks. */
bool trunk_file_try_lock(const char *folder, uint64_t task, int *lock);

#endif
