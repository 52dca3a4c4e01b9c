/* Resources, and the states that hold them. */
#ifndef ORRERY_MODEL_RESOURCE_H
#define ORRERY_MODEL_RESOURCE_H

#include <stdbool.h>
#include <stdint.h>

#define NO_OWNER UINT32_MAX

typedef struct Resource {
    const char *name;
    uint32_t owner;   /* the machine of which each entity has its own, or NO_OWNER */
    uint32_t machine; /* any in its partition */
    uint32_t tally;   /* of its waits */
    bool preempts;
    bool varies; /* its capacity may change during a run */
} Resource;

/* What a full log says of a hold. Each is an event of the hold's state. */
typedef enum HoldEvent {
    HOLD_QUEUED,
    HOLD_GRANTED,
    HOLD_PREEMPTED,
    HOLD_ABANDONED,
    HOLD_EVENT_COUNT
} HoldEvent;

/* One item of a state's `hold`. */
typedef struct Hold {
    uint32_t resource;
    uint32_t first_event; /* the others follow, by HoldEvent */
} Hold;

typedef struct StateHolds {
    uint32_t first, count;
} StateHolds;

typedef struct MachineResources {
    uint32_t first_owned, owned_count;
    bool owns_varying; /* it owns a resource whose capacity may change */
    bool holds;        /* some state of it has a `hold` */
} MachineResources;

/* It is all zero if the scenario has no resources. */
typedef struct Resources {
    const Resource *items;
    const Hold *holds;
    const StateHolds *states;         /* by state */
    const MachineResources *machines; /* by machine */
    uint32_t count, hold_count;
} Resources;

/* The routines that the engine runs for resources. Their numbers lie from `first` to before `end`.
 */
typedef struct ResourceProgram {
    const uint32_t *capacity; /* by resource */
    const uint32_t *claim;    /* by state that holds: says what the entity needs */
    const uint32_t *start;    /* by state that holds: runs `on_hold`, and starts the dwell */
    const uint32_t *abandon;  /* by hold that has a patience: goes to its `else` */
    uint32_t first, end;
} ResourceProgram;

#endif
