/* The part of opening a canonical log that reads /schema. */
#ifndef ORRERY_STORE_READ_SCHEMA_H
#define ORRERY_STORE_READ_SCHEMA_H

#include "store/read/canonical.h"

/* Fills the schema, the partition count, the params and the observers, and refuses any that no
 * model could have. */
orr_status canonical_read_schema(Canonical *canonical, Error *error);

#endif
