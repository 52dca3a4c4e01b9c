/* `observe` and `stop_when`: what is measured, and the series and results that it gives. */
#include <string.h>

#include "compile/measure.h"
#include "compile/observed.h"
#include "compile/resource.h"
#include "compile/time.h"

static const char *const TALLY_SUFFIXES[RESULTS_PER_TALLY] = {"count", "mean", "sd",  "min",
                                                              "max",   "p50",  "p95", "p99"};
#define BATCH_SUFFIX "batch_ci95"

typedef enum SectionKind { SECTION_SERIES, SECTION_AVERAGES, SECTION_RESULTS } SectionKind;

/* A measure as it is written. It gives a series or a result for each of its groups. */
typedef struct Measure {
    MeasureDecl decl;
    Position at;
    const YamlNode *value, *by;
    uint32_t grouping; /* if it has a `by` */
    bool is_increase;
    Observations observed;
    ResourceAverage implied; /* in place of `value`, if a resource gives it unasked */
} Measure;

typedef struct Section {
    SectionKind kind;
    Measure *measures;
    size_t count;
    uint32_t first, size; /* the series or results that they give */
    const Expr **code;    /* for each of those */
} Section;

static orr_status find_map(Checker *c, const YamlNode *observe, const char *key,
                           const YamlNode **map)
{
    static const YamlNode EMPTY = {.kind = YAML_MAP};
    *map = node_get(observe, key);
    if (!*map)
        *map = &EMPTY;
    return node_expect(*map, YAML_MAP, phrase_of("'%s'", key).text, c->error);
}

/* Reads {value: E, by: ...} or {increase: E, by: ...}. */
static orr_status read_long_form(Checker *c, const YamlNode *map, Measure *measure)
{
    static const char *const KEYS[] = {"value", "increase", "by", "observed", NULL};
    TRY(node_check_keys(map, KEYS, "a measure", c->error));
    const YamlNode *value = node_get(map, "value"), *increase = node_get(map, "increase");
    if (increase && !measure->decl.is_series)
        return refuse(c, increase->at,
                      "'increase' is the rise from one sample to the next, so it is for 'series'; "
                      "write 'value' here");
    if (!value == !increase)
        return refuse(c, map->at, "a measure has %s, as in {value: count(Person.Ill), by: ...}",
                      measure->decl.is_series ? "either 'value' or 'increase'" : "a 'value'");
    measure->value = value ? value : increase;
    measure->is_increase = increase != NULL;
    measure->by = node_get(map, "by");
    const YamlNode *observed = node_get(map, "observed");
    if (observed && (measure->by || !measure->decl.is_series))
        return refuse(c, observed->at, "'observed' is for a series with no 'by'");
    if (observed)
        return read_observed(c, observed, &measure->observed);
    if (!measure->by)
        return ORR_OK;
    TRY(read_grouping(c, measure->by, &measure->grouping));
    measure->decl.groups = c->groupings.items[measure->grouping];
    return ORR_OK;
}

/* A measure's name becomes the name of an HDF5 object. */
static orr_status read_measure(Checker *c, const YamlEntry *entry, Measure *measure)
{
    TRY(read_label(c, entry->key, "a measure", &measure->decl.name));
    if (strchr(measure->decl.name, '/') || strcmp(measure->decl.name, ".") == 0)
        return refuse(c, entry->key->at,
                      "'%s' names a dataset in the output, so it cannot be '.' or hold a '/'",
                      measure->decl.name);
    measure->at = entry->key->at;
    measure->value = entry->value;
    return entry->value->kind == YAML_MAP ? read_long_form(c, entry->value, measure) : ORR_OK;
}

static orr_status imply_measure(Checker *c, uint32_t number, Measure *measure)
{
    TRY(resource_average(c, number, &measure->implied));
    measure->decl.name = measure->implied.name;
    measure->at = measure->implied.code->at;
    return ORR_OK;
}

