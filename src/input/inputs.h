/* The files that an experiment read, so that they can be hashed, stored and read again.
 *
 * Each has a name that depends neither on the working folder nor on what was typed: the first
 * file's is its base name, and any other's is its path from the first one's folder, as the files
 * spell it ("../scenarios/sir.yaml"). A name is a label: never write to it as a path. */
#ifndef ORRERY_INPUT_INPUTS_H
#define ORRERY_INPUT_INPUTS_H

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

#define INPUT_MAX_BYTES ((size_t)1 << 30)

typedef struct Input {
    Source source; /* `text` is NULL and `size` 0 for a file known by its hash alone */
    const char *name;
    uint64_t hash; /* of its bytes */
} Input;

/* A zeroed Inputs is empty and reads from disk. The struct may be moved: pointers to its sources
 * stay valid. */
typedef struct Inputs {
    ARRAY(Input *) files; /* in the order in which they were first read */
    bool restored;        /* it holds stored copies, and reads nothing from disk */
    /* The caller may set this to the path where a restored set finds a file that it knows only by
     * its hash, or to a folder that holds all such files. */
    const char *stand_in;
    Arena arena;
} Inputs;

/* Reads `path`, relative to the file that names it at `named_at`; with a zeroed position,
 * relative to the working folder. A file named twice is read once. */
orr_status inputs_read(Inputs *inputs, Position named_at, const char *path, const Source **source,
                       Error *error);

/* As inputs_read, for a path that the command line gives to `option`. The file's name is
 * OPTION=PATH, so that it is never taken for one that lies beside the first file. */
orr_status inputs_read_option(Inputs *inputs, const char *option, const char *path,
                              const Source **source, Error *error);

/* As inputs_read, but keeps only the hash, for a plug-in library. `found` is where it lies on
 * disk. In a restored set that is `stand_in`, which must have the stored hash, or NULL. */
orr_status inputs_record(Inputs *inputs, Position named_at, const char *path, const char **found,
                         Error *error);

/* As inputs_read, for a file that is not on disk: `text` is copied. If the set holds the file
 * already, as a restored one must, it must hold that text. */
orr_status inputs_derive(Inputs *inputs, Position named_at, const char *path, const char *text,
                         const Source **source, Error *error);

/* Adds a stored file, in the stored order. `bytes` is copied; if it is NULL, `hash` stands for it.
 * Bytes that do not have that hash are ORR_DAMAGED. */
orr_status inputs_restore(Inputs *inputs, const char *name, const void *bytes, size_t size,
                          uint64_t hash, Error *error);

/* Removes the bytes from `start` up to `end` from one of the files, as if it had never had them. */
void inputs_cut(Inputs *inputs, const Source *source, size_t start, size_t end);

/* Returns a hash of every file's name and bytes. */
uint64_t inputs_hash(const Inputs *inputs);

void inputs_free(Inputs *inputs);

#endif
