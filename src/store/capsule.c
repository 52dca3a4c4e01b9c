#include "store/capsule.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/hash.h"

/* Part of the format: the checksum of a whole file is chained over pieces of this size. */
enum { CHECKSUM_PIECE = 65536 };

static const char MAGIC[8] = "orrery\r\n";

typedef struct Trailer {
    Extent index;
    uint64_t checksum; /* of all that lies before the trailer */
    uint64_t key, format_version;
    char magic[sizeof MAGIC];
} Trailer;

Extent extent_from(const Buffer *buffer, size_t start)
{
    size_t size = buffer->size - start;
    return (Extent){start, size, hash_bytes(0, size > 0 ? buffer->bytes + start : "", size)};
}

static orr_status read_exactly(const Capsule *capsule, uint64_t offset, void *bytes, size_t size,
                               Error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(capsule->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return capsule_damaged(capsule, error);
        else if (errno != EINTR)
            return error_system(error, "cannot read '%s'", capsule->path.text);
    }
    return ORR_OK;
}

static orr_status checksum_up_to(const Capsule *capsule, uint64_t end, uint64_t *checksum,
                                 Error *error)
{
    char piece[CHECKSUM_PIECE];
    *checksum = 0;
    for (uint64_t offset = 0; offset < end; offset += sizeof piece) {
        size_t size = end - offset < sizeof piece ? end - offset : sizeof piece;
        TRY(read_exactly(capsule, offset, piece, size, error));
        *checksum = hash_bytes(*checksum, piece, size);
    }
    return ORR_OK;
}

uint64_t capsule_add(H5Writer *writer, const char *name, const Buffer *bytes)
{
    h5_writer_note_memory(writer, !bytes->failed);
    return h5_writer_array(writer, writer->file, &(ColumnSpec){name, CELL_U8, 0}, 1,
                           &(hsize_t){bytes->size}, bytes->bytes);
}

static orr_status append_trailer(SealedFile *file, Trailer trailer, Error *error)
{
    off_t size = lseek(file->descriptor, 0, SEEK_END);
    if (size < 0)
        return error_system(error, "cannot write '%s'", file->path.text);
    Capsule written = {.path = file->path, .descriptor = file->descriptor};
    TRY(checksum_up_to(&written, (uint64_t)size, &trailer.checksum, error));
    memcpy(trailer.magic, MAGIC, sizeof MAGIC);
    return sealed_write(file, &trailer, sizeof trailer, error);
}

orr_status capsule_seal(H5Writer *writer, uint64_t key, const Buffer *index, Error *error)
{
    Trailer trailer = {
        .index = extent_from(index, 0), .key = key, .format_version = FORMAT_VERSION};
    trailer.index.offset = capsule_add(writer, "index", index);
    orr_status status = h5_writer_close(writer, error);
    if (status == ORR_OK)
        status = append_trailer(&writer->sealed, trailer, error);
    if (status == ORR_OK)
        status = sealed_commit(&writer->sealed, error);
    h5_writer_discard(writer);
    return status;
}

orr_status capsule_open(Capsule *capsule, const char *path, Error *error)
{
    capsule_close(capsule);
    TRY(path_format(&capsule->path, error, "%s", path));
    capsule->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    capsule->open = capsule->descriptor >= 0;
    if (!capsule->open && errno == ENOENT)
        return error_set(error, ORR_DAMAGED, "'%s' is missing", path);
    struct stat facts;
    if (!capsule->open || fstat(capsule->descriptor, &facts) != 0)
        return error_system(error, "cannot read '%s'", path);
    capsule->size = (uint64_t)facts.st_size;
    return ORR_OK;
}

void capsule_close(Capsule *capsule)
{
    if (capsule->open)
        close(capsule->descriptor);
    capsule->open = false;
}

static orr_status read_trailer(const Capsule *capsule, Trailer *trailer, Error *error)
{
    if (capsule->size < sizeof *trailer)
        return capsule_damaged(capsule, error);
    TRY(read_exactly(capsule, capsule->size - sizeof *trailer, trailer, sizeof *trailer, error));
    if (memcmp(trailer->magic, MAGIC, sizeof MAGIC) != 0 ||
        trailer->format_version != FORMAT_VERSION)
        return capsule_damaged(capsule, error);
    return ORR_OK;
}

bool capsule_is_foreign(const char *path, uint64_t key)
{
    Capsule capsule = {0};
    Trailer trailer = {0};
    Error ignored;
    if (capsule_open(&capsule, path, &ignored) == ORR_OK)
        read_trailer(&capsule, &trailer, &ignored);
    capsule_close(&capsule);
    return memcmp(trailer.magic, MAGIC, sizeof MAGIC) == 0 &&
           (trailer.key != key || trailer.format_version != FORMAT_VERSION);
}

orr_status capsule_read_index(const Capsule *capsule, uint64_t key, Buffer *index, Error *error)
{
    Trailer trailer;
    TRY(read_trailer(capsule, &trailer, error));
    if (trailer.key != key)
        return error_set(error, ORR_DAMAGED, "'%s' is damaged, or is another experiment's",
                         capsule->path.text);
    return capsule_read(capsule, trailer.index, index, error);
}

orr_status capsule_read(const Capsule *capsule, Extent extent, Buffer *bytes, Error *error)
{
    if (extent.size > capsule->size || extent.offset > capsule->size - extent.size)
        return capsule_damaged(capsule, error);
    if (extent.size >= bytes->capacity &&
        !array_grow(&bytes->bytes, &bytes->capacity, extent.size + 1, 1))
        return error_no_memory(error);
    bytes->size = extent.size;
    bytes->bytes[bytes->size] = '\0';
    TRY(read_exactly(capsule, extent.offset, bytes->bytes, bytes->size, error));
    if (extent_from(bytes, 0).checksum != extent.checksum)
        return capsule_damaged(capsule, error);
    return ORR_OK;
}

orr_status capsule_verify(const Capsule *capsule, Error *error)
{
    Trailer trailer;
    uint64_t checksum;
    TRY(read_trailer(capsule, &trailer, error));
    TRY(checksum_up_to(capsule, capsule->size - sizeof trailer, &checksum, error));
    return checksum == trailer.checksum ? ORR_OK : capsule_damaged(capsule, error);
}
