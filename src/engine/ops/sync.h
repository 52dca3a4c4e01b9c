/* Holding a write back until the commit, by deferring it or by staging it: see engine/sync.c. */
#ifndef ORRERY_ENGINE_OPS_SYNC_H
#define ORRERY_ENGINE_OPS_SYNC_H

#include "engine/ops/frame.h"

/* The write is always stored, and b decides only whether it is counted. b compares the old value
 * with the new, and a branch on that would often be mispredicted. */
OPERATION(DEFER)
{
    if (UNLIKELY(!f->frozen))
        return FLOW_NEXT;
    size_t count = f->lane->writes.count;
    if (!array_reserve(&f->lane->writes, count + 1))
        return unless_out_of_memory(f, false);
    f->lane->writes.items[count] = (DeferredWrite){site, handle_row(f->self), *a};
    f->lane->writes.count = count + (size_t)b->i;
    return FLOW_JUMP;
}

ALWAYS_INLINE bool is_staging(const Frame *f)
{
    return f->spec->may_reorder && LIKELY(f->frozen);
}

OPERATION(STAGE)
{
    if (!is_staging(f))
        return FLOW_NEXT;
    *b = *a;
    return FLOW_JUMP;
}

OPERATION(STORE_STAGED)
{
    if (!is_staging(f))
        return FLOW_NEXT;
    const StagedColumn *staging = &f->part->staged[k];
    if (frame_layout(f)->schema.fields[k].type.kind == TYPE_BOOL)
        ((bool *)staging->cells)[own_row(f)] = a->i & 1;
    else
        ((Value *)staging->cells)[own_row(f)].i = a->i;
    return FLOW_NEXT;
}

ALWAYS_INLINE bool is_staging_state(const Frame *f)
{
    return f->spec->machines[f->machine].stages_state && is_staging(f);
}

OPERATION(STAGE_STATE)
{
    return is_staging_state(f) ? op_STAGE(f, a, b, c, d, k, site) : FLOW_NEXT;
}

OPERATION(SET_NEXT_STATE)
{
    f->part->runtimes[f->machine].next_state[own_row(f)] = (uint16_t)a->i;
    return FLOW_NEXT;
}

OPERATION(STORE_STAGED_STATE)
{
    return is_staging_state(f) ? op_SET_NEXT_STATE(f, a, b, c, d, k, site) : FLOW_NEXT;
}

#endif
