/* A model's code: typed, three-address instructions on a file of registers.
 *
 * The temporaries come first in the file, then the params, then literals and whatever depends on
 * params alone, which the `prepare` routine works out once a run. engine/ops/ say what each
 * operation means. */
#ifndef ORRERY_MODEL_PROGRAM_H
#define ORRERY_MODEL_PROGRAM_H

#include "model/model.h"

enum {
    OP_HAS_RESULT = 1, /* writes register a, last of all, and does not read it */
    OP_JUMPS = 2,      /* may go to `target` */
    OP_DRAWS = 4,
    OP_PURE = 8 | OP_HAS_RESULT /* depends on its registers alone, and cannot fail */
};

/* clang-format off */
#define NUMBER_OPERATIONS(X)                                                                       \
    X(MOVE, OP_HAS_RESULT) X(TO_FLOAT, OP_PURE)                                                         \
    X(NEGATE_INT, OP_HAS_RESULT) X(ADD_INT, OP_HAS_RESULT) X(SUBTRACT_INT, OP_HAS_RESULT)                         \
    X(MULTIPLY_INT, OP_HAS_RESULT) X(FLOOR_DIVIDE_INT, OP_HAS_RESULT) X(MODULO_INT, OP_HAS_RESULT)                \
    X(POWER_INT, OP_HAS_RESULT) X(ABS_INT, OP_HAS_RESULT) X(MIN_INT, OP_PURE) X(MAX_INT, OP_PURE)            \
    X(ADD_COUNT, OP_PURE)                                                                          \
    X(NEGATE_FLOAT, OP_PURE) X(ADD_FLOAT, OP_PURE) X(SUBTRACT_FLOAT, OP_PURE)                      \
    X(MULTIPLY_FLOAT, OP_PURE) X(DIVIDE_FLOAT, OP_PURE) X(FLOOR_DIVIDE_FLOAT, OP_PURE)             \
    X(MODULO_FLOAT, OP_PURE) X(POWER_FLOAT, OP_PURE) X(ABS_FLOAT, OP_PURE)                         \
    X(MIN_FLOAT, OP_PURE) X(MAX_FLOAT, OP_PURE)                                                    \
    X(SQRT, OP_PURE) X(EXP, OP_PURE) X(LOG, OP_PURE) X(SIN, OP_PURE) X(COS, OP_PURE)               \
    X(ATAN2, OP_PURE)                                                                              \
    X(FLOOR, OP_HAS_RESULT) X(CEIL, OP_HAS_RESULT) X(ROUND, OP_HAS_RESULT) X(TRUNCATE, OP_HAS_RESULT)                  \
    X(EQUAL_INT, OP_PURE) X(UNEQUAL_INT, OP_PURE) X(LESS_INT, OP_PURE) X(AT_MOST_INT, OP_PURE)     \
    X(EQUAL_FLOAT, OP_PURE) X(UNEQUAL_FLOAT, OP_PURE) X(LESS_FLOAT, OP_PURE)                       \
    X(AT_MOST_FLOAT, OP_PURE) X(NOT, OP_PURE) X(AND, OP_PURE) X(OR, OP_PURE)

#define FLOW_OPERATIONS(X)                                                                         \
    X(END, 0) X(JUMP, OP_JUMPS) X(IF_TRUE, OP_JUMPS) X(IF_FALSE, OP_JUMPS)                         \
    X(IF_EQUAL, OP_JUMPS) X(IF_UNEQUAL, OP_JUMPS) X(IF_LESS, OP_JUMPS) X(IF_AT_MOST, OP_JUMPS)     \
    X(IF_STATE_FROM, OP_JUMPS) X(IF_NEXT_STATE_FROM, OP_JUMPS) X(IF_SUPPLIED, OP_JUMPS)               \
    X(COUNT_ITERATION, 0) X(REQUIRE_MEMBER, 0) X(ADD_WEIGHT, OP_HAS_RESULT)

