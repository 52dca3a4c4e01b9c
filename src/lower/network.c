/* Lowers the code that reads and changes networks. */
#include "model/network.h"

#include "lower/lowering.h"

Reg lower_link_read(Lowering *lowering, const Expr *expr)
{
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top;
    PendingInstruction read = {.op = OP_LINK_OTHER,
                               .b = lower_value(lowering, expr->args[0]),
                               .k = expr->args[0]->type.side};
    if (expr->kind == EXPR_FIND_LINK) {
        read.op = OP_FIND_LINK;
        read.c = lower_value(lowering, expr->args[1]);
        read.k = expr->type.side;
    } else if (expr->kind == EXPR_LINK_FIELD) {
        read.op = OP_LINK_FIELD;
        read.c = emit_int(emitter,
                          expr->index -
                              lowering->model->schema.networks[side_network(read.k)].first_field);
    }
    emitter->at = expr->at;
    return emit_value(emitter, mark, read);
}

/* Every value is worked out before the first write. So under sync the writes of one `link` lie
 * together at the commit, where each finds the link that the first has noted in the lane. */
void lower_link_edit(Lowering *lowering, const Action *action)
{
    Emitter *emitter = &lowering->emitter;
    Reg target = lower_value(lowering, action->value), first = emitter->top,
        always = emit_int(emitter, true);
    for (uint32_t i = 0; i < action->argument_count; i++)
        lower_into(lowering, action->arguments[i].value, emit_temporary(emitter));
    emitter->at = action->at;
    Opcode edit = action->kind == ACTION_LINK ? OP_LINK : OP_UNLINK;
    lower_write(lowering, (PendingInstruction){.op = edit, .a = target, .k = action->index},
                always);
    for (uint32_t i = 0; i < action->argument_count; i++) {
        Opcode op = i < action->named_count ? OP_SET_LINK_FIELD : OP_INIT_LINK_FIELD;
        lower_write(lowering,
                    (PendingInstruction){.op = op, .a = first + i, .k = action->arguments[i].field},
                    always);
    }
}

static uint32_t lower_values_of(Lowering *lowering, const Network *network)
{
    Emitter *emitter = &lowering->emitter;
    emit_routine_start(emitter, network->source);
    lowering->machine = network->source;
    for (uint32_t i = 0; i < network->field_count; i++) {
        Reg value = lower_value(lowering, lowering->tree->link_initials[network->first_field + i]);
        emit(emitter, (PendingInstruction){.op = OP_OUTPUT, .a = value, .k = i});
        emitter->top = 0;
    }
    if (lowering->program->output_count < network->field_count)
        lowering->program->output_count = network->field_count;
    return emit_routine_end(emitter);
}

void lower_initial_link_values(Lowering *lowering)
{
    const Schema *schema = &lowering->model->schema;
    uint32_t *routines = ARENA_NEW(lowering->arena, uint32_t, schema->network_count);
    lowering->program->link_values = routines;
    lowering->emitter.failed |= !routines;
    for (uint32_t i = 0; routines && i < schema->network_count; i++)
        if (schema->networks[i].field_count > 0)
            routines[i] = lower_values_of(lowering, &schema->networks[i]);
}
