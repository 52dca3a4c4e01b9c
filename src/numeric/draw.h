/* Samplers. Each follows its law exactly, up to rounding, in O(1) expected time. The caller checks
 * the arguments: they are finite and within the stated range. */
#ifndef ORRERY_NUMERIC_DRAW_H
#define ORRERY_NUMERIC_DRAW_H

#include <stdint.h>

#include "base/compiler.h"
#include "numeric/stream.h"

#define DRAW_GEOMETRIC_MAX (INT64_C(1) << 62)
#define DRAW_POISSON_MAX_MEAN 0x1p53

enum { ZIGGURAT_LAYERS = 256 };

/* A ziggurat (Marsaglia and Tsang) covers a density with layers of equal area. These are their
 * widths, from the base up, then a zero. A point short of the next width lies under the curve. */
extern const double ziggurat_exponential[ZIGGURAT_LAYERS + 1];
extern const double ziggurat_normal[ZIGGURAT_LAYERS + 1];

/* These finish the 1 or 2 draws in 100 whose point `x` may not. */
double draw_exponential_edge(Stream *stream, uint64_t layer, double x);
double draw_normal_edge(Stream *stream, uint64_t layer, double x);

/* With mean 1. */
ALWAYS_INLINE double draw_exponential(Stream *stream)
{
    uint64_t bits = stream_next(stream), layer = bits % ZIGGURAT_LAYERS;
    double x = stream_fraction(bits) * ziggurat_exponential[layer];
    if (LIKELY(x < ziggurat_exponential[layer + 1]))
        return x;
    Stream copy = *stream; /* so that the caller's can stay in registers */
    x = draw_exponential_edge(&copy, layer, x);
    *stream = copy;
    return x;
}

/* With mean 0 and standard deviation 1. */
ALWAYS_INLINE double draw_normal(Stream *stream)
{
    uint64_t bits = stream_next(stream), layer = bits % ZIGGURAT_LAYERS;
    double x = (double)((int64_t)bits >> 10) * 0x1p-53 * ziggurat_normal[layer];
    if (LIKELY(__builtin_fabs(x) < ziggurat_normal[layer + 1]))
        return x;
    Stream copy = *stream;
    x = draw_normal_edge(&copy, layer, x);
    *stream = copy;
    return x;
}

/* What draw_geometric needs for this mean; NaN unless the mean is finite and at least 1. */
__attribute__((const)) double geometric_scale(double mean);

/* On 1, 2, ..., DRAW_GEOMETRIC_MAX. */
ALWAYS_INLINE int64_t draw_geometric(Stream *stream, double scale)
{
    double failures = draw_exponential(stream) * scale;
    return LIKELY(failures < (double)DRAW_GEOMETRIC_MAX) ? (int64_t)failures + 1
                                                         : DRAW_GEOMETRIC_MAX;
}

/* Both ends are in; lo <= hi. */
ALWAYS_INLINE int64_t draw_uniform_int(Stream *stream, int64_t lo, int64_t hi)
{
    uint64_t size = (uint64_t)hi - (uint64_t)lo + 1;
    uint64_t offset = LIKELY(size != 0) ? stream_below(stream, size) : stream_next(stream);
    return (int64_t)((uint64_t)lo + offset);
}

/* shape > 0 and scale > 0. */
double draw_gamma(Stream *stream, double shape, double scale);
double draw_weibull(Stream *stream, double shape, double scale);
/* Both arguments of each are above 0. */
double draw_beta(Stream *stream, double a, double b);
double draw_pareto(Stream *stream, double shape, double least);
/* lo <= mode <= hi. */
double draw_triangular(Stream *stream, double lo, double mode, double hi);
/* 0 <= mean <= DRAW_POISSON_MAX_MEAN. */
int64_t draw_poisson(Stream *stream, double mean);
/* n >= 0 and 0 <= p <= 1. */
int64_t draw_binomial(Stream *stream, int64_t n, double p);

#endif
