/* A model's code: typed, three-address instructions on a file of registers.
 *
 * The temporaries come first in the file, then the params, then literals and whatever depends on
 * params alone, which the `prepare` routine works out once a run. */
#ifndef ORRERY_MODEL_PROGRAM_H
#define ORRERY_MODEL_PROGRAM_H

#include "model/effects.h"
#include "model/footprint.h"
#include "model/model.h"
#include "model/obstacle.h"
#include "model/opcodes.h"
#include "model/warp.h"

typedef struct Instruction {
    uint16_t op;
    uint16_t a, b, c, d; /* registers */
    uint16_t k;          /* a number from the schema, or a place in a payload or the outputs */
    uint32_t target;
} Instruction;

enum { MAX_REGISTERS = 65536, NO_MACHINE = 65535 };

/* A stretch of the code. Routine 0 is empty, and stands for one that is not needed. */
typedef struct Routine {
    uint32_t start, end;
    uint32_t machine; /* of `self`, or NO_MACHINE */
} Routine;

/* clang-format off */
#define MACHINE_PROGRAM_MEMBERS(X) \
    X(uint32_t, init)      /* the routine that sets the fields and the initial state */ \
    X(uint32_t, on_create) /* or 0 */ \
    X(uint32_t, arm)       /* the routine that starts the present state's dwell */ \
    X(uint32_t, step)      /* 0 if every state is passive */ \
    X(bool, has_passive) \
    X(bool, is_spawned)    /* by some action */ \
    X(bool, stages_state)  /* see lower/staging.c */ \
    X(bool, steps_commute) /* only a log or a failure can show the order of its steps */ \
    X(bool, steps_in_parallel) /* its step has no obstacle */ \
    X(uint32_t, stencil)   /* the neighbours of a cell inside its grid, or 0 if params decide */ \
    X(bool, has_depth)     /* its grid has three dimensions */ \
    X(bool, is_agent)      /* its code is C, so it has no routines */

#define ROUTE_PROGRAM_MEMBERS(X) \
    X(uint32_t, deliver)    /* the routine that picks and runs a handler */ \
    X(uint32_t, watched_as) /* the first route with this recipient and message, if it is watched */ \
    X(uint64_t, screened_states) /* a bit for each, from the recipient's first: see engine/screen.h */
/* clang-format on */

typedef struct MachineProgram {
    MACHINE_PROGRAM_MEMBERS(AS_MEMBER)
    Footprint footprint; /* of a step */
} MachineProgram;

typedef struct RouteProgram {
    ROUTE_PROGRAM_MEMBERS(AS_MEMBER)
    Footprint footprint;
    const Type *payload;
} RouteProgram;

/* A partition's measures. The routines leave their values in the outputs, at the number of the
 * series or the result, but `averages` updates the time averages itself. */
/* clang-format off */
#define PARTITION_PROGRAM_MEMBERS(X) \
    X(uint32_t, series) X(uint32_t, averages) X(uint32_t, finals) X(uint32_t, invariants) \
    X(uint32_t, stop_when) \
    X(bool, series_read_turn) /* if not, they stay as they are over skipped turns */
/* clang-format on */

typedef struct PartitionProgram {
    PARTITION_PROGRAM_MEMBERS(AS_MEMBER)
} PartitionProgram;

typedef struct Program {
    const Instruction *code;
    const Position *positions; /* by instruction */
    const Position *callers;   /* by instruction: the call of the function that it is in, if any */
    const char *const *texts;  /* of `print` and `assert` */
    uint32_t buffer_count;
    bool edits_elements; /* some action sets or inserts a list's element by position */
    uint32_t code_length;
    const Routine *routines;
    const RoutineEffects *effects;  /* by routine */
    const Obstacle *obstacles;      /* by routine of a machine or a route: see lower/phases.h */
    const Obstacle *init_obstacles; /* by machine, since one with no `init` may have one too */
    const RoutineWrites *writes;    /* by routine that is a step or a route's handlers */
    const WarpPlan *warp_plans;     /* by partition */
    uint32_t routine_count;
    uint32_t prepare, settings;
    const MachineProgram *machines;
    const RouteProgram *routes;
    const PartitionProgram *partitions;
    uint32_t first_pass, pass_count; /* routines: see lower/pass.c */
    ResourceProgram resources;
    const uint32_t *link_values; /* by network: the routine that outputs a link's initial values */
    const Value *registers;      /* at the start: only the literals are set */
    const bool *is_literal;
    uint32_t register_count, temporary_count;
    const uint32_t *staged; /* the fields that STORE_STAGED writes */
    uint32_t staged_count;
    uint32_t output_count;
    uint32_t payload_words; /* of the largest message */
    bool reads_sender, memoizes;
} Program;

/* Whether `auto` tries Time Warp. Where every entity steps in every turn, a turn is long enough for
 * the barriers of phases. */
static inline bool model_prefers_warp(const Model *model, uint32_t partition)
{
    return model->program->warp_plans[partition].obstacle.kind == OBSTACLE_NONE &&
           (model->regime.work != WORK_TURN || model->agents);
}

/* What keeps a write from being executed by several lanes at once, each for its own entities. */
ObstacleKind write_obstacle(const Schema *schema, const Instruction *write);

#endif
