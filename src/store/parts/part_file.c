#include "store/parts/part_file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"
#include "store/format_version.h"

/* The checksum of a whole file is chained over blocks of this size, so the size is part of the
 * format. */
enum { CHECKSUM_BLOCK_BYTES = 65536 };

/* How much of a part stays in the page cache behind a reader, since other threads may lag. */
enum { REMEMBERED_BYTES = 4 << 20 };

static const char MAGIC[] = {'o', 'r', 'r', 'e', 'r', 'y', '\r', '\n'};

typedef struct Trailer {
    Extent index;
    uint64_t checksum; /* of all that lies before the trailer */
    uint64_t key, format_version;
    char magic[sizeof MAGIC];
} Trailer;

_Static_assert(sizeof(Trailer) == 56, "it is stored");

Extent extent_from(const Buffer *buffer, size_t start)
{
    assert(start <= buffer->size);
    size_t size = buffer->size - start;
    return (Extent){start, size, hash_bytes(0, size > 0 ? buffer->bytes + start : "", size)};
}

orr_status part_file_read_at(const PartFile *file, uint64_t offset, void *bytes, size_t size,
                             Error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return part_file_damaged(file, error);
        else if (errno != EINTR)
            return error_system(error, "cannot read '%s'", file->path.text);
    }
    return ORR_OK;
}

void part_file_forget_before(const PartFile *file, uint64_t offset)
{
    if (offset > REMEMBERED_BYTES)
        (void)posix_fadvise(file->descriptor, 0, (off_t)(offset - REMEMBERED_BYTES),
                            POSIX_FADV_DONTNEED);
}

static orr_status checksum_up_to(const PartFile *file, uint64_t end, bool forgets,
                                 uint64_t *checksum, Error *error)
{
    char block[CHECKSUM_BLOCK_BYTES];
    *checksum = 0;
    for (uint64_t offset = 0; offset < end; offset += sizeof block) {
        size_t size = end - offset < sizeof block ? end - offset : sizeof block;
        TRY(part_file_read_at(file, offset, block, size, error));
        *checksum = hash_bytes(*checksum, block, size);
        if (forgets && offset % REMEMBERED_BYTES == 0)
            part_file_forget_before(file, offset);
    }
    return ORR_OK;
}

orr_status part_file_create(H5Writer *writer, const char *path, Error *error)
{
    h5_lock();
    orr_status status = h5_writer_open(writer, path, error);
    h5_unlock();
    return status;
}

void part_file_discard(H5Writer *writer)
{
    if (!writer->sealed.open)
        return;
    h5_lock();
    h5_writer_discard(writer);
    h5_unlock();
}

uint64_t part_file_add(H5Writer *writer, const char *name, const Buffer *bytes)
{
    h5_writer_note_memory(writer, !bytes->failed);
    h5_lock();
    uint64_t offset = h5_writer_array(writer, writer->file, &(ColumnSpec){name, CELL_U8, 0}, 1,
                                      &(hsize_t){bytes->size}, bytes->bytes);
    h5_unlock();
    return offset;
}

uint64_t part_file_reserve(H5Writer *writer, const char *name, uint64_t size)
{
    h5_lock();
    uint64_t offset = h5_writer_reserve(writer, name, size);
    h5_unlock();
    return offset;
}

orr_status part_file_add_index(H5Writer *writer, const Buffer *index, Extent *extent, Error *error)
{
    *extent = extent_from(index, 0);
    extent->offset = part_file_add(writer, "index", index);
    h5_lock();
    orr_status status = h5_writer_close(writer, error);
    h5_unlock();
    return status;
}

orr_status part_file_add_trailer(SealedFile *file, Extent index, uint64_t key, uint64_t version,
                                 Error *error)
{
    off_t size = lseek(file->descriptor, 0, SEEK_END);
    if (size < 0)
        return error_system(error, "cannot write '%s'", file->path.text);
    Trailer trailer = {.index = index, .key = key, .format_version = version};
    PartFile written = {.path = file->path, .descriptor = file->descriptor};
    TRY(checksum_up_to(&written, (uint64_t)size, file->is_uncached, &trailer.checksum, error));
    memcpy(trailer.magic, MAGIC, sizeof MAGIC);
    return sealed_write(file, &trailer, sizeof trailer, error);
}

