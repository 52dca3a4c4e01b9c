/* Lowers expressions, either to a value in a register or, for a condition, to jumps. */
#include "lower/lowering.h"

typedef struct TypedOpcode {
    Opcode for_ints, for_floats;
} TypedOpcode;

static const TypedOpcode OPERATORS[] = {
    [EXPR_TO_FLOAT] = {OP_TO_FLOAT, OP_MOVE},
    [EXPR_NEGATE] = {OP_NEGATE_INT, OP_NEGATE_FLOAT},
    [EXPR_ADD] = {OP_ADD_INT, OP_ADD_FLOAT},
    [EXPR_SUBTRACT] = {OP_SUBTRACT_INT, OP_SUBTRACT_FLOAT},
    [EXPR_MULTIPLY] = {OP_MULTIPLY_INT, OP_MULTIPLY_FLOAT},
    [EXPR_DIVIDE] = {OP_DIVIDE_FLOAT, OP_DIVIDE_FLOAT},
    [EXPR_FLOOR_DIVIDE] = {OP_FLOOR_DIVIDE_INT, OP_FLOOR_DIVIDE_FLOAT},
    [EXPR_MODULO] = {OP_MODULO_INT, OP_MODULO_FLOAT},
    [EXPR_POWER] = {OP_POWER_INT, OP_POWER_FLOAT},
    [EXPR_EQUAL] = {OP_EQUAL_INT, OP_EQUAL_FLOAT},
    [EXPR_NOT_EQUAL] = {OP_UNEQUAL_INT, OP_UNEQUAL_FLOAT},
    [EXPR_LESS] = {OP_LESS_INT, OP_LESS_FLOAT},
    [EXPR_LESS_EQUAL] = {OP_AT_MOST_INT, OP_AT_MOST_FLOAT},
    [EXPR_GREATER] = {OP_LESS_INT, OP_LESS_FLOAT},
    [EXPR_GREATER_EQUAL] = {OP_AT_MOST_INT, OP_AT_MOST_FLOAT},
    [EXPR_NOT] = {OP_NOT, OP_NOT},
    [EXPR_AND] = {OP_AND, OP_AND},
    [EXPR_OR] = {OP_OR, OP_OR},
};

static const Opcode FUNCTIONS[] = {
    [FUNCTION_ABS] = OP_ABS_FLOAT,
    [FUNCTION_MIN] = OP_MIN_FLOAT,
    [FUNCTION_MAX] = OP_MAX_FLOAT,
    [FUNCTION_SQRT] = OP_SQRT,
    [FUNCTION_EXP] = OP_EXP,
    [FUNCTION_LOG] = OP_LOG,
    [FUNCTION_SIN] = OP_SIN,
    [FUNCTION_COS] = OP_COS,
    [FUNCTION_ATAN2] = OP_ATAN2,
    [FUNCTION_TAN] = OP_TAN,
    [FUNCTION_TANH] = OP_TANH,
    [FUNCTION_LOG10] = OP_LOG10,
    [FUNCTION_LGAMMA] = OP_LGAMMA,
    [FUNCTION_HYPOT] = OP_HYPOT,
    [FUNCTION_BETA] = OP_BETA,
    [FUNCTION_PARETO] = OP_PARETO,
    [FUNCTION_NEGATIVE_BINOMIAL] = OP_NEGATIVE_BINOMIAL,
    [FUNCTION_FLOOR] = OP_FLOOR,
    [FUNCTION_CEIL] = OP_CEIL,
    [FUNCTION_ROUND] = OP_ROUND,
    [FUNCTION_INT] = OP_TRUNCATE,
    [FUNCTION_RANDOM] = OP_RANDOM,
    [FUNCTION_CHANCE] = OP_CHANCE,
    [FUNCTION_UNIFORM] = OP_UNIFORM,
    [FUNCTION_UNIFORM_INT] = OP_UNIFORM_INT,
    [FUNCTION_NORMAL] = OP_NORMAL,
    [FUNCTION_LOGNORMAL] = OP_LOGNORMAL,
    [FUNCTION_EXPONENTIAL] = OP_EXPONENTIAL,
    [FUNCTION_GAMMA] = OP_GAMMA,
    [FUNCTION_WEIBULL] = OP_WEIBULL,
    [FUNCTION_TRIANGULAR] = OP_TRIANGULAR,
    [FUNCTION_POISSON] = OP_POISSON,
    [FUNCTION_BINOMIAL] = OP_BINOMIAL,
    [FUNCTION_GEOMETRIC] = OP_GEOMETRIC,
};

