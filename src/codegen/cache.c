/* A file holds a hash, and then the library that it is of. */
#include "codegen/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/sealed.h"

static bool find_parent(Path *parent, Error *error)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && *caches == '/')
        return path_format(parent, error, "%s", caches) == ORR_OK;
    return home && *home == '/' && path_format(parent, error, "%s/.cache", home) == ORR_OK;
}

static bool is_private(const char *folder)
{
    struct stat about;
    return stat(folder, &about) == 0 && about.st_uid == geteuid() &&
           !(about.st_mode & (S_IWGRP | S_IWOTH));
}

static bool find_file(uint64_t key, bool make_folder, Path *file)
{
    Error error;
    Path parent, folder;
    if (!find_parent(&parent, &error) ||
        path_format(&folder, &error, "%s/orrery", parent.text) != ORR_OK)
        return false;
    if (make_folder && path_make_folders(parent.text, &error) == ORR_OK)
        mkdir(folder.text, 0700);
    return is_private(folder.text) &&
           path_format(file, &error, "%s/%016" PRIx64 ".model", folder.text, key) == ORR_OK;
}

bool cache_get(uint64_t key, Buffer *library)
{
    Error error;
    Path file;
    Buffer stored = {0};
    bool found = find_file(key, false, &file) && path_read(file.text, &stored, &error) == ORR_OK;
    Reader reader = {.next = stored.bytes, .left = stored.size};
    uint64_t hash = reader_u64(&reader);
    found = found && !reader.failed && hash == hash_bytes(key, reader.next, reader.left);
    if (found)
        buffer_put(library, reader.next, reader.left);
    buffer_free(&stored);
    return found;
}

void cache_put(uint64_t key, const char *library, size_t size)
{
    Error error;
    Path file;
    Buffer stored = {0};
    buffer_put_u64(&stored, hash_bytes(key, library, size));
    buffer_put(&stored, library, size);
    if (!stored.failed && find_file(key, true, &file))
        sealed_save(file.text, stored.bytes, stored.size, &error);
    buffer_free(&stored);
}
