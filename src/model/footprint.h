/* What a step or a delivery usually touches, for the engine to prefetch. It is only a hint. */
#ifndef ORRERY_MODEL_FOOTPRINT_H
#define ORRERY_MODEL_FOOTPRINT_H

#include "model/schema.h"

enum { FOOTPRINT_FIELDS = 3 };

/* Each of the last four is 1 more than the first of its kind that the code reads, or else 0. */
/* clang-format off */
#define FOOTPRINT_MEMBERS(X) \
    X(bool, draws) X(bool, reads_state) X(bool, arms) \
    X(bool, reads_network) X(bool, reads_grid) /* the neighbours of its topology */ \
    X(bool, reads_other_grid) /* those of a cell that is not itself, as a walker does */ \
    X(bool, reads_sender) \
    X(uint16_t, field_count) \
    X(uint16_t, link_side)   /* a side of a network, which its machine owns */ \
    X(uint16_t, inverse)     /* a reference, whose inverse it reads */ \
    X(uint16_t, other_field) /* a field of another machine */ \
    X(uint16_t, other_state) /* another machine, of whose entities it reads the state */
/* clang-format on */

typedef struct Footprint {
    FOOTPRINT_MEMBERS(AS_MEMBER)
    uint16_t fields[FOOTPRINT_FIELDS]; /* the first few of its own that the code names */
} Footprint;

#endif
