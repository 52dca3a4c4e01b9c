/* The instructions that read tables. model/opcodes.h explains the comments. */
#ifndef ORRERY_MODEL_OPCODES_TABLE_H
#define ORRERY_MODEL_OPCODES_TABLE_H

/* clang-format off */
#define TABLE_OPERATIONS(X) \
    X(COUNT_ROWS, OP_HAS_RESULT)    /* a = the rows of the table k */ \
    X(ROW_AT, OP_HAS_RESULT)        /* a = its row at the position c */ \
    X(ROW_BY_KEY, OP_HAS_RESULT)    /* a = its row with the key b, or none */ \
    X(ROW_UP_TO, OP_HAS_RESULT)     /* a = the position of its last row with a key up to b */ \
    X(COUNT_CELLS, OP_HAS_RESULT)   /* a = the length of its rows */ \
    X(TABLE_CELL, OP_HAS_RESULT)    /* a = cell c of its row at the position b */ \
    X(INTERPOLATE, OP_HAS_RESULT)   /* a = its column c at the key b */
/* clang-format on */

#endif
