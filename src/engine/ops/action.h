/* What an entity does besides writing to itself: spawning, sending, arming and reporting. */
#ifndef ORRERY_ENGINE_OPS_ACTION_H
#define ORRERY_ENGINE_OPS_ACTION_H

#include "engine/messages.h"
#include "engine/ops/flow.h"

OPERATION(INIT_FIELD)
{
    world_init_field(frame_world(f), frame_layout(f), k, f->self, *a);
    return FLOW_NEXT;
}

OPERATION(INIT_STATE)
{
    world_init_state(frame_world(f), frame_layout(f), f->machine, f->self, (uint32_t)a->i);
    return FLOW_NEXT;
}

OPERATION(SPAWN_ARG)
{
    return unless_out_of_memory(f, array_push(&f->lane->supplied, (InitialValue){k, *a}));
}

OPERATION(SPAWN)
{
    Handle child;
    f->sent_for = 0; /* the child may send, and so come between two envelopes */
    return f->part->backend->spawn(f->part, site, k, b->i, &child) ? result_int(a, child)
                                                                   : FLOW_FAIL;
}

OPERATION(SEND_NOW)
{
    f->sent_for = 0;
    if (partition_speculates(f->part, f->spec))
        f->sent = warp_post_mail(f->part->warp_lane, k | TAG_UNDELAYED, a->i, frame_world(f)->turn);
    else if (LIKELY(f->sent = outbox_append(f->part, f->spec)))
        f->sent->head = entry_head(k, 0);
    return unless_failed(message_address(f->part, f->spec, f->sent, a->i, f->self));
}

ALWAYS_INLINE Flow send_later(Frame *f, uint32_t tag, Handle target, int64_t due)
{
    if (!(tag & TAG_JOINED))
        count_placement(f->part, f->spec, due);
    f->sent = schedule(f->part, f->spec, due, tag, target);
    return unless_failed(message_address(f->part, f->spec, f->sent, target, f->self));
}

OPERATION(SEND_LATER)
{
    if (LIKELY(b->i > 0))
        return send_later(f, k, a->i, turn_after(frame_world(f)->turn, b->i));
    if (b->i < 0)
        return FAIL(f, "a negative delay, of %" PRId64, b->i);
    return op_SEND_NOW(f, a, b, c, d, k, site);
}

/* As SEND_LATER, where one run of the routine may send several. */
OPERATION(SEND_JOINING)
{
    if (b->i <= 0)
        return op_SEND_LATER(f, a, b, c, d, k, site);
    int64_t due = turn_after(frame_world(f)->turn, b->i);
    uint32_t machine = frame_layout(f)->schema.routes[k].recipient;
    bool joins = due == f->sent_for && a->i == f->sent_to &&
                 machine == frame_layout(f)->schema.routes[envelope_route(f->sent)].recipient;
    f->sent_for = due;
    f->sent_to = a->i;
    return send_later(f, joins ? k | TAG_JOINED : k, a->i, due);
}

OPERATION(SET_PAYLOAD)
{
    f->sent->words[k] = *a;
    return FLOW_NEXT;
}

ALWAYS_INLINE int64_t after_dwell(const Frame *f, int64_t dwell, uint32_t site)
{
    if (UNLIKELY(dwell < 0))
        durations_note_negative(&f->lane->durations, f->part->program, site);
    return turn_after(frame_world(f)->turn, dwell > 1 ? dwell : 1);
}

/* These two only work out a turn, which APPLY_WAKE arms once the state is known. */
OPERATION(WAKE_AFTER)
{
    return result_int(a, after_dwell(f, b->i, site));
}

OPERATION(WAKE_AT)
{
    int64_t turn = frame_world(f)->turn;
    return result_int(a, turn_after(turn, b->i > turn ? b->i - turn : 1));
}

OPERATION(APPLY_WAKE)
{
    if (a->i == 0 || (f->spec->machines[f->machine].has_passive &&
                      frame_layout(f)->schema.states[next_state(f)].passive))
        return FLOW_NEXT;
    f->part->runtimes[f->machine].pending[own_row(f)] = false;
    return wake_rearm(f->part, f->spec, f->machine, f->self, a->i) ? FLOW_JUMP : FLOW_FAIL;
}

OPERATION(ARM)
{
    return wake_arm(f->part, f->spec, f->machine, f->self, after_dwell(f, a->i, site)) ? FLOW_END
                                                                                       : FLOW_FAIL;
}

OPERATION(REARM)
{
    return wake_rearm(f->part, f->spec, f->machine, f->self, after_dwell(f, a->i, site))
               ? FLOW_END
               : FLOW_FAIL;
}

OPERATION(DISARM)
{
    return wake_rearm(f->part, f->spec, f->machine, f->self, TURN_FOREVER) ? FLOW_END : FLOW_FAIL;
}

OPERATION(LOG_EVENT)
{
    if (UNLIKELY(frame_layout(f)->log == LOG_FULL))
        world_log_entity(frame_world(f), ROW_EVENT, f->machine, f->self, k, 0);
    return FLOW_NEXT;
}

OPERATION(COUNT_DELIVERED)
{
    f->lane->counters.messages_delivered++;
    message_log(f->part, f->spec, f->envelope, ROW_MESSAGE_DELIVERED);
    return FLOW_NEXT;
}

OPERATION(COUNT_UNHANDLED)
{
    message_drop(f->part, f->spec, f->envelope);
    return FLOW_END;
}

OPERATION(RECORD)
{
    if (frame_world(f)->turn < f->part->first_recorded)
        return FLOW_NEXT;
    if (partition_speculates(f->part, f->spec)) {
        warp_note(f->part->warp_lane, NOTE_RECORD, k, *a, (Value){0});
        return FLOW_NEXT;
    }
    if (UNLIKELY(f->part->journals))
        return unless_out_of_memory(
            f, array_push(&f->part->journals->records, (TallyRecord){k, a->f}));
    return unless_out_of_memory(f, tally_add(&f->part->tallies[k], a->f));
}

OPERATION(OUTPUT)
{
    f->lane->outputs[k] = *a;
    return FLOW_NEXT;
}

#endif
