/* Lowers aggregates, to a single instruction where there is one, and otherwise to a loop. */
#include <assert.h>

#include "lower/lowering.h"

#define BY_POSITION 0 /* See indexed.c. A collection with no row below answers everything so. */

/* The instructions that answer for a collection with no generator. OP_END means that there is none,
 * and a loop is needed. */
static const struct {
    Opcode count, pick, first, last;
} COLLECTIONS[COLLECTION_KIND_COUNT] = {
    [COLLECTION_MACHINE] = {OP_COUNT_ENTITIES, OP_PICK_ENTITY, OP_END, OP_LAST_ENTITY},
    [COLLECTION_STATE] = {OP_COUNT_IN_STATE, OP_PICK_IN_STATE, OP_END, OP_END},
    [COLLECTION_NEIGHBORS] = {OP_COUNT_NEIGHBORS, OP_PICK_NEIGHBOR, OP_END, BY_POSITION},
    [COLLECTION_LIST] = {OP_COUNT_ELEMENTS, OP_PICK_ELEMENT, OP_FIRST_ELEMENT, OP_LAST_ELEMENT},
    [COLLECTION_INVERSE] = {OP_COUNT_REFERRERS, BY_POSITION, OP_END, BY_POSITION},
    [COLLECTION_RANGE] = {OP_COUNT_RANGE, OP_PICK_IN_RANGE, OP_END, OP_END},
};

/* The registers of an aggregate's loop. `found` says whether a member was seen, or counts them for
 * a mean; `best` holds the extreme so far. */
typedef struct Fold {
    const Expr *expr;
    const Generator *generator;
    TypeKind element;
    Reg result, found, best;
    Loop loop;
} Fold;

static void set_int(Emitter *emitter, Reg to, int64_t number)
{
    emit(emitter, (PendingInstruction){.op = OP_MOVE, .a = to, .b = emit_int(emitter, number)});
}

static void accumulate(Emitter *emitter, Opcode op, Reg total, Reg term)
{
    emit(emitter, (PendingInstruction){.op = op, .a = total, .b = total, .c = term});
}

static Reg to_float(Emitter *emitter, TypeKind kind, Reg value)
{
    return kind == TYPE_FLOAT
               ? value
               : emit_value(emitter, emitter->top,
                            (PendingInstruction){.op = OP_TO_FLOAT, .b = value, .c = value});
}

static void fold_extreme(Lowering *lowering, const Fold *fold, Reg element)
{
    Emitter *emitter = &lowering->emitter;
    Aggregate kind = fold->expr->index;
    bool seeks_most = kind == AGGREGATE_MAX || kind == AGGREGATE_ARGMAX;
    bool gives_member = kind == AGGREGATE_ARGMAX || kind == AGGREGATE_ARGMIN;
    Label take = emit_new_label(emitter);
    emit(emitter, (PendingInstruction){.op = OP_IF_FALSE, .a = fold->found, .target = take});
    Reg beyond = lower_less(lowering, emitter->top, fold->element,
                            seeks_most ? fold->best : element, seeks_most ? element : fold->best);
    emit(emitter, (PendingInstruction){.op = OP_IF_FALSE, .a = beyond, .target = fold->loop.again});
    emit_label(emitter, take);
    emit(emitter, (PendingInstruction){.op = OP_MOVE, .a = fold->best, .b = element});
    emit(emitter, (PendingInstruction){.op = OP_MOVE,
                                       .a = fold->result,
                                       .b = gives_member ? fold->loop.member : element});
    set_int(emitter, fold->found, true);
}

