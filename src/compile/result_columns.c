/* The columns that params and results make in results.csv and summary.csv. */
#include "compile/measure.h"

static const char *const RESULTS_COLUMNS[] = {"run",
                                              "point",
                                              "replicate",
                                              "seed",
                                              "status",
                                              "turns",
                                              "steps",
                                              "messages_delivered",
                                              "messages_dropped",
                                              "mailbox_drops",
                                              "cascade_loops_detected",
                                              "fingerprint",
                                              "error"};
static const char *const SUMMARY_COLUMNS[] = {"point", "replicates_ok", "replicates_failed"};
static const char *const SUMMARY_SUFFIXES[] = {"mean", "sd", "ci95"};

static orr_status reserve_column(Checker *c, Namespace table, const char *name, Position at)
{
    const Symbol *other = symbols_find(&c->symbols, table, 0, name);
    if (!other)
        return symbols_add(&c->symbols, (Symbol){table, 0, name, .at = at}, c->error);
    Phrase existing =
        other->at.source ? phrase_of("line %u", other->at.line) : phrase_of("Orrery itself");
    return refuse(c, at,
                  "%s would have two columns named '%s', one from here and one from %s; "
                  "rename this one",
                  table == NAMESPACE_RESULTS_COLUMN ? "results.csv" : "summary.csv", name,
                  existing.text);
}

static orr_status reserve_standard_columns(Checker *c)
{
    for (size_t i = 0; i < LENGTH_OF(RESULTS_COLUMNS); i++)
        TRY(reserve_column(c, NAMESPACE_RESULTS_COLUMN, RESULTS_COLUMNS[i], (Position){0}));
    for (size_t i = 0; i < LENGTH_OF(SUMMARY_COLUMNS); i++)
        TRY(reserve_column(c, NAMESPACE_SUMMARY_COLUMN, SUMMARY_COLUMNS[i], (Position){0}));
    for (uint32_t i = 0; i < c->model->param_count; i++) {
        const char *name = c->params[i].name;
        Position at = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, name)->at;
        TRY(reserve_column(c, NAMESPACE_RESULTS_COLUMN, name, at));
        TRY(reserve_column(c, NAMESPACE_SUMMARY_COLUMN, name, at));
    }
    return ORR_OK;
}

static orr_status reserve_result_columns(Checker *c, const char *name, Position at)
{
    TRY(reserve_column(c, NAMESPACE_RESULTS_COLUMN, name, at));
    for (size_t i = 0; i < LENGTH_OF(SUMMARY_SUFFIXES); i++) {
        const char *column = arena_format(&c->scratch, "%s_%s", name, SUMMARY_SUFFIXES[i]);
        if (!column)
            return error_no_memory(c->error);
        TRY(reserve_column(c, NAMESPACE_SUMMARY_COLUMN, column, at));
    }
    return ORR_OK;
}

orr_status check_result_columns(Checker *c, const Position *positions)
{
    TRY(reserve_standard_columns(c));
    for (uint32_t i = 0; i < c->model->observers.result_count; i++)
        TRY(reserve_result_columns(c, c->results[i].name, positions[i]));
    return ORR_OK;
}
