/* Checks and describes an agent type. It comes from a user's C code, so any part of it may be
 * wrong. */
#ifndef ORRERY_COMPILE_PLUGIN_AGENT_TYPE_H
#define ORRERY_COMPILE_PLUGIN_AGENT_TYPE_H

#include "base/buffer.h"
#include "model/agent.h"

/* Returns ORR_BAD_INPUT, with an error that names the mistake, unless the type is valid. */
orr_status agent_type_check(const orr_agent_type *type, Error *error);

/* Appends, as YAML, all that a model's schema takes from a type that has passed the check. */
void agent_type_describe(const orr_agent_type *type, Buffer *text);

/* A copy in the present layout, with zeros for the members that the type's version lacks. The
 * version must be one that agent_type_check takes. */
orr_agent_type agent_type_upgrade(const orr_agent_type *type);

#endif
