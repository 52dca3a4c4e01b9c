#include "model/time_scale.h"

#include <math.h>

#include "model/schema.h"

double time_turns_per_unit(double resolution)
{
    double turns = 1 / resolution, whole = round(turns);
    return fabs(turns - whole) <= 1e-12 * turns ? whole : turns;
}

double time_of_turns(const TimeScale *scale, int64_t turns)
{
    if (!scale->unit)
        return (double)turns;
    return scale->resolution >= 1 ? (double)turns * scale->resolution
                                  : (double)turns / scale->turns_per_unit;
}

bool time_to_turn(double resolution, double time, int64_t *turn)
{
    double nearest = round(time * time_turns_per_unit(resolution));
    if (!(nearest >= 0 && nearest < (double)TURN_MAX))
        return false;
    *turn = (int64_t)nearest;
    return true;
}
