/* What the engine keeps for agents, and the context that a step acts through.
 *
 * An agent's state lives in its struct, and the declared fields are copied to the world's columns:
 * see fields.c. Mail is an envelope on the agenda like any other until its turn opens. Agents are
 * never dropped, so an agent's handle, row and id are one number. */
#ifndef ORRERY_ENGINE_AGENT_TABLE_H
#define ORRERY_ENGINE_AGENT_TABLE_H

#include <string.h>

#include "engine/agent/agent.h"
#include "engine/ops/frame.h"
#include "model/agent.h"

/* An agent's inbox: a ring buffer with the capacity that its type asks for. */
typedef struct Mailbox {
    uint32_t head, count;
    int64_t woken; /* the last turn in which mail made its owner due */
} Mailbox;

typedef struct UnpublishedStep {
    uint32_t row;
    bool done;
} UnpublishedStep;

/* One machine's agents. */
typedef struct AgentTable {
    orr_agent_type type; /* a copy, to save a load; zeroed for any other machine */
    uint32_t machine, first_field, end_field, first_route, done_state;
    void *params;
    char *states, *rings; /* row arrays of the world, as `mailboxes` is */
    Mailbox *mailboxes;
    const EntityTable *table;
    ARRAY(UnpublishedStep) unpublished; /* while the world is frozen */
    ARRAY(uint32_t) watched;            /* the fields that each step publishes */
    RowList stale_rows;                 /* those that have stepped since they published the rest */
    bool *is_stale;                     /* by row; NULL if every field is watched */
} AgentTable;

/* A (turn, recipient) that a step has sent to. */
typedef struct Batch {
    uint64_t step;
    int64_t due;
    uint64_t recipient;
} Batch;

/* A hash set. A slot counts only if it has the present step's number, so a new step empties it. */
typedef struct Batches {
    Batch *slots;
    size_t size, count;
    uint64_t step;
} Batches;

struct orr_context {
    Frame frame;
    AgentTable *group;
    Batches batches;
    AgentTable groups[]; /* by machine */
};

static inline char *agent_table_state(const AgentTable *group, Handle who)
{
    return group->states + (size_t)who * group->type.state_size;
}

/* The message at `place` in an inbox, counted from the oldest. All agents' first slots lie
 * together, then their second, so capacity that is never used takes neither cache nor memory. */
static inline char *agent_table_message(const AgentTable *group, Handle who, uint32_t place)
{
    size_t at = (size_t)group->mailboxes[who].head + place;
    at -= at >= group->type.mailbox_capacity ? group->type.mailbox_capacity : 0;
    return group->rings + (at * group->table->count + (size_t)who) * group->type.message_size;
}

static inline Value member_read(const char *structure, const orr_field *member)
{
    Value value;
    if (member->type == ORR_BOOL)
        return (Value){structure[member->offset] != 0};
    memcpy(&value, structure + member->offset, sizeof value);
    return member->type == ORR_DOUBLE ? value_of_float(value.f) : value;
}

/* Copies one member of an agent's struct to its column. */
ALWAYS_INLINE void publish_field(World *world, const Layout *layout, const AgentTable *group,
                                 uint32_t field, uint32_t row)
{
    const orr_field *member = &group->type.fields[field - group->first_field];
    Value value = member_read(agent_table_state(group, row), member);
    if (member->type == ORR_BOOL)
        world_set_bool(world, layout, field, row, value.i);
    else
        world_set_number(world, layout, field, row, value);
}

/* Decides which fields are watched. False when memory runs out. */
bool agent_table_watch_fields(AgentTable *group, Partition *part);

/* After lane_fail in a step: says which agent it was, unless an earlier failure has. */
COLD void context_locate_failure(orr_context *context);

/* `route` is one of the stepping agent's. */
void context_send(orr_context *context, uint32_t route, int64_t to, const void *message,
                  int64_t after);

#endif
