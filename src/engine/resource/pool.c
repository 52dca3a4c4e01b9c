/* A pool's queue and holders, and the giving out of its units. */
#include "engine/resource/claim.h"

/* A shorter queue stays in the nearest caches. */
enum { PREFETCH_FROM_QUEUE = 1024 };
/* The places in a long queue at which an entity and a claim are fetched. */
enum { ENTITY_AHEAD = 1, CLAIM_AHEAD = 3 };

static const Resource *resource_of(const Partition *part, const Pool *pool)
{
    return &part->model->resources.items[pool->resource];
}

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

static bool record_wait(Partition *part, const Claim *claim)
{
    if (part->world.turn < part->first_recorded)
        return true;
    int64_t turns = part->world.turn - claim->since;
    double wait = turns == 0 ? 0 : time_of_turns(&part->model->time, turns);
    return tally_add(&part->tallies[resource_of(part, claim->pool)->tally], wait) ||
           lane_out_of_memory(&part->lane);
}

static bool grant(Partition *part, Claim *claim)
{
    if (!claim->was_granted && !record_wait(part, claim))
        return false;
    claim->was_granted = true;
    claim_leave_queue(part, claim);
    claim_log(part, claim, HOLD_GRANTED);
    return claim_hold(part, claim, claim->amount, claim->key) &&
           holder_granted(part, claim->entity);
}

static bool update_capacity(Partition *part, Pool *pool)
{
    const Resource *resource = resource_of(part, pool);
    if (!pool->is_stale)
        return true;
    pool->is_stale = resource->owner == NO_OWNER && resource->varies;
    return part->backend->run(part, part->program->resources.capacity[pool->resource], pool->owner);
}

/* Those near the head of a long queue have not been touched since they joined it. A claim is
 * fetched some grants ahead, and so can be read a little later, to fetch its entity. A claim
 * may lie across three cache lines, and a holder across two. */
static void prefetch_next(const Partition *part, const BTree *queue)
{
    if (queue->size < PREFETCH_FROM_QUEUE)
        return;
    const Claim *sooner = btree_at(queue, ENTITY_AHEAD), *later = btree_at(queue, CLAIM_AHEAD);
    __builtin_prefetch(later, 1);
    __builtin_prefetch(&later->held, 1);
    __builtin_prefetch(&later->next, 1);
    uint32_t machine = sooner->entity.machine, row = handle_row(sooner->entity.handle);
    const Holder *holder = holder_of(part, sooner->entity);
    __builtin_prefetch(holder, 1);
    __builtin_prefetch(&holder->is_listed, 1);
    __builtin_prefetch(&part->runtimes[machine].pending[row], 1);
    __builtin_prefetch(&part->world.tables[machine].state[row], 1);
    __builtin_prefetch(&part->world.tables[machine].wake[row], 1);
    __builtin_prefetch(&part->runtimes[machine].streams[row], 1);
}

/* After a fall in capacity more may be in use than there is. An arrival then takes the place of a
 * holder unit for unit, so that the fall itself interrupts nobody. */
static bool serve_queue(Partition *part, Pool *pool)
{
    while (pool->claims[SIDE_WAITING].size > 0) {
        Claim *head = btree_at(&pool->claims[SIDE_WAITING], 0);
        int64_t spare = pool->capacity > pool->in_use ? pool->capacity - pool->in_use : 0;
        int64_t shortfall = head->amount - head->held - spare;
        uint32_t victims =
            resource_of(part, pool)->preempts ? count_victims(pool, head, shortfall) : 0;
        if (shortfall > 0 && victims == 0)
            break;
        for (; victims > 0; victims--)
            if (!preempt_worst(part, pool))
                return false;
        if (!grant(part, head))
            return false;
        prefetch_next(part, &pool->claims[SIDE_WAITING]);
    }
    return true;
}

bool pool_serve(Partition *part, Pool *pool)
{
    if (!pool->is_orphan)
        return update_capacity(part, pool) && serve_queue(part, pool);
    if (pool->users == 0) {
        pool->next = part->resources->spare_pools;
        part->resources->spare_pools = pool;
    }
    return true;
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
