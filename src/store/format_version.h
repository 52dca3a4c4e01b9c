/* The versions of the stored formats: see docs/reference/format.md. */
#ifndef ORRERY_STORE_FORMAT_VERSION_H
#define ORRERY_STORE_FORMAT_VERSION_H

#include "job/experiment.h"

enum {
    LATEST_FORMAT_VERSION = 2, /* of canonical.h5; every version up to it is read */
    PART_FORMAT_VERSION = 2,   /* likewise; 2 packs the records, and adds their CPU times */
    CHECKPOINT_FORMAT_VERSION = 1,
    FOLDER_FORMAT_VERSION = 1 /* of an unfinished folder's layout */
};

/* The lowest version of canonical.h5 that can hold the experiment, so that older readers go on
 * opening all that they can. */
int format_version_of(const Experiment *experiment);

#endif
