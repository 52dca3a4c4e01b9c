/* Resources, as the rest of the engine sees them.
 *
 * During steps and handlers an entity only joins and leaves queues, and gives back what it held.
 * Units are given out afterwards, when the turn's resources are settled. So who gets them does not
 * depend on the order of a turn's steps, and no step changes another entity.
 *
 * None of this is in the world. What follows from it, as states and wakes, is logged as usual. */
#ifndef ORRERY_ENGINE_RESOURCE_RESOURCE_H
#define ORRERY_ENGINE_RESOURCE_RESOURCE_H

#include "engine/partition.h"

typedef enum ClaimSide { SIDE_WAITING, SIDE_HOLDING, SIDE_COUNT } ClaimSide;

/* What one item of a `hold` asks for. */
typedef struct ClaimTerms {
    Handle owner;
    double priority;
    int64_t amount, patience;
} ClaimTerms;

/* Each does nothing for a model with no resources. False when memory runs out. */
bool resources_init(Partition *part);
void resources_free(Partition *part);
void resources_save(Partition *part, Buffer *buffer);
bool resources_load(Partition *part, Reader *reader);

/* Makes the pools of an entity just created. */
bool resources_add_owner(Partition *part, uint32_t machine, Handle who);
/* For an entity of any machine, which is about to be dropped. */
void resources_drop_entity(Partition *part, uint32_t machine, Handle who);

/* Makes the claims of those who changed state while the world was frozen, once their writes have
 * landed. */
bool resources_finish_moves(Partition *part);

/* Has the capacity of each of the resource's pools worked out again at the next settling. */
void resource_refresh_capacity(Partition *part, uint32_t resource);

/* Gives out what can be given, and starts, pauses and resumes dwells, until nothing is left to do.
 * It delivers the messages that `on_hold` sends. The world must not be frozen. */
bool resources_settle(Partition *part);

/* The rest, with holder.h, serve the instructions, which model/opcodes_resource.h describes. */
bool holder_enter(Partition *part, uint32_t machine, Handle who, uint32_t state, int64_t wake);
bool holder_claim(Partition *part, uint32_t machine, Handle who, uint32_t hold, ClaimTerms terms);

void resource_set_capacity(Partition *part, uint32_t resource, Handle owner, int64_t capacity);
void resources_recheck(Partition *part, uint32_t machine, Handle owner);
int64_t resource_count(const Partition *part, uint32_t resource, Handle owner, ClaimSide side);
Handle resource_member_at(const Partition *part, uint32_t resource, Handle owner, ClaimSide side,
                          uint32_t position);

#endif
