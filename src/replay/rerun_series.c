#include "replay/rerun_series.h"

#include <inttypes.h>

#include "replay/value_phrase.h"

orr_status rerun_differs(const Canonical *canonical, uint64_t run, const char *what,
                         const char *stored, const char *executed, Error *error)
{
    return error_set(error, ORR_DAMAGED,
                     "run %" PRIu64 " of '%s' is not what its inputs give: %s differs\n"
                     "  stored:   %s\n  executed: %s",
                     run, canonical->file.path, what, stored, executed);
}

/* The threads together hold half a chunk of each series. The merge that wrote the file held three.
 */
orr_status series_check_init(SeriesCheck *check, const Canonical *canonical, uint32_t threads,
                             Error *error)
{
    size_t count = canonical->observers.series_count;
    *check = (SeriesCheck){.canonical = canonical,
                           .series = calloc(count + 1, sizeof(PendingSeries)),
                           .room = LOG_BLOCK_ROWS + count * LOG_BLOCK_ROWS / 2 / threads};
    return check->series ? ORR_OK : error_no_memory(error);
}

void series_check_free(SeriesCheck *check)
{
    for (uint32_t i = 0; check->series && i < check->canonical->observers.series_count; i++)
        array_free(&check->series[i].values);
    free(check->series);
    array_free(&check->partitions);
}

static bool has_series(const SeriesCheck *check, const SampledPartition *sampled, uint32_t index)
{
    return check->canonical->observers.series[index].partition == sampled->partition;
}

orr_status series_check_add(SeriesCheck *check, SampledPartition sampled, const Samples *series,
                            Error *error)
{
    for (uint32_t i = 0; i < check->canonical->observers.series_count; i++) {
        if (!has_series(check, &sampled, i))
            continue;
        PendingSeries *pending = &check->series[i];
        if (!array_reserve(&pending->values, pending->values.count + 1 + series[i].count))
            return error_no_memory(error);
        pending->values.items[pending->values.count++].i = (int64_t)series[i].count;
        for (size_t k = 0; k < series[i].count; k++)
            pending->values.items[pending->values.count++] = value_of_float(series[i].items[k]);
        check->held += 1 + series[i].count;
    }
    return array_push(&check->partitions, sampled) ? ORR_OK : error_no_memory(error);
}

typedef struct Sample {
    bool exists;
    int64_t turn;
    Value value;
} Sample;

static Phrase sample_phrase(Sample sample)
{
    if (!sample.exists)
        return phrase_of("no more samples");
    return phrase_of("%s at turn %" PRId64, value_phrase(SHOW_AS_FLOAT, sample.value).text,
                     sample.turn);
}

static Sample stored_sample(Cursor *cursor, uint64_t row, uint64_t run)
{
    if (row >= cursor->table->rows || (uint64_t)cursor_int(cursor, SERIES_RUN, row) != run)
        return (Sample){0};
    return (Sample){true, cursor_int(cursor, SERIES_TURN, row),
                    cursor_value(cursor, SERIES_VALUE, row)};
}

/* `counted` is the count of the partition's samples, which follow it. */
static Sample executed_sample(const SampledPartition *sampled, const Value *counted, size_t index)
{
    if (index >= (size_t)counted->i)
        return (Sample){0};
    Outcome outcome = {.turn = sampled->turn, .every = sampled->every};
    return (Sample){true, outcome_sample_turn(&outcome, index), counted[1 + index]};
}

static orr_status compare_partition(SeriesCheck *check, uint32_t index, Cursor *cursor,
                                    const SampledPartition *sampled, const Value *counted,
                                    Error *error)
{
    uint64_t *next = &check->series[index].next;
    if (sampled->follows_gap)
        *next =
            cursor_search(cursor, SERIES_RUN, *next, cursor->table->rows, (int64_t)sampled->run);
    for (size_t i = 0;; i++, ++*next) {
        Sample stored = stored_sample(cursor, *next, sampled->run);
        Sample executed = executed_sample(sampled, counted, i);
        check->faulty_row = sampled->row;
        TRY(cursor_status(cursor, error));
        if (stored.exists != executed.exists || stored.turn != executed.turn ||
            stored.value.i != executed.value.i)
            return rerun_differs(
                check->canonical, sampled->run,
                phrase_of("series %s", check->canonical->observers.series[index].name).text,
                sample_phrase(stored).text, sample_phrase(executed).text, error);
        if (!stored.exists)
            return ORR_OK;
    }
}

static orr_status compare_series(SeriesCheck *check, uint32_t index, Error *error)
{
    Cursor cursor = {.table = &check->canonical->series[index]};
    const Value *counted = check->series[index].values.items;
    orr_status status = ORR_OK;
    for (size_t i = 0; i < check->partitions.count && status == ORR_OK; i++) {
        if (has_series(check, &check->partitions.items[i], index)) {
            status = compare_partition(check, index, &cursor, &check->partitions.items[i], counted,
                                       error);
            counted += 1 + counted->i;
        }
    }
    cursor_free(&cursor);
    check->series[index].values.count = 0;
    return status;
}

orr_status series_check_compare(SeriesCheck *check, Error *error)
{
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < check->canonical->observers.series_count && status == ORR_OK; i++)
        status = compare_series(check, i, error);
    check->partitions.count = check->held = 0;
    return status;
}
