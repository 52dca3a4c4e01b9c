/* The instructions of measures. model/opcodes.h explains the comments, and model/grouping.h what a
 * subset is. */
#ifndef ORRERY_MODEL_OPCODES_MEASURE_H
#define ORRERY_MODEL_OPCODES_MEASURE_H

/* clang-format off */
#define MEASURE_OPERATIONS(X) \
    X(FORK_PASS, OP_JUMPS)          /* jumps if lanes have stashed the terms of the pass numbered \
                                       b, which goes through the machine k */ \
    X(COUNT_SUBSET, OP_HAS_RESULT)  /* a = the size of the subset b of the grouping k */ \
    X(SUBSET_MEMBER, OP_HAS_RESULT) /* a = its member at the position c, in order of id */ \
    X(COUNT_ENTRIES, OP_HAS_RESULT) /* a = how many have entered it so far */ \
    X(GROUP_OF, OP_HAS_RESULT)      /* a = the group of the entity b, or -1 for none */ \
    X(MEAN_OF_INTS, OP_HAS_RESULT)  /* a = the mean of the int field k, of a machine never dropped */ \
    X(COUNT_SAMPLES, OP_HAS_RESULT) /* a = the length of the series b */ \
    X(SAMPLE_AT, OP_HAS_RESULT)     /* a = its sample at the position c */ \
    X(RESULT, OP_HAS_RESULT)        /* a = the result b */ \
    X(RECORD_IN_GROUP, 0)           /* adds a to the tally k + b */ \
    X(AVERAGE, 0)                   /* the time average k has the value a from this turn on */ \
    X(CHECK_INVARIANT, 0)           /* fails the run, for the invariant k, unless a */
/* clang-format on */

#endif
