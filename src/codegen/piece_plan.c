#include "codegen/piece_plan.h"

#include <assert.h>
#include <stdlib.h>

/* Each site is put on the stack at most once. */
typedef struct Walk {
    PiecePlan *plan;
    uint32_t *stack;
    size_t count;
} Walk;

/* A test that fails is followed by a jump, or by the next test. */
uint32_t end_of_search(const Program *program, uint32_t site, uint32_t state)
{
    const Instruction *code = program->code;
    for (Opcode test = code[site].op; code[site].op == test;) {
        if (state >= code[site].k)
            site = code[site].target;
        else
            site = code[site + 1].op == OP_JUMP ? code[site + 1].target : site + 1;
    }
    return site;
}

static void reach(Walk *walk, uint32_t site)
{
    SitePlan *plan = site_plan(walk->plan, site);
    if (!plan->is_reached)
        walk->stack[walk->count++] = site;
    plan->is_reached = true;
}

static void reach_by_jump(Walk *walk, uint32_t site, bool enters_piece)
{
    reach(walk, site);
    site_plan(walk->plan, site)->is_target = true;
    site_plan(walk->plan, site)->is_entry |= enters_piece;
}

static void reach_successors(Walk *walk, const Program *program, uint32_t site, uint32_t end)
{
    const Instruction *at = &program->code[site];
    const Machine *machine = walk->plan->machine;
    if (is_state_test(at->op)) {
        assert(machine);
        for (uint32_t i = 0; i < machine->state_count; i++)
            reach_by_jump(walk, end_of_search(program, site, machine->first_state + i), true);
        return;
    }
    if (OPCODES[at->op].traits & OP_JUMPS)
        reach_by_jump(walk, at->target, !share_piece(walk->plan, site, at->target));
    if (at->op != OP_JUMP && at->op != OP_END && site + 1 < end)
        reach(walk, site + 1);
}

bool piece_plan_make(PiecePlan *plan, const Model *model, const Routine *routine)
{
    size_t length = routine->end - routine->start;
    *plan = (PiecePlan){.start = routine->start, .sites = calloc(length, sizeof(SitePlan))};
    if (routine->machine != NO_MACHINE)
        plan->machine = &model->schema.machines[routine->machine];
    Walk walk = {.plan = plan, .stack = calloc(length, sizeof(uint32_t))};
    bool had_memory = plan->sites && walk.stack;
    if (had_memory)
        reach(&walk, routine->start);
    while (walk.count > 0)
        reach_successors(&walk, model->program, walk.stack[--walk.count], routine->end);
    free(walk.stack);
    return had_memory;
}

void piece_plan_free(PiecePlan *plan)
{
    free(plan->sites);
}
