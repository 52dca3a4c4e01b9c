/* Writes old runs into parts of a new experiment, just as workers would have written them. */
#ifndef ORRERY_STORE_REUSE_RUN_COPIER_H
#define ORRERY_STORE_REUSE_RUN_COPIER_H

#include "store/reuse/reuse.h"
#include "store/reuse/source.h"

/* Copies and seals those of the source's matches that the folder lacks, and adds to the report.
 * Damage in the source is warned of once, and costs only the runs that it touches. */
orr_status copy_matches(const Experiment *experiment, const char *folder, const ReuseSource *source,
                        const ReuseRequest *request, ReuseReport *report, Error *error);

#endif
