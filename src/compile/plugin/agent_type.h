/* An agent type as its author declares it, which may be wrong in any way. */
#ifndef ORRERY_COMPILE_PLUGIN_AGENT_TYPE_H
#define ORRERY_COMPILE_PLUGIN_AGENT_TYPE_H

#include "base/buffer.h"
#include "model/agent.h"

/* ORR_BAD_INPUT, naming the mistake. */
orr_status agent_type_check(const orr_agent_type *type, Error *error);

/* Appends, as YAML, all that a model's schema takes from a type that has passed the check. */
void agent_type_describe(const orr_agent_type *type, Buffer *text);

#endif
