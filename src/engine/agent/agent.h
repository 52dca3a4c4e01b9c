/* Where the turn meets agents in C. */
#ifndef ORRERY_ENGINE_AGENT_AGENT_H
#define ORRERY_ENGINE_AGENT_AGENT_H

#include "engine/partition.h"

/* Before there are entities. False when memory runs out. */
bool agents_init(Partition *part, const Value *params);
/* After the world is released. */
void agents_free(Partition *part);
/* Gives the agents other params, between turns. */
void agents_set_params(Partition *part, const Value *params);

/* In turn 0, where another entity runs its on_create. */
bool agents_start(Partition *part, uint32_t machine, Handle who);
/* Takes the turn's mail out of the cascade queue and into inboxes, whose owners become due. */
bool agents_deliver(Partition *part);
bool agents_step_due(Partition *part, uint32_t machine);
bool agents_step_one(Partition *part, uint32_t machine, Handle who);
/* Under sync, shows the world what the turn's steps have changed. */
bool agents_commit(Partition *part);

/* Brings every column up to date with the agents' structs. Call it before reading the whole world.
 * It does nothing for a model with no agents. */
void agents_publish_all(Partition *part);

/* The struct of an agent. */
const void *agents_state(const Partition *part, uint32_t machine, Handle who);

/* A section of a checkpoint, which is empty if the model has no agents. */
void agents_save(Partition *part, Buffer *buffer);
bool agents_load(Partition *part, Reader *reader);

/* The rest are for Time Warp. Each lane has a copy of the context, which shares the agents with the
 * partition's. NULL when memory runs out. */
struct orr_context *agents_copy(const Partition *part);
/* Tells the partition which agents the lane has stepped. False when memory runs out. */
bool agents_fold_copy(struct orr_context *copy, Partition *part);
void agents_free_copy(struct orr_context *copy, const Partition *part);

void agents_prefetch(const Partition *part, uint32_t machine, Handle who);
bool agents_deliver_one(Partition *part, const Entry *envelope);
/* Whether a wake or mail calls for a step in this turn, which agents_step_woken has not yet made.
 */
bool agents_is_due(const Partition *part, uint32_t machine, Handle who);
bool agents_step_woken(Partition *part, uint32_t machine, Handle who);

/* What a step changes in the world. agents_save_one appends the rest, or what a piece of mail would
 * change, and is false when memory runs out. agents_restore gives the word after those that it
 * read.
 */
extern const RoutineWrites AGENT_STEP_WRITES;
bool agents_save_one(const Partition *part, uint32_t machine, Handle who, bool is_step,
                     ValueArray *saved);
const Value *agents_restore(Partition *part, uint32_t machine, Handle who, bool is_step,
                            const Value *saved);

#endif
