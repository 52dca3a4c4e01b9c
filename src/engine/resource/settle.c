/* The settling of a turn's resources: units are given out, and the entities that this concerns are
 * reviewed. */
#include "engine/resource/holder.h"

/* A shorter queue stays in the nearest caches. */
enum { PREFETCH_FROM_QUEUE = 1024 };
/* The places in a long queue at which an entity and a claim are fetched. */
enum { ENTITY_AHEAD = 1, CLAIM_AHEAD = 3 };

static const Resource *resource_of(const Partition *part, const Pool *pool)
{
    return &part->model->resources.items[pool->resource];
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
    Holder *holder = holder_of(part, claim->entity);
    return claim_hold(part, claim, claim->amount, claim->key) &&
           holder_queue_for_next(part, holder) &&
           holder_list_for_review(part, holder, claim->entity);
}

static bool update_capacity(Partition *part, Pool *pool)
{
    const Resource *resource = resource_of(part, pool);
    if (LIKELY(!pool->is_stale))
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
        Claim *head = btree_first(&pool->claims[SIDE_WAITING]);
        int64_t spare = pool->capacity > pool->in_use ? pool->capacity - pool->in_use : 0;
        int64_t shortfall = head->amount - head->held - spare;
        if (shortfall > 0) {
            Preemption preemption = resource_of(part, pool)->preempts
                                        ? pool_preempt(part, pool, head, shortfall)
                                        : PREEMPTION_REFUSED;
            if (preemption != PREEMPTION_DONE)
                return preemption == PREEMPTION_REFUSED;
        }
        if (!grant(part, head))
            return false;
        prefetch_next(part, &pool->claims[SIDE_WAITING]);
    }
    return true;
}

static bool serve_pool(Partition *part, Pool *pool)
{
    if (LIKELY(!pool->is_orphan))
        return update_capacity(part, pool) && serve_queue(part, pool);
    if (pool->users == 0) {
        pool->next = part->resources->spare_pools;
        part->resources->spare_pools = pool;
    }
    return true;
}

static bool arm(Partition *part, EntityRef entity, int64_t wake)
{
    return wake_rearm(part, &part->spec, entity.machine, entity.handle, wake);
}

static bool run_dwell(Partition *part, Holder *holder, EntityRef entity)
{
    bool resumes = holder->phase == PHASE_PAUSED;
    holder->phase = PHASE_RUNNING;
    if (UNLIKELY(resumes))
        return arm(part, entity, wake_after_turns(part, holder->dwell_left));
    return part->backend->run(part, part->program->resources.start[holder->state], entity.handle);
}

static bool keep_waiting(Partition *part, const Holder *holder, EntityRef entity)
{
    const Claim *claim = holder_find_queued(holder, true);
    if (!claim || claim->patience == TURN_FOREVER)
        return arm(part, entity, TURN_FOREVER);
    int64_t deadline = turn_after(claim->since, claim->patience);
    if (deadline > part->world.turn)
        return arm(part, entity, deadline);
    claim_log(part, claim, HOLD_ABANDONED);
    return part->backend->run(part, part->program->resources.abandon[claim->hold], entity.handle);
}

/* Starts or resumes an entity's dwell, makes it give up, or has it sleep until one is due. */
static bool review(Partition *part, EntityRef entity)
{
    Holder *holder = holder_of(part, entity);
    holder->is_listed = false;
    if (holder->phase != PHASE_WAITING && holder->phase != PHASE_PAUSED)
        return true;
    return holder_find_queued(holder, false) ? keep_waiting(part, holder, entity)
                                             : run_dwell(part, holder, entity);
}

/* A chain of on_holds need take no step, and its turn would then never close. So the reviews of one
 * settling have the limit on work to themselves. */
static bool may_review(Partition *part, int64_t *reviewed)
{
    if (++*reviewed > part->limits.work)
        return lane_exceed_limit(&part->lane, "work", part->limits.work);
    return lane_may_continue(&part->lane);
}

/* Every changed pool is served before the next entity is reviewed. So one whose patience ends in
 * the very turn in which a unit comes free still gets it. */
static bool settle_once(Partition *part, int64_t *reviewed)
{
    ResourceState *state = part->resources;
    assert(state->moved.count == 0);
    for (size_t next = 0;;) {
        for (Pool *pool; (pool = state->first_changed) != NULL;) {
            state->first_changed = pool->next;
            pool->is_listed = false;
            if (!serve_pool(part, pool))
                return false;
        }
        if (next == state->reviews.count)
            break;
        EntityRef entity = state->reviews.items[next++];
        if (world_is_live(&part->world, &part->spec.layout, entity.machine, entity.handle) &&
            !(may_review(part, reviewed) && review(part, entity)))
            return false;
    }
    state->reviews.count = 0;
    return true;
}

/* Each round drains afresh from depth 0, so a long chain of holders trips no cascade guard. */
bool resources_settle(Partition *part)
{
    part->resources->is_settling = true;
    int64_t reviewed = 0;
    bool settled;
    do
        settled = settle_once(part, &reviewed);
    while (settled && part->lane.outbox.count > 0 && (settled = part->backend->drain(part, 0)));
    part->resources->is_settling = false;
    return settled;
}