/* Reads all but the expressions, and numbers the groups from the section's `first` on. */
static orr_status read_section(Checker *c, const YamlNode *observe, const char *key,
                               Section *section)
{
    const YamlNode *map;
    bool is_series = section->kind == SECTION_SERIES;
    TRY(find_map(c, observe, key, &map));
    section->count = map->count;
    if (section->kind == SECTION_AVERAGES)
        section->count += (size_t)AVERAGES_PER_RESOURCE * c->model->resources.count;
    TRY(TREE_NEW(c, section->measures, section->count));
    for (size_t i = 0; i < section->count; i++) {
        Measure *measure = &section->measures[i];
        measure->decl = (MeasureDecl){.is_series = is_series,
                                      .groups = NO_GROUPS,
                                      .first = section->first + section->size,
                                      .stride = 1};
        TRY(i < map->count ? read_measure(c, &map->entries[i], measure)
                           : imply_measure(c, (uint32_t)(i - map->count), measure));
        section->size += measure->decl.groups.group_count;
        TRY(checker_expect_room(c, section->first + section->size - 1,
                                is_series ? "series" : "results", measure->at));
        TRY(declare_measure(c, measure->decl));
    }
    return TREE_NEW(c, section->code, section->size);
}

static orr_status name_group(Checker *c, const MeasureDecl *measure, uint32_t group,
                             const char **name, GroupOfMeasure *of)
{
    *name = measure->name;
    if (measure->groups.key_count == 0)
        return ORR_OK;
    *of = (GroupOfMeasure){measure->name, measure->groups.keys, measure->groups.key_count, group};
    return group_name(c, of, name);
}

/* Its `partition` holds a machine until the plan is made. */
static orr_status set_result(Checker *c, const MeasureDecl *measure, uint32_t group, Result result,
                             Position at)
{
    uint32_t number = measure->first + group * measure->stride;
    TRY(name_group(c, measure, group, &result.name, &result.group));
    c->results[number] = result;
    c->result_positions[number] = at;
    return ORR_OK;
}

