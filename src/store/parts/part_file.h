/* The container of parts and checkpoints: an HDF5 file of byte strings, the last of them an index,
 * and after them a trailer with checksums. Orrery reads one by offset, without the library, so any
 * thread may, and no damaged byte is ever parsed. */
#ifndef ORRERY_STORE_PARTS_PART_FILE_H
#define ORRERY_STORE_PARTS_PART_FILE_H

#include "base/buffer.h"
#include "store/hdf5/writer.h"

/* Some bytes of a part file. */
typedef struct Extent {
    uint64_t offset, size, checksum;
} Extent;

/* Of the buffer's bytes from `start` on, were it written at offset 0. */
Extent extent_from(const Buffer *buffer, size_t start);

/* Gives the offset of the bytes. A failure sticks in the writer. Calls HDF5. */
uint64_t part_file_add(H5Writer *writer, const char *name, const Buffer *bytes);
/* Seals it or discards it. Only a reader with the same `key` will accept it. Calls HDF5. */
orr_status part_file_seal(H5Writer *writer, uint64_t key, const Buffer *index, Error *error);

/* One open for reading. Zeroed, it is closed. Wrong bytes are ORR_DAMAGED, and so is a file that is
 * not there. What is read replaces a buffer's contents. */
typedef struct PartFile {
    Path path;
    int descriptor;
    bool open;
    uint64_t size;
} PartFile;

/* Closes any that it had open. */
orr_status part_file_open(PartFile *file, const char *path, Error *error);
void part_file_close(PartFile *file);

orr_status part_file_read_index(const PartFile *file, uint64_t key, Buffer *index, Error *error);
orr_status part_file_read(const PartFile *file, Extent extent, Buffer *bytes, Error *error);
/* Reads every byte. */
orr_status part_file_verify(const PartFile *file, Error *error);

/* Whether the file is a part file that was sealed with another key, or in another format. */
bool part_file_is_foreign(const char *path, uint64_t key);

/* For a reader that finds nonsense behind good checksums. */
#define part_file_damaged(file, error)                                                             \
    error_set(error, ORR_DAMAGED, "'%s' is damaged", (file)->path.text)

#endif
