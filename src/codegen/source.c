/* The source is the engine's inline headers, the model's Specialization as a constant, and a
 * function for each routine with a call for each instruction. The C compiler does the specialising.
 */
#include "codegen/source.h"

#include <string.h>

#include "codegen/long_routine.h"
#include "codegen/loops.h"
#include "codegen/routine.h"
#include "codegen/specialization.h"
#include "codegen/warp.h"

extern const char ENGINE_HEADERS[];

/* With more machines or routes than this, the code for each stays out of the turn's own function,
 * which would take too long to compile. */
enum { MOST_INLINED = 12 };
enum { LONGEST_COMPILED_FINALS = 60, LONGEST_COPIED_CODE = 400 };

static const char *inlining_for(uint32_t count)
{
    return count <= MOST_INLINED ? "ALWAYS_INLINE" : "__attribute__((noinline)) static";
}

static void write_routine(const Model *model, const Specialization *spec, uint32_t index,
                          const char *inlining, Buffer *out)
{
    if (routine_is_long(model->program, &model->program->routines[index]))
        long_routine_write(model, spec, index, out);
    else
        routine_write(model, index, inlining, out);
}

/* A short model's steps and handlers are compiled a second time, into the loop of lone turns. */
static const char *inlining_in_turns(const Model *model, const Specialization *spec)
{
    bool copies = spec->has_lone_turns && model->program->code_length <= LONGEST_COPIED_CODE;
    return copies ? "ALWAYS_INLINE" : "static inline";
}

static void write_called(const Model *model, const Specialization *spec, uint32_t routine,
                         Buffer *out, Buffer *cases)
{
    if (routine == 0)
        return;
    write_routine(model, spec, routine, "static inline", out);
    buffer_format(cases, "case %u: return routine%u(part, self, NULL);\n", routine, routine);
}

static void append_cases(Buffer *out, Buffer *cases)
{
    out->failed |= cases->failed;
    buffer_put(out, cases->bytes, cases->size);
    buffer_free(cases);
}

/* The results are worked out once a run, so they are worth compiling only if that is quick and they
 * go through a population. */
static uint32_t finals_to_compile(const Program *program, uint32_t partition)
{
    uint32_t finals = program->partitions[partition].finals;
    const Routine *routine = &program->routines[finals];
    if (routine->end - routine->start > LONGEST_COMPILED_FINALS)
        return 0;
    for (uint32_t site = routine->start; site < routine->end; site++)
        if (opens_long_pass(&program->code[site]))
            return finals;
    return 0;
}

/* Defines `run`, and `run_known` for a caller that names its routine by a constant. The switch
 * that they share is inlined only in a model of few machines. A routine that runs once a run, and
 * has no case, is left to the interpreter, which shortens the compile. */
