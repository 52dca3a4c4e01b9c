/* An inverse is a circular, doubly linked list of the rows that point at one entity, its owner.
 *
 * Entities that move visit the owners at random, so an owner has only one word, its head: the first
 * row, and above that the length. A length that does not fit there is in an array of its own, which
 * short inverses never touch. Whether an inverse is empty cannot be predicted, so no change
 * branches on that. */
#ifndef ORRERY_WORLD_INVERSE_H
#define ORRERY_WORLD_INVERSE_H

#include "world/inverse_rank.h"

enum { INVERSE_LONG = (1 << (32 - HANDLE_ROW_BITS)) - 1 };

/* A head's length stops at INVERSE_LONG. */
ALWAYS_INLINE uint32_t inverse_head(uint32_t first, uint32_t length)
{
    return length << HANDLE_ROW_BITS | first;
}

ALWAYS_INLINE uint32_t inverse_length(const Column *column, uint32_t owner)
{
    uint32_t length = column->heads[owner] >> HANDLE_ROW_BITS;
    return LIKELY(length < INVERSE_LONG) ? length : column->long_lengths[owner];
}

/* This means nothing if the inverse is empty. */
ALWAYS_INLINE uint32_t inverse_first(const Column *column, uint32_t owner)
{
    return column->heads[owner] & MAX_ROWS;
}

/* A walk along an inverse, as one number so that a register can hold it: the next row, and above
 * that how many are left. The inverse must not change during the walk. */
typedef uint64_t InverseWalk;

ALWAYS_INLINE InverseWalk inverse_walk(const Column *column, uint32_t owner)
{
    return (uint64_t)inverse_length(column, owner) << 32 | inverse_first(column, owner);
}

ALWAYS_INLINE bool inverse_walk_has_next(InverseWalk walk)
{
    return walk >> 32 != 0;
}

/* Most inverses are short, so it is worth saving the cache miss of reading the last row's link. */
ALWAYS_INLINE uint32_t inverse_walk_next(const Column *column, InverseWalk *walk)
{
    uint32_t row = (uint32_t)*walk;
    uint64_t left = (*walk >> 32) - 1;
    *walk = left > 0 ? left << 32 | column->links[row].next : 0;
    return row;
}

ALWAYS_INLINE void inverse_append(World *world, uint32_t field, uint32_t owner, uint32_t row)
{
    const Column *column = &world->columns[field];
    InverseLinks *links = column->links;
    uint32_t head = column->heads[owner];
    uint32_t first = head >= inverse_head(0, 1) ? head & MAX_ROWS : row;
    links[row].previous = row;
    uint32_t last = links[first].previous;
    links[row] = (InverseLinks){first, last};
    links[last].next = links[first].previous = row;
    if (LIKELY(head < inverse_head(0, INVERSE_LONG - 1))) {
        column->heads[owner] = (head & ~(uint32_t)MAX_ROWS) + inverse_head(first, 1);
        return;
    }
    column->long_lengths[owner] = inverse_length(column, owner) + 1;
    column->heads[owner] = inverse_head(first, INVERSE_LONG);
    if (column->ranks)
        inverse_ranks_add(world, field, owner, row);
}

ALWAYS_INLINE void inverse_remove(World *world, uint32_t field, uint32_t owner, uint32_t row)
{
    const Column *column = &world->columns[field];
    InverseLinks own = column->links[row];
    column->links[own.previous].next = own.next;
    column->links[own.next].previous = own.previous;
    uint32_t head = column->heads[owner];
    head += (head & MAX_ROWS) == row ? own.next - row : 0;
    if (LIKELY(head < inverse_head(0, INVERSE_LONG)) ||
        --column->long_lengths[owner] < INVERSE_LONG) {
        column->heads[owner] = head - inverse_head(0, 1);
        return;
    }
    column->heads[owner] = head;
    if (column->ranks)
        inverse_ranks_remove(world, field, owner, row);
}

#endif
