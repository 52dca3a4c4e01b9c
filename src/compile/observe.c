/* What is measured, and the columns that it makes in results.csv and summary.csv. */
#include "compile/check_code.h"

#include <string.h>

#include "compile/time.h"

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
static const char *const TALLY_SUFFIXES[RESULTS_PER_TALLY] = {"count", "mean", "sd",  "min",
                                                              "max",   "p50",  "p95", "p99"};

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

static orr_status add_suffix(Checker *c, const char *name, const char *suffix, const char **joined)
{
    return checker_copy_text(c, phrase_of("%s_%s", name, suffix).text, joined);
}

static orr_status add_result(Checker *c, Result result, Position at)
{
    TRY(checker_expect_room(c, c->model->observers.result_count, "results", at));
    c->results[c->model->observers.result_count++] = result;
    TRY(reserve_column(c, NAMESPACE_RESULTS_COLUMN, result.name, at));
    for (size_t i = 0; i < LENGTH_OF(SUMMARY_SUFFIXES); i++) {
        const char *name;
        TRY(add_suffix(c, result.name, SUMMARY_SUFFIXES[i], &name));
        TRY(reserve_column(c, NAMESPACE_SUMMARY_COLUMN, name, at));
    }
    return ORR_OK;
}

/* A measure's name becomes the name of an HDF5 object. Its `partition` holds a machine until the
 * plan is made. */
static orr_status check_measure(Checker *c, const YamlEntry *entry, bool as_float, Result *measure,
                                const Expr **code)
{
    TRY(read_label(c, entry->key, "a measure", &measure->name));
    if (strchr(measure->name, '/') || strcmp(measure->name, ".") == 0)
        return refuse(c, entry->key->at,
                      "'%s' names a dataset in the output, so it cannot be '.' or hold a '/'",
                      measure->name);
    Phrase what = phrase_of("'%s'", measure->name);
    scope_enter(c, SCOPE_OBSERVER, NO_INDEX);
    TRY(read_value(c, entry->value, what.text, code));
    TRY(as_float ? expr_convert(c, code, FLOAT_TYPE, what.text)
                 : expr_expect_number(c, *code, what.text));
    measure->type = (*code)->type.kind;
    measure->partition = c->scope.machine == NO_INDEX ? 0 : c->scope.machine;
    return ORR_OK;
}

static orr_status find_section(Checker *c, const YamlNode *observe, const char *key,
                               const YamlNode **section)
{
    static const YamlNode EMPTY = {.kind = YAML_MAP};
    *section = node_get(observe, key);
    if (!*section)
        *section = &EMPTY;
    return node_expect(*section, YAML_MAP, phrase_of("'%s'", key).text, c->error);
}

static orr_status check_series(Checker *c, const YamlNode *observe)
{
    const YamlNode *map;
    const Expr **code;
    TRY(find_section(c, observe, "series", &map));
    TRY(TREE_NEW(c, code, map->count));
    TRY(MODEL_NEW(c, c->series, map->count));
    for (size_t i = 0; i < map->count; i++) {
        Result measure;
        TRY(checker_expect_room(c, i, "series", map->entries[i].key->at));
        TRY(check_measure(c, &map->entries[i], true, &measure, &code[i]));
        c->series[i] = (Series){measure.name, measure.partition};
    }
    c->tree.series = code;
    c->model->observers.series = c->series;
    c->model->observers.series_count = (uint32_t)map->count;
    return ORR_OK;
}

/* A time average holds its value over skipped turns, so an average of `turn - since` comes out too
 * low. */
static orr_status warn_of_held_turn(Checker *c)
{
    if (c->model->regime.clock != CLOCK_EVENT || !c->scope.turn_read.source)
        return ORR_OK;
    return checker_warn(c, c->scope.turn_read,
                        "under 'clock: event' a time average is evaluated only on turns with work, "
                        "and 'turn' stands still between them; use 'clock: tick' to average over "
                        "every turn");
}

static orr_status check_measures(Checker *c, const YamlNode *map, bool averaged,
                                 const Expr *const **all)
{
    const Expr **code;
    TRY(TREE_NEW(c, code, map->count));
    *all = code;
    for (size_t i = 0; i < map->count; i++) {
        Result result;
        TRY(check_measure(c, &map->entries[i], averaged, &result, &code[i]));
        if (averaged)
            TRY(warn_of_held_turn(c));
        TRY(add_result(c, result, map->entries[i].key->at));
    }
    return ORR_OK;
}

static orr_status add_tally(Checker *c, const TallyDecl *tally)
{
    for (size_t i = 0; i < RESULTS_PER_TALLY; i++) {
        Result result = {.type = i == 0 ? TYPE_INT : TYPE_FLOAT, .partition = tally->machine};
        TRY(add_suffix(c, tally->name, TALLY_SUFFIXES[i], &result.name));
        TRY(add_result(c, result, tally->at));
    }
    return ORR_OK;
}

static orr_status check_results(Checker *c, const YamlNode *observe)
{
    Observers *observers = &c->model->observers;
    const YamlNode *finals, *averages;
    TRY(find_section(c, observe, "results", &finals));
    TRY(find_section(c, observe, "time_averages", &averages));
    TRY(MODEL_NEW(c, c->results,
                  finals->count + averages->count + c->tallies.count * RESULTS_PER_TALLY));
    observers->results = c->results;
    observers->final_count = (uint32_t)finals->count;
    observers->average_count = (uint32_t)averages->count;
    observers->tally_count = (uint32_t)c->tallies.count;
    TRY(reserve_standard_columns(c));
    TRY(check_measures(c, finals, false, &c->tree.finals));
    TRY(check_measures(c, averages, true, &c->tree.averages));
    for (size_t i = 0; i < c->tallies.count; i++)
        TRY(add_tally(c, &c->tallies.items[i]));
    return ORR_OK;
}

orr_status check_observers(Checker *c, const YamlNode *root)
{
    static const char *const KEYS[] = {"series",        "every",  "results",
                                       "time_averages", "warmup", NULL};
    const YamlNode *observe = node_get(root, "observe");
    Observers *observers = &c->model->observers;
    scope_enter(c, SCOPE_OBSERVER, NO_INDEX);
    TRY(read_as(c, node_get(root, "stop_when"), BOOL_TYPE, "'stop_when'", &c->tree.stop_when));
    if (observe)
        TRY(node_check_keys(observe, KEYS, "'observe'", c->error));
    TRY(read_duration_setting(c, node_get(observe, "every"), "every", &observers->every));
    TRY(read_duration_setting(c, node_get(observe, "warmup"), "warmup", &observers->warmup));
    TRY(check_series(c, observe));
    if (c->model->time.unit && observers->series_count > 0 && !observers->every)
        return refuse(c, node_get(observe, "series")->at,
                      "with 'time', series need 'every' beside them: the time between samples");
    return check_results(c, observe);
}
