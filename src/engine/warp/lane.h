/* What one lane holds under Time Warp.
 *
 * The run goes in rounds. In each, a lane executes its entities' events from GVT to the end of the
 * window, and keeps all that it needs to undo them. In an optimistic round its agenda holds only
 * what is due after the window; conservative.h has the other kind. Apart from the agenda, what is
 * here lasts for one round. */
#ifndef ORRERY_ENGINE_WARP_LANE_H
#define ORRERY_ENGINE_WARP_LANE_H

#include "engine/warp/event.h"

/* How a machine's entities are shared out, as one lane sees it. */
typedef struct Stretch {
    EntityClock *clocks;     /* by row, from HANDLE_NONE; all lanes share the array */
    uint32_t *stamps;        /* likewise: see conservative_stamp */
    uint64_t first, count;   /* this lane's rows */
    const uint32_t *borders; /* the first row of each stretch, and then the number of rows */
    uint32_t first_lane;     /* the owner of the first stretch */
} Stretch;

/* A message or a wake on its way to the lane that owns its entity. */
typedef struct Mail {
    int64_t due;   /* or ANTI_MESSAGE */
    int64_t phase; /* in an anti-message, the number of the urgent mail that it cancels */
    Value entry[];
} Mail;

enum { ANTI_MESSAGE = -1 };

/* What one lane has for another, or for itself. Each buffer has a twin, so that the sender can fill
 * one while the recipient reads the other. */
typedef struct Channel {
    ValueArray urgent[2];  /* due within the window; it is read in the next pass */
    ValueArray later[2];   /* due after the pass's end; it goes to the recipient's queue */
    uint32_t urgent_count; /* in this round, apart from anti-messages */
} Channel;

/* The undo log has a word for each thing that an event sent. Its low bits say what the rest is. */
typedef enum SentKind {
    SENT_TO_AGENDA, /* the entry's address, which holds until the next round */
    SENT_LATER,     /* a lane, and above that a place in its channel's `later` */
    SENT_URGENT     /* a lane, and above that the mail's number */
} SentKind;

/* Mail has a flag between its kind and its lane. */
enum { SENT_KIND_MASK = 3, SENT_WAKE = 4, SENT_LANE_SHIFT = 3, SENT_PLACE_SHIFT = 19 };

typedef enum NoteKind {
    /* These are committed in the order of one thread. */
    NOTE_JOURNAL,        /* subject: a JournalKind; a and b: a stretch of that journal's items */
    NOTE_RECORD,         /* subject: a tally; a: the value */
    NOTE_LINE,           /* a: the place of a printed text in the lane's `lines` */
    NOTE_NEGATIVE_DWELL, /* subject: the site */
    NOTE_GUARD,          /* subject: a route; a: the RowKind that says what befell its message */
    NOTE_TURN,           /* sums up a turn's events; a: what they added to `queued` */
    /* These are only added up. */
    NOTE_PLACEMENT, /* subject: a slot of the wheel, or WHEEL_SLOTS for its overflow */
    NOTE_ROUNDING,  /* subject: a duration; a and b: as in RoundingTotals */
    NOTE_ELEMENTS   /* a: what the event added to the elements of lists */
} NoteKind;

/* An effect on something that the lanes share. It takes place only if its event is committed. */
typedef struct Note {
    uint32_t event;
    NoteKind kind;
    uint32_t subject;
    Value a, b;
} Note;

typedef struct TimedNote {
    VirtualTime time;
    Note note;
} TimedNote;

typedef ARRAY(TimedNote) TimedNotes;

typedef struct PendingEvent {
    VirtualTime time;
    uint32_t event;
} PendingEvent;

/* The sums over a lane's executed events. A rollback takes its events out again. */
typedef struct EventTotals {
    int64_t by_status[EVENT_STATUS_COUNT];
    int64_t taken, queued;
} EventTotals;

/* How far a lane had come at the close of a turn of a conservative round. */
typedef struct TurnMark {
    int64_t turn;
    size_t chunks, events, notes, undo;
    size_t undo_of_direct; /* The turn's direct events come first in the undo log, and end here. */
    int64_t envelopes, queued_rise;
    EventTotals totals;
} TurnMark;

