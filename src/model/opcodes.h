/* The instruction set. engine/ops/ has each operation's code.
 *
 * In the comments, a, b, c and d are an instruction's registers and k is its constant. "Jumps"
 * means that execution goes on at its target. An operation that reads through an entity fails the
 * run if that entity is none. */
#ifndef ORRERY_MODEL_OPCODES_H
#define ORRERY_MODEL_OPCODES_H

#include "model/opcodes_buffer.h"
#include "model/opcodes_measure.h"
#include "model/opcodes_network.h"
#include "model/opcodes_resource.h"
#include "model/opcodes_space.h"
#include "model/opcodes_table.h"

/* An opcode's traits. */
enum {
    OP_HAS_RESULT = 1, /* It writes register a, after it has read the others, and never reads it. */
    OP_JUMPS = 2,      /* It may jump. */
    OP_DRAWS = 4,      /* It advances the entity's random stream. */
    OP_PURE = 8 | OP_HAS_RESULT, /* Its result follows from its registers, and it cannot fail. */
    OP_DRAWN = OP_HAS_RESULT | OP_DRAWS
};

/* clang-format off */

/* Those on ints fail the run on overflow. */
#define NUMBER_OPERATIONS(X) \
    X(MOVE, OP_HAS_RESULT)             /* a = b */ \
    X(TO_FLOAT, OP_PURE)               /* a = the int b as a float */ \
    X(NEGATE_INT, OP_HAS_RESULT)       /* a = -b */ \
    X(ADD_INT, OP_HAS_RESULT)          /* a = b + c */ \
    X(SUBTRACT_INT, OP_HAS_RESULT)     /* a = b - c */ \
    X(MULTIPLY_INT, OP_HAS_RESULT)     /* a = b * c */ \
    X(FLOOR_DIVIDE_INT, OP_HAS_RESULT) /* a = b // c */ \
    X(MODULO_INT, OP_HAS_RESULT)       /* a = b % c, with the sign of c */ \
    X(POWER_INT, OP_HAS_RESULT)        /* a = b ** c */ \
    X(ABS_INT, OP_HAS_RESULT)          /* a = abs(b) */ \
    X(MIN_INT, OP_PURE)                /* a = min(b, c) */ \
    X(MAX_INT, OP_PURE)                /* a = max(b, c) */ \
    X(ADD_COUNT, OP_PURE)              /* a = b + c, for counts, which cannot overflow */ \
    X(NEGATE_FLOAT, OP_PURE)           /* a = -b */ \
    X(ADD_FLOAT, OP_PURE)              /* a = b + c */ \
    X(SUBTRACT_FLOAT, OP_PURE)         /* a = b - c */ \
    X(MULTIPLY_FLOAT, OP_PURE)         /* a = b * c */ \
    X(DIVIDE_FLOAT, OP_PURE)           /* a = b / c */ \
    X(FLOOR_DIVIDE_FLOAT, OP_PURE)     /* a = b // c */ \
    X(MODULO_FLOAT, OP_PURE)           /* a = b % c, with the sign of c */ \
    X(POWER_FLOAT, OP_PURE)            /* a = b ** c */ \
    X(ABS_FLOAT, OP_PURE)              /* a = abs(b) */ \
    X(MIN_FLOAT, OP_PURE)              /* a = c if c < b else b */ \
    X(MAX_FLOAT, OP_PURE)              /* a = c if c > b else b */ \
    X(SQRT, OP_PURE)                   /* a = sqrt(b) */ \
    X(LEAST_SQUARE, OP_PURE)           /* a = the least float whose sqrt is at least b */ \
    X(GREATEST_SQUARE, OP_PURE)        /* a = the greatest whose sqrt is at most b */ \
    X(EXP, OP_PURE)                    /* a = exp(b) */ \
    X(LOG, OP_PURE)                    /* a = log(b) */ \
    X(SIN, OP_PURE)                    /* a = sin(b) */ \
    X(COS, OP_PURE)                    /* a = cos(b) */ \
    X(ATAN2, OP_PURE)                  /* a = atan2(b, c) */ \
    X(TAN, OP_PURE)                    /* a = tan(b) */ \
    X(TANH, OP_PURE)                   /* a = tanh(b) */ \
    X(LOG10, OP_PURE)                  /* a = log10(b) */ \
    X(LGAMMA, OP_PURE)                 /* a = lgamma(b) */ \
    X(HYPOT, OP_PURE)                  /* a = hypot(b, c) */ \
    X(MEMOIZED, OP_HAS_RESULT)         /* a = the costly operation k of b and c */ \
    X(MEMOIZED_PRODUCT, OP_HAS_RESULT) /* a = that of b * c, for an int b and a float c */ \
    X(MEMOIZED_RATIO, OP_HAS_RESULT)   /* a = that of b / c */ \
    X(FLOOR, OP_HAS_RESULT)            /* a = floor(b), an int */ \
    X(CEIL, OP_HAS_RESULT)             /* a = ceil(b), an int */ \
    X(ROUND, OP_HAS_RESULT)            /* a = round(b), an int */ \
    X(TRUNCATE, OP_HAS_RESULT)         /* a = int(b) */ \
    X(EQUAL_INT, OP_PURE)              /* a = b == c */ \
    X(UNEQUAL_INT, OP_PURE)            /* a = b != c */ \
    X(LESS_INT, OP_PURE)               /* a = b < c */ \
    X(AT_MOST_INT, OP_PURE)            /* a = b <= c */ \
    X(EQUAL_FLOAT, OP_PURE)            /* a = b == c */ \
    X(UNEQUAL_FLOAT, OP_PURE)          /* a = b != c */ \
    X(LESS_FLOAT, OP_PURE)             /* a = b < c */ \
    X(AT_MOST_FLOAT, OP_PURE)          /* a = b <= c */ \
    X(NOT, OP_PURE)                    /* a = not b */ \
    X(AND, OP_PURE)                    /* a = b and c, both already evaluated */ \
    X(OR, OP_PURE)                     /* a = b or c, both already evaluated */