static void fold_element(Lowering *lowering, const Fold *fold, Reg element)
{
    static const Opcode ADDITIONS[] = {
        [TYPE_INT] = OP_ADD_INT, [TYPE_FLOAT] = OP_ADD_FLOAT, [TYPE_BOOL] = OP_ADD_COUNT};
    Emitter *emitter = &lowering->emitter;
    Aggregate kind = fold->expr->index;
    switch (kind) {
    case AGGREGATE_SUM: accumulate(emitter, ADDITIONS[fold->element], fold->result, element); break;
    case AGGREGATE_MEAN:
        accumulate(emitter, OP_ADD_FLOAT, fold->result, to_float(emitter, fold->element, element));
        accumulate(emitter, OP_ADD_COUNT, fold->found, emit_int(emitter, 1));
        break;
    case AGGREGATE_ANY:
    case AGGREGATE_ALL:
        emit(emitter, (PendingInstruction){.op = kind == AGGREGATE_ANY ? OP_IF_FALSE : OP_IF_TRUE,
                                           .a = element,
                                           .target = fold->loop.again});
        set_int(emitter, fold->result, kind == AGGREGATE_ANY);
        emit_jump(emitter, fold->loop.done);
        break;
    case AGGREGATE_FIRST:
    case AGGREGATE_LAST:
        emit(emitter, (PendingInstruction){.op = OP_MOVE, .a = fold->result, .b = element});
        set_int(emitter, fold->found, true);
        if (kind == AGGREGATE_FIRST)
            emit_jump(emitter, fold->loop.done);
        break;
    case AGGREGATE_PICK: emit(emitter, (PendingInstruction){.op = OP_STASH, .a = element}); break;
    default: fold_extreme(lowering, fold, element);
    }
}

static bool may_hold_none(CollectionKind kind)
{
    return kind == COLLECTION_LIST || kind == COLLECTION_LOCAL || kind == COLLECTION_COMPUTED;
}

static bool is_member(const Generator *generator, const Expr *expr)
{
    return expr->kind == EXPR_LOCAL && expr->index == generator->local;
}

/* Whether the filter is `member.int_field == E` or `member.state == E`, with no member none. */
static bool tests_the_member(const Lowering *lowering, const Generator *generator)
{
    if (generator->filter->kind != EXPR_EQUAL || may_hold_none(generator->over.kind))
        return false;
    const Expr *read = generator->filter->args[0];
    bool of_int = read->kind == EXPR_FIELD &&
                  (lowering->model->schema.fields[read->index].type.kind == TYPE_INT ||
                   read->type.kind == TYPE_ENUM);
    return (of_int || read->kind == EXPR_STATE) && is_member(generator, read->args[0]);
}

/* A count adds its filter's value, which spares a jump that no CPU could predict. */
static void count_member(Lowering *lowering, const Generator *generator, Reg member, Reg total)
{
    lowering->locals[generator->local] = member;
    if (!tests_the_member(lowering, generator)) {
        accumulate(&lowering->emitter, OP_ADD_COUNT, total,
                   lower_value(lowering, generator->filter));
        return;
    }
    const Expr *read = generator->filter->args[0];
    bool of_state = read->kind == EXPR_STATE;
    emit(&lowering->emitter,
         (PendingInstruction){.op = of_state ? OP_COUNT_IF_STATE_IS : OP_COUNT_IF_FIELD_IS,
                              .a = total,
                              .b = member,
                              .c = lower_value(lowering, generator->filter->args[1]),
                              .k = of_state ? generator->over.member.machine : read->index});
}

static bool is_filtered_count(const Expr *expr)
{
    return expr && expr->kind == EXPR_AGGREGATE && expr->index == AGGREGATE_COUNT &&
           expr->generator->filter;
}

/* Whether it is `count(r for r in inverse if r.int_field == E)`, with one E for all. */
static bool counts_matching_referrers(const Lowering *lowering, const Generator *generator)
{
    if (generator->over.kind != COLLECTION_INVERSE || !tests_the_member(lowering, generator))
        return false;
    const Expr *read = generator->filter->args[0], *kind = generator->filter->args[1];
    bool is_own = kind->kind == EXPR_FIELD && kind->args[0]->kind == EXPR_SELF;
    return read->kind == EXPR_FIELD &&
           (is_own || kind->kind == EXPR_LITERAL || kind->kind == EXPR_PARAM);
}

static void count_referrers(Lowering *lowering, const Generator *generator, Reg total)
{
    Reg kind = lower_value(lowering, generator->filter->args[1]);
    PendingInstruction instruction = lower_collection(lowering, &generator->over);
    Reg field = emit_int(&lowering->emitter, generator->filter->args[0]->index);
    emit(&lowering->emitter, (PendingInstruction){.op = OP_COUNT_REFERRERS_WITH,
                                                  .a = total,
                                                  .b = instruction.b,
                                                  .c = kind,
                                                  .d = field,
                                                  .k = instruction.k});
}

