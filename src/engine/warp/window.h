/* How far the lanes may run beyond GVT. A wide window spreads the cost of a round over many events,
 * and a narrow one leaves less to undo. */
#ifndef ORRERY_ENGINE_WARP_WINDOW_H
#define ORRERY_ENGINE_WARP_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

/* The events that a lane should have in a round. They then fit in a core's own cache. A
 * conservative round keeps less of each. */
enum { WINDOW_EVENTS = 2048, CONSERVATIVE_EVENTS = 4 * WINDOW_EVENTS };

typedef struct Window {
    int64_t turns;     /* at least 1: what an optimistic round can bear */
    int64_t lookahead; /* as of the last round; 0 before the first */
    double density;    /* the events that the busiest lane had in a turn of that round */
    bool is_growing;   /* That round doubled it. */
} Window;

typedef struct RoundSummary {
    int64_t turns;       /* from the window's start to the horizon */
    bool was_cut;        /* for want of room, or before a straggler */
    int64_t most_events; /* of any one lane */
    int64_t committed, undone;
    int64_t lookahead; /* the shortest delay so far between two lanes */
} RoundSummary;

void window_adapt(Window *window, const RoundSummary *round);

/* Whether the lanes can afford to meet once in each lookahead. */
bool window_suits_lookahead(const Window *window);
/* Whether they can afford to go turn by turn. */
bool window_is_dense(const Window *window);

/* The turns that a round of each kind should have. The second needs a lookahead. */
int64_t window_optimistic_turns(const Window *window);
int64_t window_conservative_turns(const Window *window);

#endif
