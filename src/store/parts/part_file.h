/* The file format that parts and checkpoints share. It is an HDF5 file of byte strings, the last of
 * which is an index, followed by a trailer with checksums. Orrery writes it through HDF5 but reads
 * it by offset, without the library. So any thread may read one, and no damaged byte is ever
 * parsed. */
#ifndef ORRERY_STORE_PARTS_PART_FILE_H
#define ORRERY_STORE_PARTS_PART_FILE_H

#include "base/buffer.h"
#include "store/hdf5/writer.h"

/* A range of bytes in a part file, and their checksum. */
typedef struct Extent {
    uint64_t offset, size, checksum;
} Extent;

/* Returns the extent of the buffer's bytes from `start` on. Its offset counts from the start of the
 * buffer. */
Extent extent_from(const Buffer *buffer, size_t start);

/* The functions that write a part file take HDF5's lock, so any thread may call them. */
orr_status part_file_create(H5Writer *writer, const char *path, Error *error);
void part_file_discard(H5Writer *writer);
/* Both add a dataset and return its offset in the file. The second leaves its bytes for the caller
 * to write after part_file_add_index. A failure is kept in the writer. */
uint64_t part_file_add(H5Writer *writer, const char *name, const Buffer *bytes);
uint64_t part_file_reserve(H5Writer *writer, const char *name, uint64_t size);
/* Adds the index, gives its extent, and has HDF5 close the file. */
orr_status part_file_add_index(H5Writer *writer, const Buffer *index, Extent *extent, Error *error);
/* Adds the trailer, after which the caller commits the file. Only a reader with the same `key` will
 * accept it. */
orr_status part_file_add_trailer(SealedFile *file, Extent index, uint64_t key, uint64_t version,
                                 Error *error);

/* A part file that is open for reading; a zeroed one is closed. The functions below return
 * ORR_DAMAGED for wrong bytes and for a missing file. What they read replaces a buffer's
 * contents. */
typedef struct PartFile {
    Path path;
    int descriptor;
    bool open;
    uint64_t size;
} PartFile;

/* First closes any file that `file` has open. */
orr_status part_file_open(PartFile *file, const char *path, Error *error);
void part_file_close(PartFile *file);

orr_status part_file_read_index(const PartFile *file, uint64_t key, Buffer *index, Error *error);
orr_status part_file_read(const PartFile *file, Extent extent, Buffer *bytes, Error *error);
/* The same, but it keeps what the buffer holds. */
orr_status part_file_append(const PartFile *file, Extent extent, Buffer *bytes, Error *error);
/* Reads bytes without checking them. */
orr_status part_file_read_at(const PartFile *file, uint64_t offset, void *bytes, size_t size,
                             Error *error);
/* For a reader that goes through the file once, and has come to `offset`. It drops what lies well
 * behind from the page cache, because the kernel reuses a page faster than it gets a fresh one. */
void part_file_forget_before(const PartFile *file, uint64_t offset);
/* Checks every byte of the file against the trailer's checksum. */
orr_status part_file_verify(const PartFile *file, Error *error);

/* Whether the file is a part file that was sealed with another key, or in another format. */
bool part_file_is_foreign(const char *path, uint64_t key);
bool part_file_has_key(const char *path, uint64_t key);

/* The error for a caller that finds impossible values although their checksum is right. */
#define part_file_damaged(file, error)                                                             \
    error_set(error, ORR_DAMAGED, "'%s' is damaged", (file)->path.text)

#endif
