/* A machine whose entities are agents in C. To the world it is a machine like any other, with two
 * states and the type's declared fields, in their order. */
#ifndef ORRERY_MODEL_AGENT_H
#define ORRERY_MODEL_AGENT_H

#include "model/model.h"
#include "orrery/agent.h"

/* An agent's two states, counted from its machine's first state. */
enum { AGENT_ACTIVE, AGENT_DONE };

_Static_assert((int)ORR_INT64 == TYPE_INT && (int)ORR_DOUBLE == TYPE_FLOAT &&
                   (int)ORR_BOOL == TYPE_BOOL,
               "a member's type serves as a field's");

/* What a builder hands over in place of a library. Either pointer may be NULL, for zeros. */
typedef struct AgentSupply {
    const orr_agent_type *type;
    const void *params;
    const char *states; /* of the first `state_count` agents */
    size_t state_count;
} AgentSupply;

typedef struct AgentKind {
    bool is_agent;
    AgentSupply supply; /* with no type if the library was not loaded: the model cannot be run */
    void *library;
    size_t message_size;
    uint32_t first_route;    /* to its own machine; one to each peer follows */
    const uint32_t *params;  /* the model's for each that the type lists; NULL from a builder */
    const uint32_t *tallies; /* the model's for each that the type lists */
} AgentKind;

static inline bool model_is_agent(const Model *model, uint32_t machine)
{
    return model->agents && model->agents[machine].is_agent;
}

#endif
