#include "replay/select.h"

typedef struct Selection {
    RunReader reader;
    const Schema *names;
    const RowFilter *filter;
    bool *partitions; /* which hold a machine that passes */
    RowVisitor *visit;
    void *context;
} Selection;

/* A number that the schema lacks passes, so that the row is reported rather than hidden. */
static bool is_among(Cursor *log, uint32_t column, uint64_t at, const bool *chosen, uint32_t count)
{
    int64_t number = chosen ? cursor_int(log, column, at) : count;
    return number >= count || chosen[number];
}

static bool passes(Selection *selection, uint64_t at)
{
    const RowFilter *filter = selection->filter;
    Cursor *log = &selection->reader.log;
    return is_among(log, ROWS_KIND, at, filter->kinds, ROW_KIND_COUNT) &&
           is_among(log, ROWS_MACHINE, at, filter->machines, selection->names->machine_count) &&
           (filter->entity < 0 || cursor_int(log, ROWS_ENTITY, at) == filter->entity);
}

static orr_status select_partition(Selection *selection, const StoredPartition *stored,
                                   Error *error)
{
    const RowFilter *filter = selection->filter;
    Cursor *log = &selection->reader.log;
    if (filter->from > stored->turn)
        return ORR_OK;
    uint64_t at = stored->start;
    if (filter->from > 0)
        at = cursor_search(log, ROWS_TURN, at, stored->end, filter->from);
    for (; at < stored->end && log->status == ORR_OK; at++) {
        if (filter->to < stored->turn && cursor_int(log, ROWS_TURN, at) > filter->to)
            break;
        if (!passes(selection, at))
            continue;
        NamedRow row;
        TRY(row_read(&selection->reader, selection->names, stored, at, &row, error));
        TRY(selection->visit(selection->context, stored, &row, error));
    }
    return cursor_status(log, error);
}

static orr_status select_runs(Selection *selection, Error *error)
{
    const RowFilter *filter = selection->filter;
    const Schema *schema = selection->names;
    for (uint32_t i = 0; i < schema->machine_count; i++)
        if (!filter->machines || filter->machines[i])
            selection->partitions[schema->machines[i].partition] = true;
    for (uint64_t row = filter->runs.first; row < filter->runs.end; row++) {
        for (uint32_t i = 0; i < selection->reader.canonical->partition_count; i++) {
            StoredPartition stored;
            TRY(run_reader_partition(&selection->reader, row, i, &stored, error));
            if (selection->partitions[i])
                TRY(select_partition(selection, &stored, error));
        }
    }
    return ORR_OK;
}

orr_status select_rows(const Canonical *canonical, const Schema *names, const RowFilter *filter,
                       RowVisitor *visit, void *context, Error *error)
{
    Selection selection = {.names = names,
                           .filter = filter,
                           .partitions = calloc(canonical->partition_count, sizeof(bool)),
                           .visit = visit,
                           .context = context};
    if (!selection.partitions)
        return error_no_memory(error);
    run_reader_init(&selection.reader, canonical);
    orr_status status = select_runs(&selection, error);
    run_reader_free(&selection.reader);
    free(selection.partitions);
    return status;
}