static const Opcode INT_FUNCTIONS[] = {
    [FUNCTION_ABS] = OP_ABS_INT, [FUNCTION_MIN] = OP_MIN_INT, [FUNCTION_MAX] = OP_MAX_INT};
_Static_assert(LENGTH_OF(INT_FUNCTIONS) == 3, "the functions that also take ints come first");

/* Evaluates the arguments, left to right, into b, c and d. */
static PendingInstruction lower_operands(Lowering *lowering, const Expr *expr)
{
    PendingInstruction instruction = {.k = expr->index};
    if (expr->args[0])
        instruction.b = instruction.c = lower_value(lowering, expr->args[0]);
    if (expr->args[1])
        instruction.c = lower_value(lowering, expr->args[1]);
    if (expr->args[2])
        instruction.d = lower_value(lowering, expr->args[2]);
    if (expr->kind == EXPR_GREATER || expr->kind == EXPR_GREATER_EQUAL)
        instruction = (PendingInstruction){.b = instruction.c, .c = instruction.b};
    lowering->emitter.at = expr->at;
    return instruction;
}

static Reg lower_operation(Lowering *lowering, const Expr *expr, Opcode op, uint32_t k)
{
    Reg mark = lowering->emitter.top;
    PendingInstruction instruction = lower_operands(lowering, expr);
    instruction.op = op;
    instruction.k = k;
    return emit_value(&lowering->emitter, mark, memoize(lowering, expr, instruction));
}

Reg lower_live(Lowering *lowering, Reg mark, Type type, Reg loaded)
{
    if (type.kind != TYPE_ENTITY || !lowering->machines[type.machine].droppable)
        return loaded;
    return emit_value(&lowering->emitter, mark,
                      (PendingInstruction){.op = OP_LIVE_OR_NONE, .b = loaded, .k = type.machine});
}

static Reg lower_load(Lowering *lowering, const Expr *expr, Opcode op)
{
    Reg mark = lowering->emitter.top;
    return lower_live(lowering, mark, expr->type, lower_operation(lowering, expr, op, expr->index));
}

static bool is_narrow(const Lowering *lowering, uint32_t field)
{
    return lowering->model->schema.fields[field].type.kind == TYPE_BOOL;
}

Reg lower_own_field(Lowering *lowering, uint32_t field)
{
    Opcode op = is_narrow(lowering, field) ? OP_GET_OWN_BOOL : OP_GET_OWN;
    return emit_value(&lowering->emitter, lowering->emitter.top,
                      (PendingInstruction){op, .k = field});
}

static Reg lower_field(Lowering *lowering, const Expr *expr)
{
    Reg mark = lowering->emitter.top;
    if (expr->args[0]->kind == EXPR_SELF)
        return lower_live(lowering, mark, expr->type, lower_own_field(lowering, expr->index));
    return lower_load(lowering, expr, is_narrow(lowering, expr->index) ? OP_GET_BOOL : OP_GET);
}

static Reg lower_function(Lowering *lowering, const Expr *expr)
{
    Position outer = lower_enter_call(lowering, expr->call);
    Reg value = lower_value(lowering, expr->args[0]);
    lowering->emitter.called_at = outer;
    return value;
}

static Reg lower_lookup(Lowering *lowering, const Expr *expr)
{
    TableLookup lookup = lowering->model->tables[expr->type.table].lookup;
    if (lookup == LOOKUP_LINEAR)
        return lower_value(lowering, expr->args[0]);
    return lower_operation(lowering, expr, lookup == LOOKUP_KEY ? OP_ROW_BY_KEY : OP_ROW_UP_TO,
                           expr->type.table);
}

