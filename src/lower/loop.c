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
    [COLLECTION_LINKED] = {OP_OPEN_LINKS, OP_NEXT_LINKED},
    [COLLECTION_LINKS] = {OP_OPEN_LINKS, OP_NEXT_LINK},
    [COLLECTION_LOCAL] = {OP_OPEN_BUFFER, OP_NEXT_BUFFERED},
    [COLLECTION_COMPUTED] = {OP_OPEN_BUFFER, OP_NEXT_BUFFERED},
    [COLLECTION_RANGE] = {OP_OPEN_RANGE, OP_NEXT_IN_RANGE},
};

PendingInstruction lower_collection(Lowering *lowering, const Collection *collection)
{
    if (collection->kind == COLLECTION_COMPUTED)
        return (PendingInstruction){.k = lower_copy(lowering, collection)};
    if (collection->kind == COLLECTION_LOCAL)
        return (PendingInstruction){.k = lowering->locals[collection->index]};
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
static Loop open_by_position(Lowering *lowering, const Collection *collection,
                             PendingInstruction source)
{
    Emitter *emitter = &lowering->emitter;
    PendingInstruction positions = {.b = emit_int(emitter, 0),
                                    .c = lower_length(lowering, collection, source)};
    Loop loop = open_loop(emitter, COLLECTION_RANGE, positions, NO_REG);
    loop.member = lower_member_at(lowering, emitter->top, collection, source, loop.member);
    return loop;
}

static Reg mark_stash(Emitter *emitter)
{
    return emit_value(emitter, emitter->top, (PendingInstruction){.op = OP_STASH_MARK});
}

/* A state's members are kept in no useful order, so they are sorted onto the stash. */
static Loop open_state(Lowering *lowering, const Collection *state)
{
    Reg stash_mark = mark_stash(&lowering->emitter);
    lowering->machines[state->member.machine].lists_states = true;
    emit(&lowering->emitter, (PendingInstruction){.op = OP_STASH_STATE, .k = state->index});
    return open_stash(&lowering->emitter, stash_mark);
}

Loop lower_loop_over(Lowering *lowering, const Collection *collection, PendingInstruction source)
{
    Emitter *emitter = &lowering->emitter;
    emitter->at = collection->at;
    if (collection->kind == COLLECTION_STATE)
        return open_state(lowering, collection);
    if (!COLLECTIONS[collection->kind].open)
        return open_by_position(lowering, collection, source);
    Loop loop = open_loop(emitter, collection->kind, source, NO_REG);
    Reg mark = emitter->top;
    if (collection->kind == COLLECTION_LIST)
        emit_move(emitter, mark, loop.member,
                  lower_live(lowering, mark, collection->member, loop.member));
    return loop;
}

Loop lower_loop_open(Lowering *lowering, const Collection *collection, bool copied)
{
    Emitter *emitter = &lowering->emitter;
    if (!copied)
        return lower_loop_over(lowering, collection, lower_collection(lowering, collection));
    Reg stash_mark = mark_stash(emitter), mark = emitter->top;
    Loop copying = lower_loop_open(lowering, collection, false);
    emit(emitter, (PendingInstruction){.op = OP_STASH, .a = copying.member});
    lower_loop_close(lowering, &copying);
    emitter->top = mark;
    return open_stash(emitter, stash_mark);
}

Loop lower_loop_over_stash(Lowering *lowering)
{
    return open_stash(&lowering->emitter, emit_int(&lowering->emitter, 0));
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
