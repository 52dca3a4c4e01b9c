#include "codegen/long_routine.h"

#include "base/array.h"
#include "base/compare.h"
#include "codegen/loops.h"
#include "codegen/piece_plan.h"

enum { LONGEST_INLINED = 1000, MOST_INLINED_BULK = 400, LONGEST_FULLY_OPTIMISED = 2500 };

typedef struct LongRoutine {
    const Program *program;
    const Specialization *spec;
    uint32_t index, start, end, machine;
    PiecePlan plan;
    Buffer *out;
} LongRoutine;

/* These are small and cannot fail, or else have a different constant at nearly every use. */
static bool is_inlined(Opcode op)
{
    return (OPCODES[op].traits & OP_PURE) == OP_PURE || op == OP_MOVE || op == OP_IF_TRUE ||
           op == OP_IF_FALSE || op == OP_IF_EQUAL || op == OP_IF_UNEQUAL || op == OP_IF_LESS ||
           op == OP_IF_AT_MOST;
}

static bool is_called(Opcode op)
{
    return !is_inlined(op) && op != OP_JUMP && op != OP_END && op != OP_LOG_EVENT &&
           !is_state_test(op);
}

/* Roughly how much code an operation brings when it is inlined, beyond what arithmetic does. */
static uint32_t bulk_of(Opcode op)
{
    if (op == OP_SEND_NOW || op == OP_SEND_LATER || op == OP_SEND_JOINING || op == OP_APPLY_WAKE)
        return 6;
    bool only_computes = OPCODES[op].traits & OP_HAS_RESULT && !(OPCODES[op].traits & OP_DRAWS);
    return !only_computes && !is_inlined(op) && op != OP_JUMP && op != OP_END;
}

bool routine_is_long(const Program *program, const Routine *routine)
{
    uint32_t bulk = 0;
    for (uint32_t site = routine->start; site < routine->end; site++)
        bulk += bulk_of(program->code[site].op);
    return routine->end - routine->start > LONGEST_INLINED || bulk > MOST_INLINED_BULK;
}

static void write_callees(const LongRoutine *routine)
{
    ARRAY(uint32_t) keys = {0};
    for (uint32_t site = routine->start; site < routine->end; site++) {
        const Instruction *at = &routine->program->code[site];
        if (is_called(at->op))
            routine->out->failed |= !array_push(&keys, (uint32_t)at->op << 16 | at->k);
    }
    if (keys.count > 1)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_uint32);
    for (size_t i = 0; i < keys.count; i++) {
        const char *name = OPCODES[keys.items[i] >> 16].name;
        uint32_t k = keys.items[i] & UINT16_MAX;
        if (i == 0 || keys.items[i] != keys.items[i - 1])
            buffer_format(routine->out, "DEFINE_CALL(call%u_%s_%u, %s, %u, %u)\n", routine->index,
                          name, k, name, routine->machine, k);
    }
    array_free(&keys);
    buffer_format(routine->out, "DEFINE_LOG_EVENT(log_event%u, %u)\n", routine->index,
                  routine->machine);
}

static void write_operands(const LongRoutine *routine, const Instruction *at)
{
    const uint32_t operands[] = {at->a, at->b, at->c, at->d};
    for (size_t i = 0; i < LENGTH_OF(operands); i++)
        buffer_format(routine->out, operands[i] ? ", %s + %u" : ", %s",
                      operands[i] < routine->program->temporary_count ? "r" : "constants",
                      operands[i]);
}

static void write_jump(const LongRoutine *routine, uint32_t site)
{
    uint32_t target = routine->program->code[site].target;
    buffer_format(routine->out, "{ ");
    if (loop_may_run_long(routine->program, site))
        buffer_format(routine->out,
                      "if (!lane_may_continue(frame.lane) && !partition_locate_failure(frame.part, "
                      "%u, %u, frame.self)) return PIECE_FAILED; ",
                      site, routine->machine);
    buffer_format(routine->out,
                  share_piece(&routine->plan, site, target) ? "goto at%u; }\n" : "return %u; }\n",
                  target);
}

static void write_inlined(const LongRoutine *routine, uint32_t site)
{
    const Instruction *at = &routine->program->code[site];
    bool jumps = OPCODES[at->op].traits & OP_JUMPS;
    buffer_format(routine->out, "%sop_%s(&frame", jumps ? "if (" : "", OPCODES[at->op].name);
    write_operands(routine, at);
    buffer_format(routine->out, ", %u, %u)%s", at->k, site, jumps ? " == FLOW_JUMP) " : ";\n");
    if (jumps)
        write_jump(routine, site);
}

