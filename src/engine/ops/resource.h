/* The operations on resources, each of which checks its operands and calls into engine/resource/.
 */
#ifndef ORRERY_ENGINE_OPS_RESOURCE_H
#define ORRERY_ENGINE_OPS_RESOURCE_H

#include "engine/ops/flow.h"
#include "engine/resource/holder.h"

ALWAYS_INLINE Flow count_claims(Frame *f, Value *a, Handle owner, uint32_t resource, ClaimSide side)
{
    return UNLIKELY(owner < 0) ? fail_none(f)
                               : result_int(a, resource_count(f->part, resource, owner, side));
}

ALWAYS_INLINE Flow claimant_at(Frame *f, Value *a, Handle owner, int64_t position,
                               uint32_t resource, ClaimSide side)
{
    if (UNLIKELY(owner < 0))
        return fail_none(f);
    uint64_t count = (uint64_t)resource_count(f->part, resource, owner, side);
    if (UNLIKELY((uint64_t)position >= count))
        return fail_outside(f, position, count);
    return result_int(a, resource_member_at(f->part, resource, owner, side, (uint32_t)position));
}

OPERATION(COUNT_HOLDERS)
{
    return count_claims(f, a, b->i, k, SIDE_HOLDING);
}

OPERATION(COUNT_WAITERS)
{
    return count_claims(f, a, b->i, k, SIDE_WAITING);
}

OPERATION(HOLDER_AT)
{
    return claimant_at(f, a, b->i, c->i, k, SIDE_HOLDING);
}

OPERATION(WAITER_AT)
{
    return claimant_at(f, a, b->i, c->i, k, SIDE_WAITING);
}

OPERATION(TOTAL_IN_USE)
{
    return result_int(a, resource_total(f->part, k, SIDE_HOLDING));
}

OPERATION(TOTAL_WAITING)
{
    return result_int(a, resource_total(f->part, k, SIDE_WAITING));
}

/* For a state that holds, this runs another routine, which may overwrite the registers. */
OPERATION(ENTER)
{
    uint32_t state = next_state(f);
    if (!holder_enter(f->part, f->machine, f->self, state, a->i))
        return FLOW_FAIL;
    return f->part->model->resources.states[state].count > 0 ? FLOW_END : FLOW_NEXT;
}

OPERATION(CLAIM)
{
    if (UNLIKELY(a->i < 0))
        return FAIL(f, "the owner of this resource is none; set it before the state is entered");
    if (UNLIKELY(b->f != b->f))
        return FAIL(f, "the `priority` is NaN");
    if (UNLIKELY(c->i < 0))
        return FAIL(f, "the `amount` is %" PRId64 ", but must be at least 0", c->i);
    if (UNLIKELY(d->i < 0))
        return FAIL(f, "the `patience` is negative; write max(0, ...)");
    return unless_failed(
        holder_claim(f->part, f->machine, f->self, k, (ClaimTerms){a->i, b->f, c->i, d->i}));
}

OPERATION(END_IF_WAITING)
{
    return holder_waits(f->part, f->machine, f->self, next_state(f), a->i) ? FLOW_END : FLOW_NEXT;
}

OPERATION(TIME_OUT)
{
    if (!holder_waits(f->part, f->machine, f->self, next_state(f), 0))
        return FLOW_NEXT;
    EntityRef entity = {f->machine, f->self};
    return holder_list_for_review(f->part, holder_of(f->part, entity), entity) ? FLOW_END
                                                                               : FLOW_FAIL;
}

OPERATION(SET_CAPACITY)
{
    if (UNLIKELY(a->i < 0))
        return FAIL(f, "the capacity is %" PRId64 ", but must be at least 0", a->i);
    resource_set_capacity(f->part, k, f->self, a->i);
    return FLOW_NEXT;
}

OPERATION(RECHECK_CAPACITIES)
{
    resources_recheck(f->part, f->machine, f->self);
    return FLOW_NEXT;
}

OPERATION(WAITED)
{
    return result_int(a, holder_waited(f->part, f->machine, f->self));
}

OPERATION(SAVED_WAKE)
{
    return result_int(a, holder_saved_wake(f->part, f->machine, f->self));
}

#endif
