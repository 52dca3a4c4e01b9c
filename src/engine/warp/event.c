#include "engine/warp/event.h"

#include "engine/keyed.h"
#include "engine/messages.h"

static int64_t rank_of(const Partition *part, const Entry *entry, int64_t turn)
{
    const Specialization *spec = &part->spec;
    uint32_t index = entry_tag(entry) & TAG_INDEX;
    if (entry_tag(entry) & TAG_WAKE)
        return keyed_rank(part->runtimes[index].shuffle_key, turn, entry->target);
    uint64_t key = part->runtimes[spec->layout.schema.routes[index].sender].shuffle_key;
    return keyed_rank(key, envelope_turn_sent(spec, entry), envelope_sender(spec, entry));
}

VirtualTime event_time(const Partition *part, const WarpEvent *event)
{
    const Entry *entry = event_entry(event);
    VirtualTime time = {event->turn, event->phase, .rank = rank_of(part, entry, event->turn)};
    if (!(entry_tag(entry) & TAG_WAKE)) {
        time.turn_sent = envelope_turn_sent(&part->spec, entry);
        time.sequence = entry_sequence(&part->spec, entry)->i;
    }
    return time;
}

bool entry_is_before(const Partition *part, const Entry *a, const Entry *b, int64_t turn)
{
    const Specialization *spec = &part->spec;
    bool is_wake = entry_tag(a) & TAG_WAKE;
    if (!is_wake && envelope_turn_sent(spec, a) != envelope_turn_sent(spec, b))
        return envelope_turn_sent(spec, a) < envelope_turn_sent(spec, b);
    int64_t a_rank = rank_of(part, a, turn), b_rank = rank_of(part, b, turn);
    if (is_wake || a_rank != b_rank)
        return a_rank < b_rank;
    return entry_sequence(spec, a)->i < entry_sequence(spec, b)->i;
}

bool event_is_before(const Partition *part, const WarpEvent *a, const WarpEvent *b)
{
    if (a->turn != b->turn)
        return a->turn < b->turn;
    if (a->phase != b->phase)
        return a->phase < b->phase;
    return entry_is_before(part, event_entry(a), event_entry(b), a->turn);
}
