#include "engine/warp/window.h"

#include <math.h>

/* A barrier costs as much as a few events, so a small round may undo that many more. */
enum { UNDONE_FOR_FREE = 4 };
/* With so many events for a lane, a round is worth its three barriers, and a pass its one. */
enum { EVENTS_WORTH_A_ROUND = 512, EVENTS_WORTH_A_PASS = 128 };
/* In a conservative round, each turn costs a lane as much as a few events, and keeps a whole chunk
 * of the wheel. */
enum { EVENTS_WORTH_A_TURN = 4, MOST_CONSERVATIVE_TURNS = 512 };

#define WIDEST 0x1p60
#define UNDONE_TO_SHRINK 0.125
#define UNDONE_TO_GROW 0.03

static double next_turns(const Window *window, const RoundSummary *round)
{
    /* A conservative round may have been wider than the window. */
    double turns = fmin((double)round->turns, (double)window->turns);
    double undone = (double)(round->undone - UNDONE_FOR_FREE);
    double fitting = WINDOW_EVENTS / window->density;
    if (round->was_cut)
        return turns / 2;
    if (undone > UNDONE_TO_SHRINK * (double)round->committed)
        return fmin(floor(0.75 * turns), fitting);
    /* A round that a sample or a pause ended early says nothing against the present width. */
    double wanted = undone > UNDONE_TO_GROW * (double)round->committed ? turns : 2 * turns;
    return fmin(fmax(wanted, (double)window->turns), fitting);
}

void window_adapt(Window *window, const RoundSummary *round)
{
    window->lookahead = round->lookahead;
    if (round->turns <= 0)
        return;
    window->density = fmax((double)round->most_events, 1) / (double)round->turns;
    int64_t turns = (int64_t)fmin(fmax(next_turns(window, round), 1), WIDEST);
    window->is_growing = turns >= 2 * window->turns;
    window->turns = turns;
}

static double events_in_lookahead(const Window *window)
{
    return (double)window->lookahead * window->density;
}

bool window_suits_lookahead(const Window *window)
{
    return window->turns <= window->lookahead || events_in_lookahead(window) >= EVENTS_WORTH_A_PASS;
}

bool window_is_dense(const Window *window)
{
    return window->density >= EVENTS_WORTH_A_TURN;
}

/* No message can be a straggler in a window that is no wider than the lookahead. */
int64_t window_optimistic_turns(const Window *window)
{
    bool is_enough = events_in_lookahead(window) >= EVENTS_WORTH_A_ROUND;
    return is_enough && window->lookahead < window->turns ? window->lookahead : window->turns;
}

/* It is a whole number of passes, since a short one costs as much as the rest. */
int64_t window_conservative_turns(const Window *window)
{
    double widened = (double)window->turns * CONSERVATIVE_EVENTS / WINDOW_EVENTS;
    double fitting = fmin(CONSERVATIVE_EVENTS / window->density, MOST_CONSERVATIVE_TURNS);
    int64_t turns = (int64_t)fmax(fmin(widened, fitting), 1);
    return turns > window->lookahead ? turns - turns % window->lookahead : turns;
}
