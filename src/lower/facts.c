#include "lower/facts.h"

#include <assert.h>
#include <math.h>

#define NO_SITE UINT32_MAX

typedef struct Fact {
    enum { FACT_UNKNOWN, FACT_SELF, FACT_AT_LEAST } kind;
    Value least;   /* an int or a float, like the register; a float may also be NaN */
    uint32_t site; /* the instruction that wrote the register */
} Fact;

typedef struct FlowInfo {
    uint32_t keep_until; /* results of later instructions may not have reached here */
    uint32_t loop_end;   /* if a loop's body starts here, the instruction that repeats it */
    uint32_t next_write; /* of the register a, further down the code */
} FlowInfo;

static bool is_loop_next(Opcode op)
{
    return op == OP_NEXT_IN_RANGE || op == OP_NEXT_ENTITY || op == OP_NEXT_NEIGHBOR ||
           op == OP_NEXT_ELEMENT || op == OP_NEXT_REFERRER || op == OP_NEXT_LINKED ||
           op == OP_NEXT_LINK || op == OP_NEXT_STASHED || op == OP_NEXT_BUFFERED ||
           op == OP_NEXT_NEARBY;
}

static bool is_loop_open(Opcode op)
{
    return op == OP_OPEN_RANGE || op == OP_OPEN_ENTITIES || op == OP_OPEN_NEIGHBORS ||
           op == OP_OPEN_ELEMENTS || op == OP_OPEN_REFERRERS || op == OP_OPEN_LINKS ||
           op == OP_OPEN_STASH || op == OP_OPEN_BUFFER;
}

/* Lists the registers that an instruction may write, and returns how many they are. */
static size_t written_registers(const Instruction *instruction, uint32_t written[static 3])
{
    Opcode op = instruction->op;
    written[0] = instruction->a;
    written[1] = instruction->b;
    written[2] = instruction->d;
    if (is_loop_next(op))
        return 2;
    if (is_loop_open(op))
        return op == OP_OPEN_RANGE ? 2 : 3;
    return OPCODES[op].traits & OP_HAS_RESULT || op == OP_COUNT_IF_FIELD_IS ||
           op == OP_COUNT_IF_STATE_IS || op == OP_COUNT_REFERRERS_WITH;
}

static void note_jump(FlowInfo *flow, const Instruction *jump, uint32_t site)
{
    FlowInfo *target = &flow[jump->target];
    if (jump->target <= site && is_loop_next(jump->op)) {
        target->loop_end = site > target->loop_end ? site : target->loop_end;
        return;
    }
    /* Any other jump backwards may come from anywhere, so nothing is known at its target. */
    uint32_t keep_until = jump->target > site ? site : 0;
    if (keep_until < target->keep_until)
        target->keep_until = keep_until;
}

/* `next_writes` is scratch, by register. */
static void trace_flow(const Program *program, FlowInfo *flow, uint32_t *next_writes)
{
    for (uint32_t reg = 0; reg < program->register_count; reg++)
        next_writes[reg] = NO_SITE;
    for (uint32_t site = 0; site < program->code_length; site++)
        flow[site].keep_until = NO_SITE;
    for (uint32_t i = 0; i < program->routine_count; i++)
        flow[program->routines[i].start].keep_until = 0;

    for (uint32_t site = program->code_length; site-- > 0;) {
        const Instruction *instruction = &program->code[site];
        uint32_t written[3];
        flow[site].next_write = next_writes[instruction->a];
        for (size_t i = written_registers(instruction, written); i-- > 0;)
            next_writes[written[i]] = site;
        if (OPCODES[instruction->op].traits & OP_JUMPS)
            note_jump(flow, instruction, site);
    }
}

/* Returns NULL if the register may hold something else by now. */
static const Fact *fact_about(const RegisterFacts *facts, uint32_t reg)
{
    const Fact *fact = &facts->facts[reg];
    bool overwritten_in_loop = reg < facts->program->temporary_count &&
                               fact->site < facts->loop_start &&
                               facts->flow[fact->site].next_write <= facts->loop_end;
    return fact->kind == FACT_UNKNOWN || overwritten_in_loop ? NULL : fact;
}

bool facts_is_self(const RegisterFacts *facts, uint32_t reg)
{
    const Fact *fact = fact_about(facts, reg);
    return fact && fact->kind == FACT_SELF;
}

int64_t facts_least_int(const RegisterFacts *facts, uint32_t reg)
{
    const Fact *fact = fact_about(facts, reg);
    return fact && fact->kind == FACT_AT_LEAST ? fact->least.i : INT64_MIN;
}

static double least_float(const RegisterFacts *facts, uint32_t reg)
{
    const Fact *fact = fact_about(facts, reg);
    return fact && fact->kind == FACT_AT_LEAST ? fact->least.f : -INFINITY;
}

static Fact int_at_least(int64_t least)
{
    return (Fact){FACT_AT_LEAST, .least.i = least};
}

static Fact float_at_least(double least)
{
    return (Fact){FACT_AT_LEAST, .least.f = least};
}

