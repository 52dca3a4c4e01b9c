/* HDF5 as Orrery uses it: silent, without file locks, and with no exit handler. The library takes
 * one call at a time, and the caller sees to that. */
#ifndef ORRERY_STORE_HDF5_LIBRARY_H
#define ORRERY_STORE_HDF5_LIBRARY_H

#include <hdf5.h>

#include "base/error.h"

/* Of canonical.h5, parts and checkpoints: see docs/format.md. */
enum { FORMAT_VERSION = 1 };

/* An attribute of each dataset outside /log: the hash of its values. */
#define CHECKSUM_NAME "checksum"
#define WHEEL_SLOTS_PATH "metrics/wheel_slots"

/* Call it before anything else of HDF5's, constants such as H5T_NATIVE_INT64 included, and on each
 * thread that uses the library. The functions that open and create files do. */
void h5_start(void);

/* Opens a file to read. A missing one is ORR_BAD_INPUT, and one that is not HDF5 ORR_DAMAGED. */
orr_status h5_open(const char *path, hid_t *file, Error *error);

/* Closes an object of any kind, once: `*id` becomes invalid, and an invalid one is passed over. */
bool h5_close(hid_t *id);

#endif
