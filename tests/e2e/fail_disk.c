/* For LD_PRELOAD: a disk that fills up, or a process that dies at a chosen step.
 *
 * FULL_FOR names part of a path. Once FULL_AFTER bytes have gone to such files, writes to them
 * fail; with FULL_AT_SYNC only the sync does, as over NFS. With FULL_BEHIND only sync_file_range
 * does, since Linux reports a lost write just once. KILL_AT counts renames and removals. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static atomic_size_t written, steps;

static size_t setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 10) : 0;
}

typedef enum Call { WRITE, SYNC, WRITE_BEHIND } Call;

static bool is_full(int descriptor, size_t size, Call call)
{
    const char *part = getenv("FULL_FOR");
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (!part || readlink(link, path, sizeof path - 1) < 0 || !strstr(path, part))
        return false;
    size_t total = atomic_fetch_add(&written, size) + size;
    if (total <= setting("FULL_AFTER") || (setting("FULL_AT_SYNC") && call != SYNC) ||
        (setting("FULL_BEHIND") && call != WRITE_BEHIND))
        return false;
    errno = ENOSPC;
    return true;
}

ssize_t write(int fd, const void *buf, size_t n)
{
    return is_full(fd, n, WRITE) ? -1 : REAL(write)(fd, buf, n);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return is_full(fd, n, WRITE) ? -1 : REAL(pwrite)(fd, buf, n, offset);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return pwrite(fd, buf, n, offset);
}

int fsync(int fd)
{
    return is_full(fd, 0, SYNC) ? -1 : REAL(fsync)(fd);
}

int sync_file_range(int fd, off64_t offset, off64_t count, unsigned flags)
{
    return is_full(fd, 0, WRITE_BEHIND) ? -1 : REAL(sync_file_range)(fd, offset, count, flags);
}

static void step(void)
{
    if (atomic_fetch_add(&steps, 1) + 1 == setting("KILL_AT"))
        raise(SIGKILL);
}

int rename(const char *old, const char *new)
{
    step();
    return REAL(rename)(old, new);
}

int unlink(const char *name)
{
    step();
    return REAL(unlink)(name);
}