/* What a lane tells the others at the end of a pass. */
typedef struct PassReport {
    int64_t horizon, highest_horizon; /* They differ only in a sum of reports. */
    int64_t next_turn, lookahead;     /* as in a LaneSummary */
    int64_t executions, queued_rise;  /* bounds on the round's work, and on the rise of `queued` */
    bool has_mail, has_failure, is_broken;
} PassReport;

/* The notes that a lane has left to commit, and what they refer to. */
typedef struct NoteCursor {
    TimedNote *next, *end;
    const char *lines;
    JournalPlace journals[JOURNAL_KINDS];
} NoteCursor;

/* What a lane tells lane 0 of a settled round, for its commit and the plan of the next. */
typedef struct LaneSummary {
    NoteCursor notes;
    bool notes_can_wait; /* They may be left as a backlog: see commit.c. */
    int64_t events, executions, undone, passes;
    int64_t lookahead, next_turn;
    double seconds, useful_seconds;
} LaneSummary;

/* What lane 0 decides for the next round. */
typedef struct Round {
    int64_t gvt, end;
    int64_t lookahead;     /* of a conservative round; 0 in an optimistic one */
    size_t most_events;    /* for one lane */
    int64_t widest_batch;  /* in turns: see list.h */
    bool orders_states;    /* Measures fall within the window, and need each count's history. */
    bool needs_every_turn; /* They are taken even in a turn in which no count changes. */
    bool is_void;          /* There is no next round. */
} Round;

typedef struct WarpLane {
    Partition *part; /* the view's */
    Stretch *stretches;
    Round round;
    int64_t horizon; /* the last turn to execute: the window's end, unless the round is cut short */
    int64_t pass_end; /* the window's end, or in a conservative round that of the present pass */

    /* The list is the first `listed` events. They came from the agenda, and are roughly in order
     * of turn: see list.h. Any event that comes later waits in the heap `pending`. */
    struct {
        Value *words;
        size_t count, capacity;
    } events;
    size_t listed, next_listed;
    int64_t list_limit; /* the last turn that the list may reach before the heap goes first */
    uint32_t stamp;     /* counts the events and entries of all earlier rounds */
    ARRAY(PendingEvent) pending;

    /* A conservative round lists few events, but keeps the chunks that it takes from the wheel. */
    ARRAY(EntrySpan) chunks;
    size_t chunk_entries;
    size_t dated_notes;    /* the notes whose events have a record */
    ARRAY(TurnMark) marks; /* the first is for the round's opening */

    uint32_t executing; /* the event's number in `events` */
    uint32_t phase;     /* and its phase */
    ValueArray undo;    /* for each execution: the cells that it may write, then what it sent */
    ARRAY(Note) notes;
    size_t noted[JOURNAL_KINDS]; /* the items of each journal that have their note */
    Buffer lines;
    EventTotals totals;
    int64_t iterations; /* the most that one event's loops may make */
    int64_t queued_rise;
    int64_t sent_envelopes, cancelled_envelopes;

    int64_t sequence;    /* for the next entry that it posts */
    int64_t agenda_from; /* So many turns from this one on are in reach of the agenda's wheel. */
    uint64_t agenda_turns;
    Heap overdue; /* what a round that was cut short left before the agenda's clock */
    int64_t held_less_sequence, purge_from; /* see count_held and purge in queue.c */
    int64_t most_held;                      /* by its present wheel, at any move of the borders */

    Channel *channels;         /* by recipient */
    ValueArray *own_mail;      /* the urgent buffer that it is filling for itself */
    RowList *received;         /* by sender: the event that each urgent mail became */
    int64_t least_later;       /* the earliest turn in the `later` that it is filling */
    int64_t least_remote;      /* the shortest delay of a message to another lane: the lookahead */
    uint64_t pass, collection; /* These count, and so choose the twins of `urgent` and `later`. */

    TimedNotes committing, sorting;
    struct {
        TimedNotes notes;
        LogRows rows;
    } backlog; /* the last round's, which lane 0 may still be reading */
    LaneSummary summary;
    double seconds;       /* spent on this round's events */
    int64_t undone;       /* executions, in this round */
    int64_t made_pending; /* events, likewise */
    int64_t passes;       /* likewise */
    TimeWarpMetrics metrics;
    int64_t stuck_turn; /* of the event that a timeout caught, if the view has a failure */
    bool is_halted;     /* in this round, by warp_halt */
    bool is_broken;     /* Memory ran out, so the run is lost. */

    uint32_t number, lane_count;
    struct WarpLane *const *lanes;
    struct View *view;
    struct orr_context *agents; /* the view's own, if the model has any */
    _Alignas(128) PassReport reports[2];
} WarpLane;

