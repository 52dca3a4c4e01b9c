/* What the lanes of a partition share under Time Warp. Only lane 0 writes it, and it writes
 * what the others read only while they wait at a barrier. */
#ifndef ORRERY_ENGINE_WARP_STATE_H
#define ORRERY_ENGINE_WARP_STATE_H

#include "base/compare.h"
#include "engine/warp/balance.h"
#include "engine/warp/lane.h"
#include "engine/warp/window.h"

/* How far lane 0 has come with a round's notes. It writes this while the others are at work. */
typedef struct Cursors {
    int64_t queued; /* follows the partition's count, which changes only when a round closes */
    double seconds; /* spent on the backlog, since the lanes were last weighed */
    NoteCursor lanes[];
} Cursors;

typedef struct Warp {
    Partition *part;
    const WarpPlan *plan;
    ARRAY(WarpLane *) lanes; /* as many as the largest team so far */
    uint32_t lane_count;     /* of those that hold the agenda; 0 if the partition has it */
    EntityClock *clocks;
    uint32_t *stamps;
    uint32_t *borders; /* by machine: see Stretch */
    Cursors *cursors;

    Round round;
    Window window;
    Balance balance;
    BorderMove border_move; /* between the last round and this one */
    int64_t first_turn;     /* of the window: the first in which something may be due */
    int64_t next_turn;      /* the same, for the next window */
    int64_t until, effort;
    int64_t iterations; /* that one event may spend on loops before it counts as failed */

    double useful_seconds;     /* that the lanes have spent on events that stood, in this call */
    double seconds_maybe_lost; /* of late, against the best that one thread might do */
    double entry_seconds;      /* that it took to deal the agenda */
    double seconds_since_entry;

    int64_t committed; /* the round's last turn: its horizon, unless the run ended before that */
    bool stops, failed;
    /* After a round that was given up, the serial engine runs until it is past both of these. */
    int64_t serial_turn, serial_work;
    /* After one that was rolled back to its horizon, rounds are optimistic until past these. */
    int64_t optimistic_turn, optimistic_work;
    int64_t conservative_rounds, border_moves; /* so far, for tests */
} Warp;

static inline void warp_wait_for_all(const Warp *warp)
{
    Team *team = warp->part->parallel.team;
    team->barrier(team);
}

/* Gives the lanes equal stretches. False when memory runs out. */
bool warp_share_entities(Warp *warp);
void warp_free_stretches(Warp *warp);
/* Turns the balance's borders into rows. All lanes then follow them together, once they have
 * collected their mail for the next round. */
void warp_place_borders(Warp *warp);
void warp_follow_borders(const Warp *warp, WarpLane *lane);

/* A LaneFunction: runs rounds until `until` or `effort` is reached, or the serial engine is needed.
 * The first round must have been planned. */
void warp_run_rounds(void *warp, uint32_t lane);
/* Plans the round that follows the partition's present turn. */
void warp_plan_round(Warp *warp);
/* After a round that was committed up to `horizon`: plans the next, or makes it void. */
void warp_go_on(Warp *warp, int64_t horizon);

/* All lanes call these together. The first executes a round that has been opened, and gives the sum
 * of the last pass's reports. The second then undoes all beyond `horizon`, and is false if a lane
 * is known to be broken. */
PassReport warp_settle(Warp *warp, WarpLane *lane);
bool warp_settle_at(Warp *warp, WarpLane *lane, int64_t horizon);

/* Puts the notes of a lane's settled events in order, and leaves its sums in its view. */
void warp_prepare_commit(const Warp *warp, WarpLane *lane, bool sums_turns);
/* Commits the lanes' notes in order and takes the measures, up to the horizon or the run's end. */
void warp_commit_turns(Warp *warp, int64_t horizon);
/* It may leave a backlog instead. These commit that: until all other lanes wait at the barrier, or
 * to its end. */
void warp_commit_while_early(Warp *warp);
void warp_commit_backlog(Warp *warp);
/* Once the lanes have nothing beyond Warp.committed: adds their sums to the partition's. */
void warp_close_round(Warp *warp);

#endif
