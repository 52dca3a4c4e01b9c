#include "numeric/statistics.h"

#include <math.h>
#include <stdbool.h>

#include "numeric/maths.h"

/* Above this, an expansion around the normal quantile is good to 12 digits. */
enum { EXACT_FREEDOM = 500 };

double moments_mean(const Moments *moments)
{
    if (moments->count == 0)
        return NAN;
    /* The running mean is exact for equal values, and the sum for whole or infinite ones. */
    bool overflowed = isinf(moments->sum) && isfinite(moments->centre);
    return moments->squares == 0 || overflowed ? moments->centre
                                               : moments->sum / (double)moments->count;
}

double moments_sd(const Moments *moments)
{
    return moments->count < 2 ? NAN : sqrt(moments->squares / (double)(moments->count - 1));
}

Moments clustered_means(const ClusteredMoments *moments)
{
    Moments means = moments->earlier;
    if (moments->latest.count > 0)
        moments_add(&means, moments_mean(&moments->latest));
    return means;
}

void clustered_add(ClusteredMoments *moments, uint64_t cluster, double value)
{
    if (cluster != moments->cluster)
        *moments = (ClusteredMoments){
            .values = moments->values, .earlier = clustered_means(moments), .cluster = cluster};
    moments_add(&moments->values, value);
    moments_add(&moments->latest, value);
}

/* Both searches below are Newton's method from 0 on a rising, concave function. It never
 * overshoots, so it has converged when a step no longer moves it forward. */
static double normal_quantile(double confidence)
{
    for (double z = 0;;) {
        double shortfall = maths_erfc(z * M_SQRT1_2) - (1 - confidence);
        double next = z + shortfall / (M_2_SQRTPI * M_SQRT1_2 * maths_exp(-z * z / 2));
        if (!(next > z))
            return z;
        z = next;
    }
}

/* With t = sqrt(freedom) tan(angle), the density of |T|'s angle is cos^(freedom - 1) / area.
 * Integrating by parts, two powers at a time, gives its integral as a finite sum. */
static double next_angle(double angle, double confidence, uint64_t freedom)
{
    double sine = maths_sin(angle), cosine = maths_cos(angle);
    uint64_t first = (freedom - 1) % 2;
    double area = first ? 1 : M_PI_2, height = first ? cosine : 1;
    double covered = first ? sine : angle / M_PI_2;
    for (uint64_t power = first + 2; power < freedom; power += 2) {
        covered += height * cosine * sine / ((double)(power - 1) * area);
        area *= (double)(power - 1) / (double)power;
        height *= cosine * cosine;
    }
    return angle + (confidence - covered) * area / height;
}

static double exact_quantile(double confidence, uint64_t freedom)
{
    for (double angle = 0;;) {
        double next = next_angle(angle, confidence, freedom);
        if (!(next > angle * (1 + 1e-14) && next < M_PI_2))
            return sqrt((double)freedom) * maths_sin(angle) / maths_cos(angle);
        angle = next;
    }
}

/* Fisher's expansion in powers of 1 / freedom. */
static double expanded_quantile(double confidence, double freedom)
{
    double z = normal_quantile(confidence), s = z * z;
    double first = (s + 1) / 4;
    double second = ((5 * s + 16) * s + 3) / 96;
    double third = (((3 * s + 19) * s + 17) * s - 15) / 384;
    double fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
    return z * (1 + (first + (second + (third + fourth / freedom) / freedom) / freedom) / freedom);
}

double student_quantile(double confidence, uint64_t freedom)
{
    return freedom <= EXACT_FREEDOM ? exact_quantile(confidence, freedom)
                                    : expanded_quantile(confidence, (double)freedom);
}

double student_half_width(Student *student, const Moments *moments)
{
    if (moments->count < 2)
        return NAN;
    uint64_t freedom = moments->count - 1, slot = freedom % STUDENT_MEMORY;
    if (student->known[slot].freedom != freedom) {
        student->known[slot].freedom = freedom;
        student->known[slot].quantile = student_quantile(student->confidence, freedom);
    }
    return student->known[slot].quantile * moments_sd(moments) / sqrt((double)moments->count);
}