/* Whether `part` is a view whose lane runs ahead. Unless the order is keyed, native code knows it
 * to be false. */
ALWAYS_INLINE bool partition_speculates(const Partition *part, const Specialization *spec)
{
    return spec->regime.order == ORDER_KEYED && part->warp_lane;
}

ALWAYS_INLINE bool round_is_conservative(const Round *round)
{
    return round->lookahead > 0;
}

ALWAYS_INLINE WarpEvent *warp_event(const WarpLane *lane, const Specialization *spec, size_t number)
{
    return (WarpEvent *)(lane->events.words + number * event_words(spec));
}

ALWAYS_INLINE EntityClock *warp_clock(const WarpLane *lane, const Specialization *spec,
                                      const Entry *entry)
{
    return lane->stretches[tag_machine(spec, entry_tag(entry))].clocks + entry->target;
}

ALWAYS_INLINE size_t mail_words(const Specialization *spec)
{
    return sizeof(Mail) / sizeof(Value) + warp_width(spec);
}

ALWAYS_INLINE bool stretch_has(const Stretch *stretch, Handle who)
{
    return (uint64_t)who - stretch->first < stretch->count;
}

/* A message to none is an event of lane 0. */
static inline uint32_t warp_owner(const WarpLane *lane, uint32_t machine, Handle who)
{
    const Stretch *stretch = &lane->stretches[machine];
    uint32_t at = 0;
    for (uint32_t left = lane->lane_count; left > 1; left -= left / 2)
        at += stretch->borders[at + left / 2] <= who ? left / 2 : 0;
    uint32_t owner = stretch->first_lane + at;
    return who == HANDLE_NONE ? 0 : owner < lane->lane_count ? owner : owner - lane->lane_count;
}

/* `sign` is 1 for an event that has just been executed, and -1 for one that is being undone. */
ALWAYS_INLINE void totals_count(EventTotals *totals, const WarpEvent *event, int64_t sign)
{
    totals->by_status[event->status] += sign;
    totals->taken += sign * event->taken;
    totals->queued += sign * event->queued;
}

ALWAYS_INLINE int64_t totals_sum_unless_stale(const EventTotals *totals)
{
    int64_t sum = 0;
    for (size_t status = EVENT_STALE + 1; status < EVENT_STATUS_COUNT; status++)
        sum += totals->by_status[status];
    return sum;
}

/* All of the round's executions so far, whether they stand or not. */
static inline int64_t warp_count_executions(const WarpLane *lane)
{
    return lane->undone + lane->totals.by_status[EVENT_STALE] +
           totals_sum_unless_stale(&lane->totals);
}

/* Notes that memory has run out, stops the lane, and returns false. */
COLD bool warp_break(WarpLane *lane);

/* Makes room for so many more events. */
bool warp_grow_events(WarpLane *lane, size_t more);

ALWAYS_INLINE bool warp_reserve_events(WarpLane *lane, size_t more)
{
    return LIKELY(lane->events.count + more <= lane->events.capacity) ||
           warp_grow_events(lane, more);
}

/* Ends the lane's round at `horizon`, unless it ends sooner already. */
void warp_lower_horizon(WarpLane *lane, int64_t horizon);

/* Gives up the round, which the serial engine is then to execute. */
COLD void warp_halt(WarpLane *lane);

/* Cuts the round short if the lane holds too much for it. This is what bounds memory. */
void warp_bound_memory(WarpLane *lane, int64_t turn);

/* Puts an event in the heap. */
void warp_make_pending(WarpLane *lane, uint32_t event);
/* Takes the heap's first event. NO_EVENT if it has none up to the horizon, or if it had only
 * cancelled ones before the list's next event. */
uint32_t warp_take_pending(WarpLane *lane);

#endif
