/* The tables of /schema that say more of the series and the results than their names do. */
#ifndef ORRERY_STORE_HDF5_MEASURE_TABLES_H
#define ORRERY_STORE_HDF5_MEASURE_TABLES_H

#include "model/model.h"
#include "store/hdf5/table_writer.h"

/* Whether the output has any of those tables, or /ignored. */
bool measures_need_tables(const Observers *observers);
/* Writes /schema/groups and /schema/increases, each only if it has rows. */
void measure_tables_write(TableFile *file, const Observers *observers);

#endif
