/* Writes old runs into parts of a new experiment, just as a worker would have written them. */
#ifndef ORRERY_STORE_REUSE_RUN_COPIER_H
#define ORRERY_STORE_REUSE_RUN_COPIER_H

#include "store/parts/part_writer.h"
#include "store/reuse/source.h"

/* A zeroed RunCopier may be freed. */
typedef struct RunCopier {
    const Experiment *experiment;
    PartWriter *writer;
    TaskEncoder *encoder;
    LogSink log; /* of the task being copied */
} RunCopier;

/* Free the copier after a failure too. */
orr_status run_copier_init(RunCopier *copier, const Experiment *experiment, const char *folder,
                           const WriterOrigin *origin, Error *error);
/* What has not been sealed is lost. */
void run_copier_free(RunCopier *copier);

/* After ORR_DAMAGED, which is the source's fault, the copier can go on with other runs. */
orr_status run_copier_copy(RunCopier *copier, ReuseSource *source, RunMatch match, Error *error);
orr_status run_copier_seal(RunCopier *copier, Error *error);

#endif
