/* A conservative round, in which the lanes expect no straggler: see rounds.c.
 *
 * Each lane goes turn by turn, as one thread does. An entry that is the only one for its entity in
 * its turn is a *solo*. Nothing can have to come before it, so it is executed where it lies in the
 * wheel's chunk, with no WarpEvent. The turn's other events follow, as in an optimistic round.
 *
 * The lookahead is only a guess, and the run may end within the round. So a solo still saves its
 * entity, and the lane keeps the chunks. That is enough to roll a whole lane back to the close of
 * any turn, but slowly. */
#ifndef ORRERY_ENGINE_WARP_CONSERVATIVE_H
#define ORRERY_ENGINE_WARP_CONSERVATIVE_H

#include "engine/warp/lane.h"

/* An agent's mail and step are several events, and under `work: turn` a step has no entry. */
ALWAYS_INLINE bool spec_has_solos(const Specialization *spec)
{
    return !spec->has_agents && spec->regime.work != WORK_TURN;
}

/* The entries of the lane's chunks are numbered as if each chunk were full. */
ALWAYS_INLINE Entry *conservative_entry(const WarpLane *lane, const Specialization *spec,
                                        size_t number)
{
    return entry_after(lane->chunks.items[number / WHEEL_CHUNK_ENTRIES].first,
                       number % WHEEL_CHUNK_ENTRIES, warp_width(spec));
}

ALWAYS_INLINE bool entry_is_solo(const Entry *entry)
{
    return !(entry_tag(entry) & (TAG_CANCELLED | TAG_RECORDED));
}

/* Makes a pending event of an entry that cannot be a solo. */
void conservative_make_pending(WarpLane *lane, Entry *entry);
/* For two entries of the present turn that may be for one entity. */
void conservative_order_rivals(WarpLane *lane, Entry *earlier, Entry *later);
/* Gives the solo just executed a record, for its notes or its failure. */
void conservative_record_solo(WarpLane *lane, const Entry *solo, EventStatus status);
/* The solo that the entity of `entry` has had in the present turn, or NULL. */
const Entry *conservative_find_solo(const WarpLane *lane, const Entry *entry);

/* Marks the close of `turn`. */
void conservative_mark(WarpLane *lane, int64_t turn, size_t undo_of_solos);
/* Undoes all that lies beyond the horizon, which must be the same in every lane. */
void conservative_roll_back(WarpLane *lane);

#endif
