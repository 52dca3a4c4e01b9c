#include "replay/select.h"

typedef struct RowSelector {
    RunReader reader;
    const Schema *names;
    const RowFilter *filter;
    bool *partitions; /* which hold a machine that passes */
    RowVisitor *visit;
    void *context;
} RowSelector;

/* A number that the schema lacks passes, so that the row is reported rather than hidden. */
static bool is_among(Cursor *log, uint32_t column, uint64_t at, const bool *chosen, uint32_t count)
{
    int64_t number = chosen ? cursor_int(log, column, at) : count;
    return number >= count || chosen[number];
}

static bool passes(RowSelector *selector, uint64_t at)
{
    const RowFilter *filter = selector->filter;
    Cursor *log = &selector->reader.log;
    return is_among(log, LOG_COLUMN_KIND, at, filter->kinds, ROW_KIND_COUNT) &&
           is_among(log, LOG_COLUMN_MACHINE, at, filter->machines,
                    selector->names->machine_count) &&
           (filter->entity < 0 || cursor_int(log, LOG_COLUMN_ENTITY, at) == filter->entity);
}

/* The rows from `at` to `end` are the partition's own, or its trunk's. */
static orr_status select_stretch(RowSelector *selector, const StoredPartition *stored, uint64_t at,
                                 uint64_t end, Error *error)
{
    const RowFilter *filter = selector->filter;
    Cursor *log = &selector->reader.log;
    if (filter->from > stored->turn)
        return ORR_OK;
    if (filter->from > 0)
        at = cursor_search(log, LOG_COLUMN_TURN, at, end, filter->from);
    for (; at < end && log->status == ORR_OK; at++) {
        if (filter->to < stored->turn && cursor_int(log, LOG_COLUMN_TURN, at) > filter->to)
            break;
        if (!passes(selector, at))
            continue;
        NamedRow row;
        TRY(row_read(&selector->reader, selector->names, stored, at, &row, error));
        TRY(selector->visit(selector->context, stored, &row, error));
    }
    return cursor_status(log, error);
}

static orr_status select_runs(RowSelector *selector, Error *error)
{
    const RowFilter *filter = selector->filter;
    const Schema *schema = selector->names;
    for (uint32_t i = 0; i < schema->machine_count; i++)
        if (!filter->machines || filter->machines[i])
            selector->partitions[schema->machines[i].partition] = true;
    for (uint64_t row = filter->runs.first; row < filter->runs.end; row++) {
        for (uint32_t i = 0; i < selector->reader.canonical->partition_count; i++) {
            StoredPartition stored;
            TRY(run_reader_partition(&selector->reader, row, i, &stored, error));
            if (!selector->partitions[i])
                continue;
            TRY(select_stretch(selector, &stored, stored.trunk_start, stored.trunk_end, error));
            TRY(select_stretch(selector, &stored, stored.start, stored.end, error));
        }
    }
    return ORR_OK;
}

orr_status select_rows(const Canonical *canonical, const Schema *names, const RowFilter *filter,
                       RowVisitor *visit, void *context, Error *error)
{
    RowSelector selector = {.names = names,
                            .filter = filter,
                            .partitions = calloc(canonical->partition_count, sizeof(bool)),
                            .visit = visit,
                            .context = context};
    if (!selector.partitions)
        return error_no_memory(error);
    run_reader_init(&selector.reader, canonical);
    orr_status status = select_runs(&selector, error);
    run_reader_free(&selector.reader);
    free(selector.partitions);
    return status;
}
