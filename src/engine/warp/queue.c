#include "engine/warp/queue.h"

#include "engine/messages.h"
#include "engine/warp/mail.h"

Entry *warp_enqueue(WarpLane *lane, int64_t due, uint32_t tag)
{
    Agenda *agenda = &lane->part->agenda;
    size_t width = warp_width(&lane->part->spec);
    lane->held_less_sequence++;
    Entry *entry = due < agenda_now(agenda) ? heap_push(&lane->overdue, due, width)
                                            : agenda_push(agenda, due, tag, width);
    if (entry)
        entry->head = entry_head(tag, due);
    else
        warp_break(lane);
    return entry;
}

void warp_enqueue_copy(WarpLane *lane, int64_t due, const Entry *entry)
{
    Entry *copy = warp_enqueue(lane, due, entry_tag(entry));
    if (copy)
        entry_copy(copy, entry, warp_width(&lane->part->spec));
}

static bool is_live_envelope(const Entry *entry)
{
    return !(entry_tag(entry) & (TAG_WAKE | TAG_CANCELLED));
}

static void filter_queue(WarpLane *lane, EntryFilter *keep, void *context)
{
    size_t width = warp_width(&lane->part->spec);
    agenda_filter(&lane->part->agenda, width, keep, context);
    heap_filter(&lane->overdue, width, keep, context);
}

/* How many entries the queue has. Every post takes a sequence number, so the commonest way into the
 * queue needs no count of its own. */
static int64_t count_held(const WarpLane *lane)
{
    return lane->sequence + lane->held_less_sequence;
}

static bool is_sent_beyond_horizon(const WarpLane *lane, const Entry *envelope)
{
    return envelope_turn_sent(&lane->part->spec, envelope) > lane->horizon;
}

static bool keep_live_envelope(void *context, int64_t due, const Entry *entry)
{
    (void)due;
    WarpLane *lane = context;
    bool is_kept = is_live_envelope(entry) && !is_sent_beyond_horizon(lane, entry);
    lane->held_less_sequence -= !is_kept;
    return is_kept;
}

static void enqueue_wakes(WarpLane *lane, uint32_t machine)
{
    const int64_t *wakes = lane->part->world.tables[machine].wake;
    const Stretch *own = &lane->stretches[machine];
    for (uint64_t row = own->first; row < own->first + own->count; row++) {
        assert(wakes[row] > lane->round.gvt);
        Entry *wake =
            wakes[row] > TURN_MAX ? NULL : warp_enqueue(lane, wakes[row], TAG_WAKE | machine);
        if (wake)
            wake->target = (Handle)row;
    }
}

/* For a queue that has only live envelopes. */
static void renew_wakes(WarpLane *lane)
{
    int64_t rows = 0;
    for (size_t i = 0; i < lane->part->machines.count; i++) {
        enqueue_wakes(lane, lane->part->machines.items[i]);
        rows += (int64_t)lane->stretches[lane->part->machines.items[i]].count;
    }
    lane->purge_from = 2 * count_held(lane) + rows + STALE_WAKES_IGNORED;
}

/* Throws away stale wakes and cancelled entries. It is done whenever the queue has doubled, so that
 * each costs O(1) on average. */
static void purge(WarpLane *lane)
{
    filter_queue(lane, keep_live_envelope, lane);
    renew_wakes(lane);
}

static void cancel_later_mail(WarpLane *lane, const ValueArray *buffer)
{
    for (size_t at = 0; at < buffer->count; at += mail_words(&lane->part->spec)) {
        Entry *entry = (Entry *)((Mail *)(buffer->items + at))->entry;
        if (is_sent_beyond_horizon(lane, entry))
            entry_add_flag(entry, TAG_CANCELLED);
    }
}

void warp_cancel_beyond_horizon(WarpLane *lane)
{
    for (uint32_t other = 0; other < lane->lane_count; other++)
        cancel_later_mail(lane, warp_later_mail(lane, other));
    purge(lane);
}

void warp_collect_fossils(WarpLane *lane)
{
    for (size_t i = 0; lane->horizon < lane->round.end && i < lane->events.count; i++) {
        const WarpEvent *event = warp_event(lane, &lane->part->spec, i);
        if (event->status < EVENT_CANCELLED && !(entry_tag(event_entry(event)) & TAG_EVERY_TURN))
            warp_enqueue_copy(lane, event->turn, event_entry(event));
    }
    lane->stamp += (uint32_t)(lane->events.count + lane->chunks.count * WHEEL_CHUNK_ENTRIES);
    while (lane->chunks.count > 0)
        wheel_give_back(&lane->part->agenda.wheel, lane->chunks.items[--lane->chunks.count]);
    lane->chunk_entries = lane->marks.count = 0;
    lane->events.count = lane->listed = lane->next_listed = lane->pending.count = 0;
    lane->undo.count = lane->notes.count = lane->lines.size = 0;
    for (uint32_t other = 0; other < lane->lane_count; other++)
        lane->received[other].count = lane->channels[other].urgent_count = 0;
}

