/* Writes and reads manifest.json, which says what ran, where, and for how long. */
#ifndef ORRERY_STORE_MERGE_MANIFEST_H
#define ORRERY_STORE_MERGE_MANIFEST_H

#include "store/hdf5/metadata.h"
#include "store/merge/merge.h"

/* Seconds since 1970. */
double manifest_clock(void);

/* Appends the manifest's JSON to `text`. It reorders the inventory's `loads`. */
void manifest_write(Inventory *inventory, const Provenance *provenance, const MergeReport *report,
                    double merge_started, Buffer *text);

/* Reads the identity of a manifest's experiment, and which optional outputs it wrote. Returns false
 * if the file cannot be read, or is not Orrery's. */
bool manifest_read(const char *path, HashText *identity, OptionalOutputs *outputs);

#endif
