/* The changes to a claim, which keep its pool's queue, holders and totals in step. They are small
 * and frequent, and so inline. */
#ifndef ORRERY_ENGINE_RESOURCE_CLAIM_H
#define ORRERY_ENGINE_RESOURCE_CLAIM_H

#include "engine/resource/state.h"

/* NULL when memory runs out. */
ALWAYS_INLINE Claim *claim_new(Partition *part, EntityRef entity, Pool *pool)
{
    ResourceState *state = part->resources;
    Claim *claim = state->spare_claims ? state->spare_claims : ARENA_NEW(&state->memory, Claim, 1);
    if (!claim)
        return NULL;
    state->spare_claims = claim->next;
    *claim = (Claim){.pool = pool, .entity = entity};
    pool->users++;
    return claim;
}

ALWAYS_INLINE bool claim_join_queue(Partition *part, Claim *claim)
{
    ResourceState *state = part->resources;
    Pool *pool = claim->pool;
    assert(!claim->is_queued);
    claim->is_queued = true;
    state->runtimes[pool->resource].waiting++;
    return btree_insert(&pool->claims[SIDE_WAITING], &state->trees, claim->key, claim) ||
           lane_out_of_memory(&part->lane);
}

ALWAYS_INLINE void claim_leave_queue(Partition *part, Claim *claim)
{
    ResourceState *state = part->resources;
    if (!claim->is_queued)
        return;
    claim->is_queued = false;
    state->runtimes[claim->pool->resource].waiting--;
    btree_remove(&claim->pool->claims[SIDE_WAITING], &state->trees, claim->key);
}

ALWAYS_INLINE void claim_set_held(Partition *part, Claim *claim, int64_t held)
{
    claim->pool->in_use += held - claim->held;
    part->resources->runtimes[claim->pool->resource].in_use += (uint64_t)(held - claim->held);
    claim->held = held;
}

ALWAYS_INLINE void claim_release(Partition *part, Claim *claim)
{
    if (claim->held == 0)
        return;
    claim->pool->holder_count--;
    if (claim->pool->orders_holders)
        btree_remove(&claim->pool->claims[SIDE_HOLDING], &part->resources->trees, claim->key);
    claim_set_held(part, claim, 0);
}

/* For a claim that is not queued: has it hold `held` units in all, under `key`. */
ALWAYS_INLINE bool claim_hold(Partition *part, Claim *claim, int64_t held, BTreeKey key)
{
    assert(!claim->is_queued);
    claim_release(part, claim);
    claim->key = key;
    if (held == 0)
        return true;
    claim_set_held(part, claim, held);
    claim->pool->holder_count++;
    return !claim->pool->orders_holders ||
           btree_insert(&claim->pool->claims[SIDE_HOLDING], &part->resources->trees, key, claim) ||
           lane_out_of_memory(&part->lane);
}

/* Gives up all that the claim holds, and its place in the queue. */
ALWAYS_INLINE void claim_free(Partition *part, Claim *claim)
{
    Pool *pool = claim->pool;
    if (claim->held > 0 || claim->is_queued || pool->is_orphan)
        pool_note_change(part, pool);
    claim_leave_queue(part, claim);
    claim_release(part, claim);
    pool->users--;
    claim->next = part->resources->spare_claims;
    part->resources->spare_claims = claim;
}

ALWAYS_INLINE void claim_log(Partition *part, const Claim *claim, HoldEvent event)
{
    if (UNLIKELY(part->spec.layout.log == LOG_FULL))
        world_log_entity(&part->world, ROW_EVENT, claim->entity.machine, claim->entity.handle,
                         part->model->resources.holds[claim->hold].first_event + event, 0);
}

#endif
