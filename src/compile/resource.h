/* Resources: their declaration, the `hold` of a state, and what code can read of them.
 *
 * Resources have names of their own, as messages do. Each name is used once in a scenario, because
 * results are named after it. */
#ifndef ORRERY_COMPILE_RESOURCE_H
#define ORRERY_COMPILE_RESOURCE_H

#include "compile/check_code.h"

typedef struct ResourceDecl {
    Position at;
    const YamlNode *capacity;
    uint32_t holder;       /* the first machine that holds it, or NO_INDEX */
    uint32_t other_holder; /* a second one, or NO_INDEX */
} ResourceDecl;

/* The tables of the model and the tree, while they may still be written. */
typedef struct ResourceTables {
    Resource *items;
    ResourceDecl *declared;
    Hold *holds;
    HoldCode *hold_code;
    StateHolds *states;
    MachineResources *machines;
} ResourceTables;

/* resource.c */

/* Declares those of the top level and of every machine, and finds which machines hold each. */
orr_status declare_resources(Checker *c, const YamlNode *root);
/* Needs the types of all fields. */
orr_status check_capacities(Checker *c);
/* `name` or `entity.name`. `owner` is the entity, or the int 0 for a resource with no owner. */
orr_status check_resource(Checker *c, const Syntax *syntax, uint32_t *resource, const Expr **owner);
orr_status find_resource(Checker *c, const Syntax *syntax, uint32_t *resource);

/* Whether the call is `holders(r)`, `waiters(r)`, or a `count` of either for a resource that
 * several machines hold. */
bool is_resource_call(const Checker *c, const Syntax *call);
orr_status check_resource_call(Checker *c, const Syntax *call, Term *term);

/* Each resource gives this many time averages, NAME_in_use and NAME_queue. */
enum { AVERAGES_PER_RESOURCE = 2 };

typedef struct ResourceAverage {
    const char *name;
    uint32_t machine; /* any in its partition */
    const Expr *code; /* a float */
} ResourceAverage;

/* `number` counts the averages of all resources. */
orr_status resource_average(Checker *c, uint32_t number, ResourceAverage *average);

/* hold.c */

orr_status declare_holds(Checker *c);
/* The state's `hold` and `on_hold`. It follows the state's events and dwell. */
orr_status check_holds(Checker *c, uint32_t state, StateCode *code);

#endif
