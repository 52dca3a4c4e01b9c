/* A simulation of agents, put together in C. It runs on the event clock, and in a turn the agents
 * step by type, in the order added, and then by id or in the keyed order. Types that no `peers`
 * join share nothing, and are advanced one after another. */
#ifndef ORRERY_BUILDER_H
#define ORRERY_BUILDER_H

#include "orrery/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct orr_builder orr_builder;

/* `terminal_time` is the last turn, from 0 to 2^62 - 1; `seed` is at most 2^53 - 1. After a failure
 * `builder` is NULL. */
orr_status orr_builder_new(int64_t terminal_time, uint64_t seed, orr_builder **builder,
                           orr_error *error);
/* Accepts NULL. */
void orr_builder_free(orr_builder *builder);

/* Checks a type and declares it. `params` is copied; NULL stands for zeros. */
orr_status orr_builder_add_type(orr_builder *builder, const orr_agent_type *type,
                                const void *params, orr_error *error);

/* Adds agents of a declared type, which take its next ids. `states` is an array of `count` states,
 * and is copied; NULL stands for zeros. */
orr_status orr_builder_add_agents(orr_builder *builder, const orr_agent_type *type, size_t count,
                                  const void *states, orr_error *error);

/* On at first: what one step sends to one agent for one turn counts as one queue entry. It changes
 * the counts of entries, and nothing else. */
void orr_builder_set_batching(orr_builder *builder, bool batching);

/* Off at first. If on, a type's agents step, and a turn's mail comes, as under a scenario's
 * `order: keyed`. That changes the results, and lets Time Warp run the types that allow it. */
void orr_builder_set_keyed_order(orr_builder *builder, bool keyed);

/* Makes a sim and runs its turn 0; `options` may be NULL. The builder may then be changed, built
 * again or freed. After a failure `sim` is NULL. */
orr_status orr_builder_build(const orr_builder *builder, const orr_options *options, orr_sim **sim,
                             orr_error *error);

#ifdef __cplusplus
}
#endif

#endif
