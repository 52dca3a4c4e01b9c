/* Running means and standard deviations, and Student intervals for a mean. */
#ifndef ORRERY_NUMERIC_STATISTICS_H
#define ORRERY_NUMERIC_STATISTICS_H

#include <stdint.h>

/* A zeroed one is empty. The last bits depend on the order of the values. */
typedef struct Moments {
    uint64_t count;
    double sum;
    double centre, squares; /* Welford's running mean, and the squared deviations from it */
} Moments;

static inline void moments_add(Moments *moments, double value)
{
    double deviation = value - moments->centre;
    moments->count++;
    moments->sum += value;
    moments->centre += deviation / (double)(int64_t)moments->count;
    moments->squares += deviation * (value - moments->centre);
}

/* NaN of no values. */
double moments_mean(const Moments *moments);
/* With n - 1; NaN of fewer than two values. */
double moments_sd(const Moments *moments);

/* Values that come in clusters, such as the futures of one trunk. Those of a cluster are not
 * independent, but the clusters' means are. A zeroed one is empty. */
typedef struct ClusteredMoments {
    Moments values;
    Moments earlier; /* the means of the clusters before the latest */
    Moments latest;
    uint64_t cluster; /* the latest one's number */
} ClusteredMoments;

/* A cluster's values must be added one after another. */
void clustered_add(ClusteredMoments *moments, uint64_t cluster, double value);
/* The moments of the clusters' means, from which the mean and its interval follow. */
Moments clustered_means(const ClusteredMoments *moments);

/* The t for which P(|T| <= t) = confidence, in (0, 1), with `freedom` >= 1 degrees of freedom.
 * It costs some microseconds; a Student remembers the answers. */
double student_quantile(double confidence, uint64_t freedom);

enum { STUDENT_MEMORY = 256 };

/* Make one with `(Student){.confidence = 0.95}` and keep it across points, on one thread. */
typedef struct Student {
    double confidence;
    struct {
        uint64_t freedom;
        double quantile;
    } known[STUDENT_MEMORY];
} Student;

/* Half the width of the interval for the mean; NaN of fewer than two values. */
double student_half_width(Student *student, const Moments *moments);

#endif
