/* Writes /keys: the names by which data files know the entities. See docs/reference/format.md. */
#ifndef ORRERY_STORE_HDF5_KEYS_H
#define ORRERY_STORE_HDF5_KEYS_H

#include "job/experiment.h"
#include "store/hdf5/table_writer.h"

bool experiment_has_keys(const Experiment *experiment);

/* Writes every variant's keys. It returns /keys/runs, in which the caller puts each run's variant,
 * or NULL if there are no keys. Calls HDF5. */
TableWriter *keys_write(TableFile *file, const Experiment *experiment);

#endif
