/* A summary of any number of observations: moments, extremes and quantiles.
 *
 * For the quantiles, each value is rounded to 8 significant bits and counted. So they are within
 * 0.4% (for magnitudes above 1e-308), and exact for whole numbers up to 256. Counts come in pages
 * of 1 kB, one for each sign and power of two that occurs: 4 MB at the very most. */
#ifndef ORRERY_NUMERIC_TALLY_H
#define ORRERY_NUMERIC_TALLY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/value.h"
#include "numeric/statistics.h"

enum { TALLY_DIRECTORIES = 64 };

/* A zeroed Tally is empty. */
typedef struct Tally {
    Moments moments;
    double min, max;
    uint64_t nan_count;
    struct TallyDirectory *directories[TALLY_DIRECTORIES];
} Tally;

/* False when memory runs out; the value is then left out. */
bool tally_add(Tally *tally, double value);

/* Count (an int), mean, sd, min, max, p50, p95 and p99. A quantile is the least value that so great
 * a share of the values do not exceed. With no values, or with a NaN among them, all but the count
 * are NaN. */
void tally_results(const Tally *tally, Value results[8]);

void tally_save(const Tally *tally, Buffer *buffer);
/* Into an empty tally, which needs freeing whatever happens. Bytes that no tally could have saved
 * set reader->failed. False only when memory runs out. */
bool tally_load(Tally *tally, Reader *reader);

void tally_free(Tally *tally);

#endif
