#include "store/file_names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

#define RECEIPT_SUFFIX ".sealed"

enum { STEM_SIZE = 96 };

static void format_stem(PartFileName name, char stem[static STEM_SIZE])
{
    if (name.kind == FILE_PART && name.end_task > 0)
        snprintf(stem, STEM_SIZE, "part-%" PRIu32 "-%016" PRIx64 "-%" PRIu64 "-%" PRIu64,
                 name.shard, name.number, name.first_task, name.end_task - 1);
    else if (name.kind == FILE_PART)
        snprintf(stem, STEM_SIZE, "part-%" PRIu32 "-%016" PRIx64, name.shard, name.number);
    else
        snprintf(stem, STEM_SIZE, "checkpoint-%" PRIu64, name.number);
}

/* Reads the numbers loosely, and then accepts the text only if formatting them gives it back. */
static bool parse_with_suffix(const char *text, const char *suffix, PartFileName *name)
{
    const char *dash = strchr(text, '-');
    if (!dash)
        return false;
    char *end, stem[STEM_SIZE];
    uint64_t first = strtoull(dash + 1, &end, 10);
    if (*end == '-')
        *name = (PartFileName){
            .kind = FILE_PART, .shard = (uint32_t)first, .number = strtoull(end + 1, &end, 16)};
    else
        *name = (PartFileName){.kind = FILE_CHECKPOINT, .number = first};
    if (*end == '-')
        name->first_task = strtoull(end + 1, &end, 10);
    if (*end == '-')
        name->end_task = strtoull(end + 1, NULL, 10) + 1;
    format_stem(*name, stem);
    return starts_with(text, stem) && strcmp(text + strlen(stem), suffix) == 0;
}

bool part_file_name_parse(const char *text, PartFileName *name)
{
    return parse_with_suffix(text, ".h5", name);
}

bool receipt_name_parse(const char *text, PartFileName *name)
{
    return parse_with_suffix(text, RECEIPT_SUFFIX, name);
}

orr_status part_file_path(const char *folder, PartFileName name, Path *path, Error *error)
{
    char stem[STEM_SIZE];
    format_stem(name, stem);
    return path_format(path, error, "%s/" PARTS_NAME "/%s.h5", folder, stem);
}

static bool receipt_path(const char *folder, PartFileName name, Path *path)
{
    char stem[STEM_SIZE];
    Error ignored;
    format_stem(name, stem);
    return path_format(path, &ignored, "%s/" PRIVATE_NAME "/%s" RECEIPT_SUFFIX, folder, stem) ==
           ORR_OK;
}

void receipt_create(const char *folder, PartFileName name)
{
    Path path;
    if (!receipt_path(folder, name, &path))
        return;
    int receipt = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (receipt >= 0)
        close(receipt);
}

bool part_file_remove(const char *folder, PartFileName name)
{
    Path path;
    Error ignored;
    bool had_receipt = receipt_path(folder, name, &path) && unlink(path.text) == 0;
    if (part_file_path(folder, name, &path, &ignored) == ORR_OK)
        unlink(path.text);
    return had_receipt;
}

orr_status list_files(const char *folder, const char *inner, NameVisitor visit, void *context,
                      Error *error)
{
    Path outer, path;
    TRY(path_format(&outer, error, "%s/%s", folder, inner));
    DIR *listing = opendir(outer.text);
    if (!listing && (errno == ENOENT || errno == ENOTDIR))
        return ORR_OK;
    if (!listing)
        return error_system(error, "cannot list '%s'", outer.text);
    orr_status status = ORR_OK;
    const struct dirent *entry;
    while (status == ORR_OK && (errno = 0, entry = readdir(listing))) {
        status = path_format(&path, error, "%s/%s", outer.text, entry->d_name);
        if (status == ORR_OK)
            status = visit(context, entry->d_name, path.text, error);
    }
    if (status == ORR_OK && errno != 0)
        status = error_system(error, "cannot list '%s'", outer.text);
    closedir(listing);
    return status;
}