static Reg lower_column(Lowering *lowering, const Expr *expr)
{
    Emitter *emitter = &lowering->emitter;
    uint32_t number = expr->args[0]->type.table;
    const DataTable *table = &lowering->model->tables[number];
    bool is_linear = table->lookup == LOOKUP_LINEAR;
    bool interpolates = is_linear && table->columns[expr->index].type.kind == TYPE_FLOAT;
    Reg mark = emitter->top;
    Reg row = is_linear && !interpolates ? lower_operation(lowering, expr, OP_ROW_UP_TO, number)
                                         : lower_operands(lowering, expr).b;
    return emit_value(emitter, mark,
                      (PendingInstruction){.op = interpolates ? OP_INTERPOLATE : OP_TABLE_CELL,
                                           .b = row,
                                           .c = emit_int(emitter, expr->index),
                                           .k = number});
}

static Reg lower_grid_coordinate(Lowering *lowering, const Expr *expr)
{
    uint32_t grid = expr->args[0]->type.machine;
    Opcode y = lowering->model->populations[grid].topology.has_depth ? OP_LAYERED_Y : OP_GRID_Y;
    return lower_operation(lowering, expr,
                           expr->kind == EXPR_X   ? OP_GRID_X
                           : expr->kind == EXPR_Y ? y
                                                  : OP_LAYERED_Z,
                           grid);
}

Reg lower_less(Lowering *lowering, Reg mark, TypeKind kind, Reg left, Reg right)
{
    Opcode op = kind == TYPE_FLOAT ? OP_LESS_FLOAT : OP_LESS_INT;
    return emit_value(&lowering->emitter, mark,
                      (PendingInstruction){.op = op, .b = left, .c = right});
}

static bool compares_two_machines(const Expr *expr)
{
    return expr_is_equality(expr) && expr->args[0]->type.kind == TYPE_ENTITY &&
           expr->args[0]->type.machine != expr->args[1]->type.machine;
}

/* Entities of two machines are equal only if both are none. None has all its bits set, so that is
 * when their AND is none. */
static Reg lower_both_none(Lowering *lowering, const Expr *expr)
{
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top, common = lower_operation(lowering, expr, OP_AND, 0);
    Opcode op = OPERATORS[expr->kind].for_ints;
    return emit_value(emitter, mark,
                      (PendingInstruction){.op = op, .b = common, .c = emit_int(emitter, -1)});
}

static Reg lower_operator(Lowering *lowering, const Expr *expr)
{
    const Expr *first = expr->args[0];
    bool is_float = first->type.kind == TYPE_FLOAT;
    if (expr->kind == EXPR_NEGATE && !is_float && first->kind == EXPR_LITERAL &&
        first->value.i != INT64_MIN)
        return emit_int(&lowering->emitter, -first->value.i);
    if (compares_two_machines(expr))
        return lower_both_none(lowering, expr);
    if (compares_distance(expr))
        return lower_distance_test(lowering, expr);
    const TypedOpcode *typed = &OPERATORS[expr->kind];
    return lower_operation(lowering, expr, is_float ? typed->for_floats : typed->for_ints, 0);
}

static Reg lower_call(Lowering *lowering, const Expr *expr)
{
    if (expr->index < LENGTH_OF(INT_FUNCTIONS) && expr->args[0]->type.kind != TYPE_FLOAT)
        return lower_operation(lowering, expr, INT_FUNCTIONS[expr->index], 0);
    if (expr->args[0] && is_costly_of_scaled_int(lowering, expr, FUNCTIONS[expr->index]))
        return lower_costly_of_scaled_int(lowering, expr, FUNCTIONS[expr->index]);
    if (expr->index != FUNCTION_GEOMETRIC)
        return lower_operation(lowering, expr, FUNCTIONS[expr->index], 0);
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top, mean = lower_operands(lowering, expr).b;
    PendingInstruction scaling = {.op = OP_GEOMETRIC_SCALE, .b = mean, .c = mean};
    Reg scale = emit_value(emitter, emitter->top, memoize(lowering, expr, scaling));
    return emit_value(emitter, mark,
                      (PendingInstruction){.op = OP_GEOMETRIC, .b = mean, .c = scale});
}

