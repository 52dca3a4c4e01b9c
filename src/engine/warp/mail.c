#include "engine/warp/mail.h"

#include "engine/warp/post.h"
#include "engine/warp/queue.h"
#include "engine/warp/rollback.h"

static Mail *append_mail(const WarpLane *lane, ValueArray *buffer)
{
    size_t at = buffer->count, words = mail_words(&lane->part->spec);
    if (!array_reserve(buffer, at + words))
        return NULL;
    buffer->count = at + words;
    return (Mail *)(buffer->items + at);
}

/* A message with no delay is one depth beyond its cause. */
static uint32_t phase_of_post(const WarpLane *lane, uint32_t tag, int64_t due)
{
    bool is_deeper = due == lane->part->world.turn && lane->phase >= WARP_PHASE_DELIVERY;
    return is_deeper ? lane->phase + 1 : tag_phase(&lane->part->spec, tag);
}

/* A conservative round cannot take a straggler, so it ends before what might be one. */
static void learn_lookahead(WarpLane *lane, int64_t due)
{
    int64_t delay = due - lane->part->world.turn;
    if (delay < lane->least_remote)
        lane->least_remote = delay;
    if (due <= lane->pass_end && round_is_conservative(&lane->round))
        warp_lower_horizon(lane, due - 1);
}

static Entry *post_to_channel(WarpLane *lane, uint32_t owner, uint32_t tag, int64_t due,
                              bool is_urgent)
{
    ValueArray *buffer = is_urgent ? warp_urgent_mail(lane, owner) : warp_later_mail(lane, owner);
    size_t place = is_urgent ? lane->channels[owner].urgent_count++ : buffer->count;
    size_t sent = place << SENT_PLACE_SHIFT | owner << SENT_LANE_SHIFT |
                  (tag & TAG_WAKE ? SENT_WAKE : 0) | (is_urgent ? SENT_URGENT : SENT_LATER);
    Mail *mail = append_mail(lane, buffer);
    if (!mail || !warp_remember_sent(lane, (int64_t)sent))
        return NULL;
    *mail = (Mail){due, is_urgent ? phase_of_post(lane, tag, due) : 0};
    if (!is_urgent && due < lane->least_later)
        lane->least_later = due;
    Entry *entry = (Entry *)mail->entry;
    entry->head = entry_head(tag, due);
    return entry;
}

/* In a conservative round, only what a lane sends itself with no delay is urgent. */
static Entry *post_to_owner(WarpLane *lane, uint32_t owner, uint32_t tag, int64_t due)
{
    if (!round_is_conservative(&lane->round))
        return post_to_channel(lane, owner, tag, due, due <= lane->pass_end);
    if (owner == lane->number && due > lane->part->world.turn)
        return warp_enqueue(lane, due, tag);
    return post_to_channel(lane, owner, tag, due, owner == lane->number);
}

Entry *warp_post_mail(WarpLane *lane, uint32_t tag, Handle target, int64_t due)
{
    uint32_t machine = tag_machine(&lane->part->spec, tag);
    uint32_t owner = warp_owner(lane, machine, target);
    if (owner != lane->number)
        learn_lookahead(lane, due);
    else /* It will probably get a record, which needs its entity's clock. */
        __builtin_prefetch(lane->stretches[machine].clocks + target, 1);
    Entry *entry = post_to_owner(lane, owner, tag, due);
    if (!entry)
        return NULL;
    entry_sequence(&lane->part->spec, entry)->i = lane->sequence++;
    lane->held_less_sequence--;
    return entry;
}

void warp_forward(WarpLane *lane, uint32_t owner, int64_t due, const Entry *entry)
{
    Mail *mail = append_mail(lane, warp_later_mail(lane, owner));
    if (!mail) {
        warp_break(lane);
        return;
    }
    *mail = (Mail){due, 0};
    entry_copy((Entry *)mail->entry, entry, warp_width(&lane->part->spec));
}

