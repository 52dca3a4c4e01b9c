/* The commit. While the world is frozen a write is only noted, so nothing is copied, and a turn
 * costs what its writes cost. Here the instruction that was passed over is executed at last. */
#include "engine/sync.h"

#include "engine/agent.h"
#include "engine/ops.h"

#define AS_CASE(name, traits)                                                                      \
    case OP_##name: return op_##name(frame, value, NULL, NULL, NULL, write->k, 0);

static Flow execute(Frame *frame, const Instruction *write, Value *value)
{
    switch (write->op) {
        WRITE_OPERATIONS(AS_CASE)
    default: return FLOW_NEXT;
    }
}

static bool commit(Partition *part, Write *write)
{
    const Instruction *site = &part->program->code[write->site];
    uint32_t machine = site->k;
    Handle who = world_handle(&part->world, &part->shape.layout, machine, write->row);
    if (site->op == OP_SPAWN)
        return world_admit(&part->world, machine, who) || partition_starve(part);
    if (who == HANDLE_NONE) /* dropped earlier in this commit */
        return true;
    Frame frame = frame_open(part, &part->shape, machine, who, NULL);
    return execute(&frame, site + 1, &write->value) != FLOW_FAIL ||
           partition_locate(part, write->site + 1, machine, who);
}

bool sync_commit(Partition *part)
{
    part->frozen = false;
    for (size_t i = 0; i < part->writes.count; i++)
        if (!commit(part, &part->writes.items[i]))
            return false;
    part->writes.count = 0;
    return !part->agents || agents_commit(part);
}