/* Whether the expression is cheap and can neither fail nor draw, so that evaluating it needlessly
 * costs less than a jump over it. */
static bool can_speculate(const Expr *expr)
{
    if (expr->kind == EXPR_FIELD)
        return expr->args[0]->kind == EXPR_SELF;
    if (expr_is_comparison(expr) || expr->kind == EXPR_NOT || expr->kind == EXPR_AND ||
        expr->kind == EXPR_OR)
        return can_speculate(expr->args[0]) && (!expr->args[1] || can_speculate(expr->args[1]));
    return expr_is_leaf(expr);
}

static Reg lower_duration(Lowering *lowering, const Expr *expr)
{
    Reg mark = lowering->emitter.top;
    PendingInstruction instruction = lower_operands(lowering, expr);
    instruction.op = OP_ROUND_DURATION;
    instruction.c = emit_literal(&lowering->emitter, expr->value);
    return emit_value(&lowering->emitter, mark, instruction);
}

static void lower_conditional(Lowering *lowering, const Expr *expr, Reg to)
{
    Emitter *emitter = &lowering->emitter;
    Label otherwise = emit_new_label(emitter), end = emit_new_label(emitter);
    lower_branch(lowering, expr->args[0], expr->kind == EXPR_OR, otherwise);
    lower_into(lowering, expr->args[1], to);
    emit_jump(emitter, end);
    emit_label(emitter, otherwise);
    if (expr->kind == EXPR_IF)
        lower_into(lowering, expr->args[2], to);
    else
        emit_move(emitter, emitter->top, to, emit_int(emitter, expr->kind == EXPR_OR));
    emit_label(emitter, end);
}

static bool needs_jumps(const Expr *expr)
{
    return expr->kind == EXPR_IF ||
           ((expr->kind == EXPR_AND || expr->kind == EXPR_OR) && !can_speculate(expr->args[1]));
}

Reg lower_value(Lowering *lowering, const Expr *expr)
{
    if (needs_jumps(expr)) {
        Reg result = emit_temporary(&lowering->emitter);
        lower_conditional(lowering, expr, result);
        return result;
    }
    switch (expr->kind) {
    case EXPR_LITERAL: return emit_literal(&lowering->emitter, expr->value);
    case EXPR_PARAM: return emit_param(expr->index);
    case EXPR_LOCAL: return lowering->locals[expr->index];
    case EXPR_PAYLOAD: return lower_load(lowering, expr, OP_PAYLOAD);
    case EXPR_TURN:
        lowering->has_read_turn = true;
        return lower_operation(lowering, expr, OP_TURN, 0);
    case EXPR_SELF: return lower_operation(lowering, expr, OP_SELF, 0);
    case EXPR_SENDER:
        lowering->program->reads_sender = true;
        return lower_load(lowering, expr, OP_SENDER);
    case EXPR_FIELD: return lower_field(lowering, expr);
    case EXPR_ID: return lower_operation(lowering, expr, OP_ID, 0);
    case EXPR_STATE: return lower_operation(lowering, expr, OP_STATE, expr->args[0]->type.machine);
    case EXPR_X:
    case EXPR_Y:
    case EXPR_Z: return lower_grid_coordinate(lowering, expr);
    case EXPR_SHORTEST_WAY: return lower_operation(lowering, expr, OP_SHORTEST_WAY, expr->index);
    case EXPR_NEAREST: return lower_nearest(lowering, expr);
    case EXPR_ELEMENT: return lower_load(lowering, expr, OP_ELEMENT);
    case EXPR_RESULT: return lower_operation(lowering, expr, OP_RESULT, 0);
    case EXPR_GROUP: return lower_operation(lowering, expr, OP_GROUP_OF, expr->index);
    case EXPR_ENTRIES: return lower_operation(lowering, expr, OP_COUNT_ENTRIES, expr->index);
    case EXPR_AT: return lower_at(lowering, expr);
    case EXPR_LOOKUP: return lower_lookup(lowering, expr);
    case EXPR_COLUMN: return lower_column(lowering, expr);
    case EXPR_FIND_LINK:
    case EXPR_LINK_OTHER:
    case EXPR_LINK_FIELD: return lower_link_read(lowering, expr);
    case EXPR_BY_ID: return lower_operation(lowering, expr, OP_BY_ID, expr->type.machine);
    case EXPR_CELL:
        return lower_operation(lowering, expr, expr->args[2] ? OP_LAYERED_CELL : OP_CELL,
                               expr->type.machine);
    case EXPR_CHECK_CREATED:
        return lower_operation(lowering, expr, OP_CHECK_CREATED, expr->type.machine);
    case EXPR_LET:
        lowering->locals[expr->index] = lower_value(lowering, expr->args[0]);
        lowering->has_few_values[expr->index] = takes_few_values(lowering, expr->args[0]);
        return lower_value(lowering, expr->args[1]);
    case EXPR_WAITED:
    case EXPR_TOTAL_IN_USE:
    case EXPR_TOTAL_WAITING: return lower_resource_value(lowering, expr);
    case EXPR_DURATION: return lower_duration(lowering, expr);
    case EXPR_FUNCTION: return lower_function(lowering, expr);
    case EXPR_CALL: return lower_call(lowering, expr);
    case EXPR_AGGREGATE: return lower_aggregate(lowering, expr);
    default: return lower_operator(lowering, expr);
    }
}

