/* The state of a partition's resources, shared by this folder and by ops/resource.h. */
#ifndef ORRERY_ENGINE_RESOURCE_STATE_H
#define ORRERY_ENGINE_RESOURCE_STATE_H

#include "engine/resource/resource.h"
#include "queue/btree.h"

/* One owner's units of one resource. It outlives a dropped owner until no claim points at it. */
typedef struct Pool {
    BTree claims[SIDE_COUNT]; /* The holders are here only if `orders_holders`. */
    int64_t capacity, in_use;
    Handle owner; /* 0 for a resource with no owner */
    uint32_t resource;
    uint32_t users; /* the claims that point at it */
    uint32_t holder_count;
    bool orders_holders; /* as its resource does */
    bool is_orphan;      /* its owner has been dropped */
    bool is_stale;       /* its capacity must be worked out again */
    bool is_listed;      /* among the changed pools */
    struct Pool *next;   /* among the changed pools, or the spare ones */
} Pool;

/* What one entity asks of one pool. It is on both sides at once if it has kept some units from its
 * last state, and queues for more. */
typedef struct Claim {
    BTreeKey key; /* Priority, then arrival. It changes only while on neither side. */
    Pool *pool;
    EntityRef entity;
    int64_t amount, held;
    int64_t patience; /* in turns; TURN_FOREVER if there is none */
    int64_t since;    /* the turn at which it first queued */
    uint32_t hold;    /* the item of a `hold` that asked, in Resources.holds */
    bool is_queued;
    bool was_granted;   /* so its wait and its patience are over, even if it is pre-empted */
    struct Claim *next; /* of the entity's, in the order of the `hold`; or among the spare ones */
} Claim;

typedef enum HolderPhase {
    PHASE_NEW,     /* it is not yet active */
    PHASE_MOVED,   /* it has changed state while frozen, and its claims are still the old ones */
    PHASE_WAITING, /* it has not yet had all that its state holds */
    PHASE_PAUSED,  /* it has been pre-empted, and its dwell stands still */
    PHASE_RUNNING  /* it has all that its state holds, which may be nothing */
} HolderPhase;

/* An entity of a machine that holds resources. */
typedef struct Holder {
    Claim *claims;
    int64_t entered;    /* the turn at which it entered its state */
    int64_t dwell_left; /* what pre-emption left or set_next_wake asked for; else 0 */
    uint16_t state;     /* to which the claims belong */
    uint16_t entries;   /* into states, in the turn `entered` */
    uint16_t phase;     /* a HolderPhase; not a byte, as a store to one may alias anything */
    bool is_listed;     /* among those to be reviewed */
} Holder;

typedef struct ResourceRuntime {
    Pool **pools;    /* by the owner's row */
    Pool *only_pool; /* for a resource with no owner, at which `pools` then points */
    uint64_t in_use; /* over all owners */
    int64_t waiting;
    bool orders_holders; /* it pre-empts, or the model goes through its holders */
} ResourceRuntime;

typedef struct ResourceState {
    ResourceRuntime *runtimes; /* by resource */
    Holder **holders;          /* by machine, then by row */
    int64_t arrivals;          /* at any queue so far; it orders claims of one priority */

    /* The work that waits for a commit, or for the settling. There is none between turns. */
    ARRAY(EntityRef) moved, reviews;
    Pool *first_changed, *last_changed;
    bool is_settling;

    /* Of the entity that is making new claims: those that it may keep, and where the next goes. */
    Claim *old_claims;
    Claim **claims_end;

    Arena memory;
    BTreeMemory trees;
    Pool *spare_pools;
    Claim *spare_claims;
} ResourceState;

ALWAYS_INLINE Holder *holder_of(const Partition *part, EntityRef entity)
{
    return &part->resources->holders[entity.machine][handle_row(entity.handle)];
}

ALWAYS_INLINE Pool *pool_of(const Partition *part, uint32_t resource, Handle owner)
{
    return part->resources->runtimes[resource].pools[handle_row(owner)];
}

/* Lists the pool to be served when the turn's resources are settled. */
ALWAYS_INLINE void pool_note_change(Partition *part, Pool *pool)
{
    ResourceState *state = part->resources;
    if (pool->is_listed)
        return;
    pool->is_listed = true;
    pool->next = NULL;
    *(state->first_changed ? &state->last_changed->next : &state->first_changed) = pool;
    state->last_changed = pool;
}

ALWAYS_INLINE int64_t resource_total(const Partition *part, uint32_t resource, ClaimSide side)
{
    const ResourceRuntime *runtime = &part->resources->runtimes[resource];
    return side == SIDE_WAITING ? runtime->waiting : (int64_t)runtime->in_use;
}

ALWAYS_INLINE bool resources_need_settling(const Partition *part)
{
    return part->resources->first_changed || part->resources->reviews.count > 0;
}

/* pool.c */

typedef enum Preemption { PREEMPTION_DONE, PREEMPTION_REFUSED, PREEMPTION_FAILED } Preemption;

/* NULL when memory runs out. */
Pool *pool_new(Partition *part, uint32_t resource, Handle owner);
/* Takes from the worst holders the `shortfall` of the claim at the head of the queue. */
Preemption pool_preempt(Partition *part, Pool *pool, const Claim *head, int64_t shortfall);

/* holder.c */

/* Follows the pre-emption of one of the entity's claims. */
bool holder_preempted(Partition *part, EntityRef entity);
/* Replaces the claims of an entity that has entered a state. */
bool holder_move(Partition *part, EntityRef entity);
void holder_drop(Partition *part, EntityRef entity);

#endif
