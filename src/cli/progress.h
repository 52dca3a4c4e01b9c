/* Progress on standard error: a bar on a terminal, and a line every half minute in a file. */
#ifndef ORRERY_CLI_PROGRESS_H
#define ORRERY_CLI_PROGRESS_H

#include "cluster/attempt.h"

typedef struct ProgressDisplay {
    const Experiment *experiment;
    bool on_terminal, drawn;
    double due;
} ProgressDisplay;

ProgressDisplay progress_display_make(const Experiment *experiment);

/* Prints the progress if an update is due, and otherwise does nothing. */
void progress_display_show(ProgressDisplay *display, const Progress *progress);

/* Erases the bar. Call this before printing anything else. */
void progress_display_erase(ProgressDisplay *display);

/* Returns the fraction of the job that is done, over all attempts. */
double progress_fraction(const Progress *progress);

#endif
