/* A pool's queue and holders, and the giving out of its units. */
#include "engine/resource/state.h"

/* A shorter queue stays in the nearest caches. */
enum { PREFETCH_FROM_QUEUE = 1024 };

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
    *pool = (Pool){.owner = owner, .resource = resource, .is_stale = true};
    return pool;
}

Pool *pool_of(const Partition *part, uint32_t resource, Handle owner)
{
    return part->resources->runtimes[resource].pools[handle_row(owner)];
}

void pool_note_change(Partition *part, Pool *pool)
{
    ResourceState *state = part->resources;
    if (pool->is_listed)
        return;
    pool->is_listed = true;
    pool->next = NULL;
    *(state->first_changed ? &state->last_changed->next : &state->first_changed) = pool;
    state->last_changed = pool;
}

Claim *claim_new(Partition *part, EntityRef entity, Pool *pool)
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

void claim_free(Partition *part, Claim *claim)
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

bool claim_join_queue(Partition *part, Claim *claim)
{
    ResourceState *state = part->resources;
    Pool *pool = claim->pool;
    assert(!claim->is_queued);
    claim->is_queued = true;
    state->runtimes[pool->resource].waiting++;
    return btree_insert(&pool->claims[SIDE_WAITING], &state->trees, claim->key, claim) ||
           lane_out_of_memory(&part->lane);
}

void claim_leave_queue(Partition *part, Claim *claim)
{
    ResourceState *state = part->resources;
    if (!claim->is_queued)
        return;
    claim->is_queued = false;
    state->runtimes[claim->pool->resource].waiting--;
    btree_remove(&claim->pool->claims[SIDE_WAITING], &state->trees, claim->key);
}

static void set_held(Partition *part, Claim *claim, int64_t held)
{
    claim->pool->in_use += held - claim->held;
    part->resources->runtimes[claim->pool->resource].in_use += (uint64_t)(held - claim->held);
    claim->held = held;
}

void claim_release(Partition *part, Claim *claim)
{
    if (claim->held == 0)
        return;
    btree_remove(&claim->pool->claims[SIDE_HOLDING], &part->resources->trees, claim->key);
    set_held(part, claim, 0);
}

bool claim_hold(Partition *part, Claim *claim, int64_t held, BTreeKey key)
{
    assert(!claim->is_queued);
    claim_release(part, claim);
    claim->key = key;
    set_held(part, claim, held);
    return held == 0 ||
           btree_insert(&claim->pool->claims[SIDE_HOLDING], &part->resources->trees, key, claim) ||
           lane_out_of_memory(&part->lane);
}

void claim_log(Partition *part, const Claim *claim, HoldEvent event)
{
    if (UNLIKELY(part->spec.layout.log == LOG_FULL))
        world_log_entity(&part->world, ROW_EVENT, claim->entity.machine, claim->entity.handle,
                         part->model->resources.holds[claim->hold].first_event + event, 0);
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
    double wait = time_of_turns(&part->model->time, part->world.turn - claim->since);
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

/* Those near the head of a long queue have not been touched since they joined it. The claim of the
 * second is fetched now, and so can be read next time, to fetch its entity. */
static void prefetch_next(const Partition *part, const BTree *queue)
{
    if (queue->size < PREFETCH_FROM_QUEUE)
        return;
    const Claim *first = btree_at(queue, 0), *second = btree_at(queue, 1);
    __builtin_prefetch(second, 1);
    __builtin_prefetch(&second->next, 1);
    uint32_t machine = first->entity.machine, row = handle_row(first->entity.handle);
    __builtin_prefetch(holder_of(part, first->entity), 1);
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
    return pool_of(part, resource, owner)->claims[side].size;
}

Handle resource_member_at(const Partition *part, uint32_t resource, Handle owner, ClaimSide side,
                          uint32_t position)
{
    const Claim *claim = btree_at(&pool_of(part, resource, owner)->claims[side], position);
    return claim->entity.handle;
}

int64_t resource_total(const Partition *part, uint32_t resource, ClaimSide side)
{
    const ResourceRuntime *runtime = &part->resources->runtimes[resource];
    return side == SIDE_WAITING ? runtime->waiting : (int64_t)runtime->in_use;
}
