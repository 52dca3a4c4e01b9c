/* What keeps code on one lane. */
#ifndef ORRERY_MODEL_OBSTACLE_H
#define ORRERY_MODEL_OBSTACLE_H

#include <stdint.h>

/* A machine's own `update: sync` would lift an obstacle only from its steps. */
#define USE_SYNC "use `scheduling: {update: sync}`"

/* Each has what the code does, and what would lift the obstacle. */
/* clang-format off */
#define OBSTACLES(X) \
    X(NONE, "", "") \
    X(AGENT, "is C code, whose effects are not known", \
      "with `order: keyed` and a type that is safe on threads, Time Warp can run it") \
    X(READS_CHANGED_FIELD, "reads a field of others that is written at the same time", \
      USE_SYNC ", or send the value in a message") \
    X(READS_CHANGED_STATE, "reads the states of others, which change at the same time", \
      USE_SYNC ", or tell them by a message") \
    X(READS_CHANGED_INVERSE, "reads an inverse that changes at the same time", USE_SYNC) \
    X(READS_EARLIER_ENTITY, "reads the entities of its machine that were made before it", \
      "read them in `on_create`") \
    X(READS_CHANGED_AT_START, "reads what others change as they are made", \
      "let each choose without regard to what the others have chosen") \
    X(SHARED_WRITE_AT_START, "drops, links, moves or writes a group's key as it is made", \
      "set a position or a key under `fields`, and take links from a topology or a file") \
    X(SPAWN, "spawns, and ids are given in order", "let a machine of its own do the spawning") \
    X(DROP, "drops an entity, which others can see at once", \
      USE_SYNC ", or enter a passive state") \
    X(LINK, "changes a link, which shows at both ends at once", USE_SYNC) \
    X(MOVE, "moves in a space, which others can see at once", USE_SYNC) \
    X(GROUP_KEY, "writes a field by which measures are grouped", USE_SYNC) \
    X(RESOURCE, "uses a resource, whose queue is shared", "nothing lifts this") \
    X(PRINT, "prints", "take out the `print`") \
    X(GROUP_MEMBERS, "goes through a group, whose members one lane must sort", \
      "take the measure without `by`") \
    X(DELIVERY_STEP, "may send a message that is delivered before the next step", \
      "use `delivery: turn`, or a delay that is sure to be above 0, such as `max(1, D)`") \
    X(SHARED_COMMIT, "spawns, drops, links, moves or writes a group's key, which others can see", \
      "nothing lifts this, but a commit is usually short") \
    X(MEASURE_PASS, "goes through a population, and lanes share only a costly sum over a machine", \
      "count a state, which takes no pass, or sample less often with `every`") \
    /* The rest are Time Warp's alone. */ \
    X(WARP_ORDER, "has an order that no lane can work out alone", \
      "use `scheduling: {order: keyed}`") \
    X(WARP_SYNC, "holds its writes back until a commit", "use `update: async`") \
    X(WARP_DELIVERY, "delivers messages between steps", "use `delivery: turn`") \
    X(WARP_AGENT, "has agents in C that are not known to be safe on threads", \
      "set `safe_on_threads` in their type") \
    X(WARP_READS_FIELD, "reads a field of others that changes during the run", \
      "send the value in a message") \
    X(WARP_READS_STATE, "reads the states of others, which change during the run", \
      "tell them by a message") \
    X(WARP_POPULATION, "spawns or drops entities", \
      "make them all at the start, and let the idle ones wait in a passive state") \
    X(WARP_SHARED_WRITE, "changes a link, a position or a field by which measures are grouped", \
      "keep the value in a plain field")
/* clang-format on */

#define AS_OBSTACLE_KIND(name, reason, remedy) OBSTACLE_##name,
typedef enum ObstacleKind { OBSTACLES(AS_OBSTACLE_KIND) } ObstacleKind;

#define NO_SITE UINT32_MAX

typedef struct Obstacle {
    ObstacleKind kind;
    uint32_t site; /* the instruction that raises it, or NO_SITE */
} Obstacle;

const char *obstacle_reason(ObstacleKind kind);
const char *obstacle_remedy(ObstacleKind kind);

#endif
