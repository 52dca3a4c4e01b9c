/* A file holds a hash, and then the library that it is of. */
#include "codegen/cache.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/sealed.h"

#define SUFFIX ".model"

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

static bool find_folder(bool make, Path *folder)
{
    Error error;
    Path parent;
    if (!find_parent(&parent, &error) ||
        path_format(folder, &error, "%s/orrery", parent.text) != ORR_OK)
        return false;
    if (make && path_make_folders(parent.text, &error) == ORR_OK)
        mkdir(folder->text, 0700);
    return is_private(folder->text);
}

static bool find_file(CacheKey key, bool make_folder, Path *file)
{
    Error error;
    Path folder;
    return find_folder(make_folder, &folder) &&
           path_format(file, &error, "%s/%016" PRIx64 "-%016" PRIx64 SUFFIX, folder.text,
                       key.source, key.compiler) == ORR_OK;
}

static void choose_compiler(CacheKey *key)
{
    Path folder;
    DIR *listing = find_folder(false, &folder) ? opendir(folder.text) : NULL;
    if (!listing)
        return;
    for (struct dirent *entry; key->compiler == ANY_COMPILER && (entry = readdir(listing));) {
        char *rest;
        if (strtoull(entry->d_name, &rest, 16) != key->source || *rest != '-')
            continue;
        uint64_t compiler = strtoull(rest + 1, &rest, 16);
        if (strcmp(rest, SUFFIX) == 0)
            key->compiler = compiler;
    }
    closedir(listing);
}

bool cache_get(CacheKey *key, Buffer *library)
{
    if (key->compiler == ANY_COMPILER)
        choose_compiler(key);
    Error error;
    Path file;
    Buffer stored = {0};
    bool found = find_file(*key, false, &file) && path_read(file.text, &stored, &error) == ORR_OK;
    Reader reader = {.next = stored.bytes, .left = stored.size};
    uint64_t hash = reader_u64(&reader);
    found = found && !reader.failed && hash == hash_bytes(key->source, reader.next, reader.left);
    if (found)
        buffer_put(library, reader.next, reader.left);
    buffer_free(&stored);
    return found;
}

void cache_put(CacheKey key, const Buffer *library)
{
    Error error;
    Path file;
    Buffer stored = {0};
    buffer_put_u64(&stored, hash_bytes(key.source, library->bytes, library->size));
    buffer_put(&stored, library->bytes, library->size);
    if (!stored.failed && find_file(key, true, &file))
        sealed_save(file.text, stored.bytes, stored.size, &error);
    buffer_free(&stored);
}

void cache_remove(CacheKey key)
{
    Path file;
    if (find_file(key, false, &file))
        unlink(file.text);
}
