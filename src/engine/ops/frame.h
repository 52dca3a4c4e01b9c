/* What an operation is: an inline function, which the interpreter calls with its registers and a
 * native model with its local variables. So each has one meaning, whichever runs it.
 *
 * Register a takes the result, and may be the same as b, c or d. */
#ifndef ORRERY_ENGINE_OPS_FRAME_H
#define ORRERY_ENGINE_OPS_FRAME_H

#include <inttypes.h>

#include "engine/partition.h"

typedef enum Flow { FLOW_NEXT, FLOW_JUMP, FLOW_END, FLOW_FAIL } Flow;

/* One execution of one routine. */
typedef struct Frame {
    Partition *part;
    Lane *lane;
    const Specialization *spec;
    uint32_t machine;
    Handle self;
    bool frozen;
    const Neighbors *stencil; /* those of `self`, if a kernel has found them already */
    bool is_in_interior;      /* a kernel has found that `self` is */
    const Entry *envelope;    /* the message being handled */
    Entry *sent;              /* the last one sent, whose payload may not be in yet */
    Handle sent_to;           /* of the last envelope that the next could join */
    int64_t sent_for;
    int64_t iterations;
    uint64_t ranged; /* under Time Warp: the total length of the ranges looped over */
} Frame;

#define MAYBE_UNUSED __attribute__((unused))
#define OPERATION(name)                                                                            \
    ALWAYS_INLINE Flow op_##name(Frame *f MAYBE_UNUSED, Value *a MAYBE_UNUSED,                     \
                                 Value *b MAYBE_UNUSED, Value *c MAYBE_UNUSED,                     \
                                 Value *d MAYBE_UNUSED, uint32_t k MAYBE_UNUSED,                   \
                                 uint32_t site MAYBE_UNUSED)

#define FAIL(f, ...) (lane_fail((f)->lane, __VA_ARGS__), FLOW_FAIL)

ALWAYS_INLINE Frame frame_open(Partition *part, const Specialization *spec, uint32_t machine,
                               Handle self, const Entry *envelope)
{
    /* From an initialiser, gcc would clear a copy in memory too, at every call of the interpreter.
     */
    Frame frame;
    frame.part = part;
    frame.lane = &part->lane;
    frame.spec = spec;
    frame.machine = machine;
    frame.self = self;
    frame.frozen = part->frozen;
    frame.stencil = NULL;
    frame.is_in_interior = false;
    frame.envelope = envelope;
    frame.sent = NULL;
    frame.sent_to = frame.sent_for = frame.iterations = 0;
    frame.ranged = 0;
    return frame;
}

ALWAYS_INLINE Flow result_int(Value *a, int64_t number)
{
    a->i = number;
    return FLOW_NEXT;
}

ALWAYS_INLINE Flow result_float(Value *a, double number)
{
    a->f = number;
    return FLOW_NEXT;
}

ALWAYS_INLINE Flow jump_if(bool condition)
{
    return condition ? FLOW_JUMP : FLOW_NEXT;
}

ALWAYS_INLINE Flow unless_failed(bool succeeded)
{
    return LIKELY(succeeded) ? FLOW_NEXT : FLOW_FAIL;
}

ALWAYS_INLINE Flow unless_out_of_memory(Frame *f, bool had_memory)
{
    if (LIKELY(had_memory))
        return FLOW_NEXT;
    lane_out_of_memory(f->lane);
    return FLOW_FAIL;
}

/* Hundreds of steps pass between two checks for an interrupt, so an operation whose time grows with
 * a population makes a check of its own. */
ALWAYS_INLINE bool may_take_long(Frame *f)
{
    return lane_may_continue(f->lane);
}

ALWAYS_INLINE Flow fail_overflow(Frame *f)
{
    return FAIL(f, "integer overflow");
}

ALWAYS_INLINE Flow fail_none(Frame *f)
{
    return FAIL(f, "a read through none; test for `!= none` first");
}

ALWAYS_INLINE Flow fail_empty(Frame *f)
{
    return FAIL(f, "a value is asked of an empty collection; test its count first");
}

ALWAYS_INLINE Flow fail_outside(Frame *f, int64_t index, uint64_t length)
{
    return FAIL(f, "the index %" PRId64 " is outside a list of %" PRIu64, index, length);
}

ALWAYS_INLINE World *frame_world(const Frame *f)
{
    return &f->part->world;
}

ALWAYS_INLINE const Layout *frame_layout(const Frame *f)
{
    return &f->spec->layout;
}

ALWAYS_INLINE Handle frame_handle(const Frame *f, uint32_t machine, uint32_t row)
{
    return world_handle(frame_world(f), frame_layout(f), machine, row);
}

ALWAYS_INLINE int64_t frame_row(const Frame *f, uint32_t machine, Handle who)
{
    return world_row(frame_layout(f), machine, who);
}

ALWAYS_INLINE int64_t own_row(const Frame *f)
{
    return frame_row(f, f->machine, f->self);
}

/* The row in which `who` has the field. */
ALWAYS_INLINE int64_t field_row(const Frame *f, uint32_t field, Handle who)
{
    return frame_row(f, frame_layout(f)->schema.fields[field].machine, who);
}

ALWAYS_INLINE bool frame_is_in_interior(const Frame *f, uint32_t machine, Handle who)
{
    const MachineProgram *grid = &f->spec->machines[machine];
    const GridInterior *interior = &f->part->runtimes[machine].adjacency.interior;
    if (f->is_in_interior && machine == f->machine && who == f->self)
        return true;
    return grid->stencil && !f->stencil &&
           LIKELY(interior_has(interior, (uint64_t)who, grid->has_depth));
}

ALWAYS_INLINE Neighbors frame_listed_neighbors(const Frame *f, uint32_t machine, Handle who)
{
    if (f->stencil && machine == f->machine && who == f->self)
        return *f->stencil;
    return adjacency_of(&f->part->runtimes[machine].adjacency, (uint32_t)who);
}

/* The CPU guesses that a cell is in its grid's interior, and so goes on to its neighbours without
 * waiting for any look-up. */
ALWAYS_INLINE Neighbors frame_neighbors(const Frame *f, uint32_t machine, Handle who)
{
    if (frame_is_in_interior(f, machine, who))
        return (Neighbors){0, f->spec->machines[machine].stencil, who};
    return frame_listed_neighbors(f, machine, who);
}

ALWAYS_INLINE Handle frame_neighbor(const Frame *f, uint32_t machine, Handle origin, int64_t at)
{
    Handle neighbor = origin + (int32_t)f->part->runtimes[machine].adjacency.ids[at];
    ASSUME(neighbor >= 0);
    return neighbor;
}

/* The neighbour numbered `at` of a cell that is in the interior. */
ALWAYS_INLINE Handle frame_interior_neighbor(const Frame *f, uint32_t machine, Handle cell,
                                             int64_t at)
{
    Handle neighbor = cell + interior_offset(&f->part->runtimes[machine].adjacency,
                                             f->spec->machines[machine].stencil, at);
    ASSUME(neighbor >= 0);
    return neighbor;
}

/* The result of first, last or pick on an empty list: none for entities, and otherwise a failure.
 */
ALWAYS_INLINE Flow result_of_empty(Frame *f, Value *a, uint32_t list)
{
    return frame_layout(f)->schema.fields[list].type.kind == TYPE_ENTITY
               ? result_int(a, HANDLE_NONE)
               : fail_empty(f);
}

#endif
