/* A value's bin is its top 19 bits, rounded, and numbered so that bins rise with their values.
 * Bins lie in pages and pages in directories, each made when first needed. */
#include "numeric/tally.h"

#include <math.h>
#include <stdlib.h>

enum {
    PAGE_BINS = 128,
    DIRECTORY_PAGES = 64,
    DIRECTORY_BINS = DIRECTORY_PAGES * PAGE_BINS,
    BIN_COUNT = TALLY_DIRECTORIES * DIRECTORY_BINS,
    ZERO_BIN = BIN_COUNT / 2,
    DROPPED_BITS = 45,
    INFINITE_MAGNITUDE = 0x7ff * PAGE_BINS
};

typedef struct TallyDirectory {
    uint64_t *pages[DIRECTORY_PAGES];
} TallyDirectory;

static uint32_t bin_of(double value)
{
    uint64_t bits = (uint64_t)(Value){.f = fabs(value)}.i;
    uint32_t magnitude = (uint32_t)((bits + (UINT64_C(1) << (DROPPED_BITS - 1))) >> DROPPED_BITS);
    return value < 0 ? ZERO_BIN - magnitude : ZERO_BIN + magnitude;
}

static double bin_value(uint32_t bin)
{
    double size = (Value){.i = llabs((int64_t)bin - ZERO_BIN) << DROPPED_BITS}.f;
    return bin < ZERO_BIN ? -size : size;
}

/* NULL if it has not been made. */
static uint64_t *page_of(const Tally *tally, uint32_t bin)
{
    const TallyDirectory *directory = tally->directories[bin / DIRECTORY_BINS];
    return directory ? directory->pages[bin / PAGE_BINS % DIRECTORY_PAGES] : NULL;
}

COLD static uint64_t *page_make(Tally *tally, uint32_t bin)
{
    TallyDirectory **directory = &tally->directories[bin / DIRECTORY_BINS];
    if (!*directory && !(*directory = calloc(1, sizeof **directory)))
        return NULL;
    return (*directory)->pages[bin / PAGE_BINS % DIRECTORY_PAGES] =
               calloc(PAGE_BINS, sizeof(uint64_t));
}

static inline bool bin_add(Tally *tally, uint32_t bin, uint64_t count)
{
    uint64_t *page = page_of(tally, bin);
    if (UNLIKELY(!page) && !(page = page_make(tally, bin)))
        return false;
    page[bin % PAGE_BINS] += count;
    return true;
}

/* Moves `bin` on to the first that holds anything, and gives its count; 0 if none is left. */
static uint64_t bin_seek(const Tally *tally, uint32_t *bin)
{
    while (*bin < BIN_COUNT) {
        const uint64_t *page = page_of(tally, *bin);
        if (page && page[*bin % PAGE_BINS])
            return page[*bin % PAGE_BINS];
        if (page)
            ++*bin;
        else
            *bin = (*bin | (tally->directories[*bin / DIRECTORY_BINS] ? PAGE_BINS - 1
                                                                      : DIRECTORY_BINS - 1)) +
                   1;
    }
    return 0;
}

bool tally_add(Tally *tally, double value)
{
    if (UNLIKELY(isnan(value)))
        tally->nan_count++;
    else if (!bin_add(tally, bin_of(value), 1))
        return false;
    if (UNLIKELY(tally->moments.count == 0))
        tally->min = tally->max = value;
    tally->min = value < tally->min ? value : tally->min;
    tally->max = value > tally->max ? value : tally->max;
    moments_add(&tally->moments, value);
    return true;
}

static double tally_quantile(const Tally *tally, unsigned percent)
{
    uint64_t rank = (uint64_t)(((__uint128_t)tally->moments.count * percent + 99) / 100);
    uint32_t bin = 0;
    for (uint64_t count; (count = bin_seek(tally, &bin)) != 0 && count < rank; bin++)
        rank -= count;
    /* The outermost bins have members that are known exactly. */
    if (bin >= bin_of(tally->max))
        return tally->max;
    return bin <= bin_of(tally->min) ? tally->min : bin_value(bin);
}

void tally_results(const Tally *tally, Value results[8])
{
    bool known = tally->moments.count > 0 && tally->nan_count == 0;
    results[0].i = (int64_t)tally->moments.count;
    results[1] = value_of_float(moments_mean(&tally->moments));
    results[2] = value_of_float(moments_sd(&tally->moments));
    results[3] = value_of_float(known ? tally->min : NAN);
    results[4] = value_of_float(known ? tally->max : NAN);
    results[5] = value_of_float(known ? tally_quantile(tally, 50) : NAN);
    results[6] = value_of_float(known ? tally_quantile(tally, 95) : NAN);
    results[7] = value_of_float(known ? tally_quantile(tally, 99) : NAN);
}

/* Saved as words: count, NaNs, sum, centre, squares, min, max; then a bin and its count, in rising
 * order, until the counts and the NaNs add up. */
void tally_save(const Tally *tally, Buffer *buffer)
{
    const Moments *moments = &tally->moments;
    const double numbers[] = {moments->sum, moments->centre, moments->squares, tally->min,
                              tally->max};
    buffer_put_u64(buffer, moments->count);
    buffer_put_u64(buffer, tally->nan_count);
    for (size_t i = 0; i < LENGTH_OF(numbers); i++)
        buffer_put_u64(buffer, (uint64_t)value_of_float(numbers[i]).i);
    uint32_t bin = 0;
    for (uint64_t count; (count = bin_seek(tally, &bin)) != 0; bin++) {
        buffer_put_u64(buffer, bin);
        buffer_put_u64(buffer, count);
    }
}

bool tally_load(Tally *tally, Reader *reader)
{
    Moments *moments = &tally->moments;
    double *numbers[] = {&moments->sum, &moments->centre, &moments->squares, &tally->min,
                         &tally->max};
    moments->count = reader_u64(reader);
    tally->nan_count = reader_u64(reader);
    for (size_t i = 0; i < LENGTH_OF(numbers); i++)
        reader_get(reader, numbers[i], sizeof(double));
    reader->failed |= moments->count > INT64_MAX / 2 || tally->nan_count > moments->count;
    uint64_t left = moments->count - tally->nan_count, lowest = ZERO_BIN - INFINITE_MAGNITUDE;
    while (left > 0 && !reader->failed) {
        uint64_t bin = reader_u64(reader), count = reader_u64(reader);
        if (bin < lowest || bin > ZERO_BIN + INFINITE_MAGNITUDE || count == 0 || count > left)
            reader->failed = true;
        else if (!bin_add(tally, (uint32_t)bin, count))
            return false;
        left -= count;
        lowest = bin + 1;
    }
    return true;
}

void tally_free(Tally *tally)
{
    for (size_t i = 0; i < TALLY_DIRECTORIES; i++) {
        for (size_t page = 0; tally->directories[i] && page < DIRECTORY_PAGES; page++)
            free(tally->directories[i]->pages[page]);
        free(tally->directories[i]);
    }
    *tally = (Tally){0};
}