/* The pure operations that take longer than looking up their result. */
#define COSTLY_OPERATIONS(X) \
    X(POWER_FLOAT) X(EXP) X(LOG) X(SIN) X(COS) X(TAN) X(TANH) X(LOG10) X(LGAMMA) X(GEOMETRIC_SCALE)

#define FLOW_OPERATIONS(X) \
    X(END, 0)                       /* ends the routine */ \
    X(JUMP, OP_JUMPS)               /* jumps */ \
    X(IF_TRUE, OP_JUMPS)            /* jumps if a */ \
    X(IF_FALSE, OP_JUMPS)           /* jumps unless a */ \
    X(IF_EQUAL, OP_JUMPS)           /* jumps if a == b, as ints */ \
    X(IF_UNEQUAL, OP_JUMPS)         /* jumps if a != b, as ints */ \
    X(IF_LESS, OP_JUMPS)            /* jumps if a < b, as ints */ \
    X(IF_AT_MOST, OP_JUMPS)         /* jumps if a <= b, as ints */ \
    X(IF_STATE_FROM, OP_JUMPS)      /* jumps if the entity's state is k or a later one */ \
    X(IF_NEXT_STATE_FROM, OP_JUMPS) /* the same, for its state after the commit */ \
    X(IF_SUPPLIED, OP_JUMPS)        /* jumps if a file or a spawn supplies the field k */ \
    X(COUNT_ITERATION, 0)           /* counts a turn of a `while` against its limit */ \
    X(REQUIRE_MEMBER, 0)            /* fails the run, for an empty collection, unless a */ \
    X(ADD_WEIGHT, OP_HAS_RESULT)    /* a = b + c, where c must be a possible weight */

