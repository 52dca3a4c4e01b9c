/* How control goes through a long routine that is cut into pieces. A search by state counts as one
 * jump, straight to where it ends, so the rest of its instructions are never reached. */
#ifndef ORRERY_CODEGEN_PIECE_PLAN_H
#define ORRERY_CODEGEN_PIECE_PLAN_H

#include "model/model.h"
#include "model/program.h"

enum { PIECE_LENGTH = 200 };

typedef struct SitePlan {
    bool is_reached;
    bool is_target; /* of any jump */
    bool is_entry;  /* of a search, or of a jump from another piece */
} SitePlan;

typedef struct PiecePlan {
    uint32_t start;
    const Machine *machine; /* or NULL */
    SitePlan *sites;        /* from `start` on */
} PiecePlan;

/* Returns false if memory runs out. Free the plan either way. */
bool piece_plan_make(PiecePlan *plan, const Model *model, const Routine *routine);
void piece_plan_free(PiecePlan *plan);

static inline SitePlan *site_plan(const PiecePlan *plan, uint32_t site)
{
    return &plan->sites[site - plan->start];
}

static inline bool share_piece(const PiecePlan *plan, uint32_t site, uint32_t other)
{
    return (site - plan->start) / PIECE_LENGTH == (other - plan->start) / PIECE_LENGTH;
}

static inline bool is_state_test(Opcode op)
{
    return op == OP_IF_STATE_FROM || op == OP_IF_NEXT_STATE_FROM;
}

/* The site to which the search that starts at `site` takes an entity in that state. */
uint32_t end_of_search(const Program *program, uint32_t site, uint32_t state);

#endif
