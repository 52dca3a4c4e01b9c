/* How the engine names an entity of a known machine: its row, and above that its id less its row.
 *
 * A row is used again after a drop but an id never is, so a handle to a dropped entity can be told
 * from its successor's. Where nothing is ever dropped, handle, row and id are one number. */
#ifndef ORRERY_WORLD_HANDLE_H
#define ORRERY_WORLD_HANDLE_H

#include <stdint.h>

#include "base/array.h"

typedef int64_t Handle;

enum { HANDLE_NONE = -1, HANDLE_ROW_BITS = 28, MAX_ROWS = (1 << HANDLE_ROW_BITS) - 1 };

#define MAX_IDS (INT64_C(1) << (63 - HANDLE_ROW_BITS))
#define NO_ROW UINT32_MAX

typedef ARRAY(uint32_t) RowList;

ALWAYS_INLINE Handle handle_make(uint32_t row, int64_t id)
{
    return (id - row) << HANDLE_ROW_BITS | row;
}

ALWAYS_INLINE uint32_t handle_row(Handle handle)
{
    return (uint32_t)handle & MAX_ROWS;
}

ALWAYS_INLINE int64_t handle_id(Handle handle)
{
    return handle_row(handle) + (handle >> HANDLE_ROW_BITS);
}

ALWAYS_INLINE int64_t handle_id_or_none(Handle handle)
{
    return handle < 0 ? HANDLE_NONE : handle_id(handle);
}

#endif
