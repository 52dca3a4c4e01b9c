/* Collections that are computed into a buffer, and the aggregates that need one. */
#include "lower/lowering.h"

uint32_t lower_new_buffer(Lowering *lowering)
{
    return lowering->program->buffer_count++;
}

/* What goes into a buffer for each member of a generator. */
typedef enum Fill {
    FILL_ELEMENTS,
    FILL_ELEMENT_PAIRS, /* the element, as both key and value */
    FILL_MEMBER_PAIRS   /* the element as the key, and the member as the value */
} Fill;

static void push_members(Lowering *lowering, const Generator *generator, uint32_t buffer, Fill fill)
{
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top;
    Loop loop = lower_loop_open(lowering, &generator->over, false);
    if (generator->element)
        lowering->locals[generator->local] = loop.member;
    if (generator->filter)
        lower_branch(lowering, generator->filter, false, loop.again);
    if (generator->inner) {
        push_members(lowering, generator->inner, buffer, fill);
    } else {
        Reg element = generator->element ? lower_value(lowering, generator->element) : loop.member;
        emit(emitter, (PendingInstruction){.op = fill == FILL_ELEMENTS ? OP_BUFFER_PUSH
                                                                       : OP_BUFFER_PUSH_PAIR,
                                           .a = element,
                                           .b = fill == FILL_MEMBER_PAIRS ? loop.member : element,
                                           .k = buffer});
    }
    lower_loop_close(lowering, &loop);
    emitter->top = mark;
}

static uint32_t empty_buffer(Lowering *lowering)
{
    uint32_t buffer = lower_new_buffer(lowering);
    emit(&lowering->emitter, (PendingInstruction){.op = OP_BUFFER_CLEAR, .k = buffer});
    return buffer;
}

static uint32_t fill_buffer(Lowering *lowering, const Generator *generator, Fill fill)
{
    uint32_t buffer = empty_buffer(lowering);
    push_members(lowering, generator, buffer, fill);
    return buffer;
}

static uint32_t fill_sorted(Lowering *lowering, const Generator *generator, Fill fill)
{
    Emitter *emitter = &lowering->emitter;
    uint32_t buffer = fill_buffer(lowering, generator, fill);
    bool float_keys = generator_element_type(generator).kind == TYPE_FLOAT;
    emit(emitter, (PendingInstruction){
                      .op = OP_SORT_PAIRS, .b = emit_int(emitter, float_keys), .k = buffer});
    return buffer;
}

static uint32_t fill_with_items(Lowering *lowering, const Collection *list)
{
    Emitter *emitter = &lowering->emitter;
    uint32_t buffer = empty_buffer(lowering);
    Reg mark = emitter->top;
    for (uint32_t i = 0; i < list->item_count; i++) {
        emit(emitter, (PendingInstruction){.op = OP_BUFFER_PUSH,
                                           .a = lower_value(lowering, list->items[i]),
                                           .k = buffer});
        emitter->top = mark;
    }
    return buffer;
}

/* Draws positions in the collection, and then fetches the member at each. */
static uint32_t sample_by_position(Lowering *lowering, const Collection *sample,
                                   const Collection *over, PendingInstruction source)
{
    Emitter *emitter = &lowering->emitter;
    Reg length = lower_length(lowering, over, source),
        size = lower_value(lowering, sample->args[0]);
    PendingInstruction drawn = {.k = lower_new_buffer(lowering)};
    emitter->at = sample->at;
    emit(emitter,
         (PendingInstruction){.op = OP_SAMPLE_POSITIONS, .b = length, .c = size, .k = drawn.k});
    uint32_t buffer = empty_buffer(lowering);
    Loop loop = lower_loop_over(lowering, &(Collection){COLLECTION_LOCAL, .at = sample->at}, drawn);
    Reg member = lower_member_at(lowering, emitter->top, over, source, loop.member);
    emit(emitter, (PendingInstruction){.op = OP_BUFFER_PUSH, .a = member, .k = buffer});
    lower_loop_close(lowering, &loop);
    return buffer;
}

