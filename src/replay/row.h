/* Stored log rows: reading them by name, comparing them, and putting them in words. */
#ifndef ORRERY_REPLAY_ROW_H
#define ORRERY_REPLAY_ROW_H

#include "replay/value_phrase.h"
#include "store/read/run_reader.h"

/* Reads row `at` of /log, which lies in `stored`, and names its parts from `schema`. */
orr_status row_read(RunReader *reader, const Schema *schema, const StoredPartition *stored,
                    uint64_t at, NamedRow *named, Error *error);

/* Compares by name, so that the rows may be of different models. Floats are compared bit for
 * bit. */
bool row_equals(const NamedRow *first, const NamedRow *second);

/* Describes a row, such as "turn 5, Person 3: field wealth = 12". */
Phrase row_phrase(const Schema *schema, LogRow row);

/* Puts "'PATH' is damaged: run R, partition P, row N of /log (turn T): " before the error. */
orr_status row_locate_error(const Canonical *canonical, const StoredPartition *stored, uint64_t at,
                            int64_t turn, Error *error);

#endif
