/* An entity's writes to itself: the value a, to the field or list k. */
#ifndef ORRERY_ENGINE_OPS_WRITE_H
#define ORRERY_ENGINE_OPS_WRITE_H

#include "engine/ops/frame.h"
#include "engine/resource/resource.h"
#include "engine/wake.h"

ALWAYS_INLINE Value own_value(const Frame *f, uint32_t field)
{
    return frame_world(f)->columns[field].values[own_row(f)];
}

ALWAYS_INLINE Flow write_int(Frame *f, uint32_t field, int64_t number)
{
    world_set_number(frame_world(f), frame_layout(f), field, f->self, (Value){number});
    return FLOW_NEXT;
}

/* Only the log can tell one NaN from another. */
ALWAYS_INLINE Flow write_float(Frame *f, uint32_t field, double number)
{
    Value value = frame_layout(f)->log == LOG_NONE ? (Value){.f = number} : value_of_float(number);
    return write_int(f, field, value.i);
}

OPERATION(SET_INT)
{
    return write_int(f, k, a->i);
}

OPERATION(SET_FLOAT)
{
    return write_float(f, k, a->f);
}

OPERATION(SET_BOOL)
{
    world_set_bool(frame_world(f), frame_layout(f), k, f->self, a->i);
    return FLOW_NEXT;
}

OPERATION(SET_REFERENCE)
{
    world_set_reference(frame_world(f), frame_layout(f), k, f->self, a->i);
    return FLOW_NEXT;
}

OPERATION(SET_STATE)
{
    return unless_out_of_memory(
        f, world_set_state(frame_world(f), frame_layout(f), f->machine, f->self, (uint32_t)a->i));
}

OPERATION(INCREASE_INT)
{
    int64_t sum;
    return UNLIKELY(__builtin_add_overflow(own_value(f, k).i, a->i, &sum)) ? fail_overflow(f)
                                                                           : write_int(f, k, sum);
}

OPERATION(DECREASE_INT)
{
    int64_t rest;
    return UNLIKELY(__builtin_sub_overflow(own_value(f, k).i, a->i, &rest)) ? fail_overflow(f)
                                                                            : write_int(f, k, rest);
}

OPERATION(INCREASE_FLOAT)
{
    return write_float(f, k, own_value(f, k).f + a->f);
}

OPERATION(DECREASE_FLOAT)
{
    return write_float(f, k, own_value(f, k).f - a->f);
}

OPERATION(PUSH)
{
    if (UNLIKELY(frame_world(f)->elements >= f->part->limits.elements))
        return unless_failed(lane_exceed_limit(f->lane, "elements", f->part->limits.elements));
    return unless_out_of_memory(f,
                                world_list_push(frame_world(f), frame_layout(f), k, f->self, *a));
}

ALWAYS_INLINE Flow pop(Frame *f, uint32_t list, RowKind end)
{
    if (UNLIKELY(world_list(frame_world(f), list, f->self)->count == 0))
        return FAIL(f, "a pop of an empty list; test its count first");
    world_list_pop(frame_world(f), frame_layout(f), list, f->self, end);
    return FLOW_NEXT;
}

OPERATION(POP_FIRST)
{
    return pop(f, k, ROW_LIST_POP_FIRST);
}

OPERATION(POP_LAST)
{
    return pop(f, k, ROW_LIST_POP_LAST);
}

ALWAYS_INLINE bool are_equal(const Frame *f, Type type, Value left, Value right)
{
    if (type.kind == TYPE_ENTITY)
        return world_live_or_none(frame_world(f), frame_layout(f), type.machine, left.i) ==
               world_live_or_none(frame_world(f), frame_layout(f), type.machine, right.i);
    return type.kind == TYPE_FLOAT ? left.f == right.f : left.i == right.i;
}

OPERATION(REMOVE)
{
    const List *list = world_list(frame_world(f), k, f->self);
    for (uint32_t i = 0; i < list->count; i++) {
        if (are_equal(f, frame_layout(f)->schema.fields[k].type, *list_at(list, i), *a)) {
            world_list_remove(frame_world(f), k, f->self, i);
            break;
        }
    }
    return FLOW_NEXT;
}

OPERATION(CLEAR)
{
    world_list_clear(frame_world(f), k, f->self);
    return FLOW_NEXT;
}

/* A deferred write keeps one value, so an element's position is a write of its own. */
OPERATION(SELECT_ELEMENT)
{
    f->lane->selected_element = a->i;
    return FLOW_NEXT;
}

OPERATION(INSERT)
{
    int64_t position = f->lane->selected_element, limit = f->part->limits.elements;
    uint32_t length = world_list(frame_world(f), k, f->self)->count;
    if (UNLIKELY((uint64_t)position > length))
        return fail_outside(f, position, length);
    if (UNLIKELY(frame_world(f)->elements >= limit))
        return unless_failed(lane_exceed_limit(f->lane, "elements", limit));
    return unless_out_of_memory(
        f, world_list_insert(frame_world(f), k, f->self, (uint32_t)position, *a));
}

/* Adds `sign` times the value to the selected element, or with a sign of 0 replaces it. */
ALWAYS_INLINE Flow change_element(Frame *f, uint32_t field, int sign, Value value)
{
    const List *list = world_list(frame_world(f), field, f->self);
    int64_t position = f->lane->selected_element;
    if (UNLIKELY((uint64_t)position >= list->count))
        return fail_outside(f, position, list->count);
    Value before = *list_at(list, (uint32_t)position);
    if (sign != 0 && frame_layout(f)->schema.fields[field].type.kind == TYPE_FLOAT)
        value.f = sign > 0 ? before.f + value.f : before.f - value.f;
    else if (sign > 0 ? __builtin_add_overflow(before.i, value.i, &value.i)
                      : sign < 0 && __builtin_sub_overflow(before.i, value.i, &value.i))
        return fail_overflow(f);
    world_list_set(frame_world(f), frame_layout(f), field, f->self, (uint32_t)position, value);
    return FLOW_NEXT;
}

OPERATION(SET_ELEMENT)
{
    return change_element(f, k, 0, *a);
}

OPERATION(INCREASE_ELEMENT)
{
    return change_element(f, k, 1, *a);
}

OPERATION(DECREASE_ELEMENT)
{
    return change_element(f, k, -1, *a);
}

OPERATION(DROP)
{
    if (f->spec->has_resources)
        resources_drop_entity(f->part, f->machine, f->self);
    if (f->spec->regime.work != WORK_TURN)
        wake_cancel(f->part, frame_world(f)->tables[f->machine].wake[own_row(f)]);
    return unless_out_of_memory(f,
                                world_drop(frame_world(f), frame_layout(f), f->machine, f->self));
}

#endif