#define DRAW_OPERATIONS(X) \
    X(RANDOM, OP_DRAWN)              /* a = random() */ \
    X(CHANCE, OP_DRAWN)              /* a = chance(b) */ \
    X(UNIFORM, OP_DRAWN)             /* a = uniform(b, c) */ \
    X(UNIFORM_INT, OP_DRAWN)         /* a = uniform_int(b, c) */ \
    X(NORMAL, OP_DRAWN)              /* a = normal(b, c) */ \
    X(LOGNORMAL, OP_DRAWN)           /* a = lognormal(b, c) */ \
    X(EXPONENTIAL, OP_DRAWN)         /* a = exponential(b) */ \
    X(GAMMA, OP_DRAWN)               /* a = gamma_dist(b, c) */ \
    X(WEIBULL, OP_DRAWN)             /* a = weibull(b, c) */ \
    X(TRIANGULAR, OP_DRAWN)          /* a = triangular(b, c, d) */ \
    X(BETA, OP_DRAWN)                /* a = beta_dist(b, c) */ \
    X(PARETO, OP_DRAWN)              /* a = pareto(b, c) */ \
    X(NEGATIVE_BINOMIAL, OP_DRAWN)   /* a = negative_binomial(b, c) */ \
    X(POISSON, OP_DRAWN)             /* a = poisson(b) */ \
    X(BINOMIAL, OP_DRAWN)            /* a = binomial(b, c) */ \
    X(GEOMETRIC_SCALE, OP_PURE)      /* a = the scale that GEOMETRIC needs for the mean b */ \
    X(GEOMETRIC, OP_DRAWN)           /* a = geometric(b), whose scale is c */ \
    X(DRAW_BY_WEIGHT, OP_DRAWN)      /* a = a point below b, the total of the weights */ \
    X(DRAW_BY_PROBABILITY, OP_DRAWN) /* a = a point below 1; the probabilities total b */ \
    X(PICK_ENTITY, OP_DRAWN)         /* a = an entity of the machine k */ \
    X(PICK_IN_STATE, OP_DRAWN)       /* a = an entity in the state k */ \
    X(PICK_NEIGHBOR, OP_DRAWN)       /* a = a neighbour of b, of the machine k */ \
    X(PICK_ELEMENT, OP_DRAWN)        /* a = an element of b's list k */ \
    X(PICK_IN_RANGE, OP_DRAWN)       /* a = a member of range(b, c) */ \
    X(SAMPLE_ENTITIES, OP_DRAWS)     /* fills the buffer numbered b with c of the machine k */ \
    X(PICK_POSITION, OP_DRAWN)       /* a = an int from 0 to below b, which is above 0 */ \
    X(PICK_STASHED, OP_DRAWN)        /* a = a value stashed since the mark b, an entity if k; \
                                        then releases the stash down to the mark c */

#define READ_OPERATIONS(X) \
    X(TURN, OP_HAS_RESULT)            /* a = turn */ \
    X(SELF, OP_HAS_RESULT)            /* a = self */ \
    X(SENDER, OP_HAS_RESULT)          /* a = sender */ \
    X(PAYLOAD, OP_HAS_RESULT)         /* a = value k of the message being handled */ \
    X(LIVE_OR_NONE, OP_HAS_RESULT)    /* a = b, of the machine k, or none if it was dropped */ \
    X(GET_OWN, OP_HAS_RESULT)         /* a = the entity's own field k */ \
    X(GET_OWN_BOOL, OP_HAS_RESULT)    /* the same, for a bool */ \
    X(GET, OP_HAS_RESULT)             /* a = b's field k */ \
    X(GET_BOOL, OP_HAS_RESULT)        /* the same, for a bool */ \
    X(ID, OP_HAS_RESULT)              /* a = b.id */ \
    X(STATE, OP_HAS_RESULT)           /* a = b.state; k is b's machine */ \
    X(GRID_X, OP_HAS_RESULT)          /* a = b.x; k is b's machine */ \
    X(GRID_Y, OP_HAS_RESULT)          /* a = b.y; k is b's machine */ \
    X(LAYERED_Y, OP_HAS_RESULT)       /* the same, on a grid with depth */ \
    X(LAYERED_Z, OP_HAS_RESULT)       /* a = b.z; k is b's machine */ \
    X(LAYERED_CELL, OP_HAS_RESULT)    /* a = the entity of the machine k at (b, c, d) */ \
    X(BY_ID, OP_HAS_RESULT)           /* a = the entity of the machine k with the id b */ \
    X(CELL, OP_HAS_RESULT)            /* a = the entity of the machine k at (b, c) */ \
    X(ELEMENT, OP_HAS_RESULT)         /* a = element c of b's list k */ \
    X(FIRST_ELEMENT, OP_HAS_RESULT)   /* a = the first of b's list k */ \
    X(LAST_ELEMENT, OP_HAS_RESULT)    /* a = the last of b's list k */ \
    X(LAST_ENTITY, OP_HAS_RESULT)     /* a = the newest entity of the machine k */ \
    X(COUNT_ENTITIES, OP_HAS_RESULT)  /* a = the size of the machine k */ \
    X(COUNT_IN_STATE, OP_HAS_RESULT)  /* a = how many are in the state k */ \
    X(COUNT_NEIGHBORS, OP_HAS_RESULT) /* a = b's degree; k is b's machine */ \
    X(COUNT_ELEMENTS, OP_HAS_RESULT)  /* a = the length of b's list k */ \
    X(COUNT_REFERRERS, OP_HAS_RESULT) /* a = how many have b as their reference k */ \
    X(COUNT_RANGE, OP_HAS_RESULT)     /* a = the length of range(b, c) */ \
    X(STATE_MEMBER_AT, OP_HAS_RESULT) /* a = member c of the state k, in the order of `pick` */ \
    X(NEIGHBOR_AT, OP_HAS_RESULT)     /* a = neighbour c of b, of the machine k */ \
    X(REFERRER_AT, OP_HAS_RESULT)     /* a = member c of those whose reference k is b */ \
    X(RANGE_AT, OP_HAS_RESULT)        /* a = member d of range(b, c) */ \
    X(CHECK_CREATED, OP_HAS_RESULT)   /* a = b, which the machine k must have made by now */

