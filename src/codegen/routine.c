#include "codegen/routine.h"

#include <inttypes.h>

#include "codegen/loops.h"
#include "engine/due.h"

/* Arming a wake is long code, which each state has. Past this many uses they share one copy. */
enum { MOST_COPIES_OF_ARMING = 2 };
static const Opcode ARMINGS[] = {OP_ARM, OP_REARM, OP_DISARM};

/* The body of one function.
 *
 * The C compiler keeps a Value in an integer register, and moving a running total from there and
 * back triples the time of each addition. So such a temporary rN has a twin, the double fN. */
typedef struct Body {
    const Program *program;
    Buffer *out;
    RegisterSet totals;
    uint32_t stencil; /* in a kernel */
    bool is_shared[OPCODE_COUNT];
} Body;

/* Temporaries become locals and literals are written out. Params stay in the lane's registers, so
 * one library serves every point of a job. */
static void write_operand(const Body *body, uint32_t reg)
{
    const Program *program = body->program;
    if (reg < program->temporary_count)
        buffer_format(body->out, ", &r%u", reg);
    else if (program->is_literal[reg])
        buffer_format(body->out, ", &(Value){(int64_t)0x%" PRIx64 "u}",
                      (uint64_t)program->registers[reg].i);
    else
        buffer_format(body->out, ", PARAM(%u)", reg);
}

static void write_operation(const Body *body, uint32_t site)
{
    const Instruction *at = &body->program->code[site];
    const uint32_t operands[] = {at->a, at->b, at->c, at->d};
    if (updates_float(at) && register_set_has(body->totals, at->a))
        buffer_format(body->out, "r%u.f = f%u; ", at->a, at->a);
    buffer_format(body->out, "{ flow = op_%s(&frame", OPCODES[at->op].name);
    for (size_t i = 0; i < LENGTH_OF(operands); i++)
        write_operand(body, operands[i]);
    buffer_format(body->out, ", %u, %u); }\n", at->k, site);
    size_t written = OPCODES[at->op].traits & OP_HAS_RESULT ? 1 : LENGTH_OF(operands);
    for (size_t i = 0; i < written; i++)
        if (register_set_has(body->totals, operands[i]))
            buffer_format(body->out, "f%u = r%u.f;\n", operands[i], operands[i]);
}

static void choose_shared(Body *body, const Routine *routine)
{
    for (size_t i = 0; i < LENGTH_OF(ARMINGS); i++) {
        uint32_t uses = 0;
        for (uint32_t site = routine->start; site < routine->end; site++)
            uses += body->program->code[site].op == ARMINGS[i];
        body->is_shared[ARMINGS[i]] = uses > MOST_COPIES_OF_ARMING;
    }
}

/* Arming ends the routine, so the shared copy never has to jump back. */
static void write_jump_to_shared(const Body *body, uint32_t site)
{
    const Instruction *at = &body->program->code[site];
    buffer_format(body->out, "memcpy(&dwell");
    write_operand(body, at->a);
    buffer_format(body->out, ", sizeof dwell); site = %u; goto shared_%s;\n", site,
                  OPCODES[at->op].name);
}

static void write_shared(const Body *body)
{
    for (size_t i = 0; i < LENGTH_OF(ARMINGS); i++) {
        const char *name = OPCODES[ARMINGS[i]].name;
        if (body->is_shared[ARMINGS[i]])
            buffer_format(body->out,
                          "shared_%s: flow = op_%s(&frame, &dwell, NULL, NULL, NULL, 0, site);\n"
                          "LEAVE_IF_DONE(site)\n",
                          name, name);
    }
}

static void write_instruction(const Body *body, uint32_t site)
{
    const Instruction *at = &body->program->code[site];
    Buffer *out = body->out;
    buffer_format(out, "at%u: ", site);
    if (body->is_shared[at->op]) {
        write_jump_to_shared(body, site);
        return;
    }
    write_operation(body, site);
    if (loop_may_run_long(body->program, site) || opens_long_pass(at))
        buffer_format(
            out, "if (flow == FLOW_JUMP && !lane_may_continue(frame.lane)) flow = FLOW_FAIL;\n");
    if (OPCODES[at->op].traits & OP_JUMPS)
        buffer_format(out, "if (flow == FLOW_JUMP) goto at%u;\n", at->target);
    if ((OPCODES[at->op].traits & OP_PURE) != OP_PURE)
        buffer_format(out, "LEAVE_IF_DONE(%u)\n", site);
}

/* Only a loop of C's own can be marked for unrolling, and only a step with no loop left in it can
 * be vectorised. Gives the site of the loop's NEXT. */
static uint32_t write_unrolled(const Body *body, uint32_t open)
{
    uint32_t next = body->program->code[open].target;
    const Instruction *closing = &body->program->code[next];
    buffer_format(body->out,
                  "at%u:;\n#pragma GCC unroll %u\nfor (int i = 0; i < %u; i++) {\n"
                  "r%u.i = frame.is_in_interior ? frame_interior_neighbor(&frame, %u, self, i) : "
                  "frame_neighbor(&frame, %u, self, neighbors + i);\n",
                  open, body->stencil, body->stencil, closing->a, closing->k, closing->k);
    for (uint32_t site = open + 1; site < next; site++)
        write_instruction(body, site);
    buffer_format(body->out, "at%u:;\n}\n", next);
    return next;
}

void routine_write_macros(Buffer *out)
{
    buffer_format(out, "#define LEAVE_IF_DONE(here) if (flow == FLOW_END) goto done; "
                       "if (UNLIKELY(flow == FLOW_FAIL)) { site = here; goto failed; }\n");
}

