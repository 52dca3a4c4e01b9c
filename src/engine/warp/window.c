#include "engine/warp/window.h"

#include <math.h>

/* A barrier costs as much as a few events, so a small round may undo that many more. */
enum { UNDONE_FOR_FREE = 4 };
/* With this many events for a lane, a round is long enough to be worth its barriers. */
enum { ENOUGH_EVENTS = 512, ENOUGH_FOR_PASS = 128 };

#define WIDEST 0x1p60
#define UNDONE_TO_SHRINK 0.125
#define UNDONE_TO_GROW 0.03

int64_t window_events(bool is_conservative)
{
    return is_conservative ? 4 * WINDOW_EVENTS : WINDOW_EVENTS;
}

static double next_turns(const Window *window, const RoundSummary *round)
{
    double turns = (double)round->turns, undone = (double)(round->undone - UNDONE_FOR_FREE);
    double fitting =
        turns * (double)window_events(round->is_conservative) / fmax((double)round->most_events, 1);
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
    window->turns = (int64_t)fmin(fmax(next_turns(window, round), 1), WIDEST);
    window->events = (double)round->most_events / (double)round->turns;
}

static double events_in_lookahead(const Window *window)
{
    return (double)window->lookahead * window->events;
}

bool window_suits_lookahead(const Window *window)
{
    return window->turns <= window->lookahead || events_in_lookahead(window) >= ENOUGH_FOR_PASS;
}

int64_t window_turns(const Window *window, bool is_conservative)
{
    int64_t turns = window->turns, lookahead = window->lookahead;
    if (turns <= lookahead || lookahead == 0)
        return turns;
    if (is_conservative)
        return turns - turns % lookahead;
    return events_in_lookahead(window) >= ENOUGH_EVENTS ? lookahead : turns;
}
