/* A rank's one writer: it gathers batches into a part, and seals parts and checkpoints. */
#ifndef ORRERY_STORE_PARTS_PART_WRITER_H
#define ORRERY_STORE_PARTS_PART_WRITER_H

#include "store/folder.h"
#include "store/parts/part_index.h"
#include "store/parts/task_encoder.h"

typedef struct PartWriter PartWriter;

/* Touches no file yet. */
orr_status part_writer_new(const Experiment *experiment, const char *folder,
                           const WriterOrigin *origin, PartWriter **writer, Error *error);
/* What has not been sealed is lost. */
void part_writer_free(PartWriter *writer);

/* Frees the batch. Seals the part when it is full or a checkpoint depends on it. Calls HDF5. */
orr_status part_writer_add(PartWriter *writer, WriteBatch *batch, Error *error);

/* Seals the part, unless it is empty. The caller keeps the time: call it at least every half
 * minute, and at the end. Calls HDF5. */
orr_status part_writer_seal(PartWriter *writer, Error *error);

#endif