static void write_run(const Model *model, const Specialization *spec, Buffer *out)
{
    const Program *program = model->program;
    Buffer cases = {0};
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        write_called(model, spec, program->machines[i].init, out, &cases);
        write_called(model, spec, program->machines[i].on_create, out, &cases);
        write_called(model, spec, program->machines[i].arm, out, &cases);
    }
    for (uint32_t i = 0; i < program->pass_count; i++)
        write_called(model, spec, program->first_pass + i, out, &cases);
    for (uint32_t i = program->resources.first; i < program->resources.end; i++)
        write_called(model, spec, i, out, &cases);
    for (uint32_t i = 0; i < model->partition_count; i++) {
        write_called(model, spec, program->partitions[i].series, out, &cases);
        write_called(model, spec, program->partitions[i].averages, out, &cases);
        write_called(model, spec, program->partitions[i].invariants, out, &cases);
        write_called(model, spec, program->partitions[i].stop_when, out, &cases);
        if (model->partition_count <= MOST_INLINED)
            write_called(model, spec, finals_to_compile(program, i), out, &cases);
    }
    buffer_format(out,
                  "extern const Backend INTERPRETER;\n"
                  "%s bool run_case(Partition *part, uint32_t routine, Handle "
                  "self)\n{\nswitch (routine) {\n",
                  inlining_for(model->schema.machine_count));
    append_cases(out, &cases);
    buffer_format(out, "}\nreturn INTERPRETER.run(part, routine, self);\n}\n"
                       "ALWAYS_INLINE bool run_known(Partition *part, uint32_t routine, Handle "
                       "self)\n{\nreturn run_case(part, routine, self);\n}\n"
                       "__attribute__((noinline)) static bool run(Partition *part, uint32_t "
                       "routine, Handle self)\n{\nreturn "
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

/* A model of many machines has few entities of each, as a rule. */
static void write_create(const Model *model, Buffer *out)
{
    uint32_t count = model->schema.machine_count;
    buffer_format(out, "static bool create(Partition *part, uint32_t machine, size_t first, size_t "
                       "end, bool admits)\n{\nswitch (machine) {\n");
    for (uint32_t i = 0; count <= MOST_INLINED && i < count; i++)
        buffer_format(
            out,
            "case %u: return population_create_range(part, &SPEC, run, %u, first, end, admits);\n",
            i, i);
    buffer_format(out, "}\nreturn INTERPRETER.create(part, machine, first, end, admits);\n}\n");
}

/* Defines `stepN`, which steps all that are due of the machine N. */
static void write_step(const Model *model, const Specialization *spec, uint32_t machine,
                       Buffer *out)
{
    uint32_t step = model->program->machines[machine].step;
    if (step)
        write_routine(model, spec, step, inlining_in_turns(model, spec), out);
    bool has_kernel = step && routine_write_kernel(model, spec, machine, out);
    buffer_format(out, "%s bool step%u(Partition *part)\n{\nreturn turn_step_due(part, &SPEC, %u, ",
                  inlining_for(model->schema.machine_count), machine, machine);
    if (has_kernel)
        buffer_format(out, "routine%u, kernel%u);\n}\n", step, machine);
    else if (step)
        buffer_format(out, "routine%u, NULL);\n}\n", step);
    else
        buffer_format(out, "NULL, NULL);\n}\n");
}

/* Among many machines, a partition goes through its own alone. */
static void write_steps(const Model *model, const Specialization *spec, Buffer *out)
{
    uint32_t count = model->schema.machine_count;
    for (uint32_t i = 0; i < count; i++)
        write_step(model, spec, i, out);
    buffer_format(
        out, "ALWAYS_INLINE bool step_machines(Partition *part, const Specialization *spec)\n{\n");
    if (count <= MOST_INLINED) {
        for (uint32_t i = 0; i < count; i++)
            buffer_format(out, "if (!step%u(part)) return false;\n", i);
    } else {
        buffer_format(out, "static bool (*const STEPS[])(Partition *) = {");
        for (uint32_t i = 0; i < count; i++)
            buffer_format(out, "step%u, ", i);
        buffer_format(out, "};\nfor (size_t i = 0; i < part->machines.count; i++)\n"
                           "if (!STEPS[part->machines.items[i]](part)) return false;\n");
    }
    buffer_format(out, "return true;\n}\n");
}

static void write_deliveries(const Model *model, const Specialization *spec, Buffer *out)
{
    uint32_t count = model->schema.route_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t deliver = model->program->routes[i].deliver;
        write_routine(model, spec, deliver, inlining_in_turns(model, spec), out);
        buffer_format(out,
                      "%s bool deliver%u(Partition *part, const Entry *envelope)\n{\n"
                      "return turn_deliver(part, &SPEC, %u, envelope, routine%u);\n}\n",
                      inlining_for(count), i, i, deliver);
    }
    buffer_format(
        out, "ALWAYS_INLINE bool deliver(Partition *part, const Specialization *spec, const Entry "
             "*envelope)\n{\nswitch (envelope_route(envelope)) {\n");
    for (uint32_t i = 0; i < count; i++)
        buffer_format(out, "case %u: return deliver%u(part, envelope);\n", i, i);
    buffer_format(out, "}\n__builtin_unreachable();\n}\n");
}

static void write_step_one(const Model *model, Buffer *out)
{
    buffer_format(out, "ALWAYS_INLINE bool step_one(Partition *part, const Specialization *spec, "
                       "uint32_t machine, uint32_t row)\n{\nswitch (machine) {\n");
    for (uint32_t i = 0; i < model->schema.machine_count; i++)
        if (model->program->machines[i].step)
            buffer_format(out,
                          "case %u: return routine%u(part, "
                          "world_handle(&part->world, &spec->layout, %u, row), NULL);\n",
                          i, model->program->machines[i].step, i);
    buffer_format(out, "}\n__builtin_unreachable();\n}\n");
}

/* Lone turns get the registers and the instruction cache to themselves. */
static void write_turn_loop(const Model *model, const Specialization *spec, Buffer *out)
{
    const char *apart = spec->has_lone_turns ? "__attribute__((noinline)) " : "";
    write_step_one(model, out);
    buffer_format(out,
                  "__attribute__((noinline)) static bool drain(Partition *part, int64_t depth)\n"
                  "{\nreturn turn_drain(part, &SPEC, depth);\n}\n"
                  "%sstatic bool open_turn(Partition *part, int64_t until, bool *opened)\n"
                  "{\nreturn turn_open(part, &SPEC, until, opened);\n}\n"
                  "%sstatic bool execute_turn(Partition *part)\n"
                  "{\nreturn turn_execute(part, &SPEC);\n}\n"
                  "static bool run_turns(Partition *part, int64_t until, int64_t effort)\n"
                  "{\nreturn turn_loop(part, &SPEC, until, effort);\n}\n",
                  apart, apart);
}

void source_write(const Model *model, LogLevel log, bool metrics, Buffer *source)
{
    Specialization spec = specialization_for(model, log, metrics);
    buffer_put(source, ENGINE_HEADERS, strlen(ENGINE_HEADERS));
    routine_write_macros(source);
    specialization_write(&spec, source);
    write_run(model, &spec, source);
    write_spawn(model, source);
    write_create(model, source);
    write_steps(model, &spec, source);
    write_deliveries(model, &spec, source);
    warp_pass_write(model, model->schema.machine_count + model->schema.route_count <= MOST_INLINED,
                    source);
    write_turn_loop(model, &spec, source);
    buffer_format(source, "const Backend " NATIVE_SYMBOL
                          " = {run, run_turns, drain, spawn, create, run_warp_pass, "
                          "run_conservative_pass};\n");
}