static bool is_known_version(uint64_t version)
{
    return version >= 1 && version <= PART_FORMAT_VERSION;
}

orr_status part_file_open(PartFile *file, const char *path, Error *error)
{
    part_file_close(file);
    TRY(path_format(&file->path, error, "%s", path));
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    file->open = file->descriptor >= 0;
    if (!file->open && errno == ENOENT)
        return error_set(error, ORR_DAMAGED, "'%s' is missing", path);
    struct stat info;
    if (!file->open || fstat(file->descriptor, &info) != 0)
        return error_system(error, "cannot read '%s'", path);
    file->size = (uint64_t)info.st_size;
    return ORR_OK;
}

void part_file_close(PartFile *file)
{
    if (file->open)
        close(file->descriptor);
    file->open = false;
}

static orr_status read_trailer(const PartFile *file, Trailer *trailer, Error *error)
{
    if (file->size < sizeof *trailer)
        return part_file_damaged(file, error);
    TRY(part_file_read_at(file, file->size - sizeof *trailer, trailer, sizeof *trailer, error));
    if (memcmp(trailer->magic, MAGIC, sizeof MAGIC) != 0 ||
        !is_known_version(trailer->format_version))
        return part_file_damaged(file, error);
    return ORR_OK;
}

/* Gives zeros if the file cannot be read. */
static Trailer trailer_of(const char *path)
{
    PartFile file = {0};
    Trailer trailer = {0};
    Error ignored;
    if (part_file_open(&file, path, &ignored) == ORR_OK)
        read_trailer(&file, &trailer, &ignored);
    part_file_close(&file);
    return trailer;
}

bool part_file_is_foreign(const char *path, uint64_t key)
{
    Trailer trailer = trailer_of(path);
    return memcmp(trailer.magic, MAGIC, sizeof MAGIC) == 0 &&
           (trailer.key != key || !is_known_version(trailer.format_version));
}

bool part_file_has_key(const char *path, uint64_t key)
{
    return trailer_of(path).key == key;
}

orr_status part_file_read_index(const PartFile *file, uint64_t key, Buffer *index, Error *error)
{
    Trailer trailer;
    TRY(read_trailer(file, &trailer, error));
    if (trailer.key != key)
        return error_set(error, ORR_DAMAGED, "'%s' is damaged, or is another experiment's",
                         file->path.text);
    return part_file_read(file, trailer.index, index, error);
}

orr_status part_file_append(const PartFile *file, Extent extent, Buffer *bytes, Error *error)
{
    assert(file->open);
    if (extent.size > file->size || extent.offset > file->size - extent.size)
        return part_file_damaged(file, error);
    size_t start = bytes->size;
    if (start + extent.size >= bytes->capacity &&
        !array_grow(&bytes->bytes, &bytes->capacity, start + extent.size + 1, 1))
        return error_no_memory(error);
    bytes->size += extent.size;
    bytes->bytes[bytes->size] = '\0';
    TRY(part_file_read_at(file, extent.offset, bytes->bytes + start, extent.size, error));
    if (extent_from(bytes, start).checksum != extent.checksum)
        return part_file_damaged(file, error);
    return ORR_OK;
}

orr_status part_file_read(const PartFile *file, Extent extent, Buffer *bytes, Error *error)
{
    bytes->size = 0;
    return part_file_append(file, extent, bytes, error);
}

orr_status part_file_verify(const PartFile *file, Error *error)
{
    Trailer trailer;
    uint64_t checksum;
    TRY(read_trailer(file, &trailer, error));
    TRY(checksum_up_to(file, file->size - sizeof trailer, false, &checksum, error));
    return checksum == trailer.checksum ? ORR_OK : part_file_damaged(file, error);
}
