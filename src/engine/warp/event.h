/* An event is one entity's step, or the delivery of one message to it. */
#ifndef ORRERY_ENGINE_WARP_EVENT_H
#define ORRERY_ENGINE_WARP_EVENT_H

#include "engine/partition.h"

/* The parts of a turn, in their order. A step's phase adds its machine, and a delivery's adds its
 * depth. */
enum {
    WARP_PHASE_INBOX = 0,
    WARP_PHASE_STEP = 1,
    WARP_PHASE_DELIVERY = WARP_PHASE_STEP + SCHEMA_MAX_NAMES
};

/* More flags for an entry's tag. */
enum {
    TAG_CANCELLED = TAG_JOINED << 1,  /* an anti-message has met it in a queue */
    TAG_UNDELAYED = TAG_JOINED << 2,  /* a message that one thread would not put on the agenda */
    TAG_EVERY_TURN = TAG_JOINED << 3, /* a step under `work: turn`, which no wake asked for */
    TAG_RECORDED = TAG_JOINED << 4    /* in a conservative round: a WarpEvent has taken its place */
};

/* An event's place in the order of one thread. The members are compared from first to last. */
typedef struct VirtualTime {
    int64_t turn, phase;
    int64_t turn_sent, rank, sequence;
} VirtualTime;

typedef enum EventStatus {
    EVENT_LISTED,  /* it waits in its lane's list */
    EVENT_PENDING, /* it waits in its lane's heap */
    EVENT_CANCELLED,
    EVENT_DIRECT, /* it only dates a direct event's notes: see conservative.h */
    /* An event with any of the rest has been executed. */
    EVENT_STALE, /* the entity was not due after all */
    EVENT_FAILED,
    EVENT_STEPPED,
    EVENT_DELIVERED, /* This and the rest each use up an envelope. */
    EVENT_DROPPED,
    EVENT_IGNORED, /* dropped, as the model means it to be */
    EVENT_INBOX_FULL,
    EVENT_SKIPPED, /* by one of the cascade's guards */
    EVENT_STATUS_COUNT
} EventStatus;

#define NO_EVENT UINT32_MAX

typedef struct WarpEvent {
    int64_t turn;
    uint32_t phase;
    uint8_t status;
    /* A rival is another event of its entity in its batch of the list: see list.h. Until an event
     * that follows one is executed, `previous` is that rival. */
    bool follows_rival, precedes_rival;
    /* The rest describe its latest execution. */
    bool taken;            /* It counted as one of the agenda's entries. */
    int64_t previous_turn; /* This and the next are its entity's clock as it was before. */
    uint32_t previous;
    uint32_t notes_from;          /* Any note of its own before this place is void. */
    uint32_t undo_from, undo_end; /* its stretch of the lane's undo log */
    int32_t queued;               /* what it added to Partition.queued */
    uint32_t depths;              /* as in a LoopMark, if its route is watched */
    Value entry[];
} WarpEvent;

/* An entity's own virtual time. */
typedef struct EntityClock {
    int64_t turn;    /* of its latest event; `latest` is good only if this is beyond GVT */
    uint32_t latest; /* of those that it has executed */
    uint32_t listed; /* a stamp that finds its latest event in the list: see list.h */
} EntityClock;

/* Under Time Warp an entry has one more word, at its end. It is a sequence number, which keeps one
 * sender's messages in order whatever way each takes. */
ALWAYS_INLINE size_t warp_width(const Specialization *spec)
{
    return spec->width + 1;
}

ALWAYS_INLINE Value *entry_sequence(const Specialization *spec, const Entry *entry)
{
    return (Value *)entry + spec->width;
}

ALWAYS_INLINE void entry_add_flag(Entry *entry, uint32_t flag)
{
    entry->head |= entry_head(flag, 0);
}

ALWAYS_INLINE size_t event_words(const Specialization *spec)
{
    return sizeof(WarpEvent) / sizeof(Value) + warp_width(spec);
}

ALWAYS_INLINE Entry *event_entry(const WarpEvent *event)
{
    return (Entry *)event->entry;
}

ALWAYS_INLINE WarpEvent *event_of_entry(Entry *entry)
{
    return (WarpEvent *)((char *)entry - offsetof(WarpEvent, entry));
}

ALWAYS_INLINE bool event_is_executed(const WarpEvent *event)
{
    return event->status >= EVENT_STALE;
}

/* The machine of the entity that an entry is for. */
ALWAYS_INLINE uint32_t tag_machine(const Specialization *spec, uint32_t tag)
{
    if (spec->layout.schema.machine_count == 1)
        return 0;
    return tag & TAG_WAKE ? tag & TAG_INDEX : spec->layout.schema.routes[tag & TAG_INDEX].recipient;
}

/* The phase of an entry that was made in an earlier turn. */
ALWAYS_INLINE uint32_t tag_phase(const Specialization *spec, uint32_t tag)
{
    uint32_t machine = tag_machine(spec, tag);
    uint32_t of_message = spec->has_agents && spec->machines[machine].is_agent
                              ? WARP_PHASE_INBOX
                              : WARP_PHASE_DELIVERY;
    return tag & TAG_WAKE ? WARP_PHASE_STEP + machine : of_message;
}

VirtualTime event_time(const Partition *part, const WarpEvent *event);
/* The same order, with no hash worked out unless it is needed. */
bool event_is_before(const Partition *part, const WarpEvent *a, const WarpEvent *b);
/* The same, for two entries of one phase of `turn`. */
bool entry_is_before(const Partition *part, const Entry *a, const Entry *b, int64_t turn);

static inline bool time_is_before(const VirtualTime *a, const VirtualTime *b)
{
    if (a->turn != b->turn)
        return a->turn < b->turn;
    if (a->phase != b->phase)
        return a->phase < b->phase;
    if (a->turn_sent != b->turn_sent)
        return a->turn_sent < b->turn_sent;
    return a->rank != b->rank ? a->rank < b->rank : a->sequence < b->sequence;
}

#endif
