/* Sims through the public API, for tests. Any error fails the test. */
#ifndef ORRERY_TESTS_SIM_H
#define ORRERY_TESTS_SIM_H

#include "orrery/orrery.h"

/* `count` agents of one type, with zeroed states and params, and the seed 1. */
orr_sim *sim_of_type(const orr_agent_type *type, size_t count, int64_t terminal_time,
                     const orr_options *options);

/* The scenario with this YAML. */
orr_scenario *sim_scenario_of(const char *text);

orr_value sim_field(const orr_sim *sim, const char *machine, int64_t id, const char *field);
orr_entity sim_entity(const orr_sim *sim, const char *machine, int64_t id);

/* A log callback that appends "TURN MACHINE ENTITY KIND NAME VALUE\n" to the Buffer given to it. */
void sim_log_to_buffer(void *buffer, const orr_row *row);

#endif
