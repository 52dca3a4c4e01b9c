/* While the world is frozen a write is only noted, so a turn costs what its writes cost. At the
 * commit the instruction that was passed over is executed at last. Where every entity steps anyway,
 * its writes may be staged instead: see engine/staging.h. */
#include "engine/sync.h"

#include "engine/agent/agent.h"
#include "engine/ops/all.h"
#include "engine/parallel/phases.h"
#include "engine/resource/resource.h"
#include "engine/staging.h"

void sync_freeze(Partition *part, uint32_t machine)
{
    part->frozen = true;
    part->frozen_machine = machine;
    staging_begin(part);
}

#define AS_CASE(name, traits)                                                                      \
    case OP_##name: return op_##name(frame, value, NULL, NULL, NULL, write->k, 0);

static Flow execute(Frame *frame, const Instruction *write, Value *value)
{
    switch (write->op) {
        WRITE_OPERATIONS(AS_CASE)
    default: return FLOW_NEXT;
    }
}

static bool commit(Partition *part, DeferredWrite *write)
{
    const Instruction *site = &part->program->code[write->site];
    uint32_t machine = site->k;
    Handle who = world_handle(&part->world, &part->spec.layout, machine, write->row);
    if (site->op == OP_SPAWN)
        return world_admit(&part->world, &part->spec.layout, machine, who) ||
               lane_out_of_memory(&part->lane);
    if (who == HANDLE_NONE) /* dropped earlier in this commit */
        return true;
    Frame frame = frame_open(part, &part->spec, machine, who, NULL);
    return execute(&frame, site + 1, &write->value) != FLOW_FAIL ||
           partition_locate_failure(part, write->site + 1, machine, who);
}

bool sync_execute(Partition *part, DeferredWrite *writes, size_t count)
{
    bool marks = part->journals && part->journals->next_mark;
    for (size_t i = 0; i < count; i++) {
        if (!commit(part, &writes[i]))
            return false;
        if (UNLIKELY(marks))
            journals_mark(part->journals);
    }
    return true;
}

static bool commit_deferred(Partition *part)
{
    size_t count = part->lane.writes.count;
    PhaseResult result = count >= part->parallel_from ? phases_commit(part) : PHASE_DECLINED;
    return result == PHASE_DECLINED ? sync_execute(part, part->lane.writes.items, count)
                                    : result == PHASE_DONE;
}

bool sync_commit(Partition *part)
{
    part->frozen = false;
    staging_commit(part);
    if (!commit_deferred(part))
        return false;
    part->lane.writes.count = 0;
    return (!part->agents || agents_commit(part)) &&
           (!part->resources || resources_finish_moves(part));
}
