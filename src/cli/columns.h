/* What `replay --entities` and `--links` print: for each run and turn, a line of JSON that has an
 * array for each column of a table. `--arrays` writes all of the tables, in binary. */
#ifndef ORRERY_CLI_COLUMNS_H
#define ORRERY_CLI_COLUMNS_H

#include "cli/options.h"
#include "store/read/canonical.h"
#include "store/read/run_reader.h"

typedef struct ColumnsRequest {
    const char *machine, *network;
    bool arrays;    /* exactly one of these three is given */
    WordList turns; /* each is turns with commas between */
    int64_t turn;   /* one more, unless negative. With none, a run's last is meant. */
} ColumnsRequest;

/* `experiment` is as for state_visit. Without it there is no fixed network, and no grid's x and y.
 */
orr_status columns_print(const Canonical *canonical, const Experiment *experiment, RunRows rows,
                         const ColumnsRequest *request, Error *error);

#endif
