/* The instructions for continuous space. model/opcodes.h explains the comments. */
#ifndef ORRERY_MODEL_OPCODES_SPACE_H
#define ORRERY_MODEL_OPCODES_SPACE_H

/* clang-format off */
#define SPACE_OPERATIONS(X) \
    X(INIT_COORDINATE, 0)          /* coordinate k = a, for an entity that is being made */ \
    X(SHORTEST_WAY, OP_HAS_RESULT) /* a = the shortest way for the difference b in coordinate k */ \
    X(GET_PACKED, OP_HAS_RESULT)   /* a = b's field k, from its packed record */ \
    X(NEAR, 0)                     /* buffer k = those within c of b, by the SpaceSearch d */ \
    X(NEAREST, OP_HAS_RESULT)      /* a = the closest to b, by the SpaceSearch d */

/* These are among the WRITE_OPERATIONS. Each brings the new value into the space. */
#define MOVE_OPERATIONS(X) \
    X(SET_COORDINATE, 0)      /* coordinate k = a */ \
    X(INCREASE_COORDINATE, 0) /* coordinate k += a */ \
    X(DECREASE_COORDINATE, 0) /* coordinate k -= a */
/* clang-format on */

#endif
