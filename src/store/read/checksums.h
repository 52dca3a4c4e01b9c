/* The checksums of a canonical log's datasets: see docs/format.md. Reading checks none of them, so
 * that a check which can say more about a fault may come first. */
#ifndef ORRERY_STORE_READ_CHECKSUMS_H
#define ORRERY_STORE_READ_CHECKSUMS_H

#include "store/read/run_reader.h"

/* Holds what the file says of these runs to its checksums: all of it if they are all the runs, and
 * else only /schema and /inputs, so that one run of a million costs no more than one of ten.
 * If /inputs is there, this includes canonical_check_inputs. */
orr_status canonical_verify_checksums(Canonical *canonical, RunRows rows, Error *error);

#endif
