/* Lowers the searches of a continuous space, and speeds the code that goes through what they find.
 */
#include "model/space.h"

#include "lower/lowering.h"

/* Evaluates the centre into b, and names what is searched in d. */
static PendingInstruction lower_search(Lowering *lowering, const Collection *over,
                                       const Expr *centre)
{
    bool of_state = over->kind == COLLECTION_STATE;
    SpaceSearch search = {.literal = {0}};
    search.machine = (uint16_t)over->member.machine;
    search.state = of_state ? (uint16_t)over->index : ANY_STATE;
    search.centre_machine = (uint16_t)centre->type.machine;
    lowering->machines[search.machine].lists_states |= of_state;
    return (PendingInstruction){.b = lower_value(lowering, centre),
                                .d = emit_literal(&lowering->emitter, search.literal)};
}

uint32_t lower_near(Lowering *lowering, const Collection *near)
{
    Reg radius = lower_value(lowering, near->args[0]);
    PendingInstruction instruction = lower_search(lowering, &near->generator->over, near->args[1]);
    instruction.op = OP_NEAR;
    instruction.c = radius;
    instruction.k = lower_new_buffer(lowering);
    lowering->emitter.at = near->at;
    emit(&lowering->emitter, instruction);
    return instruction.k;
}

Reg lower_nearest(Lowering *lowering, const Expr *expr)
{
    Reg mark = lowering->emitter.top;
    PendingInstruction instruction = lower_search(lowering, &expr->generator->over, expr->args[0]);
    instruction.op = OP_NEAREST;
    lowering->emitter.at = expr->at;
    return emit_value(&lowering->emitter, mark, instruction);
}

/* Only an assignment to the local that names it can put anything else in the buffer of a NEAR. */
void mark_loops_over_near(Lowering *lowering)
{
    Emitter *emitter = &lowering->emitter;
    PendingInstruction *code = emitter->code.items, *end = code + emitter->code.count;
    bool *holds_near = calloc(lowering->program->buffer_count + 1, sizeof *holds_near);
    emitter->failed |= !holds_near;
    for (PendingInstruction *at = code; !emitter->failed && at < end; at++)
        if (at->op == OP_NEAR || at->op == OP_BUFFER_SWAP)
            holds_near[at->k] = at->op == OP_NEAR;
    for (PendingInstruction *at = code; !emitter->failed && at < end; at++)
        if (at->op == OP_NEXT_BUFFERED && holds_near[at->k])
            at->op = OP_NEXT_NEARBY;
    free(holds_near);
}

static bool is_sum_of_squares(const Expr *expr)
{
    const Expr *left = expr->args[0], *right = expr->args[1];
    switch (expr->kind) {
    case EXPR_LET: return is_sum_of_squares(right);
    case EXPR_ADD: return is_sum_of_squares(left) && is_sum_of_squares(right);
    case EXPR_MULTIPLY:
        return left->kind == EXPR_LOCAL && right->kind == EXPR_LOCAL && left->index == right->index;
    default: return false;
    }
}

static bool is_distance(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->index == FUNCTION_SQRT &&
           is_sum_of_squares(expr->args[0]);
}

static bool is_fixed_for_run(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LITERAL:
    case EXPR_PARAM: return true;
    case EXPR_TO_FLOAT: return is_fixed_for_run(expr->args[0]);
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
        return expr->type.kind == TYPE_FLOAT && is_fixed_for_run(expr->args[0]) &&
               is_fixed_for_run(expr->args[1]);
    default: return false;
    }
}

bool compares_distance(const Expr *expr)
{
    if (!expr_is_comparison(expr) || expr_is_equality(expr))
        return false;
    return (is_distance(expr->args[0]) && is_fixed_for_run(expr->args[1])) ||
           (is_distance(expr->args[1]) && is_fixed_for_run(expr->args[0]));
}

/* The limit is squared once a run, in such a way that the test gives what it would of the root. */
Reg lower_distance_test(Lowering *lowering, const Expr *test)
{
    Emitter *emitter = &lowering->emitter;
    size_t distance_at = is_distance(test->args[0]) ? 0 : 1;
    bool is_strict = test->kind == EXPR_LESS || test->kind == EXPR_GREATER;
    bool asks_if_within =
        (test->kind == EXPR_LESS || test->kind == EXPR_LESS_EQUAL) == (distance_at == 0);
    Reg mark = emitter->top, square = lower_value(lowering, test->args[distance_at]->args[0]);
    Reg limit = lower_value(lowering, test->args[1 - distance_at]);
    Opcode squaring = asks_if_within == is_strict ? OP_LEAST_SQUARE : OP_GREATEST_SQUARE;
    limit =
        emit_value(emitter, emitter->top, (PendingInstruction){squaring, .b = limit, .c = limit});
    return emit_value(emitter, mark,
                      (PendingInstruction){is_strict ? OP_LESS_FLOAT : OP_AT_MOST_FLOAT,
                                           .b = asks_if_within ? square : limit,
                                           .c = asks_if_within ? limit : square});
}

/* Entities that are close in space lie far apart in the columns, so each field that code reads of
 * each one found would be a cache miss. Those fields are therefore also kept side by side, in a
 * packed record that lies within one cache line. */
enum { PACKED_MOST_FIELDS = 8 };

static void pack_field(Field *field, Machine *machine)
{
    if (!field->packed_at && field->type.kind != TYPE_ENTITY &&
        machine->packed_width < PACKED_MOST_FIELDS)
        field->packed_at = ++machine->packed_width;
}

static uint32_t searched_machine(const Emitter *emitter, const PendingInstruction *near)
{
    return (SpaceSearch){.literal = emitter->constants.items[near->d & ~REG_CONSTANT].value}
        .machine;
}

/* A read counts if it is of a machine that its routine has searched further up. `searched_in` is
 * by machine: the last routine to search it. */
static void pack_reads(Lowering *lowering, Field *fields, uint32_t routine, uint32_t *searched_in)
{
    Emitter *emitter = &lowering->emitter;
    for (uint32_t site = emitter->routines.items[routine].start;
         site < emitter->routines.items[routine].end; site++) {
        PendingInstruction *instruction = &emitter->code.items[site];
        if (instruction->op == OP_NEAR)
            searched_in[searched_machine(emitter, instruction)] = routine;
        if (instruction->op != OP_GET || searched_in[fields[instruction->k].machine] != routine)
            continue;
        Field *field = &fields[instruction->k];
        pack_field(field, &lowering->machines[field->machine]);
        instruction->op = field->packed_at ? OP_GET_PACKED : OP_GET;
    }
}

void pack_searched_fields(Lowering *lowering, Model *model)
{
    Schema *schema = &model->schema;
    if (model->space_count == 0 || lowering->emitter.failed)
        return;
    Field *fields = arena_copy(&model->arena, schema->fields, schema->field_count, sizeof *fields);
    uint32_t *searched_in = calloc(schema->machine_count, sizeof *searched_in);
    lowering->emitter.failed = !fields || !searched_in;
    for (uint32_t i = 1; !lowering->emitter.failed && i < lowering->emitter.routines.count; i++)
        pack_reads(lowering, fields, i, searched_in);
    for (Machine *machine = lowering->machines;
         machine < lowering->machines + schema->machine_count; machine++)
        while (machine->packed_width & (machine->packed_width - 1))
            machine->packed_width++;
    schema->fields = fields ? fields : schema->fields;
    free(searched_in);
}