static void add_count(Lowering *lowering, const Generator *generator, Reg total)
{
    Reg mark = lowering->emitter.top;
    if (counts_matching_referrers(lowering, generator)) {
        count_referrers(lowering, generator, total);
    } else {
        Loop loop = lower_loop_open(lowering, &generator->over, false);
        count_member(lowering, generator, loop.member, total);
        lower_loop_close(lowering, &loop);
    }
    lowering->emitter.top = mark;
}

static Reg lower_count(Lowering *lowering, const Expr *expr)
{
    Reg total = emit_temporary(&lowering->emitter);
    set_int(&lowering->emitter, total, 0);
    add_count(lowering, expr->generator, total);
    return total;
}

static void fold_member(Lowering *lowering, const Fold *fold)
{
    const Generator *generator = fold->generator;
    if (generator->element || generator->filter)
        lowering->locals[generator->local] = fold->loop.member;
    if (generator->filter)
        lower_branch(lowering, generator->filter, false, fold->loop.again);
    if (fold->expr->index == AGGREGATE_SUM && is_filtered_count(generator->element)) {
        add_count(lowering, generator->element->generator, fold->result);
        return;
    }
    Reg element =
        generator->element ? lower_value(lowering, generator->element) : fold->loop.member;
    lowering->emitter.at = fold->expr->at;
    fold_element(lowering, fold, element);
}

static bool needs_a_member(Aggregate kind)
{
    return kind == AGGREGATE_MIN || kind == AGGREGATE_MAX || kind == AGGREGATE_FIRST ||
           kind == AGGREGATE_LAST || kind == AGGREGATE_ARGMAX || kind == AGGREGATE_ARGMIN;
}

static Reg lower_fold(Lowering *lowering, const Expr *expr, bool of_stash)
{
    assert(expr->index != AGGREGATE_COUNT && expr->index != AGGREGATE_PICK);
    Emitter *emitter = &lowering->emitter;
    const Generator *generator = expr->generator;
    Aggregate kind = expr->index;
    bool may_be_none = type_can_be_none(expr->type);
    Fold fold = {.expr = expr,
                 .generator = generator,
                 .element = generator->element ? generator->element->type.kind
                                               : generator->over.member.kind};
    fold.result = emit_temporary(emitter);
    fold.found = emit_temporary(emitter);
    fold.best = emit_temporary(emitter);
    set_int(emitter, fold.result, may_be_none ? -1 : kind == AGGREGATE_ALL);
    if (kind == AGGREGATE_MEAN || needs_a_member(kind))
        set_int(emitter, fold.found, 0);
    if (of_stash) {
        fold.loop = lower_loop_over_stash(lowering);
        fold_element(lowering, &fold, fold.loop.member);
    } else {
        fold.loop = lower_loop_open(lowering, &generator->over, false);
        fold_member(lowering, &fold);
    }
    lower_loop_close(lowering, &fold.loop);
    emitter->at = expr->at;
    if (needs_a_member(kind) && !may_be_none)
        emit(emitter, (PendingInstruction){.op = OP_REQUIRE_MEMBER, .a = fold.found});
    if (kind == AGGREGATE_MEAN)
        return emit_value(emitter, fold.result,
                          (PendingInstruction){.op = OP_DIVIDE_FLOAT,
                                               .b = fold.result,
                                               .c = to_float(emitter, TYPE_INT, fold.found)});
    emitter->top = fold.result + 1;
    return fold.result;
}

Reg lower_fold_of_stash(Lowering *lowering, const Expr *expr)
{
    Emitter *emitter = &lowering->emitter;
    emitter->at = expr->at;
    if (expr->index != AGGREGATE_COUNT)
        return lower_fold(lowering, expr, true);
    Reg count = emit_value(emitter, emitter->top, (PendingInstruction){.op = OP_STASH_MARK});
    emit(emitter, (PendingInstruction){.op = OP_STASH_RELEASE, .a = emit_int(emitter, 0)});
    return count;
}

/* The candidates go on the stash above whatever the loop itself keeps there. */
static Reg lower_pick(Lowering *lowering, const Expr *expr)
{
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top,
        bottom = emit_value(emitter, emitter->top, (PendingInstruction){.op = OP_STASH_MARK});
    Fold fold = {.expr = expr, .generator = expr->generator};
    fold.loop = lower_loop_open(lowering, &expr->generator->over, false);
    Reg candidates = fold.loop.stash_mark == NO_REG ? bottom : fold.loop.next.c;
    fold.loop.stash_mark = NO_REG;
    fold_member(lowering, &fold);
    lower_loop_close(lowering, &fold.loop);
    emitter->at = expr->at;
    return emit_value(emitter, mark,
                      (PendingInstruction){.op = OP_PICK_STASHED,
                                           .b = candidates,
                                           .c = bottom,
                                           .k = type_can_be_none(expr->type)});
}

