/* How far the lanes may run beyond GVT. A wide window spreads the cost of a round over many events,
 * and a narrow one leaves less to undo. */
#ifndef ORRERY_ENGINE_WARP_WINDOW_H
#define ORRERY_ENGINE_WARP_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

/* The events that a lane should have in a round. They then fit in a core's own cache. */
enum { WINDOW_EVENTS = 2048 };

typedef struct Window {
    int64_t turns;     /* at least 1 */
    int64_t lookahead; /* as of the last round; 0 before the first */
    double events;     /* that the busiest lane has in a turn */
} Window;

typedef struct RoundSummary {
    int64_t turns; /* from the window's start to the horizon */
    bool was_cut;  /* for want of room */
    bool is_conservative;
    int64_t most_events; /* of any one lane */
    int64_t committed, undone;
    int64_t lookahead; /* the shortest delay so far between two lanes */
} RoundSummary;

int64_t window_events(bool is_conservative);
int64_t window_turns(const Window *window, bool is_conservative);
bool window_suits_lookahead(const Window *window);
void window_adapt(Window *window, const RoundSummary *round);

#endif
