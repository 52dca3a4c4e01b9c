/* A summary of what each routine can do, for code that must know this without running it, such as
 * whatever decides that entities may run side by side.
 *
 * A summary errs on the safe side. It lists what any path through the routine may do, and counts
 * an entity as another unless it is certainly `self`. It covers the routine's own instructions
 * alone: a spawn also runs the child's `init`, `on_create` and `arm`, which have summaries of their
 * own. Agents in C have no routines, and so no summaries. */
#ifndef ORRERY_MODEL_EFFECTS_H
#define ORRERY_MODEL_EFFECTS_H

#include "model/model.h"

/* The comments name each kind's subject, which is a number from the schema. */
typedef enum EffectKind {
    /* Reads of what another entity can change. */
    EFFECT_READ_FIELD,    /* a field, reference or list of another entity */
    EFFECT_READ_STATE,    /* a machine: the state of another entity of it */
    EFFECT_READ_LIVENESS, /* a machine: whether an entity of it has been dropped */
    EFFECT_READ_RESOURCE, /* a resource: who holds it or waits for it */
    EFFECT_READ_INVERSE,  /* a reference: who points at an entity through it, even at `self` */
    EFFECT_READ_LINKS,    /* a network that changes: any links in it, even those of `self` */

    /* Reads of a whole population, or of a state's members. */
    EFFECT_COUNT_MACHINE,  /* a machine */
    EFFECT_SEARCH_MACHINE, /* a machine: a loop over it, or a look-up by id or cell */
    EFFECT_PICK_MACHINE,   /* a machine; the result also depends on the gaps that drops left */
    EFFECT_COUNT_STATE,    /* a state */
    EFFECT_SEARCH_STATE,   /* a state: a loop over its members, in order of id */
    EFFECT_PICK_STATE,     /* a state; the result also depends on the order of entry and exit */

    /* Changes. Setting the initial values of a new entity is part of its spawn, and not listed. */
    EFFECT_WRITE_FIELD,   /* a field, reference or list of `self` */
    EFFECT_WRITE_STATE,   /* the machine of `self`; this changes its states' members too */
    EFFECT_WRITE_INVERSE, /* a reference that has an inverse, which changes when it is set */
    EFFECT_WRITE_LINKS,   /* a network, in which a change shows at both ends of a link */
    EFFECT_SPAWN,         /* the child's machine */
    EFFECT_DROP,   /* the machine of `self`; the entity leaves its state, inverses and networks */
    EFFECT_RECORD, /* a tally */
    EFFECT_USE_RESOURCES, /* the machine of `self`: it changes the queues or the capacities of those
                             that it holds or owns, as a drop of such a machine also does */
    EFFECT_SEND,          /* a route */

    EFFECT_KIND_COUNT
} EffectKind;

typedef struct Effect {
    EffectKind kind;
    uint32_t subject;
    uint32_t site; /* the first instruction that has it; Program.positions gives the line */
} Effect;

typedef struct RoutineEffects {
    const Effect *items; /* each kind and subject once, in the order of the code */
    uint32_t count;
    /* No message that it sends takes fewer turns than this, whatever the params and the fields
     * hold. It is TURN_FOREVER if the routine sends nothing. */
    int64_t least_delay;
    uint32_t quickest_send; /* the first site that may have that delay, if it sends */
    bool builds_indexes;    /* of a space or an inverse, the first time that it reads them */
} RoutineEffects;

#endif