/* An OPEN sets the cursor a and the end b, and jumps to the NEXT below the loop's body. While there
 * is a member left, that NEXT puts it in a, advances the cursor b towards the end c, and jumps back
 * to the body. Register d carries anything else from the OPEN to the NEXT. */
#define LOOP_OPERATIONS(X) \
    X(OPEN_RANGE, OP_JUMPS)      /* over range(c, d) */ \
    X(NEXT_IN_RANGE, OP_JUMPS) \
    X(OPEN_ENTITIES, OP_JUMPS)   /* over the machine k, by id */ \
    X(NEXT_ENTITY, OP_JUMPS) \
    X(OPEN_NEIGHBORS, OP_JUMPS)  /* over the neighbours of c, of the machine k */ \
    X(NEXT_NEIGHBOR, OP_JUMPS) \
    X(OPEN_ELEMENTS, OP_JUMPS)   /* over c's list k */ \
    X(NEXT_ELEMENT, OP_JUMPS) \
    X(OPEN_REFERRERS, OP_JUMPS)  /* over those whose reference k is c */ \
    X(NEXT_REFERRER, OP_JUMPS) \
    X(OPEN_STASH, OP_JUMPS)      /* over what was stashed since the mark c */ \
    X(NEXT_STASHED, OP_JUMPS) \
    X(OPEN_BUFFER, OP_JUMPS)     /* over the buffer k */ \
    X(NEXT_BUFFERED, OP_JUMPS) \
    X(NEXT_NEARBY, OP_JUMPS)     /* the same, for one that NEAR filled, and so holds no none */ \
    X(STASH_MARK, OP_HAS_RESULT) /* a = the stash's height */ \
    X(STASH, 0)                  /* pushes a on the stash */ \
    X(STASH_STATE, 0)            /* pushes the members of the state k, by id */ \
    X(STASH_RELEASE, 0)          /* pops the stash down to the mark a */

/* Each of these takes the place of a common loop, or of its body. */
#define AGGREGATE_OPERATIONS(X) \
    X(SUM_NEIGHBOR_BOOLS, OP_HAS_RESULT) /* a = the sum of the field k over b's neighbours */ \
    X(SUM_NEIGHBOR_INTS, OP_HAS_RESULT)  /* the same, for an int field */ \
    X(COUNT_IF_FIELD_IS, 0)              /* a += b's field k == c */ \
    X(COUNT_IF_STATE_IS, 0)              /* a += b.state == c; k is b's machine */ \
    X(COUNT_REFERRERS_WITH, 0)           /* a += how many have b as their reference k, \
                                            and c in the field whose number is in d */

/* An entity's writes to itself. Sync defers these until the commit, and keeps only register a. */
#define WRITE_OPERATIONS(X) \
    X(SET_INT, 0)        /* field k = a */ \
    X(SET_FLOAT, 0)      /* field k = a */ \
    X(SET_BOOL, 0)       /* field k = a */ \
    X(SET_REFERENCE, 0)  /* reference k = a */ \
    X(SET_STATE, 0)      /* state = a */ \
    X(INCREASE_INT, 0)   /* field k += a */ \
    X(DECREASE_INT, 0)   /* field k -= a */ \
    X(INCREASE_FLOAT, 0) /* field k += a */ \
    X(DECREASE_FLOAT, 0) /* field k -= a */ \
    X(PUSH, 0)           /* adds a to the end of the list k */ \
    X(POP_FIRST, 0)      /* removes the first element of the list k */ \
    X(POP_LAST, 0)       /* removes the last element of the list k */ \
    X(REMOVE, 0)         /* removes the first element of the list k that equals a */ \
    X(CLEAR, 0)          /* empties the list k */ \
    X(SELECT_ELEMENT, 0) /* makes a the position for the next of these four: */ \
    X(INSERT, 0)         /* puts a before that element of the list k */ \
    X(SET_ELEMENT, 0)    /* that element of the list k = a */ \
    X(INCREASE_ELEMENT, 0) /* that element += a */ \
    X(DECREASE_ELEMENT, 0) /* that element -= a */ \
    LINK_WRITE_OPERATIONS(X) \
    MOVE_OPERATIONS(X) \
    X(DROP, 0)           /* removes the entity */