/* Empties a buffer that another core has read, and asks for its cache lines back. One that a burst
 * has left far too large is freed, since the lanes have so many between them. */
static void reclaim(ValueArray *buffer)
{
    enum { WORDS_ALWAYS_KEPT = 4096 };
    if (buffer->capacity > 8 * buffer->count + WORDS_ALWAYS_KEPT)
        array_free(buffer);
    for (size_t at = 0; at < buffer->count; at += CACHE_LINE / sizeof(Value))
        prefetch_to_own(buffer->items + at);
    buffer->count = 0;
}

void warp_collect_mail(WarpLane *lane)
{
    size_t words = mail_words(&lane->part->spec), filled = lane->collection++ & 1;
    for (uint32_t other = 0; other < lane->lane_count; other++) {
        ValueArray buffer = lane->lanes[other]->channels[lane->number].later[filled];
        for (size_t at = 0; at < buffer.count; at += words) {
            Mail *mail = (Mail *)(buffer.items + at);
            warp_enqueue_copy(lane, mail->due, (const Entry *)mail->entry);
            journal_discard(mail);
        }
        reclaim(warp_later_mail(lane, other));
    }
    lane->least_later = TURN_FOREVER;
    if (count_held(lane) >= lane->purge_from)
        purge(lane);
}

static void empty_agenda(Agenda *agenda, AgendaMode mode, int64_t now)
{
    agenda_free(agenda);
    agenda->mode = mode;
    agenda->small.count = 0;
    agenda->wheel.now = now;
}

static bool forward_entry(void *context, int64_t due, const Entry *entry)
{
    WarpLane *lane = context;
    uint32_t machine = tag_machine(&lane->part->spec, entry_tag(entry));
    warp_forward(lane, warp_owner(lane, machine, entry->target), due, entry);
    lane->held_less_sequence--;
    return false;
}

static bool keep_or_forward(void *context, int64_t due, const Entry *entry)
{
    WarpLane *lane = context;
    const Stretch *own = &lane->stretches[tag_machine(&lane->part->spec, entry_tag(entry))];
    return stretch_has(own, entry->target) || forward_entry(lane, due, entry);
}

/* A wheel keeps its memory, and any lane may have most of the entries at some time. So a lane that
 * has given most of its own away sends itself the rest, and starts a new wheel. */
void warp_hand_over(WarpLane *lane)
{
    if (count_held(lane) > lane->most_held)
        lane->most_held = count_held(lane);
    filter_queue(lane, keep_or_forward, lane);
    if (2 * count_held(lane) >= lane->most_held)
        return;
    filter_queue(lane, forward_entry, lane);
    empty_agenda(&lane->part->agenda, AGENDA_WHEEL, lane->round.gvt);
    lane->most_held = 0;
}

void warp_open_agenda(WarpLane *lane)
{
    Agenda *agenda = &lane->part->agenda;
    assert(agenda->mode == AGENDA_WHEEL); /* In a small queue, a slot is soon used again. */
    int64_t now = agenda_now(agenda), last = wheel_last_turn(now);
    bool is_listed = !round_is_conservative(&lane->round) && now <= lane->round.end;
    lane->agenda_from = is_listed ? lane->round.end + 1 : now;
    lane->agenda_turns = lane->agenda_from <= last ? (uint64_t)(last - lane->agenda_from) + 1 : 0;
}

int64_t warp_next_turn(const WarpLane *lane)
{
    if (lane->horizon < lane->round.end)
        return lane->horizon + 1;
    int64_t queued = lane->overdue.count > 0
                         ? lane->overdue.nodes[0].due
                         : agenda_lower_bound(&lane->part->agenda, warp_width(&lane->part->spec));
    return queued < lane->least_later ? queued : lane->least_later;
}

typedef struct Dealer {
    const Agenda *agenda;
    WarpLane *const *lanes;
    int64_t sequence;
} Dealer;

static WarpLane *owner_of_envelope(const Dealer *dealer, const Entry *envelope)
{
    const WarpLane *any = dealer->lanes[0];
    uint32_t machine = tag_machine(&any->part->spec, entry_tag(envelope));
    return dealer->lanes[warp_owner(any, machine, envelope->target)];
}

static void give_envelope(WarpLane *lane, int64_t due, const Entry *envelope, int64_t sequence)
{
    const Specialization *spec = &lane->part->spec;
    Entry *copy = warp_enqueue(lane, due, entry_tag(envelope));
    if (copy) {
        entry_copy(copy, envelope, spec->width);
        entry_sequence(spec, copy)->i = sequence;
    }
}

static bool deal_entry(void *context, int64_t due, const Entry *entry)
{
    Dealer *dealer = context;
    if (is_live_envelope(entry))
        give_envelope(owner_of_envelope(dealer, entry), due, entry, dealer->sequence++);
    return false;
}

