/* A measure's pass over a machine, on several lanes.
 *
 * A float sum depends on its order, so lanes only work out the terms, each with a routine of its
 * own. One lane then folds them. The usual loop stays, for a run with no lanes:
 *
 *         FORK_PASS to `folded`
 *         the usual loop; JUMP to `done`
 *     folded: a loop over the stash
 *     done:
 */
#include <assert.h>

#include "lower/lowering.h"

/* Handing a term from one core to another takes about as long as this many instructions. */
enum { LEAST_SHARED_INSTRUCTIONS = 24 };

/* With no temporary in use and no call open, the terms can depend on no local but the member. */
bool is_forkable(const Lowering *lowering, const Expr *aggregate)
{
    const Generator *generator = aggregate->generator;
    Aggregate kind = aggregate->index;
    bool folds_terms = kind == AGGREGATE_SUM || kind == AGGREGATE_MEAN || kind == AGGREGATE_MIN ||
                       kind == AGGREGATE_MAX || kind == AGGREGATE_ALL;
    return lowering->may_fork && lowering->emitter.top == 0 &&
           !lowering->emitter.called_at.source &&
           (kind == AGGREGATE_COUNT ? generator->filter != NULL
                                    : folds_terms && generator->element) &&
           generator->over.kind == COLLECTION_MACHINE;
}

static bool is_slow(Opcode op)
{
    /* clang-format off */
    switch (op) {
    case OP_OPEN_RANGE: case OP_OPEN_NEIGHBORS: case OP_OPEN_ELEMENTS: case OP_OPEN_REFERRERS:
    case OP_OPEN_LINKS: case OP_OPEN_STASH: case OP_SUM_NEIGHBOR_BOOLS: case OP_SUM_NEIGHBOR_INTS:
    case OP_OPEN_BUFFER: case OP_COUNT_REFERRERS_WITH: case OP_NEAR: case OP_NEAREST:
    case OP_MEMOIZED: case OP_MEMOIZED_PRODUCT: case OP_MEMOIZED_RATIO:
        return true;
    default: return is_costly(op);
    }
    /* clang-format on */
}

static bool is_worth_sharing(const Emitter *emitter, size_t first)
{
    size_t passes = 0;
    for (size_t site = first; site < emitter->code.count; site++) {
        passes += emitter->code.items[site].op == OP_OPEN_ENTITIES;
        if (passes > 1 || is_slow(emitter->code.items[site].op))
            return true;
    }
    return emitter->code.count - first >= LEAST_SHARED_INSTRUCTIONS;
}

/* The limit on `iterations` is on all of a routine's `while` loops together, and a lane would count
 * only one entity's. */
static bool counts_iterations(const Emitter *emitter, size_t first)
{
    for (size_t site = first; site < emitter->code.count; site++)
        if (emitter->code.items[site].op == OP_COUNT_ITERATION)
            return true;
    return false;
}

Reg lower_forked_aggregate(Lowering *lowering, const Expr *aggregate)
{
    Emitter *emitter = &lowering->emitter;
    size_t fork = emitter->code.count;
    /* This does nothing, and holds the FORK_PASS's place until the loop's cost is known. */
    emit(emitter, (PendingInstruction){.op = OP_MOVE, .b = emit_int(emitter, 0)});
    lowering->may_fork = false;
    Reg result = lower_aggregate(lowering, aggregate);
    lowering->may_fork = true;
    if (emitter->failed || counts_iterations(emitter, fork) || !is_worth_sharing(emitter, fork))
        return result;
    Label folded = emit_new_label(emitter), done = emit_new_label(emitter);
    Reg number = emit_int(emitter, (int64_t)lowering->passes.count);
    emitter->code.items[fork] = (PendingInstruction){.op = OP_FORK_PASS,
                                                     .b = number,
                                                     .k = aggregate->generator->over.member.machine,
                                                     .target = folded,
                                                     .at = aggregate->at};
    emitter->failed |= !array_push(&lowering->passes, (Pass){aggregate});
    emit_jump(emitter, done);
    emit_label(emitter, folded);
    emitter->top = 0;
    emit_move(emitter, result + 1, result, lower_fold_of_stash(lowering, aggregate));
    emit_label(emitter, done);
    return result;
}

/* The routine's `self` is the member. */
static uint32_t lower_pass(Lowering *lowering, const Expr *aggregate)
{
    Emitter *emitter = &lowering->emitter;
    const Generator *generator = aggregate->generator;
    emit_routine_start(emitter, generator->over.member.machine);
    emitter->at = aggregate->at;
    Label past = emit_new_label(emitter);
    Reg term = emit_value(emitter, 0, (PendingInstruction){.op = OP_SELF});
    lowering->locals[generator->local] = term;
    if (generator->filter)
        lower_branch(lowering, generator->filter, false, past);
    if (aggregate->index != AGGREGATE_COUNT)
        term = lower_value(lowering, generator->element);
    emit(emitter, (PendingInstruction){.op = OP_STASH, .a = term});
    emit_label(emitter, past);
    emitter->top = 0;
    return emit_routine_end(emitter);
}

void lower_passes(Lowering *lowering)
{
    assert(!lowering->may_fork);
    for (size_t i = 0; i < lowering->passes.count; i++) {
        uint32_t routine = lower_pass(lowering, lowering->passes.items[i].aggregate);
        if (i == 0)
            lowering->program->first_pass = routine;
    }
    lowering->program->pass_count = (uint32_t)lowering->passes.count;
}
