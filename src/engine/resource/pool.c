/* A pool's queue and holders, and the pre-emption of holders. */
#include "engine/resource/claim.h"

Pool *pool_new(Partition *part, uint32_t resource, Handle owner)
{
    ResourceState *state = part->resources;
    Pool *pool = state->spare_pools ? state->spare_pools : ARENA_NEW(&state->memory, Pool, 1);
    if (!pool)
        return NULL;
    state->spare_pools = pool->next;
    *pool = (Pool){.owner = owner,
                   .resource = resource,
                   .is_stale = true,
                   .orders_holders = state->runtimes[resource].orders_holders};
    return pool;
}

static Claim *holder_from_worst(const Pool *pool, uint32_t place)
{
    const BTree *holders = &pool->claims[SIDE_HOLDING];
    return btree_at(holders, holders->size - 1 - place);
}

/* How many of the worst holders must go to make up the `shortfall` of `head`. It is 0 if all that
 * are strictly worse would not be enough, for then none is disturbed. */
static uint32_t count_victims(const Pool *pool, const Claim *head, int64_t shortfall)
{
    uint32_t count = 0;
    while (shortfall > 0 && count < pool->claims[SIDE_HOLDING].size) {
        const Claim *victim = holder_from_worst(pool, count++);
        if (victim->key.priority <= head->key.priority)
            return 0;
        shortfall -= victim->held;
    }
    return shortfall > 0 ? 0 : count;
}

static bool preempt_worst(Partition *part, Pool *pool)
{
    Claim *victim = holder_from_worst(pool, 0);
    claim_release(part, victim);
    claim_log(part, victim, HOLD_PREEMPTED);
    return (!victim->was_granted || claim_join_queue(part, victim)) &&
           holder_preempted(part, victim->entity);
}

Preemption pool_preempt(Partition *part, Pool *pool, const Claim *head, int64_t shortfall)
{
    uint32_t victims = count_victims(pool, head, shortfall);
    for (uint32_t i = 0; i < victims; i++)
        if (!preempt_worst(part, pool))
            return PREEMPTION_FAILED;
    return victims > 0 ? PREEMPTION_DONE : PREEMPTION_REFUSED;
}

void resource_set_capacity(Partition *part, uint32_t resource, Handle owner, int64_t capacity)
{
    pool_of(part, resource, owner)->capacity = capacity;
}

int64_t resource_count(const Partition *part, uint32_t resource, Handle owner, ClaimSide side)
{
    const Pool *pool = pool_of(part, resource, owner);
    return side == SIDE_HOLDING ? pool->holder_count : pool->claims[side].size;
}

Handle resource_member_at(const Partition *part, uint32_t resource, Handle owner, ClaimSide side,
                          uint32_t position)
{
    const Claim *claim = btree_at(&pool_of(part, resource, owner)->claims[side], position);
    return claim->entity.handle;
}
