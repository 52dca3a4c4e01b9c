/* The small steps of an entity that holds resources, which several files take in their hot loops.
 * While it waits, its wake is the end of its patience. */
#ifndef ORRERY_ENGINE_RESOURCE_HOLDER_H
#define ORRERY_ENGINE_RESOURCE_HOLDER_H

#include "engine/resource/claim.h"
#include "engine/wake.h"

ALWAYS_INLINE bool holder_list_for_review(Partition *part, Holder *holder, EntityRef entity)
{
    if (holder->is_listed)
        return true;
    holder->is_listed = true;
    return array_push(&part->resources->reviews, entity) || lane_out_of_memory(&part->lane);
}

/* The entity's first claim that is in a queue, or NULL. `for_the_first_time` passes over those that
 * queue again after pre-emption. */
ALWAYS_INLINE const Claim *holder_find_queued(const Holder *holder, bool for_the_first_time)
{
    for (const Claim *claim = holder->claims; claim; claim = claim->next)
        if (claim->is_queued && !(for_the_first_time && claim->was_granted))
            return claim;
    return NULL;
}

/* Joins the queue for the next thing that the entity lacks, unless it is in a queue already. */
ALWAYS_INLINE bool holder_queue_for_next(Partition *part, Holder *holder)
{
    Claim *claim = holder->claims;
    while (claim && claim->held == claim->amount)
        claim = claim->next;
    if (!claim || holder_find_queued(holder, false))
        return true;
    BTreeKey key = {claim->key.priority, part->resources->arrivals++};
    claim->since = part->world.turn;
    claim_log(part, claim, HOLD_QUEUED);
    pool_note_change(part, claim->pool);
    return claim_hold(part, claim, claim->held, key) && claim_join_queue(part, claim);
}

ALWAYS_INLINE int64_t turns_until_wake(const Partition *part, int64_t wake)
{
    return wake == TURN_FOREVER ? TURN_FOREVER : wake - part->world.turn;
}

ALWAYS_INLINE int64_t wake_after_turns(const Partition *part, int64_t turns)
{
    return turns == TURN_FOREVER ? TURN_FOREVER : turn_after(part->world.turn, turns);
}

/* As anywhere else, set_next_wake does nothing in a passive state. */
ALWAYS_INLINE void holder_save_wake(Partition *part, Holder *holder, uint32_t state, int64_t wake)
{
    if (wake != 0 && !part->model->schema.states[state].passive)
        holder->dwell_left = turns_until_wake(part, wake);
}

/* Whether the entity still lacks what its state holds. If so, `wake` is saved until it has it. */
ALWAYS_INLINE bool holder_waits(Partition *part, uint32_t machine, Handle who, uint32_t state,
                                int64_t wake)
{
    Holder *holder = holder_of(part, (EntityRef){machine, who});
    if (holder->phase == PHASE_RUNNING || part->model->resources.states[state].count == 0)
        return false;
    holder_save_wake(part, holder, state, wake);
    return true;
}

ALWAYS_INLINE int64_t holder_waited(const Partition *part, uint32_t machine, Handle who)
{
    return part->world.turn - holder_of(part, (EntityRef){machine, who})->entered;
}

ALWAYS_INLINE int64_t holder_saved_wake(const Partition *part, uint32_t machine, Handle who)
{
    int64_t turns = holder_of(part, (EntityRef){machine, who})->dwell_left;
    return turns == 0 ? 0 : wake_after_turns(part, turns);
}

#endif