static void write_call(const LongRoutine *routine, uint32_t site)
{
    const Instruction *at = &routine->program->code[site];
    buffer_format(routine->out, "if (call%u_%s_%u(shared", routine->index, OPCODES[at->op].name,
                  at->k);
    write_operands(routine, at);
    buffer_format(routine->out, ", %u)) ", site);
    if (OPCODES[at->op].traits & OP_JUMPS) {
        buffer_format(routine->out, "{ if (shared->flow != FLOW_JUMP) goto left; ");
        write_jump(routine, site);
        buffer_format(routine->out, "}\n");
    } else {
        buffer_format(routine->out, "goto left;\n");
    }
}

/* One look-up takes the place of a whole search by state. */
static void write_search(const LongRoutine *routine, uint32_t site)
{
    const Machine *machine = routine->plan.machine;
    buffer_format(routine->out, "{ static const uint32_t SITES[] = {");
    for (uint32_t i = 0; i < machine->state_count; i++)
        buffer_format(routine->out, "%u, ",
                      end_of_search(routine->program, site, machine->first_state + i));
    buffer_format(routine->out, "};\nreturn SITES[%s(&frame) - %u]; }\n",
                  routine->program->code[site].op == OP_IF_STATE_FROM ? "frozen_state"
                                                                      : "next_state",
                  machine->first_state);
}

static void write_instruction(const LongRoutine *routine, uint32_t site)
{
    const Instruction *at = &routine->program->code[site];
    if (site_plan(&routine->plan, site)->is_target)
        buffer_format(routine->out, "at%u:; ", site);
    if (is_called(at->op))
        write_call(routine, site);
    else if (is_inlined(at->op))
        write_inlined(routine, site);
    else if (is_state_test(at->op))
        write_search(routine, site);
    else if (at->op == OP_JUMP)
        write_jump(routine, site);
    else if (at->op == OP_END)
        buffer_format(routine->out, "return PIECE_ENDED;\n");
    else if (routine->spec->layout.log == LOG_FULL)
        buffer_format(routine->out, "log_event%u(shared, %u);\n", routine->index, at->k);
}

static void write_piece(const LongRoutine *routine, uint32_t first)
{
    uint32_t end = routine->end - first > PIECE_LENGTH ? first + PIECE_LENGTH : routine->end;
    buffer_format(routine->out,
                  "%sstatic int64_t piece%u(SharedFrame *shared, Value *r, int64_t site)\n{\n"
                  "Frame frame = piece_frame(shared, &SPEC, %u);\n"
                  "Value *constants = frame.lane->registers;\nswitch (site) {\n",
                  routine->end - routine->start > LONGEST_FULLY_OPTIMISED ? "COMPILED_QUICKLY "
                                                                          : "",
                  first, routine->machine);
    for (uint32_t site = first + 1; site < end; site++)
        if (site_plan(&routine->plan, site)->is_entry)
            buffer_format(routine->out, "case %u: goto at%u;\n", site, site);
    buffer_format(routine->out, "}\n");
    for (uint32_t site = first; site < end; site++)
        if (site_plan(&routine->plan, site)->is_reached)
            write_instruction(routine, site);
    buffer_format(
        routine->out,
        "return %u;\nleft: return shared->flow == FLOW_END ? PIECE_ENDED : PIECE_FAILED;\n}\n",
        end);
}

static void write_entry_routine(const LongRoutine *routine)
{
    buffer_format(routine->out,
                  "static bool routine%u(Partition *part, Handle self, const Entry *envelope)\n{\n"
                  "static Piece *const PIECES[] = {",
                  routine->index);
    for (uint32_t first = routine->start; first < routine->end; first += PIECE_LENGTH)
        buffer_format(routine->out, "piece%u, ", first);
    buffer_format(
        routine->out,
        "};\nSharedFrame shared = {frame_open(part, &SPEC, %u, self, envelope)};\n"
        "Value temporaries[%u];\nreturn run_pieces(&shared, temporaries, PIECES, %u, %d);\n}\n",
        routine->machine, routine->program->temporary_count, routine->start, PIECE_LENGTH);
}

void long_routine_write(const Model *model, const Specialization *spec, uint32_t index, Buffer *out)
{
    const Routine *whole = &model->program->routines[index];
    LongRoutine routine = {.program = model->program,
                           .spec = spec,
                           .index = index,
                           .start = whole->start,
                           .end = whole->end,
                           .machine = whole->machine,
                           .out = out};
    if (piece_plan_make(&routine.plan, model, whole)) {
        write_callees(&routine);
        for (uint32_t first = routine.start; first < routine.end; first += PIECE_LENGTH)
            write_piece(&routine, first);
        write_entry_routine(&routine);
    } else {
        out->failed = true;
    }
    piece_plan_free(&routine.plan);
}
