/* Each rank has one PartWriter. It gathers the batches of the rank's workers into parts, seals
 * them, and gives checkpoints their names.
 *
 * It keeps two parts open. Outsized logs go to one of their own, which is sealed only when a
 * finished task or a checkpoint needs it. If the disk fills, that part is given up, which makes
 * room to seal the finished tasks in the other. */
#ifndef ORRERY_STORE_PARTS_PART_WRITER_H
#define ORRERY_STORE_PARTS_PART_WRITER_H

#include "store/parts/inventory.h"
#include "store/parts/part_index.h"
#include "store/parts/task_encoder.h"

typedef struct PartWriter PartWriter;

/* No file is created until the first batch arrives. A checkpoint that cannot be given its name is
 * only warned of. */
orr_status part_writer_new(const Experiment *experiment, const char *folder,
                           const WriterOrigin *origin, WarningSink warnings, PartWriter **writer,
                           Error *error);
/* What has not been sealed is lost. */
void part_writer_free(PartWriter *writer);

/* Writes the batch and frees it. A part is sealed when it is full, or when a checkpoint depends on
 * it. After a failure, stop the tasks but go on calling this: it keeps what finished tasks it can.
 */
orr_status part_writer_add(PartWriter *writer, WriteBatch *batch, Error *error);

/* Seals the finished tasks so far. The writer has no clock, so call this at least every half
 * minute, and at the end. */
orr_status part_writer_seal(PartWriter *writer, Error *error);

#endif
