/* The planner. Machines that read, send to or spawn one another are coupled, and each group of
 * coupled machines is a partition that can run alone. The planner also finds the cycles of spawns
 * and of handlers, which could run without end. */
#ifndef ORRERY_COMPILE_PLAN_H
#define ORRERY_COMPILE_PLAN_H

#include "base/array.h"
#include "compile/graph.h"
#include "lower/tree.h"

struct Checker;

/* The dependencies that the checker collects as it goes through the code. */
typedef struct Coupling {
    uint32_t *parents;              /* by machine: a union-find forest */
    bool *coupled;                  /* by machine: it has an edge, if only to itself */
    ARRAY(Arc) spawns;              /* between machines */
    ARRAY(Arc) maybe_instant_sends; /* between inboxes, with a delay that may be 0 */
    ARRAY(Arc) instant_sends;       /* those of them with no delay, or one of 0 */
} Coupling;

/* Identifies an inbox: one machine's handlers for one message. */
typedef struct InboxName {
    uint32_t machine;
    const char *message;
} InboxName;

/* What only the dump needs. The rest of the plan is in the schema. */
typedef struct Plan {
    const bool *coupled;
    bool has_stop_when;  /* it has a `stop_when` */
    Cycles spawn_cycles; /* of machines */
    const InboxName *inbox_names;
    Cycles message_cycles; /* of inboxes, with no delay */
} Plan;

orr_status coupling_init(struct Checker *c);
void coupling_join(Coupling *coupling, uint32_t one, uint32_t other);
/* Records that one inbox's handlers send to another inbox. `delay` may be NULL. */
orr_status coupling_send(Coupling *coupling, Arc arc, const Expr *delay, Error *error);
void coupling_free(Coupling *coupling);

/* Numbers the partitions, refuses a cycle of spawns with no cap, and marks the routes on cycles of
 * handlers. Until then, the `partition` of a result or a series holds a machine that it reads. */
orr_status plan_scenario(struct Checker *c);

#endif
