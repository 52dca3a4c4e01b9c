/* Atomic writing of files, and a few functions on paths. A sealed file gets its final name only
 * when it is whole: it is written under a unique temporary name in the same folder, synced and
 * renamed. Then the folder is synced, so that the name survives a crash too. */
#ifndef ORRERY_BASE_SEALED_H
#define ORRERY_BASE_SEALED_H

#include <limits.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct Path {
    char text[PATH_MAX];
} Path;

/* Refuses a path that is too long. */
orr_status path_format(Path *path, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);
/* Makes a folder and any above it that are missing. */
orr_status path_make_folders(const char *path, Error *error);
/* Appends a file's bytes. */
orr_status path_read(const char *path, Buffer *bytes, Error *error);

/* A zeroed SealedFile is closed. A library may write to `temporary` by name. */
typedef struct SealedFile {
    Path path, temporary;
    int descriptor;
    bool open;
    bool in_place;       /* it has no temporary name */
    size_t recent_bytes; /* that sealed_write_behind has yet to send to the disk */
    bool is_uncached;    /* it has sent some */
} SealedFile;

typedef orr_status SealedOpener(SealedFile *file, const char *path, Error *error);

SealedOpener sealed_open;
/* For a path that the user chose. A link, a pipe or a device is written through, not replaced. */
SealedOpener sealed_open_chosen;
/* Refuses a chosen path that cannot be written, before the work that it is to hold is done. */
orr_status sealed_check_chosen(const char *path, Error *error);

orr_status sealed_write(SealedFile *file, const void *bytes, size_t size, Error *error);
/* For a large file: call it after each write of `size` bytes, through any descriptor. The file then
 * goes to the disk as it grows, and does not stay in the page cache. */
orr_status sealed_write_behind(SealedFile *file, size_t size, Error *error);
/* Syncs the file and gives it its final name, replacing any file of that name. It is closed even on
 * failure. */
orr_status sealed_commit(SealedFile *file, Error *error);
/* Removes the temporary file, unless it has been committed. */
void sealed_discard(SealedFile *file);

/* Opens, writes and commits a file in one call. */
orr_status sealed_save(const char *path, const void *bytes, size_t size, Error *error);

/* Saves a copy of the file at `from`. */
orr_status sealed_copy(const char *from, const char *path, Error *error);

/* If `name` is that of a temporary file, gives the final name that it was meant for. */
bool sealed_final_name(const char *name, char final[static NAME_MAX + 1]);

#endif