#define DRAW_OPERATIONS(X)                                                                         \
    X(RANDOM, OP_HAS_RESULT | OP_DRAWS) X(CHANCE, OP_HAS_RESULT | OP_DRAWS)                                  \
    X(UNIFORM, OP_HAS_RESULT | OP_DRAWS) X(UNIFORM_INT, OP_HAS_RESULT | OP_DRAWS)                            \
    X(NORMAL, OP_HAS_RESULT | OP_DRAWS) X(LOGNORMAL, OP_HAS_RESULT | OP_DRAWS)                               \
    X(EXPONENTIAL, OP_HAS_RESULT | OP_DRAWS) X(GAMMA, OP_HAS_RESULT | OP_DRAWS)                              \
    X(WEIBULL, OP_HAS_RESULT | OP_DRAWS) X(TRIANGULAR, OP_HAS_RESULT | OP_DRAWS)                             \
    X(POISSON, OP_HAS_RESULT | OP_DRAWS) X(BINOMIAL, OP_HAS_RESULT | OP_DRAWS)                               \
    X(GEOMETRIC_SCALE, OP_PURE) X(GEOMETRIC, OP_HAS_RESULT | OP_DRAWS)                                  \
    X(DRAW_BY_WEIGHT, OP_HAS_RESULT | OP_DRAWS) X(DRAW_BY_PROBABILITY, OP_HAS_RESULT | OP_DRAWS)             \
    X(PICK_ENTITY, OP_HAS_RESULT | OP_DRAWS) X(PICK_IN_STATE, OP_HAS_RESULT | OP_DRAWS)                      \
    X(PICK_NEIGHBOR, OP_HAS_RESULT | OP_DRAWS) X(PICK_ELEMENT, OP_HAS_RESULT | OP_DRAWS)                     \
    X(PICK_IN_RANGE, OP_HAS_RESULT | OP_DRAWS) X(PICK_STASHED, OP_HAS_RESULT | OP_DRAWS)

#define READ_OPERATIONS(X)                                                                         \
    X(TURN, OP_HAS_RESULT) X(SELF, OP_HAS_RESULT) X(SENDER, OP_HAS_RESULT) X(PAYLOAD, OP_HAS_RESULT)                   \
    X(LIVE_OR_NONE, OP_HAS_RESULT) X(GET_OWN, OP_HAS_RESULT) X(GET_OWN_BOOL, OP_HAS_RESULT) X(GET, OP_HAS_RESULT)                      \
    X(GET_BOOL, OP_HAS_RESULT) X(ID, OP_HAS_RESULT) X(STATE, OP_HAS_RESULT) X(GRID_X, OP_HAS_RESULT)                   \
    X(GRID_Y, OP_HAS_RESULT) X(BY_ID, OP_HAS_RESULT) X(CELL, OP_HAS_RESULT) X(ELEMENT, OP_HAS_RESULT)                  \
    X(FIRST_ELEMENT, OP_HAS_RESULT) X(LAST_ELEMENT, OP_HAS_RESULT) X(LAST_ENTITY, OP_HAS_RESULT)                  \
    X(COUNT_ENTITIES, OP_HAS_RESULT) X(COUNT_IN_STATE, OP_HAS_RESULT) X(COUNT_NEIGHBORS, OP_HAS_RESULT)           \
    X(COUNT_ELEMENTS, OP_HAS_RESULT) X(COUNT_REFERRERS, OP_HAS_RESULT) X(COUNT_RANGE, OP_HAS_RESULT)              \
    X(CHECK_CREATED, OP_HAS_RESULT)

#define LOOP_OPERATIONS(X)                                                                         \
    X(OPEN_RANGE, OP_JUMPS) X(NEXT_IN_RANGE, OP_JUMPS)                                             \
    X(OPEN_ENTITIES, OP_JUMPS) X(NEXT_ENTITY, OP_JUMPS)                                            \
    X(OPEN_NEIGHBORS, OP_JUMPS) X(NEXT_NEIGHBOR, OP_JUMPS)                                         \
    X(OPEN_ELEMENTS, OP_JUMPS) X(NEXT_ELEMENT, OP_JUMPS)                                           \
    X(OPEN_REFERRERS, OP_JUMPS) X(NEXT_REFERRER, OP_JUMPS)                                         \
    X(OPEN_STASH, OP_JUMPS) X(NEXT_STASHED, OP_JUMPS)                                              \
    X(STASH_MARK, OP_HAS_RESULT) X(STASH, 0) X(STASH_STATE, 0) X(STASH_RELEASE, 0)

