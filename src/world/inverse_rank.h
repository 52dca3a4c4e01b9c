/* The members of an inverse by position.
 *
 * An inverse is a linked list, so a walk to a position costs its length. The first time that a long
 * one is asked for a position it gets an index, which then follows its changes in logarithmic time.
 * An index is derived: it is never saved, and it may be thrown away at any time. */
#ifndef ORRERY_WORLD_INVERSE_RANK_H
#define ORRERY_WORLD_INVERSE_RANK_H

#include "world/world.h"

/* The row at `position`, which is below the length of the inverse. NO_ROW when memory runs out. */
uint32_t world_referrer_at(World *world, uint32_t field, uint32_t owner, uint32_t position);

/* Gives every long inverse of the field its index, so that lanes can then ask side by side. False
 * when memory runs out. */
bool inverse_ranks_complete(World *world, uint32_t field);

/* Call these as `row` joins the end of the owner's inverse or leaves it, if the column has ranks
 * and the length is then at least INVERSE_LONG. */
void inverse_ranks_add(World *world, uint32_t field, uint32_t owner, uint32_t row);
void inverse_ranks_remove(World *world, uint32_t field, uint32_t owner, uint32_t row);

/* Accepts NULL. */
void inverse_ranks_free(struct InverseRanks *ranks);

#endif
