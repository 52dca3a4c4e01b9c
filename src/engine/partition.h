/* A partition's state, as the engine's own files and native models see it: all that belongs to the
 * run, and the lane that executes it. */
#ifndef ORRERY_ENGINE_PARTITION_H
#define ORRERY_ENGINE_PARTITION_H

#include "engine/branch.h"
#include "engine/engine.h"
#include "engine/lane.h"
#include "engine/measures.h"
#include "engine/parallel/journal.h"
#include "engine/parallel/parallel.h"
#include "engine/specialization.h"
#include "numeric/stream.h"
#include "numeric/tally.h"
#include "queue/agenda.h"
#include "world/lifecycle.h"
#include "world/topology.h"

/* Runs any routine but a delivery. It may be called from within another. */
typedef bool RunRoutine(Partition *part, uint32_t routine, Handle self);

struct WarpLane;

struct Backend {
    RunRoutine *run;
    bool (*run_turns)(Partition *part, int64_t until, int64_t effort);
    /* turn_drain. A drain starts at depth 0. */
    bool (*drain)(Partition *part, int64_t depth);
    /* spawn_entity, which is compiled once for each machine. */
    bool (*spawn)(Partition *part, uint32_t site, uint32_t machine, bool instant, Handle *child);
    /* population_create_range, likewise. */
    bool (*create)(Partition *part, uint32_t machine, size_t first, size_t end, bool admits);
    /* The functions of these names, for a partition that Time Warp can run. */
    void (*warp_pass)(struct WarpLane *lane, bool is_first);
    void (*conservative_pass)(struct WarpLane *lane);
};

/* An entry's tag is a route, or for a wake a machine, with these flags. */
enum {
    TAG_INDEX = 0xFFFF,
    TAG_WAKE = 1 << 16,
    TAG_JOINED = 1 << 17 /* this envelope belongs to the queue entry of the one before it */
};

/* What the engine keeps for a machine, beside the world's columns. */
typedef struct MachineRuntime {
    Stream *streams;
    uint16_t *next_state; /* under sync: the state as it will be after the commit */
    bool *pending;        /* created, but its first wake is not yet armed */
    RowList due;
    size_t due_from;                    /* in a view: the place of the first that this lane steps */
    struct ShuffleAhead *shuffle_ahead; /* or NULL */
    int64_t scan_turn;       /* the latest turn that has been given a scan: see engine/scan.h */
    int64_t busy_turn;       /* the latest in which enough were due for a scan to pay */
    int64_t poor_scan_until; /* before this turn, a scan needs more to be due: see scan.c */
    int64_t first_new_id;    /* under `delivery: step`: the first id given since the turn opened */
    Adjacency adjacency;
    int64_t width, height, depth; /* of a grid */
    bool wraps;
    int64_t max_count;
    uint64_t stream_key, shuffle_key;
} MachineRuntime;

typedef struct EntityRef {
    uint32_t machine;
    Handle handle;
} EntityRef;

/* A field's second column, which takes a frozen turn's writes. */
typedef struct StagedColumn {
    void *cells;
    size_t rows; /* at the freeze; an entity spawned since then has not stepped */
} StagedColumn;

/* Counts the depths of the present drain at which an entity has been sent a watched message. */
typedef struct LoopMark {
    uint64_t generation; /* the depth at which it was last sent one */
    int64_t depths;
} LoopMark;

/* What the guards know of one route. The flags become the run's warnings. */
typedef struct CascadeGuard {
    LoopMark *marks;       /* by the recipient's row */
    bool looped, too_deep; /* that guard has skipped one of the route's messages */
    bool overflowed;       /* one of its messages has found an agent's inbox full */
} CascadeGuard;

typedef struct TimeAverage {
    double value, sum;
    int64_t since; /* the first turn with this value */
} TimeAverage;

struct Partition {
    World world;
    Specialization spec;
    const Model *model;
    const Program *program;
    const PartitionProgram *observers;
    const Backend *backend;
    void (*print)(const char *line);
    uint64_t seed;
    Limits limits;
    Value *settings;

    ARRAY(uint32_t) machines;        /* this partition's */
    MachineRuntime *runtimes;        /* by machine */
    struct orr_context *agents;      /* if the model has any */
    ARRAY(EntityRef) activations;    /* spawned, to become active at the next turn */
    struct ResourceState *resources; /* if the model has any */
    bool frozen;
    uint32_t frozen_machine; /* the one whose steps froze it, or NO_MACHINE for a whole turn */
    StagedColumn *staged;    /* by field */

    /* The cascade queue has two halves: this one is read while the lane's outbox fills. */
    ValueArray delivering;
    int64_t envelopes;                     /* in the cascade queue and on the agenda */
    uint64_t generation, first_generation; /* depths ever drained: now, and when this drain began */
    CascadeGuard *guards;                  /* by route */
    int64_t queued, stale;                 /* the agenda's valid entries, and its outdated wakes */
    int64_t scan_turn;                     /* the latest of the machines' own */
    int64_t *slot_counts;
    bool found_unarmed;
    int64_t checked_work; /* the steps and deliveries at partition_check's last full check */

    int64_t last_turn, next_sample, first_recorded;
    Value *results;
    Samples *series;
    TimeAverage *averages;
    Tally *tallies;
    Measures measures;
    Branch branch;
    PrintMark printed;

    size_t parallel_from;       /* A phase of so many items goes to the lanes; SIZE_MAX for none. */
    bool is_view;               /* see engine/parallel/view.h */
    Journals *journals;         /* in a view, takes the shared effects; otherwise NULL */
    struct WarpLane *warp_lane; /* in a view under Time Warp; otherwise NULL */

    /* A view has a copy of all that comes before this. */
    Lane lane;
    Parallel parallel;
    struct View *views;
    bool ended;
    Outcome outcome;
    Arena texts; /* the outcome's */
    Agenda agenda;
};

/* The team, if a phase of so many items is to go to the lanes, or else NULL. */
static inline Team *partition_team_for(const Partition *part, size_t items)
{
    return items >= part->parallel_from ? part->parallel.team : NULL;
}

/* Names the families of streams that the machine's entities, and its order of stepping, draw on. */
void partition_key_streams(Partition *part, uint32_t machine, uint64_t seed);

/* Adds the line, the turn and the entity to the lane's failure, unless a routine further in has
 * done so. Returns false. */
COLD bool partition_locate_failure(Partition *part, uint32_t site, uint32_t machine, Handle self);
/* The same, for a failure that has no line in the scenario. */
COLD bool partition_date_failure(Partition *part, uint32_t machine, Handle self);

/* Appends the time if the model has one, the turn and, unless `machine` is NO_MACHINE, the entity:
 * "turn 3, Shop 0". */
void partition_describe_moment(const Partition *part, uint32_t machine, Handle self, Buffer *text);

/* Sets the outcome's warnings from what the guards have seen. */
bool partition_collect_warnings(Partition *part);

/* Asserts the invariants that hold between turns. Only builds with assertions call it. */
void partition_check(Partition *part);

#endif
