#include "engine/warp/event.h"

#include "engine/keyed.h"
#include "engine/messages.h"

VirtualTime event_time(const Partition *part, const WarpEvent *event)
{
    const Specialization *spec = &part->spec;
    const Entry *entry = event_entry(event);
    uint32_t index = entry_tag(entry) & TAG_INDEX;
    VirtualTime time = {.turn = event->turn, .phase = event->phase};
    if (entry_tag(entry) & TAG_WAKE) {
        time.rank = keyed_rank(part->runtimes[index].shuffle_key, event->turn, entry->target);
        return time;
    }
    uint64_t key = part->runtimes[spec->layout.schema.routes[index].sender].shuffle_key;
    time.turn_sent = envelope_turn_sent(spec, entry);
    time.rank = keyed_rank(key, time.turn_sent, envelope_sender(spec, entry));
    time.sequence = entry_sequence(spec, entry)->i;
    return time;
}

bool event_is_before(const Partition *part, const WarpEvent *a, const WarpEvent *b)
{
    if (a->turn != b->turn)
        return a->turn < b->turn;
    if (a->phase != b->phase)
        return a->phase < b->phase;
    if (!(entry_tag(event_entry(a)) & TAG_WAKE)) {
        int64_t a_sent = envelope_turn_sent(&part->spec, event_entry(a));
        int64_t b_sent = envelope_turn_sent(&part->spec, event_entry(b));
        if (a_sent != b_sent)
            return a_sent < b_sent;
    }
    VirtualTime a_time = event_time(part, a), b_time = event_time(part, b);
    return time_is_before(&a_time, &b_time);
}
