#include "engine/warp/conservative.h"

#include "engine/warp/list.h"
#include "engine/warp/mail.h"
#include "engine/warp/marks.h"

/* Gives the next number to an entry of the present turn, which is a batch: see list.h. */
static void list_entry(WarpLane *lane, const Entry *entry)
{
    if (warp_reserve_events(lane, 1))
        warp_list(lane, &lane->part->spec, entry, lane->part->world.turn,
                  (uint32_t)warp_last_mark(lane)->events);
}

/* Lists an entry that cannot be direct. */
static void defer(WarpLane *lane, Entry *entry)
{
    list_entry(lane, entry);
    entry_add_flag(entry, TAG_RECORDED);
}

static bool is_direct_for(const WarpLane *lane, const Entry *entry, const uint32_t *stamp)
{
    return entry_is_direct(entry) && conservative_stamp(lane, &lane->part->spec, entry) == stamp;
}

static bool goes_first(const Partition *view, const Entry *a, const Entry *b)
{
    if ((entry_tag(a) ^ entry_tag(b)) & TAG_WAKE)
        return entry_tag(a) & TAG_WAKE;
    return entry_is_before(view, a, b, view->world.turn);
}

/* The entry of the present turn that a stamp points at, if it is direct and of that entity. */
static Entry *find_stamped(const WarpLane *lane, const uint32_t *stamp, size_t numbers)
{
    uint32_t number = *stamp - lane->stamp;
    size_t chunk = number / WHEEL_CHUNK_ENTRIES;
    if (chunk < warp_last_mark(lane)->chunks || number >= numbers)
        return NULL;
    Entry *found = conservative_entry(lane, &lane->part->spec, number);
    return found < lane->chunks.items[chunk].end && is_direct_for(lane, found, stamp) ? found
                                                                                      : NULL;
}

void conservative_order_rivals(WarpLane *lane, Entry *entry, uint32_t number)
{
    if (entry_tag(entry) & TAG_CANCELLED)
        return;
    if (entry->target == HANDLE_NONE) {
        defer(lane, entry);
        return;
    }
    uint32_t *stamp = conservative_stamp(lane, &lane->part->spec, entry);
    Entry *rival = find_stamped(lane, stamp, number);
    bool is_first = !rival || goes_first(lane->part, entry, rival);
    if (is_first)
        *stamp = lane->stamp + number;
    if (rival)
        defer(lane, is_first ? rival : entry);
}

/* The turn is to be undone, so its later entries need not be executed. A rollback passes them by,
 * as it does those that have a record, and queues them again. */
static void skip_rest_of_turn(WarpLane *lane, const Entry *direct)
{
    const Specialization *spec = &lane->part->spec;
    uint32_t number = *conservative_stamp(lane, spec, direct) - lane->stamp;
    assert(conservative_entry(lane, spec, number) == direct);
    const Entry *last = lane->chunks.items[lane->chunks.count - 1].end;
    while (entry_after(conservative_entry(lane, spec, number), 1, warp_width(spec)) != last)
        entry_add_flag(conservative_entry(lane, spec, ++number), TAG_RECORDED);
}

void conservative_record_direct(WarpLane *lane, const Entry *direct)
{
    const Specialization *spec = &lane->part->spec;
    if (!warp_reserve_events(lane, 1))
        return;
    assert(lane->executing == lane->events.count);
    WarpEvent *event = warp_event(lane, spec, lane->events.count++);
    *event = (WarpEvent){lane->part->world.turn, lane->phase, .status = EVENT_DIRECT};
    entry_copy(event_entry(event), direct, warp_width(spec));
    lane->executing++;
    lane->dated_notes = lane->notes.count;
    if (lane->horizon < event->turn)
        skip_rest_of_turn(lane, direct);
}

/* What a step sends with no delay is of the same depth as the wheel's messages. */
void conservative_list_own_mail(WarpLane *lane)
{
    size_t words = mail_words(&lane->part->spec);
    for (size_t at = 0; at < lane->own_mail->count; at += words) {
        const Mail *mail = (const Mail *)(lane->own_mail->items + at);
        assert(mail->due == lane->part->world.turn);
        if (mail->phase == WARP_PHASE_DELIVERY)
            list_entry(lane, (const Entry *)mail->entry);
        else
            warp_receive_message(lane, lane->number, mail);
    }
    lane->own_mail->count = 0;
}

const Entry *conservative_find_direct(const WarpLane *lane, const Entry *entry)
{
    if (!round_is_conservative(&lane->round))
        return NULL;
    return find_stamped(lane, conservative_stamp(lane, &lane->part->spec, entry),
                        lane->chunks.count * WHEEL_CHUNK_ENTRIES);
}
