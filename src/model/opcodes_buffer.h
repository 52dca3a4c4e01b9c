/* The instructions for collections that code computes, such as `sorted(C)` or a local's members.
 *
 * Each place in the code that makes such a collection has a buffer of its own in the lane, so
 * nothing is allocated once the buffers have grown, and nothing need be released on the way out of
 * a loop or a function. Here k is always a buffer. Some operations expect it to hold pairs, each a
 * key and then a value. model/opcodes.h explains the comments. */
#ifndef ORRERY_MODEL_OPCODES_BUFFER_H
#define ORRERY_MODEL_OPCODES_BUFFER_H

/* clang-format off */
#define BUFFER_OPERATIONS(X) \
    X(BUFFER_CLEAR, 0)              /* empties k */ \
    X(BUFFER_PUSH, 0)               /* adds a to k */ \
    X(BUFFER_PUSH_PAIR, 0)          /* adds the key a and the value b to k */ \
    X(BUFFER_SWAP, 0)               /* exchanges k with the buffer whose number is in b */ \
    X(COUNT_BUFFER, OP_HAS_RESULT)  /* a = the length of k */ \
    X(BUFFER_AT, OP_HAS_RESULT)     /* a = member c of k */ \
    X(SORT_PAIRS, 0)                /* leaves the values, by rising key; the keys are floats if b */ \
    X(SHUFFLE, OP_DRAWS)            /* puts k in random order */ \
    X(SAMPLE_POSITIONS, OP_DRAWS)   /* k = c different ints below b, or all of them */ \
    X(PICK_WEIGHTED, OP_DRAWN)      /* a = a value, by its key as weight; none is allowed if b */ \
    X(SD, OP_HAS_RESULT)            /* a = the standard deviation of the floats in k */ \
    X(QUANTILE, OP_HAS_RESULT)      /* a = their quantile b; they must be sorted */

/* The instructions for `print` and `assert`, which build a line of text in the lane. */
#define TEXT_OPERATIONS(X) \
    X(UNLESS_PRINTING, OP_JUMPS) /* jumps unless the run shows what is printed */ \
    X(ADD_TEXT, 0)               /* adds the program's text number b to the line */ \
    X(ADD_VALUE, 0)              /* adds a, whose type has the kind b and the number c */ \
    X(ADD_BUFFER, 0)             /* adds the members of the buffer k, of that type */ \
    X(PRINT, 0)                  /* shows the line */ \
    X(FAIL_ASSERTION, 0)         /* fails the run with the line */
/* clang-format on */

#endif