#define AGGREGATE_OPERATIONS(X)                                                                    \
    X(SUM_NEIGHBOR_BOOLS, OP_HAS_RESULT) X(SUM_NEIGHBOR_INTS, OP_HAS_RESULT)                                 \
    X(COUNT_IF_FIELD_IS, 0) X(COUNT_IF_STATE_IS, 0) X(COUNT_REFERRERS_WITH, 0)

/* What sync puts off until the commit. Each takes its one value in register a. */
#define WRITE_OPERATIONS(X)                                                                        \
    X(SET_INT, 0) X(SET_FLOAT, 0) X(SET_BOOL, 0) X(SET_REFERENCE, 0) X(SET_STATE, 0)               \
    X(INCREASE_INT, 0) X(DECREASE_INT, 0) X(INCREASE_FLOAT, 0) X(DECREASE_FLOAT, 0)                \
    X(PUSH, 0) X(POP_FIRST, 0) X(POP_LAST, 0) X(REMOVE, 0) X(CLEAR, 0) X(DROP, 0)

#define ACTION_OPERATIONS(X)                                                                       \
    X(STAGE, OP_JUMPS) X(DEFER, OP_JUMPS) X(SET_NEXT_STATE, 0) X(INIT_FIELD, 0) X(INIT_STATE, 0)   \
    X(SPAWN_ARG, 0) X(SPAWN, OP_HAS_RESULT) X(SEND_NOW, 0) X(SEND_LATER, 0) X(SEND_JOINING, 0) X(SET_PAYLOAD, 0)     \
    X(WAKE_AFTER, OP_HAS_RESULT) X(WAKE_AT, OP_HAS_RESULT) X(APPLY_WAKE, OP_JUMPS) X(ARM, 0) X(DISARM, 0)    \
    X(REARM, 0) X(LOG_EVENT, 0) X(COUNT_DELIVERED, 0) X(COUNT_UNHANDLED, 0) X(RECORD, 0) X(OUTPUT, 0)

#define OPERATIONS(X)                                                                              \
    NUMBER_OPERATIONS(X) FLOW_OPERATIONS(X) DRAW_OPERATIONS(X) READ_OPERATIONS(X)                  \
    LOOP_OPERATIONS(X) AGGREGATE_OPERATIONS(X) WRITE_OPERATIONS(X) ACTION_OPERATIONS(X)
/* clang-format on */

#define AS_OPCODE(name, traits) OP_##name,
typedef enum Opcode { OPERATIONS(AS_OPCODE) OPCODE_COUNT } Opcode;

typedef struct OpcodeInfo {
    const char *name;
    unsigned traits;
} OpcodeInfo;

extern const OpcodeInfo OPCODES[OPCODE_COUNT];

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

/* What a routine reads of its own entity, for the engine to fetch ahead. */
enum { FOOTPRINT_FIELDS = 3 };

typedef struct Footprint {
    bool draws, reads_state, arms, reads_network;
    uint16_t field_count;
    uint16_t fields[FOOTPRINT_FIELDS];
} Footprint;

typedef struct MachineProgram {
    uint32_t init;      /* fields and the initial state */
    uint32_t on_create; /* or 0 */
    uint32_t arm;       /* the present state's dwell */
    uint32_t step;      /* 0 if every state is passive */
    bool has_passive;
    bool is_agent;       /* its code is C, so it has no routines */
    Footprint footprint; /* of a step */
} MachineProgram;

typedef struct RouteProgram {
    uint32_t deliver;
    uint32_t watched_as; /* the first route with this recipient and message, if it is watched */
    Footprint footprint;
    const Type *payload;
} RouteProgram;

/* Each leaves its values in the outputs, by the number of the series or the result. */
typedef struct PartitionProgram {
    uint32_t series, averages, finals, stop_when;
    bool series_read_turn; /* if not, they stay as they are over skipped turns */
} PartitionProgram;

typedef struct Program {
    const Instruction *code;
    const Position *positions; /* by instruction */
    uint32_t code_length;
    const Routine *routines;
    uint32_t prepare, settings;
    const MachineProgram *machines;
    const RouteProgram *routes;
    const PartitionProgram *partitions;
    const Value *registers; /* at the start: only the literals are set */
    const bool *is_literal;
    uint32_t register_count, temporary_count;
    const uint32_t *staged; /* the fields that STAGE writes */
    uint32_t staged_count;
    uint32_t output_count;
    uint32_t payload_words; /* of the largest message */
    bool reads_sender;
} Program;

#endif
