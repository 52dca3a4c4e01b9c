#include "store/folder_lock.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A process holds SETUP_BYTE while it sets the folder up. The writers of N shards share byte N, so
 * that a writer with another shard count is noticed, and shard I holds SHARD_BYTES + I alone.
 * Writers that are about to exit share EXITING_BYTE. */
static const off_t SETUP_BYTE = 0, SHARD_BYTES = (off_t)1 << 33, EXITING_BYTE = (off_t)1 << 34;

/* A writer that has just been killed keeps its locks until its memory is freed, so a conflict is
 * retried. One that has announced its exit is given longer, because it may have checkpoints to
 * write, or be waiting for a dead rank. */
enum { RETRY_NANOSECONDS = 50000000, RETRIES = 6, RETRIES_IF_EXITING = 200 };

/* A length of 0 reaches to the end. */
static struct flock byte_range(short type, off_t start, off_t length)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

static void set_byte(int lock, int command, short type, off_t byte)
{
    struct flock range = byte_range(type, byte, 1);
    while (fcntl(lock, command, &range) != 0 && errno == EINTR)
        continue;
}

static bool held_by_another(int lock, off_t start, off_t length)
{
    struct flock range = byte_range(F_WRLCK, start, length);
    return fcntl(lock, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/* Waits until no other process is setting the folder up. */
static orr_status acquire_setup_byte(Folder *folder, Error *error)
{
    Path private, path;
    TRY(path_format(&private, error, "%s/" PRIVATE_NAME, folder->path.text));
    TRY(path_format(&path, error, "%s/" LOCK_NAME, folder->path.text));
    /* A writer that finishes removes the file, and a lock on that one would guard nothing. Over
     * NFS, such a file is stale. */
    for (struct stat info = {0}; info.st_nlink == 0;) {
        folder_close(folder);
        TRY(path_make_folders(private.text, error));
        folder->lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (folder->lock >= 0)
            set_byte(folder->lock, F_OFD_SETLKW, F_WRLCK, SETUP_BYTE);
        if (folder->lock < 0 || (fstat(folder->lock, &info) != 0 && errno != ESTALE))
            return error_system(error, "cannot write to '%s'", folder->path.text);
    }
    return ORR_OK;
}

static bool has_conflicting_writer(const Folder *folder, bool exclusive)
{
    int lock = folder->lock;
    off_t count = folder->claim.shard_count;
    return (count > 1 && held_by_another(lock, 1, count - 1)) ||
           held_by_another(lock, count + 1, SHARD_BYTES - count - 1) ||
           held_by_another(lock, SHARD_BYTES + folder->claim.shard, 1) ||
           (exclusive && held_by_another(lock, count, 1));
}

orr_status lock_begin_setup(Folder *folder, Error *error)
{
    TRY(acquire_setup_byte(folder, error));
    for (int retries = 0; has_conflicting_writer(folder, false); retries++) {
        if (retries >=
            (held_by_another(folder->lock, EXITING_BYTE, 1) ? RETRIES_IF_EXITING : RETRIES))
            break;
        lock_end_setup(folder);
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NANOSECONDS}, NULL);
        TRY(acquire_setup_byte(folder, error));
    }
    return ORR_OK;
}

void lock_end_setup(const Folder *folder)
{
    set_byte(folder->lock, F_OFD_SETLK, F_UNLCK, SETUP_BYTE);
}

orr_status lock_claim(const Folder *folder, bool exclusive, Error *error)
{
    assert(folder->lock >= 0);
    if (has_conflicting_writer(folder, exclusive))
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' is in use: another orrery is writing to it. Wait for that one, "
                         "stop it, or choose another folder with -o",
                         folder->path.text);
    set_byte(folder->lock, F_OFD_SETLK, F_RDLCK, folder->claim.shard_count);
    set_byte(folder->lock, F_OFD_SETLK, F_WRLCK, SHARD_BYTES + folder->claim.shard);
    return ORR_OK;
}

void folder_announce_exit(const Folder *folder)
{
    set_byte(folder->lock, F_OFD_SETLK, F_RDLCK, EXITING_BYTE);
}

void folder_close(Folder *folder)
{
    if (folder->lock > 0)
        close(folder->lock);
    folder->lock = -1;
}

bool folder_in_use(const char *path)
{
    Path file;
    Error ignored;
    if (path_format(&file, &ignored, "%s/" LOCK_NAME, path) != ORR_OK)
        return false;
    int lock = open(file.text, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return false;
    bool in_use = held_by_another(lock, SHARD_BYTES, 0);
    close(lock);
    return in_use;
}
