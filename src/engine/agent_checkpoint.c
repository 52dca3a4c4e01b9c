/* Agents in a checkpoint: each one's struct, then its unread mail, oldest first. The mail that is
 * on its way is saved with the other envelopes. */
#include "engine/agent_flock.h"

static void save_agent(const Flock *flock, Handle who, Buffer *buffer)
{
    uint32_t count = flock->mailboxes[who].count;
    buffer_put(buffer, flock_state(flock, who), flock->type.state_size);
    buffer_put_u64(buffer, count);
    for (uint32_t i = 0; i < count; i++)
        buffer_put(buffer, flock_message(flock, who, i), flock->type.message_size);
}

static void load_agent(const Flock *flock, Handle who, Reader *reader)
{
    reader_get(reader, flock_state(flock, who), flock->type.state_size);
    uint64_t count = reader_u64(reader);
    reader->failed |= count > flock->type.mailbox_capacity;
    if (reader->failed)
        return;
    flock->mailboxes[who].count = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++)
        reader_get(reader, flock_message(flock, who, i), flock->type.message_size);
}

/* Of a machine of this partition; none unless it is one of agents. */
static int64_t count_agents(const Partition *part, uint32_t machine)
{
    return model_is_agent(part->model, machine) ? part->world.tables[machine].count : 0;
}

void agents_save(Partition *part, Buffer *buffer)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        for (Handle who = 0; who < count_agents(part, machine); who++)
            save_agent(&part->agents->flocks[machine], who, buffer);
    }
}

bool agents_load(Partition *part, Reader *reader)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        for (Handle who = 0; who < count_agents(part, machine); who++)
            load_agent(&part->agents->flocks[machine], who, reader);
    }
    return true;
}
