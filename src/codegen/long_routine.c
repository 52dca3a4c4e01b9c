#include "codegen/long_routine.h"

#include "base/array.h"
#include "codegen/loops.h"

enum { PIECE_LENGTH = 200, LONGEST_FULLY_OPTIMISED = 2500 };

typedef struct LongRoutine {
    const Program *program;
    const Specialization *spec;
    uint32_t index, start, end, machine;
    bool *is_entry; /* by site from `start`: control may come to it from another piece */
    Buffer *out;
} LongRoutine;

/* These are small and cannot fail, or else have a different constant at nearly every use. */
static bool is_inlined(Opcode op)
{
    return (OPCODES[op].traits & OP_PURE) == OP_PURE || op == OP_MOVE || op == OP_IF_TRUE ||
           op == OP_IF_FALSE || op == OP_IF_EQUAL || op == OP_IF_UNEQUAL || op == OP_IF_LESS ||
           op == OP_IF_AT_MOST || op == OP_IF_STATE_FROM || op == OP_IF_NEXT_STATE_FROM;
}

static bool is_called(Opcode op)
{
    return !is_inlined(op) && op != OP_JUMP && op != OP_END && op != OP_LOG_EVENT;
}

static int compare_keys(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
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
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    for (size_t i = 0; i < keys.count; i++) {
        const char *name = OPCODES[keys.items[i] >> 16].name;
        uint32_t k = keys.items[i] & UINT16_MAX;
        if (i == 0 || keys.items[i] != keys.items[i - 1])
            buffer_format(routine->out, "DEFINE_CALL(call%u_%s_%u, %s, %u, %u)\n", routine->index,
                          name, k, name, routine->machine, k);
    }
    array_free(&keys);
}

static bool share_piece(const LongRoutine *routine, uint32_t site, uint32_t other)
{
    return (site - routine->start) / PIECE_LENGTH == (other - routine->start) / PIECE_LENGTH;
}

static void write_operands(const LongRoutine *routine, const Instruction *at)
{
    const uint32_t operands[] = {at->a, at->b, at->c, at->d};
    for (size_t i = 0; i < LENGTH_OF(operands); i++)
        buffer_format(routine->out, ", %s + %u",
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
                  share_piece(routine, site, target) ? "goto at%u; }\n" : "return %u; }\n", target);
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
    buffer_format(routine->out, "flow = call%u_%s_%u(shared", routine->index, OPCODES[at->op].name,
                  at->k);
    write_operands(routine, at);
    buffer_format(routine->out, ", %u);\n", site);
    if (OPCODES[at->op].traits & OP_JUMPS) {
        buffer_format(routine->out, "if (flow == FLOW_JUMP) ");
        write_jump(routine, site);
    }
    buffer_format(routine->out, "if (flow != FLOW_NEXT) goto left;\n");
}

static void write_instruction(const LongRoutine *routine, uint32_t site)
{
    Opcode op = routine->program->code[site].op;
    buffer_format(routine->out, "at%u:; ", site);
    if (is_called(op))
        write_call(routine, site);
    else if (op == OP_JUMP)
        write_jump(routine, site);
    else if (op == OP_END)
        buffer_format(routine->out, "return PIECE_ENDED;\n");
    else if (op != OP_LOG_EVENT || routine->spec->layout.log == LOG_FULL)
        write_inlined(routine, site);
}

static void write_piece(const LongRoutine *routine, uint32_t first)
{
    uint32_t end = routine->end - first > PIECE_LENGTH ? first + PIECE_LENGTH : routine->end;
    buffer_format(
        routine->out,
        "%sstatic int64_t piece%u(Frame *shared, Value *r, int64_t site)\n{\n"
        "Frame frame = frame_open(shared->part, &SPEC, %u, shared->self, shared->envelope);\n"
        "Value *constants = frame.lane->registers;\nFlow flow;\nswitch (site) {\n",
        routine->end - routine->start > LONGEST_FULLY_OPTIMISED ? "COMPILED_QUICKLY " : "", first,
        routine->machine);
    for (uint32_t site = first + 1; site < end; site++)
        if (routine->is_entry[site - routine->start])
            buffer_format(routine->out, "case %u: goto at%u;\n", site, site);
    buffer_format(routine->out, "}\n");
    for (uint32_t site = first; site < end; site++)
        write_instruction(routine, site);
    buffer_format(routine->out,
                  "return %u;\nleft: return flow == FLOW_END ? PIECE_ENDED : PIECE_FAILED;\n}\n",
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
        "};\nFrame frame = frame_open(part, &SPEC, %u, self, envelope);\n"
        "Value temporaries[%u];\nreturn run_pieces(&frame, temporaries, PIECES, %u, %d);\n}\n",
        routine->machine, routine->program->temporary_count, routine->start, PIECE_LENGTH);
}

void long_routine_write(const Program *program, const Specialization *spec, uint32_t index,
                        Buffer *out)
{
    const Routine *whole = &program->routines[index];
    LongRoutine routine = {program,
                           spec,
                           index,
                           whole->start,
                           whole->end,
                           whole->machine,
                           calloc(whole->end - whole->start, sizeof(bool)),
                           out};
    if (!routine.is_entry) {
        out->failed = true;
        return;
    }
    for (uint32_t site = routine.start; site < routine.end; site++) {
        const Instruction *at = &program->code[site];
        if (OPCODES[at->op].traits & OP_JUMPS && !share_piece(&routine, site, at->target))
            routine.is_entry[at->target - routine.start] = true;
    }
    write_callees(&routine);
    for (uint32_t first = routine.start; first < routine.end; first += PIECE_LENGTH)
        write_piece(&routine, first);
    write_entry_routine(&routine);
    free(routine.is_entry);
}
