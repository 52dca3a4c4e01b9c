/* The instructions of networks. model/opcodes.h explains the comments, and model/network.h what a
 * side is. */
#ifndef ORRERY_MODEL_OPCODES_NETWORK_H
#define ORRERY_MODEL_OPCODES_NETWORK_H

/* clang-format off */

/* In all of these, k is a side. */
#define LINK_READ_OPERATIONS(X) \
    X(COUNT_LINKS, OP_HAS_RESULT) /* a = how many links b has */ \
    X(LINKED_AT, OP_HAS_RESULT)   /* a = the far end of b's link at the position c */ \
    X(LINK_AT, OP_HAS_RESULT)     /* a = that link itself */ \
    X(FIND_LINK, OP_HAS_RESULT)   /* a = b's link with c, or none */ \
    X(LINK_OTHER, OP_HAS_RESULT)  /* a = the far end of the link b */ \
    X(LINK_FIELD, OP_HAS_RESULT)  /* a = field c, counted from its network's first, of the link b */ \
    X(OPEN_LINKS, OP_JUMPS)       /* over c's links, for either of the next two */ \
    X(NEXT_LINKED, OP_JUMPS)      /* gives their far ends */ \
    X(NEXT_LINK, OP_JUMPS)        /* gives the links themselves */

/* These are among the WRITE_OPERATIONS, so sync defers them. */
#define LINK_WRITE_OPERATIONS(X) \
    X(LINK, 0)            /* links to a in the network k */ \
    X(SET_LINK_FIELD, 0)  /* the link field k of the last LINK's link = a */ \
    X(INIT_LINK_FIELD, 0) /* the same, but only if that link is new */ \
    X(UNLINK, 0)          /* removes the link to a in the network k */

/* clang-format on */

#endif
