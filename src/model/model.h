/* A compiled scenario. It never changes, and every thread shares it. */
#ifndef ORRERY_MODEL_MODEL_H
#define ORRERY_MODEL_MODEL_H

#include "base/arena.h"
#include "base/error.h"
#include "base/value.h"
#include "model/grouping.h"
#include "model/keys.h"
#include "model/resource.h"
#include "model/revision.h"
#include "model/schema.h"
#include "model/table.h"
#include "model/time_scale.h"

#define SEED_MAX ((UINT64_C(1) << 53) - 1)

typedef enum Clock { CLOCK_TICK, CLOCK_EVENT } Clock;
typedef enum Work { WORK_TURN, WORK_EVENT } Work;
typedef enum Update { UPDATE_ASYNC, UPDATE_SYNC } Update;
typedef enum Delivery { DELIVERY_TURN, DELIVERY_STEP } Delivery;
typedef enum Order { ORDER_RANDOM, ORDER_FIXED, ORDER_KEYED } Order;
typedef enum WakeQueue { WAKE_QUEUE_WHEEL, WAKE_QUEUE_HEAP } WakeQueue;

/* clang-format off */
#define REGIME_MEMBERS(X) \
    X(Clock, clock) X(Work, work) X(Update, update) X(Order, order) X(WakeQueue, wake_queue) \
    X(bool, batching) X(int64_t, message_cascade_depth) X(int64_t, max_cascade_depth) \
    X(Delivery, delivery)
/* clang-format on */

typedef struct Regime {
    REGIME_MEMBERS(AS_MEMBER)
} Regime;

typedef struct Limits {
    int64_t entities, messages, elements, iterations;
    int64_t work; /* steps and deliveries; INT64_MAX for no limit */
} Limits;

typedef struct Param {
    const char *name;
    TypeKind type;             /* int, float, bool or enum; a file param is an enum of paths */
    Value value;               /* unless it has a formula */
    bool in_setting;           /* some Setting or formula reads it */
    bool in_formula;           /* some formula reads it */
    const Enum *labels;        /* if it is an enum, or else NULL */
    struct FileChoices *files; /* of a file param, or else NULL: see compile/param_file.h */
    /* Of a derived param, or else NULL: a model with the params above this one, no machines, and
     * one setting, which is the value. */
    struct Model *formula;
} Param;

static inline const char *param_label(const Param *param, Value value)
{
    return param->labels->labels[value.i];
}

/* A number that depends on params alone, such as a count. Settings are worked out once a run. */
typedef struct Setting {
    const char *name; /* its key, for messages */
    Position at;
} Setting;

/* A SettingId counts from 1, so that a zeroed one means "not given". */
typedef uint32_t SettingId;

typedef enum TopologyKind {
    TOPOLOGY_NONE,
    TOPOLOGY_GRID,
    TOPOLOGY_RING,
    TOPOLOGY_ERDOS_RENYI,
    TOPOLOGY_WATTS_STROGATZ,
    TOPOLOGY_BARABASI_ALBERT,
    TOPOLOGY_EDGES
} TopologyKind;

typedef struct Edge {
    uint32_t source, target;
} Edge;

typedef struct Topology {
    TopologyKind kind;
    Position at;
    SettingId width, height, radius; /* ints; the radius may be left out */
    SettingId wrap;                  /* a bool; true if left out */
    bool von_neumann;
    bool has_depth;        /* the grid has three dimensions */
    SettingId depth;       /* an int */
    SettingId degree;      /* an int: `degree` or `links` */
    SettingId mean_degree; /* a float */
    SettingId rewire;      /* a float */
    const Edge *edges;     /* as in the file, repeats included */
    size_t edge_count;
} Topology;

/* A column of a `from` file. A reference's cell is an id, or -1 for none. */
typedef struct InitialColumn {
    uint32_t field; /* or STATE_COLUMN */
    const Value *values;
    const bool *present; /* false for an empty cell */
} InitialColumn;

#define STATE_COLUMN UINT32_MAX

