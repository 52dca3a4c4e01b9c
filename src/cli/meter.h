/* Progress on standard error: a bar on a terminal, and a line every half minute in a file. */
#ifndef ORRERY_CLI_METER_H
#define ORRERY_CLI_METER_H

#include "cluster/attempt.h"

typedef struct Meter {
    const Experiment *experiment;
    bool on_terminal, drawn;
    double due;
} Meter;

Meter meter_make(const Experiment *experiment);

/* Prints only when it is time to. */
void meter_show(Meter *meter, const Progress *progress);

/* Before anything else is printed. */
void meter_erase(Meter *meter);

/* From 0 to 1, over all attempts. */
double progress_fraction(const Progress *progress);

#endif
