/* Sets HDF5 up as Orrery uses it: silent, without file locks, and with no exit handler. The library
 * is not thread-safe, so callers must make one call at a time. */
#ifndef ORRERY_STORE_HDF5_LIBRARY_H
#define ORRERY_STORE_HDF5_LIBRARY_H

#include <hdf5.h>

#include "base/error.h"

/* An attribute of each dataset outside /log: the hash of its values. */
#define CHECKSUM_NAME "checksum"
#define WHEEL_SLOTS_PATH "metrics/wheel_slots"

/* Call this on each thread before it uses HDF5, even for a constant such as H5T_NATIVE_INT64. The
 * functions that open and create files call it themselves. */
void h5_start(void);

/* Several threads may write parts and checkpoints, or read through cursors, and each holds this
 * lock around its calls. Taking it calls h5_start. */
void h5_lock(void);
void h5_unlock(void);

/* Opens a file to read. A missing one is ORR_BAD_INPUT, and one that is not HDF5 ORR_DAMAGED. */
orr_status h5_open(const char *path, hid_t *file, Error *error);

/* Closes an object of any kind and makes `*id` invalid. An invalid id is ignored. Returns false if
 * the close failed. */
bool h5_close(hid_t *id);

#endif