static orr_status set_series(Checker *c, const Measure *measure, uint32_t group, uint32_t machine)
{
    Series *series = &c->series[measure->decl.first + group];
    *series = (Series){
        .partition = machine, .is_increase = measure->is_increase, .observed = measure->observed};
    TRY(name_group(c, &measure->decl, group, &series->name, &series->group));
    if (symbols_find(&c->symbols, NAMESPACE_SERIES, 0, series->name))
        return refuse(c, measure->at, "two series would be named '%s'; rename this one",
                      series->name);
    return symbols_add(&c->symbols, (Symbol){NAMESPACE_SERIES, 0, .name = series->name}, c->error);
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

/* The machine that stands for the partition of the observer just checked. */
static uint32_t observed_machine(const Checker *c)
{
    return c->scope.machine == NO_INDEX ? 0 : c->scope.machine;
}

static orr_status check_expression(Checker *c, SectionKind kind, const Measure *measure,
                                   uint32_t number, const Expr **code)
{
    if (measure->implied.code) {
        scope_enter(c, SCOPE_OBSERVER, measure->implied.machine);
        *code = measure->implied.code;
        return ORR_OK;
    }
    Phrase what = phrase_of("'%s'", measure->decl.name);
    GroupInScope group = {measure->grouping, number, false};
    scope_enter(c, SCOPE_OBSERVER, measure->decl.groups.machine);
    c->scope.group = measure->by ? &group : NULL;
    c->scope.is_result = kind == SECTION_RESULTS;
    c->scope.results_above = measure->decl.first;
    orr_status status = read_value(c, measure->value, what.text, code);
    c->scope.group = NULL;
    TRY(status);
    if (measure->by && !group.is_read)
        return refuse(c, measure->by->at,
                      "%s would be the same for every group, as it reads no collection of %s and "
                      "no measure with these groups",
                      what.text, c->machines[measure->decl.groups.machine].name);
    if (kind == SECTION_AVERAGES)
        TRY(warn_of_held_turn(c));
    return kind == SECTION_RESULTS ? expr_expect_number(c, *code, what.text)
                                   : expr_convert(c, code, FLOAT_TYPE, what.text);
}

/* Each group is checked on its own, so that it is an ordinary series or result from then on. */
static orr_status check_measure(Checker *c, const Section *section, const Measure *measure)
{
    const Expr **code = &section->code[measure->decl.first - section->first];
    for (uint32_t group = 0; group < measure->decl.groups.group_count; group++) {
        TRY(check_expression(c, section->kind, measure, group, &code[group]));
        Result result = {.type = code[group]->type.kind, .partition = observed_machine(c)};
        TRY(section->kind == SECTION_SERIES
                ? set_series(c, measure, group, result.partition)
                : set_result(c, &measure->decl, group, result, measure->at));
    }
    return ORR_OK;
}

static orr_status check_section(Checker *c, const Section *section)
{
    for (size_t i = 0; i < section->count; i++)
        TRY(check_measure(c, section, &section->measures[i]));
    return ORR_OK;
}

static orr_status check_series(Checker *c, const YamlNode *observe)
{
    Observers *observers = &c->model->observers;
    Section section = {.kind = SECTION_SERIES};
    TRY(read_section(c, observe, "series", &section));
    TRY(MODEL_NEW(c, c->series, section.size));
    c->tree.series = section.code;
    observers->series = c->series;
    observers->series_count = section.size;
    TRY(check_section(c, &section));
    if (c->model->time.unit && section.count > 0 && !observers->every)
        return refuse(c, node_get(observe, "series")->at,
                      "with 'time', series need 'every' beside them: the time between samples");
    return ORR_OK;
}

/* Adds the results `NAME_SUFFIX` that the engine works out for the groups of `measure`. */
static orr_status add_statistic(Checker *c, MeasureDecl measure, const char *suffix, Result result,
                                Position at)
{
    TRY(checker_copy_text(c, phrase_of("%s_%s", measure.name, suffix).text, &measure.name));
    for (uint32_t group = 0; group < measure.groups.group_count; group++)
        TRY(set_result(c, &measure, group, result, at));
    return declare_measure(c, measure);
}

/* `place` is where the groups of `measure` start among the time averages and the tallies. */
static orr_status add_batch_interval(Checker *c, MeasureDecl measure, uint32_t place,
                                     uint32_t machine, Position at)
{
    if (!c->model->observers.batches)
        return ORR_OK;
    measure.first = first_batch_result(&c->model->observers) + place;
    measure.stride = 1;
    return add_statistic(c, measure, BATCH_SUFFIX,
                         (Result){.type = TYPE_FLOAT, .partition = machine}, at);
}

/* Adds the results of a tally, or of all the tallies of its groups from `index` on. */
static orr_status add_tally_results(Checker *c, uint32_t index)
{
    const Observers *observers = &c->model->observers;
    const TallyDecl *tally = &c->tallies.items[index];
    MeasureDecl measure = {tally->name, .groups = NO_GROUPS, .stride = RESULTS_PER_TALLY};
    if (tally->key)
        measure.groups = (Grouping){NO_INDEX, tally->key, 1, tally->key->label_count};
    for (uint32_t i = 0; i < RESULTS_PER_TALLY; i++) {
        Result result = {.type = i == 0 ? TYPE_INT : TYPE_FLOAT, .partition = tally->machine};
        measure.first = first_tally_result(observers) + index * RESULTS_PER_TALLY + i;
        TRY(add_statistic(c, measure, TALLY_SUFFIXES[i], result, tally->at));
    }
    return add_batch_interval(c, measure, observers->average_count + index, tally->machine,
                              tally->at);
}

static orr_status add_statistics(Checker *c, const Section *averages)
{
    for (size_t i = 0; i < averages->count; i++) {
        const Measure *average = &averages->measures[i];
        TRY(add_batch_interval(c, average->decl, average->decl.first - averages->first,
                               c->results[average->decl.first].partition, average->at));
    }
    for (uint32_t i = 0; i < c->tallies.count; i++)
        if (!c->tallies.items[i].key || c->tallies.items[i].first_group == i)
            TRY(add_tally_results(c, i));
    return ORR_OK;
}

static orr_status make_room_for_results(Checker *c, const Section *finals, const Section *averages,
                                        Position at)
{
    Observers *observers = &c->model->observers;
    observers->final_count = finals->size;
    observers->average_count = averages->size;
    observers->tally_count = (uint32_t)c->tallies.count;
    observers->result_count = first_batch_result(observers) + batched_count(observers);
    if (c->tallies.count > 0)
        at = c->tallies.items[c->tallies.count - 1].at;
    if (observers->result_count > 0)
        TRY(checker_expect_room(c, observers->result_count - 1, "results", at));
    TRY(MODEL_NEW(c, c->results, observers->result_count));
    observers->results = c->results;
    c->tree.finals = finals->code;
    c->tree.averages = averages->code;
    return TREE_NEW(c, c->result_positions, observers->result_count);
}

/* The scenario's own results come first in the table, but are checked last: they read the rest. */
static orr_status check_results(Checker *c, const YamlNode *root, const YamlNode *observe)
{
    Section finals = {.kind = SECTION_RESULTS}, averages = {.kind = SECTION_AVERAGES};
    TRY(read_section(c, observe, "results", &finals));
    averages.first = finals.size;
    TRY(read_section(c, observe, "time_averages", &averages));
    TRY(make_room_for_results(c, &finals, &averages, root->at));
    TRY(check_section(c, &averages));
    TRY(add_statistics(c, &averages));
    TRY(check_section(c, &finals));
    return check_result_columns(c, c->result_positions);
}

static orr_status check_invariants(Checker *c, const YamlNode *observe)
{
    const YamlNode *map;
    const Expr **code;
    TRY(find_map(c, observe, "invariants", &map));
    TRY(TREE_NEW(c, code, map->count));
    TRY(MODEL_NEW(c, c->invariants, map->count));
    for (size_t i = 0; i < map->count; i++) {
        const YamlEntry *entry = &map->entries[i];
        Invariant *invariant = &c->invariants[i];
        TRY(checker_expect_room(c, i, "invariants", entry->key->at));
        TRY(read_label(c, entry->key, "an invariant", &invariant->name));
        scope_enter(c, SCOPE_OBSERVER, NO_INDEX);
        TRY(read_as(c, entry->value, BOOL_TYPE,
                    phrase_of("the invariant '%s'", invariant->name).text, &code[i]));
        invariant->partition = observed_machine(c);
    }
    c->tree.invariants = code;
    c->model->observers.invariants = c->invariants;
    c->model->observers.invariant_count = (uint32_t)map->count;
    return ORR_OK;
}

orr_status check_observers(Checker *c, const YamlNode *root)
{
    static const char *const KEYS[] = {"series", "every",   "results",    "time_averages",
                                       "warmup", "batches", "invariants", NULL};
    const YamlNode *observe = node_get(root, "observe");
    Observers *observers = &c->model->observers;
    scope_enter(c, SCOPE_OBSERVER, NO_INDEX);
    TRY(read_as(c, node_get(root, "stop_when"), BOOL_TYPE, "'stop_when'", &c->tree.stop_when));
    if (observe)
        TRY(node_check_keys(observe, KEYS, "'observe'", c->error));
    TRY(read_duration_setting(c, node_get(observe, "every"), "every", &observers->every));
    TRY(read_duration_setting(c, node_get(observe, "warmup"), "warmup", &observers->warmup));
    TRY(read_setting(c, node_get(observe, "batches"), "batches", INT_TYPE, &observers->batches));
    TRY(check_series(c, observe));
    TRY(check_results(c, root, observe));
    TRY(check_invariants(c, observe));
    return check_ignores(c);
}
