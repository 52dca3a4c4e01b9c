/* An entity's way through a state that holds resources: it makes its claims, queues for each in
 * turn, and then runs its dwell. */
#include "engine/resource/holder.h"

/* An entity that enters states more often than this in one turn is going round a cycle of holds
 * that take no time. */
enum { MAX_ENTRIES_PER_TURN = 1000 };

bool holder_preempted(Partition *part, EntityRef entity)
{
    Holder *holder = holder_of(part, entity);
    if (holder->phase == PHASE_RUNNING) {
        holder->phase = PHASE_PAUSED;
        holder->dwell_left = turns_until_wake(
            part, part->world.tables[entity.machine].wake[handle_row(entity.handle)]);
    }
    return holder_list_for_review(part, holder, entity);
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

/* Takes the entity out of its queues, and returns the claims that it may keep. Kept or not, their
 * pools are to be served in the order of the old state's `hold`. */
ALWAYS_INLINE Claim *take_keepable_claims(Partition *part, Holder *holder, uint32_t state)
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

ALWAYS_INLINE bool replace_claims(Partition *part, Holder *holder, EntityRef entity, uint32_t state)
{
    ResourceState *resources = part->resources;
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
    return holder_queue_for_next(part, holder) && holder_list_for_review(part, holder, entity);
}

bool holder_move(Partition *part, EntityRef entity)
{
    return replace_claims(part, holder_of(part, entity), entity,
                          part->world.tables[entity.machine].state[handle_row(entity.handle)]);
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
    holder_save_wake(part, holder, state, wake);
    if (!count_entry(part, holder, state))
        return false;
    /* Under `delivery: step` its step of this turn may be still to come, and is now void. */
    if (part->spec.regime.delivery == DELIVERY_STEP &&
        part->model->resources.states[state].count > 0 &&
        part->world.tables[machine].wake[handle_row(who)] == part->world.turn)
        world_set_wake(&part->world, &part->spec.layout, machine, who, TURN_FOREVER);
    if (!part->frozen)
        return replace_claims(part, holder, entity, state);
    holder->phase = PHASE_MOVED;
    return array_push(&part->resources->moved, entity) || lane_out_of_memory(&part->lane);
}

void holder_drop(Partition *part, EntityRef entity)
{
    free_claims(part, holder_of(part, entity)->claims);
}
