/* `print` and `assert`. Their items are added to a line in the lane, with spaces between. */
#ifndef ORRERY_ENGINE_OPS_TEXT_H
#define ORRERY_ENGINE_OPS_TEXT_H

#include "engine/ops/frame.h"

COLD void line_add_text(Lane *lane, const char *text);
COLD void line_add_value(Lane *lane, const Model *model, Type type, Value value);
COLD void line_add_buffer(Lane *lane, const Model *model, Type type, const ValueArray *members);
/* Prints a whole line, or under Time Warp keeps it until its event is committed. */
COLD void line_show(Partition *part, const char *text);
/* Both leave the line empty, and return false if the run has failed. */
COLD bool line_print(Partition *part, Lane *lane, uint32_t machine, Handle self);
COLD bool line_fail(Lane *lane);

OPERATION(UNLESS_PRINTING)
{
    return jump_if(LIKELY(!f->part->print));
}

OPERATION(ADD_TEXT)
{
    line_add_text(f->lane, f->part->program->texts[b->i]);
    return FLOW_NEXT;
}

OPERATION(ADD_VALUE)
{
    line_add_value(f->lane, f->part->model, (Type){(TypeKind)b->i, {(uint32_t)c->i}}, *a);
    return FLOW_NEXT;
}

OPERATION(ADD_BUFFER)
{
    line_add_buffer(f->lane, f->part->model, (Type){(TypeKind)b->i, {(uint32_t)c->i}},
                    &f->lane->buffers[k]);
    return FLOW_NEXT;
}

OPERATION(PRINT)
{
    return unless_failed(line_print(f->part, f->lane, f->machine, f->self));
}

OPERATION(FAIL_ASSERTION)
{
    return unless_failed(line_fail(f->lane));
}

#endif
