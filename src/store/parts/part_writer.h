/* Each rank has one PartWriter. It gathers the batches of the rank's workers into a part, and seals
 * parts and checkpoints. */
#ifndef ORRERY_STORE_PARTS_PART_WRITER_H
#define ORRERY_STORE_PARTS_PART_WRITER_H

#include "store/folder.h"
#include "store/parts/part_index.h"
#include "store/parts/task_encoder.h"

typedef struct PartWriter PartWriter;

/* No file is created until the first batch arrives. */
orr_status part_writer_new(const Experiment *experiment, const char *folder,
                           const WriterOrigin *origin, PartWriter **writer, Error *error);
/* What has not been sealed is lost. */
void part_writer_free(PartWriter *writer);

/* Writes the batch and frees it. The part is sealed when it is full, or when a checkpoint depends
 * on it. Calls HDF5. */
orr_status part_writer_add(PartWriter *writer, WriteBatch *batch, Error *error);

/* Seals the part, unless it is empty. The writer has no clock, so call this at least every half
 * minute, and at the end. Calls HDF5. */
orr_status part_writer_seal(PartWriter *writer, Error *error);

#endif