/* How a machine's entities come to be. */
typedef struct Population {
    SettingId count; /* if left out: the grid's cells, the file's rows, or 1 */
    SettingId max_count;
    Topology topology;
    bool from_file; /* it has an entity for each row of `from`, or each node of its edge files */
    size_t row_count;
    const InitialColumn *columns;
    uint32_t column_count;
    EntityKeys keys;
} Population;

/* A column of results.csv. */
typedef struct Result {
    const char *name;
    TypeKind type; /* int, float or bool */
    uint32_t partition;
    GroupOfMeasure group;
} Result;

/* The data that a series is meant to reproduce. All are finite. */
typedef struct Observations {
    const double *times, *values; /* the times are in the scenario's unit, or else in turns */
    uint32_t count;
} Observations;

typedef struct Series {
    const char *name;
    uint32_t partition;
    GroupOfMeasure group;
    bool is_increase; /* each sample is the rise of its expression since the one before */
    Observations observed;
} Series;

typedef struct Invariant {
    const char *name;
    uint32_t partition;
} Invariant;

/* A tally fills this many results in a row: count (an int), mean, sd, min, max, p50, p95, p99. */
enum { RESULTS_PER_TALLY = 8 };

/* Results lie in this order: `results`, time averages (floats), each tally's, and then, with
 * `batches`, an interval for each time average and each tally. */
typedef struct Observers {
    const Result *results;
    uint32_t result_count; /* of all kinds */
    uint32_t final_count, average_count, tally_count;
    const Series *series;
    uint32_t series_count;
    const Invariant *invariants;
    uint32_t invariant_count;
    SettingId every, warmup, batches;
    /* By route: whether dropping its message is meant, for each state of the recipient, and then
     * for a recipient that is gone. A route with no such flag has NULL, and so has a model with
     * none. */
    const bool *const *ignored;
} Observers;

static inline uint32_t first_tally_result(const Observers *observers)
{
    return observers->final_count + observers->average_count;
}

static inline uint32_t first_batch_result(const Observers *observers)
{
    return first_tally_result(observers) + observers->tally_count * RESULTS_PER_TALLY;
}

static inline uint32_t batched_count(const Observers *observers)
{
    return observers->batches ? observers->average_count + observers->tally_count : 0;
}

typedef struct Model {
    const char *name, *description;
    Revision revision;  /* of the rules that it was loaded by, and runs by */
    uint64_t data_hash; /* of the data files that it read, in order; 0 if there were none */
    uint64_t seed;
    const Param *params;
    uint32_t param_count;
    const Setting *settings; /* settings[id - 1] */
    uint32_t setting_count;
    SettingId turns;
    TimeScale time;
    Position *rounded; /* the places of the float dwells and delays */
    uint32_t rounded_count;
    Regime regime;
    const char *work_word; /* as it was spelt: `frame` and `event` both give WORK_EVENT */
    Limits limits;
    Schema schema;
    const DataTable *tables;
    uint32_t table_count;
    const Population *populations;            /* by machine */
    const struct InitialLinks *initial_links; /* by network */
    const struct AgentKind *agents;           /* by machine; NULL if none has a plug-in */
    const struct Space *spaces;
    uint32_t space_count;
    Resources resources;
    Observers observers;
    uint32_t partition_count; /* numbered in the order of their first machines */
    const struct Plan *plan;
    const struct Program *program;
    const char *const *warnings; /* found at load, ready to print */
    uint32_t warning_count;
    Arena arena; /* holds all of the above; positions point into sources that the caller keeps */
} Model;

/* Whether the machine steps while the world is frozen, by the regime or by its own `update`. */
static inline bool model_steps_frozen(const Model *model, uint32_t machine)
{
    return model->regime.update == UPDATE_SYNC || model->schema.machines[machine].is_sync;
}

/* Whether the machine has a topology that is not a grid. */
static inline bool model_has_network_topology(const Model *model, uint32_t machine)
{
    TopologyKind kind = model->populations[machine].topology.kind;
    return kind != TOPOLOGY_NONE && kind != TOPOLOGY_GRID;
}

#endif
