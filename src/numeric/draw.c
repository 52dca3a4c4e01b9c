/* The continuous samplers, and the ziggurats' rare cases. */
#include "numeric/draw.h"

#include <math.h>
#include <stdbool.h>

#include "numeric/maths.h"

/* Whether a random height within a layer lies under the curve. The arguments are the logarithms
 * of the density at the layer's floor, at its ceiling and at the point. */
static bool under_curve(Stream *stream, double at_floor, double at_ceiling, double at_point)
{
    double low = maths_exp(at_floor), high = maths_exp(at_ceiling);
    return low + stream_unit(stream) * (high - low) < maths_exp(at_point);
}

// NOLINTBEGIN(misc-no-recursion): a rejected point starts afresh, once in a hundred draws.
double draw_exponential_edge(Stream *stream, uint64_t layer, double x)
{
    double outer = ziggurat_exponential[layer], inner = ziggurat_exponential[layer + 1];
    if (layer == 0) /* the law has no memory, so its tail is itself, moved along */
        return inner + draw_exponential(stream);
    return under_curve(stream, -outer, -inner, -x) ? x : draw_exponential(stream);
}

/* Marsaglia's method for the part of the normal law beyond `start`. */
static double draw_normal_tail(Stream *stream, double start)
{
    double beyond;
    do
        beyond = draw_exponential(stream) / start;
    while (2 * draw_exponential(stream) <= beyond * beyond);
    return start + beyond;
}

double draw_normal_edge(Stream *stream, uint64_t layer, double x)
{
    double outer = ziggurat_normal[layer], inner = ziggurat_normal[layer + 1];
    if (layer == 0)
        return copysign(draw_normal_tail(stream, inner), x);
    bool accepted = under_curve(stream, -outer * outer / 2, -inner * inner / 2, -x * x / 2);
    return accepted ? x : draw_normal(stream);
}
// NOLINTEND(misc-no-recursion)

double geometric_scale(double mean)
{
    if (!(mean >= 1 && isfinite(mean)))
        return NAN;
    return -1 / maths_log1p(-1 / mean);
}

/* Marsaglia and Tsang (2000), for a shape of at least 1. */
static double draw_standard_gamma(Stream *stream, double shape)
{
    double d = shape - 1.0 / 3, c = 1 / (3 * sqrt(d));
    for (;;) {
        double x = draw_normal(stream), root = 1 + c * x;
        if (root <= 0)
            continue;
        double v = root * root * root, square = x * x, u = stream_unit(stream);
        if (u < 1 - 0.0331 * square * square ||
            maths_log(u) < square / 2 + d * (1 - v + maths_log(v)))
            return d * v;
    }
}

double draw_gamma(Stream *stream, double shape, double scale)
{
    if (shape >= 1)
        return draw_standard_gamma(stream, shape) * scale;
    /* Gamma(shape) is Gamma(shape + 1) times U^(1 / shape). */
    double larger = draw_standard_gamma(stream, shape + 1);
    return larger * maths_exp(-draw_exponential(stream) / shape) * scale;
}

double draw_weibull(Stream *stream, double shape, double scale)
{
    return maths_exp(maths_log(draw_exponential(stream)) / shape) * scale;
}

static double draw_log_gamma(Stream *stream, double shape)
{
    double logarithm = maths_log(draw_standard_gamma(stream, shape < 1 ? shape + 1 : shape));
    return shape < 1 ? logarithm - draw_exponential(stream) / shape : logarithm;
}

/* X / (X + Y) for two gamma draws. Logarithms are used because with small shapes both underflow. */
double draw_beta(Stream *stream, double a, double b)
{
    double log_x = draw_log_gamma(stream, a), log_y = draw_log_gamma(stream, b);
    return 1 / (1 + maths_exp(log_y - log_x));
}

double draw_pareto(Stream *stream, double shape, double least)
{
    return least * maths_exp(draw_exponential(stream) / shape);
}

double draw_triangular(Stream *stream, double lo, double mode, double hi)
{
    /* Halves, because the whole width may overflow. */
    double u = stream_unit(stream), half_width = hi / 2 - lo / 2;
    if (half_width == 0)
        return lo;
    double peak = (mode / 2 - lo / 2) / half_width;
    double share = u < peak ? sqrt(u * peak) : 1 - sqrt((1 - u) * (1 - peak));
    double x = lo + share * half_width + share * half_width;
    return x < hi ? x : hi;
}
