/* The source is the engine's inline headers, the model's Specialization as a constant, and a
 * function for each routine with a call for each instruction. The C compiler does the specialising.
 */
#include "codegen/source.h"

#include <string.h>

#include "codegen/routine.h"
#include "codegen/specialization.h"

extern const char ENGINE_HEADERS[];

static void write_called(const Model *model, uint32_t routine, Buffer *out, Buffer *cases)
{
    if (routine == 0)
        return;
    routine_write(model, routine, out);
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
        write_called(model, program->machines[i].init, out, &cases);
        write_called(model, program->machines[i].on_create, out, &cases);
        write_called(model, program->machines[i].arm, out, &cases);
    }
    for (uint32_t i = program->resources.first; i < program->resources.end; i++)
        write_called(model, i, out, &cases);
    for (uint32_t i = 0; i < model->partition_count; i++) {
        write_called(model, program->partitions[i].series, out, &cases);
        write_called(model, program->partitions[i].averages, out, &cases);
        write_called(model, program->partitions[i].invariants, out, &cases);
        write_called(model, program->partitions[i].stop_when, out, &cases);
    }
    buffer_format(out, "extern const Backend INTERPRETER;\n"
                       "ALWAYS_INLINE bool run_known(Partition *part, uint32_t routine, Handle "
                       "self)\n{\nswitch (routine) {\n");
    append_cases(out, &cases);
    buffer_format(out, "}\nreturn INTERPRETER.run(part, routine, self);\n}\n"
                       "static bool run(Partition *part, uint32_t routine, Handle self)\n{\nreturn "
                       "run_known(part, routine, self);\n}\n");
}

static void write_spawn(const Model *model, Buffer *out)
{
    buffer_format(out, "static bool spawn(Partition *part, uint32_t site, uint32_t machine, bool "
                       "instant, Handle *child)\n{\nswitch (machine) {\n");
    for (uint32_t i = 0; i < model->schema.machine_count; i++)
        if (model->program->machines[i].is_spawned)
            buffer_format(
                out,
                "case %u: return spawn_entity(part, &SPEC, run_known, site, %u, instant, child);\n",
                i, i);
    buffer_format(out, "}\nreturn INTERPRETER.spawn(part, site, machine, instant, child);\n}\n");
}

static void write_steps(const Model *model, const Specialization *spec, Buffer *out)
{
    Buffer calls = {0};
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        uint32_t step = model->program->machines[i].step;
        if (model->program->machines[i].is_agent)
            buffer_format(&calls, "agents_step_due(part, %u) &&\n", i);
        if (step == 0)
            continue;
        routine_write(model, step, out);
        buffer_format(&calls, "turn_step_due(part, &SPEC, %u, routine%u, ", i, step);
        if (routine_write_sweep(model, spec, i, out))
            buffer_format(&calls, "sweep%u) &&\n", i);
        else
            buffer_format(&calls, "NULL) &&\n");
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
        routine_write(model, deliver, out);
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
    routine_write_macros(source);
    specialization_write(&spec, source);
    write_run(model, source);
    write_spawn(model, source);
    write_steps(model, &spec, source);
    write_deliveries(model, source);
    buffer_format(source,
                  "static bool run_turns(Partition *part, int64_t until, int64_t effort)\n"
                  "{\nreturn turn_loop(part, &SPEC, until, effort);\n}\n"
                  "static bool drain(Partition *part)\n{\n"
                  "bool is_called = SPEC.regime.delivery == DELIVERY_STEP || SPEC.has_resources;\n"
                  "return !is_called || turn_drain(part, &SPEC);\n}\n"
                  "const Backend " NATIVE_SYMBOL " = {run, run_turns, drain, spawn};\n");
}
