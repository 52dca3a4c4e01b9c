/* The instructions for resources. model/opcodes.h explains the comments. */
#ifndef ORRERY_MODEL_OPCODES_RESOURCE_H
#define ORRERY_MODEL_OPCODES_RESOURCE_H

/* Where one takes the owner of a resource that has none, it ignores that register. */
/* clang-format off */
#define RESOURCE_READ_OPERATIONS(X) \
    X(COUNT_HOLDERS, OP_HAS_RESULT) /* a = how many hold b's resource k */ \
    X(COUNT_WAITERS, OP_HAS_RESULT) /* a = how many queue for it */ \
    X(HOLDER_AT, OP_HAS_RESULT)     /* a = its holder at the position c */ \
    X(WAITER_AT, OP_HAS_RESULT)     /* a = its waiter at the position c */ \
    X(TOTAL_IN_USE, OP_HAS_RESULT)  /* a = the units of the resource k in use, over all owners */ \
    X(TOTAL_WAITING, OP_HAS_RESULT) /* a = how many queue for it, over all owners */

#define RESOURCE_WRITE_OPERATIONS(X) \
    X(ENTER, 0)              /* follows a change of state, and ends the routine if the new state \
                                holds; a is the wake that the routine asked for, or 0 */ \
    X(CLAIM, 0)              /* for the hold k: c units of a's resource, at the priority b, with the \
                                patience d */ \
    X(END_IF_WAITING, 0)     /* ends the routine if the entity waits; a is as for ENTER */ \
    X(TIME_OUT, 0)           /* ends a step if the entity waits, for then its patience is up */ \
    X(SET_CAPACITY, 0)       /* the capacity of the entity's resource k = a */ \
    X(RECHECK_CAPACITIES, 0) /* has the entity's capacities worked out again in this turn */

#define RESOURCE_OWN_OPERATIONS(X) \
    X(WAITED, OP_HAS_RESULT)     /* a = the turns since the entity entered its state */ \
    X(SAVED_WAKE, OP_HAS_RESULT) /* a = the wake that it asked for while it waited, or 0 */

#define RESOURCE_OPERATIONS(X) \
    RESOURCE_READ_OPERATIONS(X) RESOURCE_WRITE_OPERATIONS(X) RESOURCE_OWN_OPERATIONS(X)
/* clang-format on */

#endif
