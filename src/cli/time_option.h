/* Options that give a moment of a stored run in the unit of its scenario's `time`. */
#ifndef ORRERY_CLI_TIME_OPTION_H
#define ORRERY_CLI_TIME_OPTION_H

#include "store/read/canonical.h"

typedef struct TimeOption {
    double time;
    bool given;
} TimeOption;

/* Sets `turn` to the nearest one, if the option was given. `name` is the option's, and `instead`
 * that of its counterpart in turns. */
orr_status time_option_resolve(const TimeOption *option, Canonical *canonical, const char *name,
                               const char *instead, int64_t *turn, Error *error);

#endif