static Fact product_of_floats(double left, double right)
{
    return left >= 0 && right >= 0 ? float_at_least(left * right) : (Fact){0};
}

static Fact whole_at_least(double least)
{
    return int_at_least(fabs(least) < 0x1p63 ? (int64_t)least : INT64_MIN);
}

static Fact sum_of_ints(int64_t left, int64_t right)
{
    int64_t sum;
    return int_at_least(__builtin_add_overflow(left, right, &sum) ? INT64_MIN : sum);
}

/* The operation gives b when c is NaN, so c raises the bound only if it is a literal. */
static Fact larger_of_floats(const RegisterFacts *facts, uint32_t b, uint32_t c)
{
    double least = least_float(facts, b);
    return float_at_least(facts->program->is_literal[c] ? fmax(least, least_float(facts, c))
                                                        : least);
}

static Fact result_of(const RegisterFacts *facts, const Instruction *instruction)
{
    const Fact *source = fact_about(facts, instruction->b);
    int64_t b = facts_least_int(facts, instruction->b), c = facts_least_int(facts, instruction->c);
    double real_b = least_float(facts, instruction->b);
    switch (instruction->op) {
    case OP_SELF: return (Fact){.kind = FACT_SELF};
    case OP_MOVE: return source ? *source : (Fact){0};
    case OP_ADD_INT: return sum_of_ints(b, c);
    case OP_MIN_INT: return int_at_least(b < c ? b : c);
    case OP_MAX_INT: return int_at_least(b > c ? b : c);
    case OP_UNIFORM_INT: return int_at_least(b);
    case OP_GEOMETRIC: return int_at_least(1);
    case OP_ABS_INT:
    case OP_POISSON:
    case OP_BINOMIAL: return int_at_least(0);
    case OP_TO_FLOAT: return float_at_least((double)b);
    case OP_ADD_FLOAT: return float_at_least(real_b + least_float(facts, instruction->c));
    case OP_MULTIPLY_FLOAT: return product_of_floats(real_b, least_float(facts, instruction->c));
    case OP_MAX_FLOAT: return larger_of_floats(facts, instruction->b, instruction->c);
    case OP_UNIFORM: return float_at_least(real_b);
    case OP_RANDOM:
    case OP_EXPONENTIAL:
    case OP_LOGNORMAL:
    case OP_GAMMA:
    case OP_WEIBULL: return float_at_least(0);
    case OP_FLOOR: return whole_at_least(floor(real_b));
    case OP_CEIL: return whole_at_least(ceil(real_b));
    case OP_ROUND_DURATION:
    case OP_ROUND: return whole_at_least(round(real_b));
    default: return (Fact){0};
    }
}

void facts_arrive(RegisterFacts *facts, uint32_t site)
{
    const FlowInfo *flow = &facts->flow[site];
    while (facts->definition_count > 0 &&
           facts->definitions[facts->definition_count - 1] > flow->keep_until) {
        uint32_t definition = facts->definitions[--facts->definition_count];
        facts->facts[facts->program->code[definition].a].kind = FACT_UNKNOWN;
    }
    if (flow->loop_end) {
        facts->loop_start = site;
        facts->loop_end = flow->loop_end > facts->loop_end ? flow->loop_end : facts->loop_end;
    }
}

void facts_execute(RegisterFacts *facts, uint32_t site)
{
    const Instruction *instruction = &facts->program->code[site];
    Fact result = result_of(facts, instruction);
    uint32_t written[3];
    for (size_t i = written_registers(instruction, written); i-- > 0;)
        facts->facts[written[i]].kind = FACT_UNKNOWN;
    if (result.kind == FACT_UNKNOWN)
        return;

    result.site = site;
    facts->facts[instruction->a] = result;
    /* A constant is written once, so what is known of it is never forgotten. */
    if (instruction->a < facts->program->temporary_count) {
        assert(facts->definition_count < facts->program->code_length);
        facts->definitions[facts->definition_count++] = site;
    }
}

bool facts_init(RegisterFacts *facts, const Program *program, Arena *arena)
{
    uint32_t *next_writes = ARENA_NEW(arena, uint32_t, program->register_count);
    *facts = (RegisterFacts){.program = program,
                             .facts = ARENA_NEW(arena, Fact, program->register_count),
                             .flow = ARENA_NEW(arena, FlowInfo, program->code_length),
                             .definitions = ARENA_NEW(arena, uint32_t, program->code_length)};
    if (!next_writes || !facts->facts || !facts->flow || !facts->definitions)
        return false;
    trace_flow(program, facts->flow, next_writes);

    for (uint32_t reg = 0; reg < program->register_count; reg++)
        if (program->is_literal[reg])
            facts->facts[reg] = (Fact){FACT_AT_LEAST, .least = program->registers[reg]};
    const Routine *prepare = &program->routines[program->prepare];
    for (uint32_t site = prepare->start; site < prepare->end; site++)
        facts_execute(facts, site);
    return true;
}
