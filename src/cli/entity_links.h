/* The links of an entity, as `replay --state` prints them. */
#ifndef ORRERY_CLI_ENTITY_LINKS_H
#define ORRERY_CLI_ENTITY_LINKS_H

#include "replay/state.h"

/* Prints the member "links" of the entity's JSON object, if its machine has any networks. The
 * schema's names are quoted already. */
void entity_links_print(const Schema *names, const Snapshot *snapshot, uint32_t machine,
                        int64_t id);

#endif
