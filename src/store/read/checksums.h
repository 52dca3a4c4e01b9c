/* Verifies the checksums of a canonical log's datasets: see docs/reference/format.md. Reading does
 * not verify them, so that a check which can say more about a fault may come first. */
#ifndef ORRERY_STORE_READ_CHECKSUMS_H
#define ORRERY_STORE_READ_CHECKSUMS_H

#include "store/read/run_reader.h"

/* If `rows` is every run, verifies the whole file. Otherwise it verifies only /schema and /inputs,
 * so that one run of a million costs no more than one of ten. If /inputs is there, it also calls
 * canonical_check_inputs. */
orr_status canonical_verify_checksums(Canonical *canonical, RunRows rows, Error *error);

#endif
