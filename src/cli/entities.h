/* What `replay --state` prints: a line of JSON for each live entity. */
#ifndef ORRERY_CLI_ENTITIES_H
#define ORRERY_CLI_ENTITIES_H

#include "store/read/run_reader.h"

/* Refuses a turn that none of these runs reached, and warns if only some did. */
orr_status entities_check_turn(const Canonical *canonical, RunRows rows, int64_t turn,
                               Error *error);

/* Prints the entities of each run that reached `turn`, or of each run at its end if `turn` is
 * negative. `experiment` is as for state_visit. */
orr_status entities_print(const Canonical *canonical, const Experiment *experiment, RunRows rows,
                          int64_t turn, Error *error);

/* Prints a field, a reference or a list as JSON. The schema's names are quoted already. */
void entities_print_field(const Schema *names, const World *world, uint32_t field, int64_t id);

#endif
