#include "engine/warp/window.h"

#include <math.h>

/* A barrier costs as much as a few events, so a small round may undo that many more. */
enum { UNDONE_FOR_FREE = 4 };
/* With this many events for a lane, a round is long enough to be worth its barriers. */
enum { ENOUGH_EVENTS = 512 };

#define WIDEST 0x1p60
#define UNDONE_TO_SHRINK 0.125
#define UNDONE_TO_GROW 0.03

static double next_turns(const Window *window, const RoundSummary *round)
{
    double turns = (double)round->turns, undone = (double)(round->undone - UNDONE_FOR_FREE);
    double fitting = turns * WINDOW_EVENTS / fmax((double)round->most_events, 1);
    if (round->was_cut)
        return turns / 2;
    if (undone > UNDONE_TO_SHRINK * (double)round->committed)
        return fmin(floor(0.75 * turns), fitting);
    /* A round that a sample or a pause ended early says nothing against the present width. */
    double wanted = undone > UNDONE_TO_GROW * (double)round->committed ? turns : 2 * turns;
    return fmin(fmax(wanted, (double)window->turns), fitting);
}

/* No message can be a straggler in a window that is no wider than the lookahead. That is the
 * conservative case. The lookahead is only learnt, but saved state makes a wrong guess safe. */
void window_adapt(Window *window, const RoundSummary *round)
{
    double turns = next_turns(window, round), lookahead = (double)round->lookahead;
    if (lookahead * (double)round->most_events >= ENOUGH_EVENTS * (double)round->turns)
        turns = fmin(turns, lookahead);
    window->turns = (int64_t)fmin(fmax(turns, 1), WIDEST);
}
