#include "base/sealed.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* A temporary name is ".NAME.0123456789abcdef.tmp". */
enum { UNIQUE_DIGITS = 16, SUFFIX_LENGTH = 1 + UNIQUE_DIGITS + 4 };

enum { WRITE_BEHIND_BYTES = 4 << 20 };

orr_status path_format(Path *path, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= sizeof path->text)
        return error_set(error, ORR_BAD_INPUT, "the path '%.80s...' is too long", path->text);
    return ORR_OK;
}

orr_status path_make_folders(const char *path, Error *error)
{
    Path prefix;
    TRY(path_format(&prefix, error, "%s/", path));
    for (char *slash = strchr(prefix.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix.text, 0777) != 0 && errno != EEXIST)
            return error_system(error, "cannot make the folder '%s'", prefix.text);
        *slash = '/';
    }
    return ORR_OK;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static orr_status cannot_write(const SealedFile *file, Error *error)
{
    return error_system(error, "cannot write '%s'", file->path.text);
}

orr_status path_read(const char *path, Buffer *bytes, Error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_system(error, "cannot read %s", path);
    char piece[BUFSIZ];
    for (size_t size = sizeof piece; size == sizeof piece && !bytes->failed;) {
        size = fread(piece, 1, sizeof piece, file);
        buffer_put(bytes, piece, size);
    }
    orr_status status = ferror(file) ? error_system(error, "cannot read %s", path) : ORR_OK;
    (void)fclose(file);
    return bytes->failed ? error_no_memory(error) : status;
}

orr_status sealed_open(SealedFile *file, const char *path, Error *error)
{
    file->open = file->in_place = file->is_uncached = false;
    file->recent_bytes = 0;
    TRY(path_format(&file->path, error, "%s", path));
    uint64_t unique;
    if (getentropy(&unique, sizeof unique) != 0)
        return cannot_write(file, error);
    int folder = folder_length(path);
    TRY(path_format(&file->temporary, error, "%.*s.%s.%016" PRIx64 ".tmp", folder, path,
                    path + folder, unique));
    file->descriptor = open(file->temporary.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    file->open = file->descriptor >= 0;
    return file->open ? ORR_OK : cannot_write(file, error);
}

static bool is_replaceable(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) != 0 || S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode);
}

orr_status sealed_open_chosen(SealedFile *file, const char *path, Error *error)
{
    if (is_replaceable(path))
        return sealed_open(file, path, error);
    file->open = false;
    TRY(path_format(&file->path, error, "%s", path));
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    file->open = file->in_place = file->descriptor >= 0;
    return file->open ? ORR_OK : cannot_write(file, error);
}

/* A pipe is not opened to try it, because its reader would take the close for the end of the
 * data. */
orr_status sealed_check_chosen(const char *path, Error *error)
{
    struct stat facts;
    if (!*path || (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
        return error_set(error, ORR_BAD_INPUT, "'%s' is a folder, not a file", path);
    if (!is_replaceable(path))
        return ORR_OK;
    SealedFile file;
    TRY(sealed_open(&file, path, error));
    sealed_discard(&file);
    return ORR_OK;
}

orr_status sealed_write(SealedFile *file, const void *bytes, size_t size, Error *error)
{
    assert(file->open);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return cannot_write(file, error);
    }
    return ORR_OK;
}

/* The kernel can then fill the same few pages again and again, which is faster than getting fresh
 * ones. sync_file_range waits for the writes that were begun last time. Its error must not be
 * ignored, because fsync will not report it again. posix_fadvise drops the pages that are now on
 * the disk, and begins to write the others. */
orr_status sealed_write_behind(SealedFile *file, size_t size, Error *error)
{
    assert(file->open && !file->in_place);
    file->recent_bytes += size;
    if (file->recent_bytes < WRITE_BEHIND_BYTES)
        return ORR_OK;
    file->recent_bytes = 0;
    file->is_uncached = true;
    if (sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE) != 0 &&
        errno != ENOSYS)
        return cannot_write(file, error);
    (void)posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return ORR_OK;
}

/* Some file systems cannot sync a folder, and a folder may be writable but not readable. The file
 * is whole either way, so this cannot fail. */
static void sync_folder_of(Path path)
{
    int length = folder_length(path.text);
    path.text[length] = '\0';
    int folder = open(length ? path.text : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

orr_status sealed_commit(SealedFile *file, Error *error)
{
    assert(file->open);
    if (file->in_place) {
        file->open = false;
        return close(file->descriptor) == 0 ? ORR_OK : cannot_write(file, error);
    }
    orr_status status = fsync(file->descriptor) == 0 ? ORR_OK : cannot_write(file, error);
    file->open = false;
    if (close(file->descriptor) != 0 && status == ORR_OK)
        status = cannot_write(file, error);
    if (status == ORR_OK && rename(file->temporary.text, file->path.text) != 0)
        status = cannot_write(file, error);
    if (status == ORR_OK)
        sync_folder_of(file->path);
    else
        unlink(file->temporary.text);
    return status;
}

void sealed_discard(SealedFile *file)
{
    if (!file->open)
        return;
    file->open = false;
    close(file->descriptor);
    if (!file->in_place)
        unlink(file->temporary.text);
}

orr_status sealed_save(const char *path, const void *bytes, size_t size, Error *error)
{
    SealedFile file;
    TRY(sealed_open(&file, path, error));
    orr_status status = sealed_write(&file, bytes, size, error);
    if (status == ORR_OK)
        status = sealed_commit(&file, error);
    sealed_discard(&file);
    return status;
}

static orr_status copy_into(SealedFile *file, int source, Error *error)
{
    for (ssize_t count; (count = sendfile(file->descriptor, source, NULL, INT_MAX)) != 0;)
        if (count < 0 && errno != EINTR)
            return cannot_write(file, error);
    return sealed_commit(file, error);
}

orr_status sealed_copy(const char *from, const char *path, Error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_system(error, "cannot read %s", from);
    SealedFile file;
    orr_status status = sealed_open(&file, path, error);
    if (status == ORR_OK)
        status = copy_into(&file, source, error);
    sealed_discard(&file);
    close(source);
    return status;
}

bool sealed_final_name(const char *name, char final[static NAME_MAX + 1])
{
    size_t length = strlen(name);
    if (name[0] != '.' || length <= 1 + SUFFIX_LENGTH || length > NAME_MAX)
        return false;
    const char *suffix = name + length - SUFFIX_LENGTH;
    if (suffix[0] != '.' || strspn(suffix + 1, "0123456789abcdef") != UNIQUE_DIGITS ||
        strcmp(suffix + 1 + UNIQUE_DIGITS, ".tmp") != 0)
        return false;
    snprintf(final, NAME_MAX + 1, "%.*s", (int)(suffix - name - 1), name + 1);
    return true;
}