void lower_into(Lowering *lowering, const Expr *expr, Reg to)
{
    Reg mark = lowering->emitter.top;
    if (needs_jumps(expr))
        lower_conditional(lowering, expr, to);
    else
        emit_move(&lowering->emitter, mark, to, lower_value(lowering, expr));
}

static void branch_on_logic(Lowering *lowering, const Expr *condition, bool when, Label target)
{
    bool deciding = condition->kind == EXPR_OR; /* the value of the left side that settles it */
    Label past = emit_new_label(&lowering->emitter);
    lower_branch(lowering, condition->args[0], deciding, when == deciding ? target : past);
    lower_branch(lowering, condition->args[1], when, target);
    emit_label(&lowering->emitter, past);
}

/* Not `a < b` is `b <= a`, which holds for ints but not for floats. */
static PendingInstruction branch_on_ints(Lowering *lowering, const Expr *comparison, bool when)
{
    PendingInstruction operands = lower_operands(lowering, comparison);
    Opcode op = OPERATORS[comparison->kind].for_ints;
    PendingInstruction branch = {.a = when ? operands.b : operands.c,
                                 .b = when ? operands.c : operands.b};
    if (op == OP_EQUAL_INT || op == OP_UNEQUAL_INT)
        branch.op = (op == OP_EQUAL_INT) == when ? OP_IF_EQUAL : OP_IF_UNEQUAL;
    else
        branch.op = (op == OP_LESS_INT) == when ? OP_IF_LESS : OP_IF_AT_MOST;
    return branch;
}

static bool compares_ints(const Expr *expr)
{
    return expr_is_comparison(expr) && expr->args[0]->type.kind != TYPE_FLOAT &&
           !compares_two_machines(expr);
}

void lower_branch(Lowering *lowering, const Expr *condition, bool when, Label target)
{
    Reg mark = lowering->emitter.top;
    if (condition->kind == EXPR_FUNCTION) {
        Position outer = lower_enter_call(lowering, condition->call);
        lower_branch(lowering, condition->args[0], when, target);
        lowering->emitter.called_at = outer;
    } else if (condition->kind == EXPR_NOT) {
        lower_branch(lowering, condition->args[0], !when, target);
    } else if (condition->kind == EXPR_AND || condition->kind == EXPR_OR) {
        branch_on_logic(lowering, condition, when, target);
    } else {
        PendingInstruction branch =
            compares_ints(condition) ? branch_on_ints(lowering, condition, when)
                                     : (PendingInstruction){.op = when ? OP_IF_TRUE : OP_IF_FALSE,
                                                            .a = lower_value(lowering, condition)};
        branch.target = target;
        emit(&lowering->emitter, branch);
    }
    lowering->emitter.top = mark;
}
