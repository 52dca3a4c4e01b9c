/* Lowers loops over collections. A loop is an OPEN instruction that jumps to a NEXT below the body,
 * which jumps back up for each member. */
#include "lower/lowering.h"

static const struct {
    Opcode open, next;
} COLLECTIONS[COLLECTION_KIND_COUNT] = {
    [COLLECTION_MACHINE] = {OP_OPEN_ENTITIES, OP_NEXT_ENTITY},
    [COLLECTION_STATE] = {OP_OPEN_STASH, OP_NEXT_STASHED},
    [COLLECTION_NEIGHBORS] = {OP_OPEN_NEIGHBORS, OP_NEXT_NEIGHBOR},
    [COLLECTION_LIST] = {OP_OPEN_ELEMENTS, OP_NEXT_ELEMENT},
    [COLLECTION_INVERSE] = {OP_OPEN_REFERRERS, OP_NEXT_REFERRER},
    [COLLECTION_RANGE] = {OP_OPEN_RANGE, OP_NEXT_IN_RANGE},
};

PendingInstruction lower_collection(Lowering *lowering, const Collection *collection)
{
    bool by_machine =
        collection->kind == COLLECTION_MACHINE || collection->kind == COLLECTION_NEIGHBORS;
    PendingInstruction instruction = {.k = by_machine ? collection->member.machine
                                                      : collection->index};
    if (collection->args[0])
        instruction.b = lower_value(lowering, collection->args[0]);
    if (collection->args[1])
        instruction.c = lower_value(lowering, collection->args[1]);
    lowering->emitter.at = collection->at;
    return instruction;
}

static Loop open_loop(Emitter *emitter, CollectionKind kind, PendingInstruction source,
                      Reg stash_mark)
{
    Loop loop = {.again = emit_new_label(emitter),
                 .done = emit_new_label(emitter),
                 .stash_mark = stash_mark};
    Reg cursor = emit_temporary(emitter), end = emit_temporary(emitter);
    Reg more = kind == COLLECTION_RANGE ? source.c : emit_temporary(emitter);
    loop.member = emit_temporary(emitter);
    emit(emitter, (PendingInstruction){.op = COLLECTIONS[kind].open,
                                       .a = cursor,
                                       .b = end,
                                       .c = source.b,
                                       .d = more,
                                       .k = source.k,
                                       .target = loop.again});
    loop.next = (PendingInstruction){.op = COLLECTIONS[kind].next,
                                     .a = loop.member,
                                     .b = cursor,
                                     .c = end,
                                     .d = more,
                                     .k = source.k,
                                     .target = emit_new_label(emitter)};
    emit_label(emitter, loop.next.target);
    return loop;
}

static Loop open_stash(Emitter *emitter, Reg stash_mark)
{
    return open_loop(emitter, COLLECTION_STATE, (PendingInstruction){.b = stash_mark}, stash_mark);
}

/* A collection with no loop of its own is gone through by position. */
static Loop open_by_position(Lowering *lowering, const Collection *collection)
{
    Emitter *emitter = &lowering->emitter;
    PendingInstruction source = lower_collection(lowering, collection);
    PendingInstruction positions = {.b = emit_int(emitter, 0),
                                    .c = lower_length(lowering, collection, source)};
    Loop loop = open_loop(emitter, COLLECTION_RANGE, positions, NO_REG);
    loop.member = lower_member_at(lowering, emitter->top, collection, source, loop.member);
    return loop;
}

static Loop open_in_place(Lowering *lowering, const Collection *collection)
{
    if (!COLLECTIONS[collection->kind].open)
        return open_by_position(lowering, collection);
    Emitter *emitter = &lowering->emitter;
    Loop loop =
        open_loop(emitter, collection->kind, lower_collection(lowering, collection), NO_REG);
    Reg mark = emitter->top;
    if (collection->kind == COLLECTION_LIST)
        emit_move(emitter, mark, loop.member,
                  lower_live(lowering, mark, collection->member, loop.member));
    return loop;
}

Loop lower_loop_open(Lowering *lowering, const Collection *collection, bool copied)
{
    Emitter *emitter = &lowering->emitter;
    if (collection->kind != COLLECTION_STATE && !copied)
        return open_in_place(lowering, collection);
    Reg stash_mark = emit_value(emitter, emitter->top, (PendingInstruction){.op = OP_STASH_MARK}),
        mark = emitter->top;
    if (collection->kind == COLLECTION_STATE) {
        lowering->machines[collection->member.machine].lists_states = true;
        emit(emitter, (PendingInstruction){.op = OP_STASH_STATE, .k = collection->index});
    } else {
        Loop copying = open_in_place(lowering, collection);
        emit(emitter, (PendingInstruction){.op = OP_STASH, .a = copying.member});
        lower_loop_close(lowering, &copying);
    }
    emitter->top = mark;
    return open_stash(emitter, stash_mark);
}

void lower_loop_close(Lowering *lowering, const Loop *loop)
{
    Emitter *emitter = &lowering->emitter;
    emit_label(emitter, loop->again);
    emit(emitter, loop->next);
    emit_label(emitter, loop->done);
    if (loop->stash_mark != NO_REG)
        emit(emitter, (PendingInstruction){.op = OP_STASH_RELEASE, .a = loop->stash_mark});
}
