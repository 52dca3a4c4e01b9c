#include "store/parts/trunk_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "store/parts/checkpoint_file.h"

#define TRUNK_PREFIX "trunk-"

bool is_trunk_file(const char *name)
{
    return starts_with(name, TRUNK_PREFIX);
}

static orr_status trunk_path(const char *folder, uint64_t task, Path *path, Error *error)
{
    return path_format(path, error, "%s/" PRIVATE_NAME "/" TRUNK_PREFIX "%" PRIu64 ".h5", folder,
                       task);
}

TrunkFileState trunk_file_state(const char *folder, uint64_t task)
{
    Path path;
    Error ignored;
    struct stat info;
    if (trunk_path(folder, task, &path, &ignored) != ORR_OK || stat(path.text, &info) != 0)
        return TRUNK_FILE_ABSENT;
    return info.st_size > 0 ? TRUNK_FILE_SAVED : TRUNK_FILE_FORGONE;
}

orr_status trunk_file_write(const Experiment *experiment, const char *folder, uint64_t task,
                            Partition *partition, Error *error)
{
    Path path;
    TRY(trunk_path(folder, task, &path, error));
    return checkpoint_file_save_as(experiment, path.text,
                                   (TaskState){&(LogMark){.task = task}, NULL, partition}, error);
}

void trunk_file_forgo(const char *folder, uint64_t task)
{
    Path path;
    Error ignored;
    if (trunk_path(folder, task, &path, &ignored) != ORR_OK)
        return;
    int file = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0)
        close(file);
}

orr_status trunk_file_read(const Experiment *experiment, const char *folder, uint64_t task,
                           Partition *partition, Error *error)
{
    Path path;
    TRY(trunk_path(folder, task, &path, error));
    orr_status status = checkpoint_file_load_from(
        experiment, path.text, (TaskState){&(LogMark){.task = task}, NULL, partition}, error);
    if (status == ORR_DAMAGED)
        unlink(path.text);
    return status;
}

bool trunk_file_try_lock(const char *folder, uint64_t task, int *lock)
{
    Path path;
    Error ignored;
    *lock = -1;
    if (path_format(&path, &ignored, "%s/" PRIVATE_NAME "/" TRUNK_PREFIX "locks", folder) != ORR_OK)
        return true;
    int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return true;
    struct flock byte = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)task, .l_len = 1};
    if (fcntl(file, F_OFD_SETLK, &byte) == 0) {
        *lock = file;
        return true;
    }
    bool is_held = errno == EAGAIN || errno == EACCES;
    close(file);
    return !is_held;
}
