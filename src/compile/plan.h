/* How a scenario's machines depend on one another, and what follows from that. */
#ifndef ORRERY_COMPILE_PLAN_H
#define ORRERY_COMPILE_PLAN_H

#include "base/array.h"
#include "compile/graph.h"
#include "lower/tree.h"

struct Checker;

/* What the checking of code finds. */
typedef struct Coupling {
    uint32_t *parents;              /* by machine: a union-find forest */
    bool *coupled;                  /* by machine: it has an edge, if only to itself */
    ARRAY(Arc) spawns;              /* between machines */
    ARRAY(Arc) maybe_instant_sends; /* between inboxes, with a delay that may be 0 */
    ARRAY(Arc) instant_sends;       /* those of them with no delay, or one of 0 */
} Coupling;

/* One machine's handlers for one message. */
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
    Cycles message_cycles; /* of handlings, with no delay */
} Plan;

orr_status coupling_init(struct Checker *c);
void coupling_join(Coupling *coupling, uint32_t one, uint32_t other);
/* A handler sends to another; `delay` may be NULL. */
orr_status coupling_send(Coupling *coupling, Arc arc, const Expr *delay, Error *error);
void coupling_free(Coupling *coupling);

/* Numbers the partitions, and judges the cycles. Until then, the `partition` of a result or a
 * series holds a machine that it reads. */
orr_status plan_scenario(struct Checker *c);

#endif
