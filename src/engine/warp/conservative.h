/* A conservative round, in which the lanes expect no straggler.
 *
 * Each lane goes turn by turn, as one thread does. Of the entries that its wheel has for the turn,
 * each entity's first is a *direct* event: it is executed where it lies, with no WarpEvent. The
 * turn's other events follow, with their records, as in an optimistic round.
 *
 * The lookahead is only a guess, and the run may end within the round. So a direct event still
 * saves its entity, and the lane keeps the wheel's chunks until the round is over: see marks.h. */
#ifndef ORRERY_ENGINE_WARP_CONSERVATIVE_H
#define ORRERY_ENGINE_WARP_CONSERVATIVE_H

#include "engine/warp/lane.h"

/* An agent's mail and step are several events, and under `work: turn` a step has no entry. */
ALWAYS_INLINE bool spec_can_be_conservative(const Specialization *spec)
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

/* An entity's stamp is the number of its latest direct event, plus the lane's own `stamp`. It is
 * never cleared, so it may point at another entity's entry. */
ALWAYS_INLINE uint32_t *conservative_stamp(const WarpLane *lane, const Specialization *spec,
                                           const Entry *entry)
{
    return lane->stretches[tag_machine(spec, entry_tag(entry))].stamps + entry->target;
}

ALWAYS_INLINE bool entry_is_direct(const Entry *entry)
{
    return !(entry_tag(entry) & (TAG_CANCELLED | TAG_RECORDED));
}

/* For the entry of that number, if it is sent to none or its entity may have an earlier one in the
 * turn. Of two such rivals, the first is direct and the other is listed. */
void conservative_order_rivals(WarpLane *lane, Entry *entry, uint32_t number);
/* Gives the direct event just executed a record, for the time of its notes. If they have left no
 * room for the turn, it is the turn's last. */
void conservative_record_direct(WarpLane *lane, const Entry *direct);
/* Receives what the turn's direct events have sent with no delay. */
void conservative_list_own_mail(WarpLane *lane);
/* The direct event that the entity of `entry` has had in the present turn, or NULL. */
const Entry *conservative_find_direct(const WarpLane *lane, const Entry *entry);

#endif
