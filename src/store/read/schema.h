/* Reads /schema, as one step of canonical_open. */
#ifndef ORRERY_STORE_READ_SCHEMA_H
#define ORRERY_STORE_READ_SCHEMA_H

#include "store/read/canonical.h"

/* Fills in the schema, the partition count, the params and the observers. Values that no model
 * could have are ORR_DAMAGED. */
orr_status canonical_read_schema(Canonical *canonical, Error *error);

#endif
