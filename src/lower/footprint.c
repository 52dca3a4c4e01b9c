#include "lower/footprint.h"

#include <stdlib.h>

#include "lower/reach.h"
#include "model/network.h"

static void add_own_field(Footprint *footprint, uint16_t field)
{
    for (uint32_t i = 0; i < footprint->field_count; i++)
        if (footprint->fields[i] == field)
            return;
    if (footprint->field_count < FOOTPRINT_FIELDS)
        footprint->fields[footprint->field_count++] = field;
}

static void add_neighbors(Footprint *footprint, const Model *model, uint32_t machine,
                          uint32_t owner)
{
    bool is_grid = model->populations[owner].topology.kind == TOPOLOGY_GRID;
    footprint->reads_network |= owner == machine && !is_grid;
    footprint->reads_grid |= owner == machine && is_grid;
    footprint->reads_other_grid |= owner != machine && is_grid;
}

/* `first` is 1 more than the number that it keeps, or 0 until there is one that counts. */
static void keep_first(uint16_t *first, uint16_t number, bool counts)
{
    if (counts && *first == 0)
        *first = number + 1;
}

static void add_instruction(Footprint *footprint, const Model *model, uint32_t machine,
                            const Instruction *at)
{
    const Schema *schema = &model->schema;
    footprint->draws |= (OPCODES[at->op].traits & OP_DRAWS) != 0;
    /* clang-format off */
    switch (at->op) {
    case OP_IF_STATE_FROM: case OP_SET_STATE: footprint->reads_state = true; break;
    case OP_ARM: case OP_REARM: case OP_DISARM: case OP_APPLY_WAKE: footprint->arms = true; break;
    case OP_SENDER: footprint->reads_sender = true; break;
    case OP_OPEN_NEIGHBORS: case OP_PICK_NEIGHBOR:
        add_neighbors(footprint, model, machine, at->k);
        break;
    case OP_SUM_NEIGHBOR_BOOLS: case OP_SUM_NEIGHBOR_INTS:
        add_neighbors(footprint, model, machine, schema->fields[at->k].machine);
        break;
    case OP_GET_OWN: case OP_GET_OWN_BOOL:
    case OP_SET_INT: case OP_SET_FLOAT: case OP_SET_BOOL: case OP_SET_REFERENCE:
    case OP_INCREASE_INT: case OP_DECREASE_INT: case OP_INCREASE_FLOAT: case OP_DECREASE_FLOAT:
        add_own_field(footprint, at->k);
        break;
    case OP_COUNT_LINKS: case OP_OPEN_LINKS:
        keep_first(&footprint->link_side, at->k, side_owner(schema, at->k) == machine);
        break;
    case OP_COUNT_REFERRERS: case OP_OPEN_REFERRERS: case OP_COUNT_REFERRERS_WITH:
        keep_first(&footprint->inverse, at->k, true);
        break;
    case OP_GET: case OP_GET_BOOL:
        keep_first(&footprint->other_field, at->k, schema->fields[at->k].machine != machine);
        break;
    case OP_STATE: keep_first(&footprint->other_state, at->k, at->k != machine); break;
    default: break;
    }
    /* clang-format on */
}

/* What runs only at the start is left out: a model often draws its first dwells at random, and
 * never draws again. False when memory runs out. */
static bool find_footprint(const Model *model, uint32_t number, Footprint *footprint)
{
    const Program *program = model->program;
    const Routine *routine = &program->routines[number];
    bool *is_reached = find_reached(program, routine, REACH_LATE);
    if (!is_reached)
        return false;
    for (uint32_t site = routine->start; site < routine->end; site++)
        if (is_reached[site - routine->start])
            add_instruction(footprint, model, routine->machine, &program->code[site]);
    free(is_reached);
    return true;
}

orr_status find_footprints(const Model *model, MachineProgram *machines, RouteProgram *routes,
                           Error *error)
{
    for (uint32_t i = 0; i < model->schema.machine_count; i++)
        if (!find_footprint(model, machines[i].step, &machines[i].footprint))
            return error_no_memory(error);
    for (uint32_t i = 0; i < model->schema.route_count; i++)
        if (!find_footprint(model, routes[i].deliver, &routes[i].footprint))
            return error_no_memory(error);
    return ORR_OK;
}
