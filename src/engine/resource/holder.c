/* An entity's way through a state that holds resources: it makes its claims, queues for each in
 * turn, and then runs its dwell. While it waits, its wake is the end of its patience. */
#include "engine/resource/claim.h"
#include "engine/wake.h"

/* An entity that enters states more often than this in one turn is going round a cycle of holds
 * that take no time. */
enum { MAX_ENTRIES_PER_TURN = 1000 };

static inline bool list_for_review(Partition *part, EntityRef entity)
{
    Holder *holder = holder_of(part, entity);
    if (holder->is_listed)
        return true;
    holder->is_listed = true;
    return array_push(&part->resources->reviews, entity) || lane_out_of_memory(&part->lane);
}

static const Claim *find_queued(const Holder *holder, bool for_the_first_time)
{
    for (const Claim *claim = holder->claims; claim; claim = claim->next)
        if (claim->is_queued && !(for_the_first_time && claim->was_granted))
            return claim;
    return NULL;
}

/* Joins the queue for the next thing that the entity lacks, unless it is in a queue already. */
static inline bool queue_for_next(Partition *part, Holder *holder)
{
    Claim *claim = holder->claims;
    while (claim && claim->held == claim->amount)
        claim = claim->next;
    if (!claim || find_queued(holder, false))
        return true;
    BTreeKey key = {claim->key.priority, part->resources->arrivals++};
    claim->since = part->world.turn;
    claim_log(part, claim, HOLD_QUEUED);
    pool_note_change(part, claim->pool);
    return claim_hold(part, claim, claim->held, key) && claim_join_queue(part, claim);
}

bool holder_granted(Partition *part, EntityRef entity)
{
    return queue_for_next(part, holder_of(part, entity)) && list_for_review(part, entity);
}

static int64_t turns_until(const Partition *part, int64_t wake)
{
    return wake == TURN_FOREVER ? TURN_FOREVER : wake - part->world.turn;
}

static int64_t wake_after(const Partition *part, int64_t turns)
{
    return turns == TURN_FOREVER ? TURN_FOREVER : turn_after(part->world.turn, turns);
}

bool holder_preempted(Partition *part, EntityRef entity)
{
    Holder *holder = holder_of(part, entity);
    if (holder->phase == PHASE_RUNNING) {
        holder->phase = PHASE_PAUSED;
        holder->dwell_left =
            turns_until(part, part->world.tables[entity.machine].wake[handle_row(entity.handle)]);
    }
    return list_for_review(part, entity);
}

/* Takes the claim on `pool` out of a list, if it has one. */
static Claim *take_claim(Claim **list, const Pool *pool)
{
    while (*list && (*list)->pool != pool)
        list = &(*list)->next;
    Claim *claim = *list;
    if (claim)
        *list = claim->next;
    return claim;
}

static bool expect_unclaimed(Partition *part, const Holder *holder, const Pool *pool)
{
    for (const Claim *claim = holder->claims; claim; claim = claim->next)
        if (claim->pool == pool)
            return lane_fail(&part->lane,
                             "this `hold` names one '%s' twice; name it once, with an `amount`",
                             part->model->resources.items[pool->resource].name);
    return true;
}

bool holder_claim(Partition *part, uint32_t machine, Handle who, uint32_t hold, ClaimTerms terms)
{
    ResourceState *state = part->resources;
    EntityRef entity = {machine, who};
    Pool *pool = pool_of(part, part->model->resources.holds[hold].resource, terms.owner);
    if (!expect_unclaimed(part, holder_of(part, entity), pool))
        return false;
    Claim *claim = take_claim(&state->old_claims, pool);
    if (!claim && !(claim = claim_new(part, entity, pool)))
        return lane_out_of_memory(&part->lane);
    claim->hold = hold;
    claim->amount = terms.amount;
    claim->patience = terms.patience;
    claim->was_granted = claim->held >= terms.amount;
    claim->next = NULL;
    *state->claims_end = claim;
    state->claims_end = &claim->next;
    return claim_hold(part, claim, claim->was_granted ? terms.amount : claim->held,
                      (BTreeKey){terms.priority, claim->key.arrival});
}

static void free_claims(Partition *part, Claim *claims)
{
    for (Claim *next; claims; claims = next) {
        next = claims->next;
        claim_free(part, claims);
    }
}

/* Gives up the entity's places in queues, and gives the claims that it may keep. Kept or not, their
 * pools are to be served in the order of the old state's `hold`. */
static Claim *take_keepable_claims(Partition *part, Holder *holder, uint32_t state)
{
    Claim *claims = holder->claims;
    holder->claims = NULL;
    if (holder->state == state || part->model->resources.states[state].count == 0) {
        free_claims(part, claims);
        return NULL;
    }
    for (Claim *claim = claims; claim; claim = claim->next) {
        if (claim->held > 0 || claim->is_queued)
            pool_note_change(part, claim->pool);
        claim_leave_queue(part, claim);
    }
    return claims;
}

