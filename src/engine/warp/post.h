/* What operations call in a view that speculates, in place of changing anything shared. */
#ifndef ORRERY_ENGINE_WARP_POST_H
#define ORRERY_ENGINE_WARP_POST_H

#include "engine/warp/lane.h"

/* As warp_post, for an entry that cannot go straight to the lane's own agenda. `due` may be the
 * present turn. */
Entry *warp_post_mail(WarpLane *lane, uint32_t tag, Handle target, int64_t due);

/* Adds a word to the undo log: see SentKind. A conservative round sends no anti-messages. */
ALWAYS_INLINE bool warp_remember_sent(WarpLane *lane, int64_t sent)
{
    return round_is_conservative(&lane->round) || array_push(&lane->undo, (Value){sent});
}

/* As agenda_push, for the entity `target`. */
ALWAYS_INLINE Entry *warp_post(Partition *view, const Specialization *spec, uint32_t tag,
                               Handle target, int64_t due)
{
    WarpLane *lane = view->warp_lane;
    if (UNLIKELY(!stretch_has(&lane->stretches[tag_machine(spec, tag)], target) ||
                 (uint64_t)(due - lane->agenda_from) >= lane->agenda_turns))
        return warp_post_mail(lane, tag, target, due);
    Entry *entry = wheel_push(&view->agenda.wheel, due, warp_width(spec));
    if (UNLIKELY(!entry || !warp_remember_sent(lane, (intptr_t)entry)))
        return NULL;
    entry->head = entry_head(tag, due);
    entry_sequence(spec, entry)->i = lane->sequence++;
    return entry;
}

/* A lane checks its room after each so many notes. */
enum { NOTES_BETWEEN_BOUNDS = 1024 };

/* Adds a note for the event being executed. */
ALWAYS_INLINE void warp_note(WarpLane *lane, NoteKind kind, uint32_t subject, Value a, Value b)
{
    if (!array_push(&lane->notes, (Note){lane->executing, kind, subject, a, b}))
        warp_break(lane);
    else if (UNLIKELY(lane->notes.count % NOTES_BETWEEN_BOUNDS == 0))
        warp_bound_memory(lane, lane->part->world.turn);
}

/* For a line that the event prints. */
void warp_note_line(WarpLane *lane, const char *text);

#endif
