/* Agents' mail, from the send to the inbox. */
#include <string.h>

#include "engine/agent/table.h"
#include "engine/keyed.h"
#include "engine/ops/action.h"

enum { FIRST_BATCH_SLOTS = 64 };

/* The slot that holds this batch, or the free one where it belongs. */
ALWAYS_INLINE Batch *batches_find(const Batches *batches, Batch wanted)
{
    uint64_t at = stream_mix((uint64_t)wanted.due << 32 ^ wanted.recipient);
    for (;; at++) {
        Batch *slot = &batches->slots[at & (batches->size - 1)];
        if (slot->step != wanted.step ||
            (slot->due == wanted.due && slot->recipient == wanted.recipient))
            return slot;
    }
}

static bool batches_grow(Batches *batches)
{
    Batches grown = *batches;
    grown.size = batches->size > 0 ? 2 * batches->size : FIRST_BATCH_SLOTS;
    grown.slots = calloc(grown.size, sizeof(Batch));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < batches->size; i++)
        if (batches->slots[i].step == batches->step)
            *batches_find(&grown, batches->slots[i]) = batches->slots[i];
    free(batches->slots);
    *batches = grown;
    return true;
}

/* Adds TAG_JOINED if this step has sent to that agent for that turn before. A message that joins
 * a batch keeps its own place in the order of sending, so batching can change no result. */
static bool batches_join(Batches *batches, int64_t due, uint32_t machine, Handle to, uint32_t *tag)
{
    if (UNLIKELY(2 * batches->count >= batches->size) && !batches_grow(batches))
        return false;
    Batch batch = {batches->step, due, (uint64_t)machine << HANDLE_ROW_BITS | (uint64_t)to};
    Batch *slot = batches_find(batches, batch);
    if (slot->step == batch.step)
        *tag |= TAG_JOINED;
    else
        batches->count++;
    *slot = batch;
    return true;
}

static bool send(orr_context *context, uint32_t route, int64_t to, const void *message,
                 int64_t after)
{
    Frame *frame = &context->frame;
    Partition *part = frame->part;
    const Schema *schema = &part->spec.layout.schema;
    uint32_t machine = schema->routes[route].recipient, tag = route;
    if (UNLIKELY((uint64_t)to >= part->world.tables[machine].count))
        return lane_fail(&part->lane, "mail to %s %" PRId64 ", but there are %u, with ids from 0",
                         schema->machines[machine].name, to, part->world.tables[machine].count);
    if (UNLIKELY(after < 0))
        return lane_fail(&part->lane, "a negative delay, of %" PRId64, after);
    size_t size = context->group->type.message_size;
    if (UNLIKELY(!message && size > 0))
        return lane_fail(&part->lane, "a message of %zu bytes is NULL", size);
    int64_t due = turn_after(part->world.turn, after > 1 ? after : 1);
    if (part->spec.regime.batching && !batches_join(&context->batches, due, machine, to, &tag))
        return lane_out_of_memory(&part->lane);
    if (UNLIKELY(send_later(frame, tag, to, due) == FLOW_FAIL))
        return false;
    if (size > 0) {
        frame->sent->words[(size - 1) / sizeof(Value)].i = 0; /* a checkpoint saves whole words */
        memcpy(frame->sent->words, message, size);
    }
    return true;
}

void context_send(orr_context *context, uint32_t route, int64_t to, const void *message,
                  int64_t after)
{
    if (context->frame.lane->failure.kind == FAILURE_NONE &&
        !send(context, route, to, message, after))
        context_locate_failure(context);
}

/* Makes an agent due, unless its wake or earlier mail has already done so this turn. */
static bool wake_for_mail(Partition *part, const AgentTable *group, Handle who)
{
    int64_t turn = part->world.turn;
    Mailbox *mailbox = &group->mailboxes[who];
    if (part->world.tables[group->machine].wake[who] == turn || mailbox->woken == turn)
        return true;
    mailbox->woken = turn;
    if (part->warp_lane)
        return wake_enqueue(part, &part->spec, group->machine, who, turn);
    return array_push(&part->runtimes[group->machine].due, handle_row(who)) ||
           lane_out_of_memory(&part->lane);
}

static COLD bool fail_for_full_inbox(Partition *part, const AgentTable *group, Handle who)
{
    return lane_fail(&part->lane,
                     "mail to %s %" PRId64 " found its inbox full; raise the type's "
                     "mailbox_capacity of %zu, or read more of the inbox in a step",
                     part->model->schema.machines[group->machine].name, who,
                     group->type.mailbox_capacity);
}

ALWAYS_INLINE bool deliver(Partition *part, const AgentTable *group, const Entry *envelope)
{
    Handle who = envelope->target;
    if (UNLIKELY(who == HANDLE_NONE ||
                 part->world.tables[group->machine].state[who] == group->done_state)) {
        message_drop(part, &part->spec, envelope);
        return true;
    }
    Mailbox *mailbox = &group->mailboxes[who];
    if (UNLIKELY(mailbox->count == group->type.mailbox_capacity)) {
        part->lane.counters.mailbox_drops++;
        part->guards[envelope_route(envelope)].overflowed = true;
        message_log(part, &part->spec, envelope, ROW_MAILBOX_DROP);
        return !group->type.fail_on_full_inbox || fail_for_full_inbox(part, group, who);
    }
    memcpy(agent_table_message(group, who, mailbox->count++), envelope->words,
           group->type.message_size);
    part->lane.counters.messages_delivered++;
    message_log(part, &part->spec, envelope, ROW_MESSAGE_DELIVERED);
    return wake_for_mail(part, group, who);
}

bool agents_deliver_one(Partition *part, const Entry *envelope)
{
    uint32_t machine = part->spec.layout.schema.routes[envelope_route(envelope)].recipient;
    return deliver(part, &part->agents->groups[machine], envelope);
}

bool agents_deliver(Partition *part)
{
    if (part->spec.regime.order == ORDER_KEYED && !keyed_order_envelopes(part, &part->lane.outbox))
        return false;
    const Route *routes = part->spec.layout.schema.routes;
    size_t width = part->spec.width, kept = 0;
    Value *words = part->lane.outbox.items;
    for (size_t at = 0; at < part->lane.outbox.count; at += width) {
        const Entry *envelope = (const Entry *)(words + at);
        const AgentTable *group = &part->agents->groups[routes[envelope_route(envelope)].recipient];
        if (!group->type.step) {
            entry_copy((Entry *)(words + kept), envelope, width);
            kept += width;
            continue;
        }
        part->envelopes--;
        if (UNLIKELY(!deliver(part, group, envelope)))
            return false;
    }
    part->lane.outbox.count = kept;
    return true;
}