bool holder_move(Partition *part, EntityRef entity)
{
    ResourceState *resources = part->resources;
    Holder *holder = holder_of(part, entity);
    uint32_t state = part->world.tables[entity.machine].state[handle_row(entity.handle)];
    bool holds = part->model->resources.states[state].count > 0;
    resources->old_claims = take_keepable_claims(part, holder, state);
    resources->claims_end = &holder->claims;
    holder->state = (uint16_t)state;
    holder->phase = holds ? PHASE_WAITING : PHASE_RUNNING;
    if (!holds)
        return true;
    if (!part->backend->run(part, part->program->resources.claim[state], entity.handle))
        return false;
    free_claims(part, resources->old_claims);
    return queue_for_next(part, holder) && list_for_review(part, entity);
}

/* As anywhere else, set_next_wake does nothing in a passive state. */
static void save_wake(Partition *part, Holder *holder, uint32_t state, int64_t wake)
{
    if (wake != 0 && !part->model->schema.states[state].passive)
        holder->dwell_left = turns_until(part, wake);
}

/* Entries before the settling are not counted, for any number of messages may cause those. */
static bool count_entry(Partition *part, Holder *holder, uint32_t state)
{
    if (holder->entered != part->world.turn)
        holder->entries = 0;
    holder->entered = part->world.turn;
    if (!part->resources->is_settling || ++holder->entries <= MAX_ENTRIES_PER_TURN)
        return true;
    return lane_fail(&part->lane,
                     "%s is entered again and again with no time passing; give a `patience` or a "
                     "message on the way round some length",
                     part->model->schema.states[state].name);
}

/* Code that serves several states cannot know whether its move has to do with resources. */
static bool concerns_resources(const Partition *part, const Holder *holder, uint32_t state)
{
    const StateHolds *states = part->model->resources.states;
    return states[state].count > 0 || holder->phase == PHASE_MOVED ||
           (holder->phase != PHASE_NEW && states[holder->state].count > 0);
}

bool holder_enter(Partition *part, uint32_t machine, Handle who, uint32_t state, int64_t wake)
{
    EntityRef entity = {machine, who};
    Holder *holder = holder_of(part, entity);
    if (!concerns_resources(part, holder, state)) {
        holder->state = (uint16_t)state;
        holder->phase = PHASE_RUNNING;
        return true;
    }
    part->runtimes[machine].pending[handle_row(who)] = false;
    if (holder->phase != PHASE_NEW) /* A wake that on_create asked for still stands. */
        holder->dwell_left = 0;
    save_wake(part, holder, state, wake);
    if (!count_entry(part, holder, state))
        return false;
    /* Under `delivery: step` its step of this turn may be still to come, and is now void. */
    if (part->spec.regime.delivery == DELIVERY_STEP &&
        part->model->resources.states[state].count > 0 &&
        part->world.tables[machine].wake[handle_row(who)] == part->world.turn)
        world_set_wake(&part->world, &part->spec.layout, machine, who, TURN_FOREVER);
    if (!part->frozen)
        return holder_move(part, entity);
    holder->phase = PHASE_MOVED;
    return array_push(&part->resources->moved, entity) || lane_out_of_memory(&part->lane);
}

bool holder_waits(Partition *part, uint32_t machine, Handle who, uint32_t state, int64_t wake)
{
    Holder *holder = holder_of(part, (EntityRef){machine, who});
    if (holder->phase == PHASE_RUNNING || part->model->resources.states[state].count == 0)
        return false;
    save_wake(part, holder, state, wake);
    return true;
}

bool holder_end_wait(Partition *part, uint32_t machine, Handle who)
{
    return list_for_review(part, (EntityRef){machine, who});
}

int64_t holder_waited(const Partition *part, uint32_t machine, Handle who)
{
    return part->world.turn - holder_of(part, (EntityRef){machine, who})->entered;
}

int64_t holder_saved_wake(const Partition *part, uint32_t machine, Handle who)
{
    int64_t turns = holder_of(part, (EntityRef){machine, who})->dwell_left;
    return turns == 0 ? 0 : wake_after(part, turns);
}

static bool arm(Partition *part, EntityRef entity, int64_t wake)
{
    return wake_rearm(part, &part->spec, entity.machine, entity.handle, wake);
}

static bool run_dwell(Partition *part, EntityRef entity)
{
    Holder *holder = holder_of(part, entity);
    bool resumes = holder->phase == PHASE_PAUSED;
    holder->phase = PHASE_RUNNING;
    if (resumes)
        return arm(part, entity, wake_after(part, holder->dwell_left));
    return part->backend->run(part, part->program->resources.start[holder->state], entity.handle);
}

static bool keep_waiting(Partition *part, EntityRef entity)
{
    const Claim *claim = find_queued(holder_of(part, entity), true);
    if (!claim || claim->patience == TURN_FOREVER)
        return arm(part, entity, TURN_FOREVER);
    int64_t deadline = turn_after(claim->since, claim->patience);
    if (deadline > part->world.turn)
        return arm(part, entity, deadline);
    claim_log(part, claim, HOLD_ABANDONED);
    return part->backend->run(part, part->program->resources.abandon[claim->hold], entity.handle);
}

bool holder_review(Partition *part, EntityRef entity)
{
    Holder *holder = holder_of(part, entity);
    holder->is_listed = false;
    if (holder->phase != PHASE_WAITING && holder->phase != PHASE_PAUSED)
        return true;
    return find_queued(holder, false) ? keep_waiting(part, entity) : run_dwell(part, entity);
}

void holder_drop(Partition *part, EntityRef entity)
{
    free_claims(part, holder_of(part, entity)->claims);
}
