/* `print` and `assert`. */
#include <string.h>

#include "lower/lowering.h"

static PendingInstruction lower_item(Lowering *lowering, const Argument *item)
{
    Emitter *emitter = &lowering->emitter;
    if (item->text) {
        const char *kept = arena_text(lowering->arena, item->text, strlen(item->text));
        Reg number = emit_int(emitter, (int64_t)lowering->texts.count);
        emitter->failed |= !kept || !array_push(&lowering->texts, kept);
        return (PendingInstruction){OP_ADD_TEXT, .b = number};
    }
    Type type = item->collection ? item->collection->member : item->value->type;
    PendingInstruction add =
        item->collection
            ? (PendingInstruction){OP_ADD_BUFFER, .k = lower_copy(lowering, item->collection)}
            : (PendingInstruction){OP_ADD_VALUE, .a = lower_value(lowering, item->value)};
    add.b = emit_int(emitter, type.kind);
    add.c = emit_int(emitter, type.machine);
    return add;
}

/* A print evaluates its items even where nobody sees them. An item can fail the run, and a run must
 * end the same way under every command. */
void lower_report(Lowering *lowering, const Action *action)
{
    Emitter *emitter = &lowering->emitter;
    bool asserts = action->kind == ACTION_ASSERT;
    Label past = emit_new_label(emitter);
    ARRAY(PendingInstruction) items = {0};
    if (asserts)
        lower_branch(lowering, action->value, true, past);
    for (uint32_t i = 0; i < action->argument_count; i++) {
        PendingInstruction item = lower_item(lowering, &action->arguments[i]);
        emitter->failed |= !array_push(&items, item);
    }
    emitter->at = action->at;
    if (!asserts)
        emit(emitter, (PendingInstruction){OP_UNLESS_PRINTING, .target = past});
    for (size_t i = 0; i < items.count; i++)
        emit(emitter, items.items[i]);
    emit(emitter, (PendingInstruction){.op = asserts ? OP_FAIL_ASSERTION : OP_PRINT});
    emit_label(emitter, past);
    array_free(&items);
}
