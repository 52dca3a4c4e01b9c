/* How turns stand to real time, in a scenario that has `time`. */
#ifndef ORRERY_MODEL_TIME_SCALE_H
#define ORRERY_MODEL_TIME_SCALE_H

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one is that of a scenario that counts in turns. */
typedef struct TimeScale {
    const char *unit;      /* NULL if the scenario has no `time` */
    double resolution;     /* the units in a turn */
    double turns_per_unit; /* time_turns_per_unit of that */
    double unit_seconds;   /* 0 if the unit is only a label */
    const char *start;     /* the date of turn 0 as it was written, or NULL */
    double start_seconds;  /* the same, since 1970 in UTC */
} TimeScale;

/* The reciprocal of the resolution, made whole if it nearly is: 1 / 1e-9 is not 1e9 in floats. */
double time_turns_per_unit(double resolution);

/* A number of turns in units, as a scenario's own code would have it. */
double time_of_turns(const TimeScale *scale, int64_t turns);

/* The turn nearest to `time`, which is in units. False if there is no such turn. */
bool time_to_turn(double resolution, double time, int64_t *turn);

#endif
