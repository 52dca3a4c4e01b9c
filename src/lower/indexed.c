/* Collections whose members can be had by position. Two operations, one that counts the members and
 * one that fetches a member, then serve for loops, `first`, `last`, `pick` and `C[i]`. */
#include <assert.h>

#include "lower/lowering.h"

static const struct {
    Opcode count, at;
} INDEXED[COLLECTION_KIND_COUNT] = {
    [COLLECTION_STATE] = {OP_COUNT_IN_STATE, OP_STATE_MEMBER_AT}, /* in no set order */
    [COLLECTION_NEIGHBORS] = {OP_COUNT_NEIGHBORS, OP_NEIGHBOR_AT},
    [COLLECTION_LIST] = {OP_COUNT_ELEMENTS, OP_ELEMENT},
    [COLLECTION_INVERSE] = {OP_COUNT_REFERRERS, OP_REFERRER_AT},
    [COLLECTION_HOLDERS] = {OP_COUNT_HOLDERS, OP_HOLDER_AT},
    [COLLECTION_WAITERS] = {OP_COUNT_WAITERS, OP_WAITER_AT},
    [COLLECTION_LOCAL] = {OP_COUNT_BUFFER, OP_BUFFER_AT},
    [COLLECTION_COMPUTED] = {OP_COUNT_BUFFER, OP_BUFFER_AT},
    [COLLECTION_LINKED] = {OP_COUNT_LINKS, OP_LINKED_AT},
    [COLLECTION_LINKS] = {OP_COUNT_LINKS, OP_LINK_AT},
    [COLLECTION_SUBSET] = {OP_COUNT_SUBSET, OP_SUBSET_MEMBER},
    [COLLECTION_SAMPLES] = {OP_COUNT_SAMPLES, OP_SAMPLE_AT},
    [COLLECTION_ROWS] = {OP_COUNT_ROWS, OP_ROW_AT},
    [COLLECTION_CELLS] = {OP_COUNT_CELLS, OP_TABLE_CELL},
    [COLLECTION_RANGE] = {OP_COUNT_RANGE, OP_RANGE_AT},
};

bool is_indexed(CollectionKind kind)
{
    return INDEXED[kind].at != 0;
}

Reg lower_length(Lowering *lowering, const Collection *collection, PendingInstruction source)
{
    assert(is_indexed(collection->kind));
    source.op = INDEXED[collection->kind].count;
    return emit_value(&lowering->emitter, lowering->emitter.top, source);
}

Reg lower_member_at(Lowering *lowering, Reg mark, const Collection *collection,
                    PendingInstruction source, Reg position)
{
    source.op = INDEXED[collection->kind].at;
    *(collection->kind == COLLECTION_RANGE ? &source.d : &source.c) = position;
    if (collection->kind == COLLECTION_STATE)
        lowering->machines[collection->member.machine].lists_states = true;
    Reg member = emit_value(&lowering->emitter, mark, source);
    return collection->kind == COLLECTION_LIST
               ? lower_live(lowering, mark, collection->member, member)
               : member;
}

Reg lower_at(Lowering *lowering, const Expr *expr)
{
    const Collection *over = &expr->generator->over;
    Reg mark = lowering->emitter.top;
    PendingInstruction source = lower_collection(lowering, over);
    Reg position = lower_value(lowering, expr->args[0]);
    lowering->emitter.at = expr->at;
    return lower_member_at(lowering, mark, over, source, position);
}

static Reg position_for(Emitter *emitter, Aggregate kind, Reg length)
{
    if (kind == AGGREGATE_FIRST)
        return emit_int(emitter, 0);
    PendingInstruction position = {.op = kind == AGGREGATE_PICK ? OP_PICK_POSITION : OP_ADD_COUNT,
                                   .b = length,
                                   .c = emit_int(emitter, -1)};
    return emit_value(emitter, emitter->top, position);
}

Reg lower_indexed_aggregate(Lowering *lowering, const Expr *expr)
{
    Emitter *emitter = &lowering->emitter;
    const Collection *over = &expr->generator->over;
    Reg result = emit_temporary(emitter), mark = emitter->top;
    PendingInstruction source = lower_collection(lowering, over);
    Reg length = lower_length(lowering, over, source), answer = length;
    Label done = emit_new_label(emitter);
    emitter->at = expr->at;
    if (expr->index != AGGREGATE_COUNT) {
        if (type_can_be_none(expr->type)) {
            emit(emitter,
                 (PendingInstruction){.op = OP_MOVE, .a = result, .b = emit_int(emitter, -1)});
            emit(emitter, (PendingInstruction){.op = OP_IF_FALSE, .a = length, .target = done});
        } else {
            emit(emitter, (PendingInstruction){.op = OP_REQUIRE_MEMBER, .a = length});
        }
        answer = lower_member_at(lowering, mark, over, source,
                                 position_for(emitter, expr->index, length));
    }
    emit_move(emitter, mark, result, answer);
    emit_label(emitter, done);
    return result;
}
