#include "engine/warp/rare.h"

#include <string.h>

#include "engine/messages.h"
#include "engine/warp/conservative.h"
#include "engine/warp/post.h"
#include "engine/warp/rollback.h"

static bool is_watched_alike(const Specialization *spec, const Entry *envelope, uint32_t as)
{
    uint32_t route = envelope_route(envelope);
    return spec->layout.schema.routes[route].watched && spec->routes[route].watched_as == as;
}

/* For a message beyond the first depth, at which a direct event would have been. */
static uint32_t count_depths(const WarpLane *lane, const WarpEvent *event)
{
    const Specialization *spec = &lane->part->spec;
    uint32_t watched_as = spec->routes[envelope_route(event_entry(event))].watched_as;
    for (const WarpEvent *earlier = event; earlier->previous_turn == event->turn;) {
        earlier = warp_event(lane, spec, earlier->previous);
        if (earlier->phase < WARP_PHASE_DELIVERY)
            break;
        if (is_watched_alike(spec, event_entry(earlier), watched_as))
            return earlier->depths + (earlier->phase != event->phase);
    }
    const Entry *direct = conservative_find_direct(lane, event_entry(event));
    bool follows_direct =
        direct && !(entry_tag(direct) & TAG_WAKE) && is_watched_alike(spec, direct, watched_as);
    return 1 + follows_direct;
}

bool warp_is_looping(WarpLane *lane, WarpEvent *event)
{
    event->depths = count_depths(lane, event);
    return event->depths > lane->part->spec.regime.message_cascade_depth;
}

static void note_guard(WarpLane *lane, const Entry *envelope, RowKind kind)
{
    warp_note(lane, NOTE_GUARD, envelope_route(envelope), (Value){kind}, (Value){0});
}

EventStatus warp_skip(WarpLane *lane, const WarpEvent *event, RowKind guard)
{
    message_skip(lane->part, event_entry(event), guard);
    note_guard(lane, event_entry(event), guard);
    return EVENT_SKIPPED;
}

static void forget_undelivered(Lane *lane)
{
    lane->counters.messages_dropped = lane->counters.mailbox_drops = lane->messages_ignored = 0;
}

/* The view's counters say what became of the message. They are 0 at the start of an event. */
EventStatus warp_explain_undelivered(WarpLane *lane, const Entry *envelope)
{
    Lane *counted = &lane->part->lane;
    EventStatus status = counted->counters.mailbox_drops > 0 ? EVENT_INBOX_FULL
                         : counted->messages_ignored > 0     ? EVENT_IGNORED
                                                             : EVENT_DROPPED;
    if (status == EVENT_INBOX_FULL)
        note_guard(lane, envelope, ROW_MAILBOX_DROP);
    forget_undelivered(counted);
    return status;
}

/* A machine whose states have an index has journaled the move by itself. */
void warp_note_state(WarpLane *lane, uint32_t machine, Handle who, int64_t from)
{
    World *world = &lane->part->world;
    const Machine *about = &world->layout.schema.machines[machine];
    int64_t to = world->tables[machine].state[who];
    if (from != to && !about->lists_states && !about->is_grouped)
        world_note_move(world, (IndexMove){machine, true, who, from, to});
}

/* Events run out of order, so the view's count never falls. Then it cannot hide a passed limit. */
void warp_note_elements(WarpLane *lane, int64_t before)
{
    int64_t *elements = &lane->part->world.elements;
    warp_note(lane, NOTE_ELEMENTS, 0, (Value){*elements - before}, (Value){0});
    *elements = *elements > before ? *elements : before;
}

void warp_note_line(WarpLane *lane, const char *text)
{
    warp_note(lane, NOTE_LINE, 0, (Value){(int64_t)lane->lines.size}, (Value){0});
    buffer_put(&lane->lines, text, strlen(text) + 1);
    if (lane->lines.failed)
        warp_break(lane);
    warp_bound_memory(lane, lane->part->world.turn);
}

static void note_journal(WarpLane *lane, JournalKind kind, size_t length)
{
    if (length == lane->noted[kind])
        return;
    warp_note(lane, NOTE_JOURNAL, kind, (Value){(int64_t)lane->noted[kind]},
              (Value){(int64_t)length});
    lane->noted[kind] = length;
}

void warp_note_journals(WarpLane *lane)
{
    Partition *view = lane->part;
    const Journals *journals = view->journals;
    if (view->spec.layout.log != LOG_NONE)
        world_flush_log(&view->world);
    if (view->lane.log.status != ORR_OK || journals->moves.failed)
        warp_break(lane);
    note_journal(lane, JOURNAL_MOVES, journals->moves.count);
    note_journal(lane, JOURNAL_ROWS, journals->rows.count);
    DurationNotes *durations = &view->lane.durations;
    for (uint32_t i = 0; i < durations->negative_count; i++)
        warp_note(lane, NOTE_NEGATIVE_DWELL, durations->negative_sites[i], (Value){0}, (Value){0});
    durations->negative_count = 0;
    warp_bound_memory(lane, view->world.turn);
}

void warp_clear_failure(WarpLane *lane)
{
    Lane *failed = &lane->part->lane;
    if (failed->failure.kind == FAILURE_OF_MEMORY || lane->is_broken) {
        warp_break(lane);
        return;
    }
    if (failed->failure.kind == FAILURE_OF_TIME)
        lane->stuck_turn = lane->part->world.turn;
    failed->failure.kind = FAILURE_NONE;
    failed->stash.count = failed->line.size = 0;
    forget_undelivered(failed);
}

/* The failure may be of a state that never comes to be. So the event is left with no effect, and
 * counts as a failure only if it is still there when the round has settled. */
void warp_contain_failure(WarpLane *lane, WarpEvent *event)
{
    warp_clear_failure(lane);
    if (!lane->is_broken)
        warp_undo_effects(lane, event);
}