/* No lane has yet seen what is due after the window, so that is annihilated where it lies. */
void warp_send_anti_message(WarpLane *lane, Value sent)
{
    SentKind kind = (SentKind)(sent.i & SENT_KIND_MASK);
    uint32_t owner = (uint16_t)(sent.i >> SENT_LANE_SHIFT);
    int64_t place = sent.i >> SENT_PLACE_SHIFT;
    Entry *pushed = (Entry *)sent.i; /* NOLINT(performance-no-int-to-ptr) */
    lane->metrics.anti_messages++;
    lane->cancelled_envelopes +=
        !(kind == SENT_TO_AGENDA ? entry_tag(pushed) & TAG_WAKE : sent.i & SENT_WAKE);
    if (kind == SENT_TO_AGENDA) {
        entry_add_flag(pushed, TAG_CANCELLED);
    } else if (kind == SENT_LATER) {
        Mail *mail = (Mail *)(warp_later_mail(lane, owner)->items + place);
        entry_add_flag((Entry *)mail->entry, TAG_CANCELLED);
    } else {
        Mail *anti_message = append_mail(lane, warp_urgent_mail(lane, owner));
        if (anti_message)
            *anti_message = (Mail){ANTI_MESSAGE, place};
        else
            warp_break(lane);
    }
}

/* Gives the event, or NO_EVENT when memory runs out. Whether it is a straggler shows when its time
 * comes to be executed. */
static uint32_t make_event(WarpLane *lane, uint32_t sender, const Mail *mail)
{
    const Specialization *spec = &lane->part->spec;
    uint32_t number = (uint32_t)lane->events.count;
    if (!warp_reserve_events(lane, 1) || !array_push(&lane->received[sender], number)) {
        warp_break(lane);
        return NO_EVENT;
    }
    WarpEvent *event = warp_event(lane, spec, lane->events.count++);
    event->turn = mail->due;
    event->phase = (uint32_t)mail->phase;
    event->status = EVENT_PENDING;
    entry_copy(event_entry(event), (const Entry *)mail->entry, warp_width(spec));
    return number;
}

void warp_receive_message(WarpLane *lane, uint32_t sender, const Mail *mail)
{
    uint32_t event = make_event(lane, sender, mail);
    if (event != NO_EVENT)
        warp_make_pending(lane, event);
}

uint32_t warp_take_own_mail(WarpLane *lane)
{
    assert(lane->own_mail->count == mail_words(&lane->part->spec));
    lane->own_mail->count = 0;
    return make_event(lane, lane->number, (const Mail *)lane->own_mail->items);
}

/* The buffer may grow meanwhile, if it is the lane's own. */
static void receive(WarpLane *lane, uint32_t sender, const ValueArray *buffer)
{
    size_t words = mail_words(&lane->part->spec);
    for (size_t at = 0; at < buffer->count && !lane->is_broken; at += words) {
        const Mail *mail = (const Mail *)(buffer->items + at);
        if (mail->due == ANTI_MESSAGE)
            warp_annihilate(lane, lane->received[sender].items[mail->phase]);
        else
            warp_receive_message(lane, sender, mail);
    }
}

void warp_receive_own_mail(WarpLane *lane)
{
    receive(lane, lane->number, lane->own_mail);
    lane->own_mail->count = 0;
}

void warp_exchange_mail(WarpLane *lane)
{
    uint64_t ended = lane->pass++ & 1;
    for (uint32_t other = 0; other < lane->lane_count; other++)
        if (warp_urgent_mail(lane, other)->count > 0)
            warp_urgent_mail(lane, other)->count = 0;
    for (uint32_t other = 0; other < lane->lane_count; other++)
        if (other != lane->number && lane->lanes[other]->reports[ended].has_mail)
            receive(lane, other, &lane->lanes[other]->channels[lane->number].urgent[ended]);
    warp_receive_own_mail(lane);
}

bool warp_has_mail_for_others(const WarpLane *lane)
{
    for (uint32_t other = 0; other < lane->lane_count; other++)
        if (warp_urgent_mail(lane, other)->count > 0)
            return true;
    return false;
}
