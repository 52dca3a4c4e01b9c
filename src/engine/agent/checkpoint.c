/* Agents in a checkpoint: each one's struct, then its unread mail, oldest first. The mail that is
 * on its way is saved with the other envelopes. */
#include "engine/agent/table.h"

static void save_agent(const AgentTable *group, Handle who, Buffer *buffer)
{
    uint32_t count = group->mailboxes[who].count;
    buffer_put(buffer, agent_table_state(group, who), group->type.state_size);
    buffer_put_u64(buffer, count);
    for (uint32_t i = 0; i < count; i++)
        buffer_put(buffer, agent_table_message(group, who, i), group->type.message_size);
}

static void load_agent(const AgentTable *group, Handle who, Reader *reader)
{
    reader_get(reader, agent_table_state(group, who), group->type.state_size);
    uint64_t count = reader_u64(reader);
    reader->failed |= count > group->type.mailbox_capacity;
    if (reader->failed)
        return;
    group->mailboxes[who].count = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++)
        reader_get(reader, agent_table_message(group, who, i), group->type.message_size);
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
            save_agent(&part->agents->groups[machine], who, buffer);
    }
}

bool agents_load(Partition *part, Reader *reader)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        for (Handle who = 0; who < count_agents(part, machine); who++)
            load_agent(&part->agents->groups[machine], who, reader);
    }
    return true;
}