/* Every lane numbers every entry, so that all agree on their order. */
static void take_if_own(void *context, int64_t due, const Entry *entry)
{
    WarpLane *lane = context;
    int64_t sequence = lane->sequence++;
    const Stretch *own = &lane->stretches[tag_machine(&lane->part->spec, entry_tag(entry))];
    if (is_live_envelope(entry) &&
        (entry->target == HANDLE_NONE ? lane->number == 0 : stretch_has(own, entry->target)))
        give_envelope(lane, due, entry, sequence);
}

static void take_own_entries(void *context, uint32_t number)
{
    const Dealer *dealer = context;
    WarpLane *lane = dealer->lanes[number];
    lane->sequence = 0;
    wheel_visit(&dealer->agenda->wheel, lane->part->spec.width, take_if_own, lane);
    lane->held_less_sequence -= lane->sequence;
    renew_wakes(lane);
}

/* The wheel holds nearly all of a large agenda, so the lanes go through that side by side. It
 * shares no turn with the rest, so the two can be numbered apart. */
bool warp_deal_agenda(Partition *part, WarpLane *const *lanes)
{
    uint32_t count = lanes[0]->lane_count;
    for (uint32_t i = 0; i < count; i++) {
        empty_agenda(&lanes[i]->part->agenda, AGENDA_WHEEL, part->world.turn);
        lanes[i]->held_less_sequence = lanes[i]->most_held = 0;
    }
    Dealer dealer = {&part->agenda, lanes, 0};
    agenda_filter_beside_wheel(&part->agenda, part->spec.width, deal_entry, &dealer);
    team_run(part->parallel.team, take_own_entries, &dealer);
    agenda_free(&part->agenda);
    bool dealt = true;
    for (uint32_t i = 0; i < count; i++)
        dealt &= !lanes[i]->is_broken;
    return dealt;
}

typedef struct Gathered {
    int64_t turn_sent, sequence, due;
    const Entry *envelope;
} Gathered;

typedef struct Gatherer {
    const Specialization *spec;
    ARRAY(Gathered) found;
    bool failed;
} Gatherer;

static bool gather_entry(void *context, int64_t due, const Entry *entry)
{
    Gatherer *gatherer = context;
    const Specialization *spec = gatherer->spec;
    if (is_live_envelope(entry))
        gatherer->failed |=
            !array_push(&gatherer->found, (Gathered){envelope_turn_sent(spec, entry),
                                                     entry_sequence(spec, entry)->i, due, entry});
    return true;
}

static void gather_lane(Gatherer *gatherer, WarpLane *lane)
{
    filter_queue(lane, gather_entry, gatherer);
    for (uint32_t other = 0; other < lane->lane_count; other++) {
        const ValueArray *buffer = warp_later_mail(lane, other);
        for (size_t at = 0; at < buffer->count; at += mail_words(gatherer->spec)) {
            const Mail *mail = (const Mail *)(buffer->items + at);
            gather_entry(gatherer, mail->due, (const Entry *)mail->entry);
        }
    }
}

static int compare_gathered(const void *first, const void *second)
{
    const Gathered *a = first, *b = second;
    if (a->turn_sent != b->turn_sent)
        return a->turn_sent < b->turn_sent ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

/* The serial engine expects a turn's envelopes by the turn sent, and one sender's in its order. */
static bool push_gathered(Partition *part, Gathered *found, size_t count)
{
    if (count > 1)
        qsort(found, count, sizeof *found, compare_gathered);
    for (size_t i = 0; i < count; i++) {
        Entry *copy = agenda_push(&part->agenda, found[i].due, entry_tag(found[i].envelope),
                                  part->spec.width);
        if (!copy)
            return false;
        entry_copy(copy, found[i].envelope, part->spec.width);
    }
    return true;
}

bool warp_gather_agenda(Partition *part, WarpLane *const *lanes)
{
    Gatherer gatherer = {.spec = &part->spec};
    for (uint32_t i = 0; i < lanes[0]->lane_count; i++)
        gather_lane(&gatherer, lanes[i]);
    assert(gatherer.failed || (int64_t)gatherer.found.count == part->envelopes);
    empty_agenda(&part->agenda, part->agenda.mode == AGENDA_HEAP ? AGENDA_HEAP : AGENDA_SMALL,
                 part->world.turn);
    bool pushed =
        !gatherer.failed && push_gathered(part, gatherer.found.items, gatherer.found.count);
    array_free(&gatherer.found);
    for (uint32_t i = 0; i < lanes[0]->lane_count; i++)
        warp_free_queue(lanes[i]);
    return pushed && wake_rebuild(part);
}

void warp_free_queue(WarpLane *lane)
{
    agenda_free(&lane->part->agenda);
    heap_free(&lane->overdue);
}
