/* The source is the engine's inline headers, the model's Specialization as a constant, and a
 * function for each routine with a call for each instruction. The C compiler does the specialising.
 */
#include "codegen/source.h"

#include <inttypes.h>
#include <string.h>

#include "codegen/specialization.h"

extern const char ENGINE_HEADERS[];

/* Temporaries become locals and literals are written out. Params stay in the partition's registers,
 * so one library serves a whole sweep. */
static void write_operand(const Program *program, uint32_t reg, Buffer *out)
{
    if (reg < program->temporary_count)
        buffer_format(out, ", &r%u", reg);
    else if (program->is_literal[reg])
        buffer_format(out, ", &(Value){(int64_t)0x%" PRIx64 "u}",
                      (uint64_t)program->registers[reg].i);
    else
        buffer_format(out, ", &frame.lane->registers[%u]", reg);
}

static void write_instruction(const Program *program, uint32_t site, Buffer *out)
{
    const Instruction *at = &program->code[site];
    buffer_format(out, "at%u: flow = op_%s(&frame", site, OPCODES[at->op].name);
    write_operand(program, at->a, out);
    write_operand(program, at->b, out);
    write_operand(program, at->c, out);
    write_operand(program, at->d, out);
    buffer_format(out, ", %u, %u);\n", at->k, site);
    if (OPCODES[at->op].traits & OP_JUMPS && at->target <= site)
        buffer_format(
            out, "if (flow == FLOW_JUMP && !lane_may_continue(frame.lane)) flow = FLOW_FAIL;\n");
    if (OPCODES[at->op].traits & OP_JUMPS)
        buffer_format(out, "if (flow == FLOW_JUMP) goto at%u;\n", at->target);
    if ((OPCODES[at->op].traits & OP_PURE) != OP_PURE)
        buffer_format(out, "LEAVE_IF_DONE(%u)\n", site);
}

static void write_routine(const Program *program, uint32_t index, Buffer *out)
{
    const Routine *routine = &program->routines[index];
    buffer_format(
        out,
        "static inline bool routine%u(Partition *part, Handle self, const Entry *envelope)\n{\n"
        "Frame frame = frame_open(part, &SPEC, %u, self, envelope);\n"
        "Flow flow;\nuint32_t site;\nValue r0 = {0}",
        index, routine->machine);
    for (uint32_t reg = 1; reg < program->temporary_count; reg++)
        buffer_format(out, ", r%u", reg);
    buffer_format(out, ";\n");
    for (uint32_t site = routine->start; site < routine->end; site++)
        write_instruction(program, site, out);
    buffer_format(out,
                  "failed: partition_locate_failure(part, site, %u, self);\nreturn false;\n}\n",
                  routine->machine);
}

static void write_called(const Program *program, uint32_t routine, Buffer *out, Buffer *cases)
{
    if (routine == 0)
        return;
    write_routine(program, routine, out);
    buffer_format(cases, "case %u: return routine%u(part, self, NULL);\n", routine, routine);
}

static void append_cases(Buffer *out, Buffer *cases)
{
    out->failed |= cases->failed;
    buffer_put(out, cases->bytes, cases->size);
    buffer_free(cases);
}

/* What runs once a run is left to the interpreter, which shortens the compile. */
static void write_run(const Model *model, Buffer *out)
{
    const Program *program = model->program;
    Buffer cases = {0};
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        write_called(program, program->machines[i].init, out, &cases);
        write_called(program, program->machines[i].on_create, out, &cases);
        write_called(program, program->machines[i].arm, out, &cases);
    }
    for (uint32_t i = program->resources.first; i < program->resources.end; i++)
        write_called(program, i, out, &cases);
    for (uint32_t i = 0; i < model->partition_count; i++) {
        write_called(program, program->partitions[i].series, out, &cases);
        write_called(program, program->partitions[i].averages, out, &cases);
        write_called(program, program->partitions[i].invariants, out, &cases);
        write_called(program, program->partitions[i].stop_when, out, &cases);
    }
    buffer_format(
        out,
        "extern const Backend INTERPRETER;\n"
        "static bool run(Partition *part, uint32_t routine, Handle self)\n{\nswitch (routine) {\n");
    append_cases(out, &cases);
    buffer_format(out, "}\nreturn INTERPRETER.run(part, routine, self);\n}\n");
}

static void write_steps(const Model *model, Buffer *out)
{
    Buffer calls = {0};
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        uint32_t step = model->program->machines[i].step;
        if (model->program->machines[i].is_agent)
            buffer_format(&calls, "agents_step_due(part, %u) &&\n", i);
        if (step == 0)
            continue;
        write_routine(model->program, step, out);
        buffer_format(&calls, "turn_step_due(part, &SPEC, %u, routine%u) &&\n", i, step);
    }
    buffer_format(out, "ALWAYS_INLINE bool step_machines(Partition *part, const Specialization "
                       "*spec)\n{\nreturn\n");
    append_cases(out, &calls);
    buffer_format(out, "true;\n}\n");
}

static void write_deliveries(const Model *model, Buffer *out)
{
    Buffer cases = {0};
    for (uint32_t i = 0; i < model->schema.route_count; i++) {
        uint32_t deliver = model->program->routes[i].deliver;
        write_routine(model->program, deliver, out);
        buffer_format(&cases,
                      "case %u: return turn_deliver(part, &SPEC, %u, envelope, routine%u);\n", i, i,
                      deliver);
    }
    buffer_format(
        out, "ALWAYS_INLINE bool deliver(Partition *part, const Specialization *spec, const Entry "
             "*envelope)\n{\nswitch (envelope_route(envelope)) {\n");
    append_cases(out, &cases);
    buffer_format(out, "}\n__builtin_unreachable();\n}\n");
}

void source_write(const Model *model, LogLevel log, bool metrics, Buffer *source)
{
    Specialization spec = specialization_for(model, log, metrics);
    buffer_put(source, ENGINE_HEADERS, strlen(ENGINE_HEADERS));
    buffer_format(source, "#define LEAVE_IF_DONE(here) if (flow == FLOW_END) return true; "
                          "if (UNLIKELY(flow == FLOW_FAIL)) { site = here; goto failed; }\n");
    specialization_write(&spec, source);
    write_run(model, source);
    write_steps(model, source);
    write_deliveries(model, source);
    buffer_format(source,
                  "static bool run_turns(Partition *part, int64_t until, int64_t effort)\n"
                  "{\nreturn turn_loop(part, &SPEC, until, effort);\n}\n"
                  "static bool drain(Partition *part)\n{\n"
                  "bool is_called = SPEC.regime.delivery == DELIVERY_STEP || SPEC.has_resources;\n"
                  "return !is_called || turn_drain(part, &SPEC);\n}\n"
                  "const Backend " NATIVE_SYMBOL " = {run, run_turns, drain};\n");
}
