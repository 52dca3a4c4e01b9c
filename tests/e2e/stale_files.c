/* For LD_PRELOAD: NFS, while another node replaces files. Reads fail with ESTALE if the file's path
 * contains STALE. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    const char *part = getenv("STALE");
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (part && readlink(link, path, sizeof path - 1) > 0 && strstr(path, part)) {
        errno = ESTALE;
        return -1;
    }
    return ((__typeof__(&pread))dlsym(RTLD_NEXT, "pread"))(fd, buf, nbytes, offset);
}