static bool is_frozen_step(const Model *model, uint32_t index)
{
    uint32_t machine = model->program->routines[index].machine;
    return machine != NO_MACHINE && model->program->machines[machine].step == index &&
           model_steps_frozen(model, machine);
}

/* Opens the frame. It needs `part`, `self` and `envelope`. */
static void write_frame(const Model *model, uint32_t index, Buffer *out)
{
    buffer_format(out, "Frame frame = frame_open(part, &SPEC, %u, self, envelope);\n",
                  model->program->routines[index].machine);
    if (is_frozen_step(model, index))
        buffer_format(out, "frame.frozen = true;\n");
}

/* The code leaves by the label `done`. After a failure it runs on into what follows instead. */
static void write_body(const Program *program, const Routine *routine, uint32_t stencil,
                       Buffer *out)
{
    Body body = {program, out, running_totals(program, routine), stencil, {false}};
    choose_shared(&body, routine);
    buffer_format(out, "Flow flow;\nuint32_t site;\nValue dwell, r0 = {0}");
    for (uint32_t reg = 1; reg < program->temporary_count; reg++)
        buffer_format(out, ", r%u", reg);
    for (uint32_t reg = 0; reg < program->temporary_count; reg++)
        if (register_set_has(body.totals, reg))
            buffer_format(out, ";\ndouble f%u = 0", reg);
    buffer_format(out, ";\n");
    for (uint32_t site = routine->start; site < routine->end; site++)
        if (stencil && opens_loop_over_stencil(program, routine, site))
            site = write_unrolled(&body, site);
        else
            write_instruction(&body, site);
    write_shared(&body);
    buffer_format(out, "failed: partition_locate_failure(part, site, %u, self);\n",
                  routine->machine);
}

void routine_write(const Model *model, uint32_t index, const char *inlining, Buffer *out)
{
    buffer_format(out,
                  "#define PARAM(n) &frame.lane->registers[n]\n"
                  "%s bool routine%u(Partition *part, Handle self, const Entry *envelope)\n{\n",
                  inlining, index);
    write_frame(model, index, out);
    write_body(model->program, &model->program->routines[index], 0, out);
    buffer_format(out, "return false;\ndone: return true;\n}\n#undef PARAM\n");
}

static bool uses_register(const Program *program, const Routine *routine, uint32_t reg)
{
    for (const Instruction *at = program->code + routine->start; at < program->code + routine->end;
         at++)
        if (at->a == reg || at->b == reg || at->c == reg || at->d == reg)
            return true;
    return false;
}

/* The C compiler cannot tell that no step changes a param, so they are copied before the loop. */
static void write_params(const Program *program, const Routine *routine, Buffer *out)
{
    for (uint32_t reg = program->temporary_count; reg < program->register_count; reg++)
        if (!program->is_literal[reg] && uses_register(program, routine, reg))
            buffer_format(out, "Value p%u = part->lane.registers[%u];\n", reg, reg);
}

static void write_listed_kernel(const Model *model, uint32_t machine, Buffer *out)
{
    const Program *program = model->program;
    uint32_t step = program->machines[machine].step;
    buffer_format(out,
                  "#define PARAM(n) &p##n\n__attribute__((noinline)) static Handle kernel%u"
                  "(Partition *part, Handle at, Handle end, int64_t neighbors)\n{\n"
                  "const Entry *envelope = NULL;\n"
                  "const uint32_t *rows = part->runtimes[%u].due.items;\n",
                  machine, machine);
    write_params(program, &program->routines[step], out);
    buffer_format(out,
                  "do {\nprefetch_due(part, &SPEC, %u, rows + at);\nHandle self = rows[at];\n"
                  "if (!kernel_takes_cell(part, &SPEC, %u, self)) return at;\n",
                  machine, machine);
    write_frame(model, step, out);
    buffer_format(out, "frame.is_in_interior = true;\n");
    write_body(program, &program->routines[step], program->machines[machine].stencil, out);
    buffer_format(out, "return at;\ndone:;\n} while (++at < end);\nreturn end;\n}\n#undef PARAM\n");
}

static void write_ordered_kernel(const Model *model, const Specialization *spec, uint32_t machine,
                                 Buffer *out)
{
    const Program *program = model->program;
    uint32_t step = program->machines[machine].step, stencil = program->machines[machine].stencil;
    bool independent = steps_are_independent(model, spec, machine);
    buffer_format(out,
                  "#define PARAM(n) &p##n\n__attribute__((noinline)) static Handle kernel%u"
                  "(Partition *part, Handle self, Handle end, int64_t neighbors)\n{\n"
                  "const Entry *envelope = NULL;\nASSUME(self >= 0);\n",
                  machine);
    write_params(program, &program->routines[step], out);
    /* With its test at the top, gcc would rotate the loop into a form that it cannot vectorise. */
    if (independent)
        buffer_format(out, "#pragma GCC ivdep\n");
    buffer_format(out, "do {\n");
    write_frame(model, step, out);
    if (stencil)
        buffer_format(out, "frame.stencil = &(Neighbors){neighbors, neighbors + %u, self};\n",
                      stencil);
    write_body(program, &program->routines[step], stencil, out);
    buffer_format(out,
                  "return self;\ndone:;\n} while (++self < end);\nreturn end;\n}\n#undef PARAM\n");
}

bool routine_write_kernel(const Model *model, const Specialization *spec, uint32_t machine,
                          Buffer *out)
{
    if (!step_suits_kernel(model, spec, machine))
        return false;
    if (due_is_everyone_in_order(spec, machine))
        write_ordered_kernel(model, spec, machine, out);
    else
        write_listed_kernel(model, machine, out);
    return true;
}
