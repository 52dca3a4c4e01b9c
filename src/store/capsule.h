/* The container of parts and checkpoints: an HDF5 file of byte strings, the last of them an index,
 * and after them a trailer with checksums. Orrery reads one by offset, without the library, so any
 * thread may, and no damaged byte is ever parsed. */
#ifndef ORRERY_STORE_CAPSULE_H
#define ORRERY_STORE_CAPSULE_H

#include "base/buffer.h"
#include "store/h5_writer.h"

/* Some bytes of a capsule. */
typedef struct Extent {
    uint64_t offset, size, checksum;
} Extent;

/* Of the buffer's bytes from `start` on, were it written at offset 0. */
Extent extent_from(const Buffer *buffer, size_t start);

/* Gives the offset of the bytes. A failure sticks in the writer. Calls HDF5. */
uint64_t capsule_add(H5Writer *writer, const char *name, const Buffer *bytes);
/* Seals it or discards it. Only a reader with the same `key` will accept it. Calls HDF5. */
orr_status capsule_seal(H5Writer *writer, uint64_t key, const Buffer *index, Error *error);

/* One open for reading. Zeroed, it is closed. Wrong bytes are ORR_DAMAGED, and so is a file that is
 * not there. What is read replaces a buffer's contents. */
typedef struct Capsule {
    Path path;
    int descriptor;
    bool open;
    uint64_t size;
} Capsule;

/* Closes any that it had open. */
orr_status capsule_open(Capsule *capsule, const char *path, Error *error);
void capsule_close(Capsule *capsule);

orr_status capsule_read_index(const Capsule *capsule, uint64_t key, Buffer *index, Error *error);
orr_status capsule_read(const Capsule *capsule, Extent extent, Buffer *bytes, Error *error);
/* Reads every byte. */
orr_status capsule_verify(const Capsule *capsule, Error *error);

/* Whether the file is a capsule that was sealed with another key, or in another format. */
bool capsule_is_foreign(const char *path, uint64_t key);

/* For a reader that finds nonsense behind good checksums. */
#define capsule_damaged(capsule, error)                                                            \
    error_set(error, ORR_DAMAGED, "'%s' is damaged", (capsule)->path.text)

#endif
