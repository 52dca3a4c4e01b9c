/* Reads /keys: the names by which data files know the entities. A log's rows name entities in any
 * order, so the keys of one run are held in memory. */
#ifndef ORRERY_STORE_READ_KEYS_H
#define ORRERY_STORE_READ_KEYS_H

#include "store/read/canonical.h"

/* Opens the tables of /keys, if the log has them. */
orr_status canonical_open_keys(Canonical *canonical, Error *error);

static inline bool canonical_has_keys(const Canonical *canonical)
{
    return canonical->key_index.rows > 0;
}

/* Start with `(KeyReader){.canonical = canonical}`. */
typedef struct KeyReader {
    const Canonical *canonical;
    struct MachineKeys *machines; /* NULL until a run is selected */
    Cursor runs, variants;
    uint64_t run;
    int64_t variant;
    char *text; /* room for the longest key */
    Arena arena;
} KeyReader;

typedef struct StoredKey {
    bool exists;
    const char *text; /* valid UTF-8, which lasts until the next call; NULL for a number */
    int64_t number;
} StoredKey;

/* Loads the keys of the run with this number, unless they are those that it holds. */
orr_status key_reader_select(KeyReader *reader, uint64_t run, Error *error);
/* An entity that was spawned has no key. Neither has `none`, nor any of a machine without keys. */
StoredKey key_reader_find(const KeyReader *reader, uint32_t machine, int64_t id);
void key_reader_free(KeyReader *reader);

#endif