static uint32_t fill_with_sample(Lowering *lowering, const Collection *sample)
{
    Emitter *emitter = &lowering->emitter;
    const Generator *generator = sample->generator;
    const Collection *over = &generator->over;
    if (!generator->element && is_indexed(over->kind))
        return sample_by_position(lowering, sample, over, lower_collection(lowering, over));
    if (generator->element || over->kind != COLLECTION_MACHINE) {
        PendingInstruction all = {.k = fill_buffer(lowering, generator, FILL_ELEMENTS)};
        return sample_by_position(lowering, sample, &(Collection){.kind = COLLECTION_LOCAL}, all);
    }
    uint32_t buffer = lower_new_buffer(lowering);
    Reg size = lower_value(lowering, sample->args[0]);
    emitter->at = sample->at;
    emit(emitter, (PendingInstruction){.op = OP_SAMPLE_ENTITIES,
                                       .b = emit_int(emitter, buffer),
                                       .c = size,
                                       .k = over->member.machine});
    return buffer;
}

static uint32_t compute(Lowering *lowering, const Collection *collection)
{
    const Generator *generator = collection->generator;
    switch ((Computation)collection->index) {
    case COMPUTE_ITEMS: return fill_with_items(lowering, collection);
    case COMPUTE_SORTED: return fill_sorted(lowering, generator, FILL_ELEMENT_PAIRS);
    case COMPUTE_ARGSORT: return fill_sorted(lowering, generator, FILL_MEMBER_PAIRS);
    case COMPUTE_SAMPLE: return fill_with_sample(lowering, collection);
    case COMPUTE_NEAR: return lower_near(lowering, collection);
    case COMPUTE_ELEMENTS:
    case COMPUTE_SHUFFLED: break;
    }
    uint32_t buffer = generator->element ? fill_buffer(lowering, generator, FILL_ELEMENTS)
                                         : lower_copy(lowering, &generator->over);
    if (collection->index == COMPUTE_SHUFFLED)
        emit(&lowering->emitter, (PendingInstruction){.op = OP_SHUFFLE, .k = buffer});
    return buffer;
}

uint32_t lower_copy(Lowering *lowering, const Collection *collection)
{
    Emitter *emitter = &lowering->emitter;
    emitter->at = collection->at;
    if (collection->kind != COLLECTION_COMPUTED)
        return fill_buffer(lowering, &(Generator){.over = *collection}, FILL_ELEMENTS);
    Reg mark = emitter->top;
    Position outer = lower_enter_call(lowering, collection->call);
    uint32_t buffer = compute(lowering, collection);
    emitter->called_at = outer;
    emitter->top = mark;
    return buffer;
}

bool needs_buffer(Aggregate kind)
{
    return kind == AGGREGATE_SD || kind == AGGREGATE_QUANTILE || kind == AGGREGATE_PICK_WEIGHTED;
}

Reg lower_buffered_aggregate(Lowering *lowering, const Expr *expr)
{
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top;
    PendingInstruction answer;
    if (expr->index == AGGREGATE_SD) {
        answer =
            (PendingInstruction){OP_SD, .k = fill_buffer(lowering, expr->generator, FILL_ELEMENTS)};
    } else if (expr->index == AGGREGATE_QUANTILE) {
        answer = (PendingInstruction){
            OP_QUANTILE, .k = fill_sorted(lowering, expr->generator, FILL_ELEMENT_PAIRS)};
        answer.b = lower_value(lowering, expr->args[0]);
    } else {
        answer = (PendingInstruction){
            OP_PICK_WEIGHTED, .k = fill_buffer(lowering, expr->generator, FILL_MEMBER_PAIRS)};
        answer.b = emit_int(emitter, type_can_be_none(expr->type));
    }
    emitter->at = expr->at;
    return emit_value(emitter, mark, answer);
}
