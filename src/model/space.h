/* A continuous space, as a scenario declares it. Machine.space and Field.axis say who is in it. */
#ifndef ORRERY_MODEL_SPACE_H
#define ORRERY_MODEL_SPACE_H

#include "model/model.h"

enum { SPACE_MAX_DIMENSIONS = 3 };

typedef struct Space {
    const char *name;
    uint32_t dimensions;
    SettingId size[SPACE_MAX_DIMENSIONS]; /* floats */
    SettingId wrap;                       /* a bool; true if left out */
} Space;

/* Stands for a state where all of a machine's entities are meant. */
enum { ANY_STATE = SCHEMA_MAX_NAMES };

/* What `near` or `nearest` searches: a machine or one of its states, about an entity of a machine
 * in the same space. It fits a register, so that an instruction can name it as one literal. */
typedef union SpaceSearch {
    struct {
        uint16_t machine, state, centre_machine;
    };
    Value literal;
} SpaceSearch;

#endif
