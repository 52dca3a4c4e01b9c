/* Writes and reads a task's checkpoint. The state goes between the engine and the file a piece at a
 * time, so neither direction needs memory for a copy of it. */
#ifndef ORRERY_STORE_PARTS_CHECKPOINT_FILE_H
#define ORRERY_STORE_PARTS_CHECKPOINT_FILE_H

#include "store/parts/part_index.h"

/* A checkpoint that is whole and synced, but still has its temporary name. It may replace the
 * task's last one only when the blocks of log up to `log` are sealed. */
typedef struct CheckpointFile {
    H5Writer writer;
    LogMark log;
} CheckpointFile;

/* The task that a checkpoint is of. `block` has the rows of its log that follow the mark, or is
 * NULL for a state that is kept without its log. */
typedef struct TaskState {
    LogMark *log;
    LogBlock *block;
    Partition *partition;
} TaskState;

orr_status checkpoint_file_write(const Experiment *experiment, const char *folder, TaskState task,
                                 CheckpointFile **file, Error *error);
/* Removes the file, unless it has been committed. Accepts NULL. */
void checkpoint_file_free(CheckpointFile *file);

bool checkpoint_file_exists(const char *folder, uint64_t task);
/* Loads the checkpoint of the task that `task.log` names into a new partition. */
orr_status checkpoint_file_read(const Experiment *experiment, const char *folder, TaskState task,
                                Error *error);

/* The same for a state that waits for no log, and so takes its name at once. */
orr_status checkpoint_file_save_as(const Experiment *experiment, const char *path, TaskState task,
                                   Error *error);
orr_status checkpoint_file_load_from(const Experiment *experiment, const char *path, TaskState task,
                                     Error *error);

#endif