#define ACTION_OPERATIONS(X) \
    X(STAGE, OP_JUMPS)           /* if writes are being staged, b = a, and jumps */ \
    X(STORE_STAGED, 0)           /* if they are, writes a to the second column of the field k */ \
    X(STAGE_STATE, OP_JUMPS)     /* as STAGE, if the machine stages its state too */ \
    X(STORE_STAGED_STATE, 0)     /* if it does, makes a the next state */ \
    X(DEFER, OP_JUMPS)           /* while frozen, jumps over the next write, and keeps its value a \
                                    for the commit if b; k is the entity's machine */ \
    X(SET_NEXT_STATE, 0)         /* notes a as the state after the commit */ \
    X(INIT_FIELD, 0)             /* field k = a, for an entity that is being made */ \
    X(INIT_STATE, 0)             /* state = a, for an entity that is being made */ \
    X(SPAWN_ARG, 0)              /* supplies a for the field k of the next SPAWN */ \
    X(SPAWN, OP_HAS_RESULT)      /* a = a new entity of the machine k, active at once if b */ \
    X(SEND_NOW, 0)               /* sends to a, on the route k, for this turn */ \
    X(SEND_LATER, 0)             /* the same, with the delay b */ \
    X(SEND_JOINING, 0)           /* the same, in a batch with the last message if it can be */ \
    X(SET_PAYLOAD, 0)            /* value k of the message just sent = a */ \
    X(ROUND_DURATION, OP_HAS_RESULT) /* a = round(b), for the duration k, which lasts at least c */ \
    X(WAKE_AFTER, OP_HAS_RESULT) /* a = the turn at which a dwell of b ends */ \
    X(WAKE_AT, OP_HAS_RESULT)    /* a = the turn b, or the next if b is not in the future */ \
    X(APPLY_WAKE, OP_JUMPS)      /* arms the turn a and jumps, unless a is 0 or it is passive */ \
    X(ARM, 0)                    /* arms the dwell a after a step, and ends the routine */ \
    X(REARM, 0)                  /* the same, for an entity that may be armed already */ \
    X(DISARM, 0)                 /* cancels the entity's wake, and ends the routine */ \
    X(LOG_EVENT, 0)              /* logs that the event k was picked */ \
    X(COUNT_DELIVERED, 0)        /* counts and logs the message being handled as delivered */ \
    X(COUNT_UNHANDLED, 0)        /* counts and logs it as dropped, and ends the routine */ \
    X(RECORD, 0)                 /* adds a to the tally k */ \
    X(OUTPUT, 0)                 /* output k = a */

#define OPERATIONS(X) \
    NUMBER_OPERATIONS(X) FLOW_OPERATIONS(X) DRAW_OPERATIONS(X) READ_OPERATIONS(X) \
    LOOP_OPERATIONS(X) AGGREGATE_OPERATIONS(X) WRITE_OPERATIONS(X) ACTION_OPERATIONS(X) \
    BUFFER_OPERATIONS(X) TEXT_OPERATIONS(X) \
    LINK_READ_OPERATIONS(X) MEASURE_OPERATIONS(X) TABLE_OPERATIONS(X) \
    RESOURCE_OPERATIONS(X) SPACE_OPERATIONS(X)
/* clang-format on */

/* Turns one of the lists above into the labels of a switch. */
#define AS_CASE_LABEL(name, traits) case OP_##name:

#define AS_OPCODE(name, traits) OP_##name,
typedef enum Opcode { OPERATIONS(AS_OPCODE) OPCODE_COUNT } Opcode;

typedef struct OpcodeInfo {
    const char *name;
    unsigned traits;
} OpcodeInfo;

extern const OpcodeInfo OPCODES[OPCODE_COUNT];

#endif
