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

/* Prints only when it is time to. */
void progress_display_show(ProgressDisplay *display, const Progress *progress);

/* Before anything else is printed. */
void progress_display_erase(ProgressDisplay *display);

/* From 0 to 1, over all attempts. */
double progress_fraction(const Progress *progress);

#endif
