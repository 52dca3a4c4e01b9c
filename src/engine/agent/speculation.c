/* What Time Warp needs of agents: a context for each lane, and their state saved and restored. */
#include "engine/agent/table.h"
#include "engine/parallel/view.h"

const RoutineWrites AGENT_STEP_WRITES = {
    .stream = true, .state = true, .wake = true, .moves = true};

orr_context *agents_copy(const Partition *part)
{
    uint32_t machines = part->model->schema.machine_count;
    orr_context *copy = allocate_apart(1, sizeof *copy + machines * sizeof(AgentTable));
    for (uint32_t i = 0; copy && i < machines; i++) {
        copy->groups[i] = part->agents->groups[i];
        copy->groups[i].stale_rows = (RowList){0};
    }
    return copy;
}

bool agents_fold_copy(orr_context *copy, Partition *part)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        RowList *stepped = &copy->groups[part->machines.items[i]].stale_rows;
        RowList *all = &part->agents->groups[part->machines.items[i]].stale_rows;
        for (; stepped->count > 0; stepped->count--)
            if (!array_push(all, stepped->items[stepped->count - 1]))
                return false;
    }
    return true;
}

void agents_free_copy(orr_context *copy, const Partition *part)
{
    if (!copy)
        return;
    for (size_t i = 0; i < part->machines.count; i++)
        array_free(&copy->groups[part->machines.items[i]].stale_rows);
    free(copy->batches.slots);
    free(copy);
}

void agents_prefetch(const Partition *part, uint32_t machine, Handle who)
{
    const AgentTable *group = &part->agents->groups[machine];
    if (who == HANDLE_NONE)
        return;
    __builtin_prefetch(agent_table_state(group, who), 1);
    __builtin_prefetch(group->mailboxes + who, 1);
    __builtin_prefetch(group->rings + (size_t)who * group->type.message_size, 1);
    __builtin_prefetch(part->runtimes[machine].streams + who, 1);
    __builtin_prefetch(part->world.tables[machine].state + who);
    __builtin_prefetch(part->world.tables[machine].wake + who, 1);
}

bool agents_is_due(const Partition *part, uint32_t machine, Handle who)
{
    return part->world.tables[machine].wake[who] == part->world.turn ||
           part->agents->groups[machine].mailboxes[who].woken == part->world.turn;
}

static size_t words_for(size_t bytes)
{
    return (bytes + sizeof(Value) - 1) / sizeof(Value);
}

/* Beside the mailbox, a step changes the agent's struct. Mail takes the next slot of the ring,
 * which may hold a message that a rollback will make unread again. */
static char *changed_bytes(const AgentTable *group, Handle who, bool is_step, size_t *size)
{
    *size = is_step ? group->type.state_size : group->type.message_size;
    return is_step ? agent_table_state(group, who)
                   : agent_table_message(group, who, group->mailboxes[who].count);
}

bool agents_save_one(const Partition *part, uint32_t machine, Handle who, bool is_step,
                     ValueArray *saved)
{
    const AgentTable *group = &part->agents->groups[machine];
    size_t size, at = saved->count, after_mailbox = at + words_for(sizeof(Mailbox));
    const char *bytes = changed_bytes(group, who, is_step, &size);
    if (!array_reserve(saved, after_mailbox + words_for(size)))
        return false;
    saved->count = after_mailbox + words_for(size);
    memcpy(saved->items + at, &group->mailboxes[who], sizeof(Mailbox));
    memcpy(saved->items + after_mailbox, bytes, size);
    return true;
}

const Value *agents_restore(Partition *part, uint32_t machine, Handle who, bool is_step,
                            const Value *saved)
{
    const AgentTable *group = &part->agents->groups[machine];
    memcpy(&group->mailboxes[who], saved, sizeof(Mailbox));
    saved += words_for(sizeof(Mailbox));
    size_t size;
    char *bytes = changed_bytes(group, who, is_step, &size);
    memcpy(bytes, saved, size);
    const Layout unlogged = {part->spec.layout.schema, LOG_NONE};
    for (size_t i = 0; is_step && i < group->watched.count; i++)
        publish_field(&part->world, &unlogged, group, group->watched.items[i], handle_row(who));
    return saved + words_for(size);
}
