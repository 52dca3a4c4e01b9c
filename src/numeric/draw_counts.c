/* Poisson and binomial draws: a search from 0 for a small mean, and otherwise Hörmann's transformed
 * rejection with squeeze (PTRS and BTRS, both 1993), whose constants and letters these are. */
#include <math.h>

#include "numeric/draw.h"
#include "numeric/maths.h"

/* The least mean for which the rejection methods' hats hold. */
#define REJECTION_MEAN 10

/* The logarithm of the Poisson probability of k, given k - mean as `excess`. Written around the
 * excess, because k log(mean) - log(k!) cancels to nothing for a large mean. */
static double log_poisson(int64_t k, double mean, double excess)
{
    double x = (double)k;
    if (k < 16) {
        double factorial = 1;
        for (int factor = 2; factor <= k; factor++)
            factorial *= factor;
        return x * maths_log(mean) - mean - maths_log(factorial);
    }
    double z = 1 / (x * x);
    double stirling = (1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260 - z * (1.0 / 1680)))) / x;
    return excess - x * maths_log1p(excess / mean) - maths_log(2 * M_PI * x) / 2 - stirling;
}

/* Inverts a law with P(0) = `first` and P(k) = P(k - 1) * (rise / k - fall), for k up to `most`. */
static int64_t draw_by_search(Stream *stream, double first, double rise, double fall, int64_t most)
{
    for (;;) { /* again only if rounding left the probabilities' sum short of the draw */
        double left = stream_unit(stream), probability = first;
        for (int64_t k = 0; k <= most && probability > 0; k++) {
            if (left < probability)
                return k;
            left -= probability;
            probability *= rise / (double)(k + 1) - fall;
        }
    }
}

/* A hat over a law. Its centre is kept as whole + fraction, so a large mean loses no low bits. */
typedef struct Hat {
    double a, b, shift;
    int64_t whole, most;
    double fraction;
} Hat;

typedef struct Proposal {
    int64_t k;
    double excess;  /* k - mean */
    double us, v;   /* the distance from the hat's ends, and a uniform height */
    double density; /* of the hat */
} Proposal;

/* The next point under the hat that lies in [0, most]. */
static inline Proposal hat_propose(const Hat *hat, Stream *stream)
{
    for (;;) {
        double u = stream_unit(stream) - 0.5, v = 1 - stream_unit(stream), us = 0.5 - fabs(u);
        double offset = floor((2 * hat->a / us + hat->b) * u + hat->fraction + hat->shift);
        if (!(fabs(offset) < 0x1p61))
            continue;
        int64_t k = hat->whole + (int64_t)offset;
        if (k >= 0 && k <= hat->most)
            return (Proposal){k, offset - hat->fraction, us, v, 1 / (hat->a / (us * us) + hat->b)};
    }
}

static Hat hat_around(double mean, int64_t most, double a, double b, double shift)
{
    int64_t whole = (int64_t)mean;
    return (Hat){a, b, shift, whole, most, mean - (double)whole};
}

int64_t draw_poisson(Stream *stream, double mean)
{
    if (mean < REJECTION_MEAN)
        return draw_by_search(stream, maths_exp(-mean), mean, 0, INT64_MAX);
    double b = 0.931 + 2.53 * sqrt(mean), squeeze = 0.9277 - 3.6224 / (b - 2);
    Hat hat = hat_around(mean, INT64_MAX, -0.059 + 0.02483 * b, b, 0.43);
    for (;;) {
        Proposal point = hat_propose(&hat, stream);
        if (point.us >= 0.07 && point.v <= squeeze)
            return point.k;
        double height = point.v * point.density * (1.1239 + 1.1328 / (b - 3.4));
        if (maths_log(height) <= log_poisson(point.k, mean, point.excess))
            return point.k;
    }
}

/* Up to a constant: successes and failures are two Poisson counts, given their sum. */
static double log_binomial(int64_t k, int64_t n, double mean, double excess)
{
    return log_poisson(k, mean, excess) + log_poisson(n - k, (double)n - mean, -excess);
}

/* For p up to a half. */
static int64_t draw_rarer_outcomes(Stream *stream, int64_t n, double p)
{
    double trials = (double)n, mean = trials * p, odds = p / (1 - p);
    if (mean < REJECTION_MEAN) {
        double none = maths_exp(trials * maths_log1p(-p));
        return draw_by_search(stream, none, (trials + 1) * odds, odds, n);
    }
    double sd = sqrt(mean * (1 - p)), b = 1.15 + 2.53 * sd, squeeze = 0.92 - 4.2 / b;
    Hat hat = hat_around(mean, n, -0.0873 + 0.0248 * b + 0.01 * p, b, 0.5);
    int64_t past_whole = hat.fraction + p >= 1, mode = hat.whole + past_whole;
    for (;;) {
        Proposal point = hat_propose(&hat, stream);
        if (point.us >= 0.07 && point.v <= squeeze)
            return point.k;
        double height = point.v * point.density * (2.83 + 5.1 / b) * sd;
        double at_mode = log_binomial(mode, n, mean, (double)past_whole - hat.fraction);
        if (maths_log(height) <= log_binomial(point.k, n, mean, point.excess) - at_mode)
            return point.k;
    }
}

int64_t draw_binomial(Stream *stream, int64_t n, double p)
{
    return p <= 0.5 ? draw_rarer_outcomes(stream, n, p) : n - draw_rarer_outcomes(stream, n, 1 - p);
}