static Opcode direct_opcode(const Expr *expr)
{
    const Generator *generator = expr->generator;
    if (generator->filter || (generator->element && expr->index != AGGREGATE_COUNT))
        return OP_END;
    switch (expr->index) {
    case AGGREGATE_COUNT: return COLLECTIONS[generator->over.kind].count;
    case AGGREGATE_PICK: return COLLECTIONS[generator->over.kind].pick;
    case AGGREGATE_FIRST: return COLLECTIONS[generator->over.kind].first;
    case AGGREGATE_LAST: return COLLECTIONS[generator->over.kind].last;
    default: return OP_END;
    }
}

/* Returns the field in `sum(n.field for n in neighbors)` or `count(n for n in neighbors if
 * n.field)`, or NULL for any other aggregate. */
static const Expr *summed_over_neighbors(const Expr *expr)
{
    const Generator *generator = expr->generator;
    const Expr *term = expr->index == AGGREGATE_COUNT                       ? generator->filter
                       : expr->index == AGGREGATE_SUM && !generator->filter ? generator->element
                                                                            : NULL;
    bool suits = term && generator->over.kind == COLLECTION_NEIGHBORS && term->kind == EXPR_FIELD &&
                 term->type.kind != TYPE_FLOAT && is_member(generator, term->args[0]);
    return suits ? term : NULL;
}

static Reg lower_neighbor_sum(Lowering *lowering, const Expr *expr, uint32_t field)
{
    Reg mark = lowering->emitter.top;
    PendingInstruction instruction = lower_collection(lowering, &expr->generator->over);
    bool narrow = lowering->model->schema.fields[field].type.kind == TYPE_BOOL;
    instruction.op = narrow ? OP_SUM_NEIGHBOR_BOOLS : OP_SUM_NEIGHBOR_INTS;
    instruction.k = field;
    return emit_value(&lowering->emitter, mark, instruction);
}

/* Whether it is `mean(e.int_field for e in Machine)`, for a machine whose rows have no gaps. */
static bool is_mean_of_int_column(const Lowering *lowering, const Expr *expr)
{
    const Generator *generator = expr->generator;
    const Expr *term = generator->element;
    return expr->index == AGGREGATE_MEAN && generator->over.kind == COLLECTION_MACHINE &&
           !generator->filter && term && term->kind == EXPR_FIELD &&
           is_member(generator, term->args[0]) &&
           lowering->model->schema.fields[term->index].type.kind == TYPE_INT &&
           !lowering->machines[generator->over.member.machine].droppable;
}

Reg lower_aggregate(Lowering *lowering, const Expr *expr)
{
    if (is_forkable(lowering, expr))
        return lower_forked_aggregate(lowering, expr);
    if (needs_buffer(expr->index))
        return lower_buffered_aggregate(lowering, expr);
    const Expr *term = summed_over_neighbors(expr);
    if (term)
        return lower_neighbor_sum(lowering, expr, term->index);
    if (is_mean_of_int_column(lowering, expr)) {
        lowering->emitter.at = expr->at;
        return emit_value(
            &lowering->emitter, lowering->emitter.top,
            (PendingInstruction){OP_MEAN_OF_INTS, .k = expr->generator->element->index});
    }
    if (is_filtered_count(expr))
        return lower_count(lowering, expr);
    Opcode op = direct_opcode(expr);
    if (op == BY_POSITION)
        return lower_indexed_aggregate(lowering, expr);
    if (op == OP_END)
        return expr->index == AGGREGATE_PICK ? lower_pick(lowering, expr)
                                             : lower_fold(lowering, expr, false);
    const Collection *over = &expr->generator->over;
    Reg mark = lowering->emitter.top;
    PendingInstruction instruction = lower_collection(lowering, over);
    instruction.op = op;
    if (op == OP_PICK_IN_STATE)
        lowering->machines[over->member.machine].lists_states = true;
    Reg answer = emit_value(&lowering->emitter, mark, instruction);
    return over->kind == COLLECTION_LIST ? lower_live(lowering, mark, expr->type, answer) : answer;
}
