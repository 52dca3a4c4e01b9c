#include "job/stopping.h"

#include <assert.h>
#include <math.h>

double stopping_goal(const StoppingRule *until, const Moments *values)
{
    return until->is_relative ? until->half_width * fabs(moments_mean(values)) : until->half_width;
}

/* Returns a lower bound of the half width, which avoids computing a quantile. It is NaN for fewer
 * than two values. */
static double least_half_width(const StoppingState *stopping, const StoppingRule *until)
{
    return until->least_quantile * moments_sd(&stopping->ok) / sqrt((double)stopping->ok.count);
}

static bool is_narrow(const StoppingState *stopping, const StoppingRule *until)
{
    double goal = stopping_goal(until, &stopping->ok);
    return least_half_width(stopping, until) <= goal &&
           student_half_width(&(Student){.confidence = until->confidence}, &stopping->ok) <= goal;
}

bool stopping_add(StoppingState *stopping, const Experiment *experiment, const Value *results)
{
    assert(!stopping->done);
    const StoppingRule *until = &experiment->until;
    stopping->done = ++stopping->seen >= experiment->replicates;
    if (!experiment->adaptive || stopping->done)
        return stopping->done;
    if (results) {
        Value result = results[until->result];
        bool is_float = experiment->model->observers.results[until->result].type == TYPE_FLOAT;
        moments_add(&stopping->ok, is_float ? result.f : (double)result.i);
    }
    stopping->done = stopping->seen >= until->min && is_narrow(stopping, until);
    return stopping->done;
}

uint64_t stopping_forecast(const StoppingState *stopping, const Experiment *experiment)
{
    const StoppingRule *until = &experiment->until;
    if (stopping->done || !experiment->adaptive)
        return stopping->done ? stopping->seen : experiment->replicates;
    if (stopping->seen < until->min)
        return until->min;
    /* An interval narrows with the square root of the count. */
    double excess = least_half_width(stopping, until) / stopping_goal(until, &stopping->ok);
    double needed = (double)stopping->seen * (isnan(excess) ? 2 : excess * excess);
    needed = fmax(ceil(needed), (double)(stopping->seen + 1));
    return needed < (double)experiment->replicates ? (uint64_t)needed : experiment->replicates;
}
