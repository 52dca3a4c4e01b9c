#include "compile/time.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "input/date.h"

#define DEFAULT_RESOLUTION 1e-6

/* The search for a place among those watched is linear, so only this many are watched. */
enum { ROUNDED_PLACES_MAX = 1024 };

static const struct {
    const char *name;
    double seconds;
} UNITS[] = {{"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", 86400}, {"week", 604800}};

/* `Minutes` is the unit `minute` too. Any other word is kept as a label. */
static orr_status read_unit(Checker *c, const YamlNode *node, TimeScale *scale)
{
    TRY(read_label(c, node, "the unit", &scale->unit));
    for (size_t i = 0; i < LENGTH_OF(UNITS); i++) {
        if (strcasecmp(node->text, UNITS[i].name) == 0 ||
            strcasecmp(node->text, phrase_of("%ss", UNITS[i].name).text) == 0) {
            scale->unit = UNITS[i].name;
            scale->unit_seconds = UNITS[i].seconds;
        }
    }
    return ORR_OK;
}

static orr_status read_resolution(Checker *c, const YamlNode *node, TimeScale *scale)
{
    Value resolution = {.f = DEFAULT_RESOLUTION};
    TRY(node_value(node, "'resolution'", SCALAR_FLOAT, &resolution, c->error));
    scale->resolution = resolution.f;
    scale->turns_per_unit = time_turns_per_unit(resolution.f);
    if (!node || (resolution.f >= 1e-18 && resolution.f <= 1e18))
        return ORR_OK;
    return refuse(c, node->at,
                  "'resolution' is the length of a turn in units, and must be from 1e-18 to 1e18");
}

static orr_status read_start(Checker *c, const YamlNode *node, TimeScale *scale)
{
    if (!node)
        return ORR_OK;
    if (!date_parse(node->text, &scale->start_seconds))
        return refuse(c, node->at,
                      "'start' must be a date that exists, written as 2024-03-31 or "
                      "2024-03-31T08:00");
    if (scale->unit_seconds == 0)
        return refuse(c, node->at,
                      "'start' needs a unit of known length: second, minute, hour, day or week");
    return checker_copy_text(c, node->text, &scale->start);
}

orr_status check_time(Checker *c, const YamlNode *map)
{
    static const char *const KEYS[] = {"unit", "until", "resolution", "start", NULL};
    const YamlNode *unit;
    if (!map)
        return ORR_OK;
    if (map->kind != YAML_MAP)
        return refuse(c, map->at, "write 'time' as in {unit: minute, until: 100 * day}");
    TRY(node_check_keys(map, KEYS, "'time'", c->error));
    TRY(node_require(map, "unit", "'time'", &unit, c->error));
    TRY(read_unit(c, unit, &c->model->time));
    TRY(read_resolution(c, node_get(map, "resolution"), &c->model->time));
    return read_start(c, node_get(map, "start"), &c->model->time);
}

static orr_status expr_float(Checker *c, double number, Position at, const Expr **result)
{
    return expr_new(c, (Expr){EXPR_LITERAL, FLOAT_TYPE, at, .value.f = number}, result);
}

/* `op` is a multiplication or a division. */
static orr_status scale_by(Checker *c, const Expr **number, ExprKind op, double factor,
                           const char *what)
{
    TRY(expr_convert(c, number, FLOAT_TYPE, what));
    const Expr *given = *number;
    if (given->kind == EXPR_LITERAL && op == EXPR_MULTIPLY)
        return expr_float(c, given->value.f * factor, given->at, number);
    Expr scaled = {op, FLOAT_TYPE, given->at, .args = {given}};
    TRY(expr_float(c, factor, given->at, &scaled.args[1]));
    return expr_new(c, scaled, number);
}

/* The whole one of the resolution and its reciprocal is used, so that whole times are exact. */
orr_status expr_from_turns(Checker *c, const Expr **turns)
{
    const TimeScale *scale = &c->model->time;
    if (!scale->unit)
        return ORR_OK;
    if (scale->resolution >= 1)
        return scale_by(c, turns, EXPR_MULTIPLY, scale->resolution, "a time");
    return scale_by(c, turns, EXPR_DIVIDE, scale->turns_per_unit, "a time");
}

static orr_status check_present(Checker *c, Position at, const Expr **value)
{
    if (c->scope.kind == SCOPE_SETTING)
        return scope_read(c, 0, at);
    c->scope.turn_read = at;
    TRY(expr_new(c, (Expr){EXPR_TURN, INT_TYPE, .at = at}, value));
    return expr_from_turns(c, value);
}

orr_status check_time_name(Checker *c, const Syntax *name, const Expr **value)
{
    const TimeScale *scale = &c->model->time;
    *value = NULL;
    if (scale->unit && strcmp(name->name, "time") == 0)
        return check_present(c, name->at, value);
    for (size_t i = 0; scale->unit_seconds > 0 && i < LENGTH_OF(UNITS); i++)
        if (strcmp(name->name, UNITS[i].name) == 0)
            return expr_float(c, UNITS[i].seconds / scale->unit_seconds, name->at, value);
    return ORR_OK;
}

const char *time_unit_of_plural(const Checker *c, const char *name)
{
    for (size_t i = 0; c->model->time.unit_seconds > 0 && i < LENGTH_OF(UNITS); i++)
        if (strcmp(name, phrase_of("%ss", UNITS[i].name).text) == 0)
            return UNITS[i].name;
    return NULL;
}

static bool is_same_place(Position one, Position other)
{
    return one.source == other.source && one.line == other.line && one.column == other.column;
}

/* Numbers a place whose rounding the run will add up. A handler is checked once for each sender,
 * and its place keeps one number. Gives NO_INDEX if there are too many. */
static orr_status watch_rounding(Checker *c, Position at, uint32_t *place)
{
    Model *model = c->model;
    for (*place = 0; *place < model->rounded_count; ++*place)
        if (is_same_place(model->rounded[*place], at))
            return ORR_OK;
    if (*place == ROUNDED_PLACES_MAX) {
        *place = NO_INDEX;
        return ORR_OK;
    }
    if (*place == 0)
        TRY(MODEL_NEW(c, model->rounded, ROUNDED_PLACES_MAX));
    model->rounded[model->rounded_count++] = at;
    return ORR_OK;
}

/* Whether a float is a literal that rounding leaves as it is, or as good as. */
static bool is_whole_turns(const Expr *turns)
{
    double number = turns->value.f;
    return turns->kind == EXPR_LITERAL && number >= 0 && number < 0x1p62 &&
           fabs(number - round(number)) <= 1e-9 * number;
}

orr_status expr_cap_duration(Checker *c, const Expr **duration)
{
    const TimeScale *scale = &c->model->time;
    Position at = (*duration)->at;
    if ((*duration)->type.kind != TYPE_FLOAT)
        return ORR_OK;
    Value longest = {.f = 1.5 * (double)TURN_MAX * (scale->unit ? scale->resolution : 1)};
    Expr capped = {EXPR_CALL, FLOAT_TYPE, at, FUNCTION_MIN, .args = {*duration}};
    TRY(expr_new(c, (Expr){EXPR_LITERAL, FLOAT_TYPE, at, .value = longest}, &capped.args[1]));
    return expr_new(c, capped, duration);
}

orr_status expr_to_turns(Checker *c, const Expr **duration, DurationKind kind, const char *what)
{
    const TimeScale *scale = &c->model->time;
    TRY(expr_expect_number(c, *duration, what));
    if (scale->unit && kind == DURATION_MOMENT) /* ROUND_DURATION caps the other kinds. */
        TRY(expr_cap_duration(c, duration));
    if (scale->unit)
        TRY(scale_by(c, duration, EXPR_MULTIPLY, scale->turns_per_unit, what));
    const Expr *turns = *duration;
    if (turns->type.kind != TYPE_FLOAT)
        return kind == DURATION_DELAY ? ORR_OK : expr_to_int(c, duration, FUNCTION_ROUND, what);
    if (is_whole_turns(turns))
        return expr_int(c, llround(turns->value.f), turns->at, duration);
    uint32_t place = NO_INDEX;
    if (kind != DURATION_MOMENT)
        TRY(watch_rounding(c, turns->at, &place));
    if (place == NO_INDEX)
        return expr_to_int(c, duration, FUNCTION_ROUND, what);
    return expr_new(c,
                    (Expr){EXPR_DURATION, INT_TYPE, turns->at, place,
                           .value.i = kind == DURATION_DWELL, .args = {turns}},
                    duration);
}

orr_status read_duration(Checker *c, const YamlNode *node, DurationKind kind, const char *what,
                         const Expr **turns)
{
    if (!node)
        return ORR_OK;
    TRY(read_value(c, node, what, turns));
    return expr_to_turns(c, turns, kind, what);
}

orr_status read_duration_setting(Checker *c, const YamlNode *node, const char *name, SettingId *id)
{
    bool in_units = c->model->time.unit != NULL;
    TRY(read_setting(c, node, name, in_units ? FLOAT_TYPE : INT_TYPE, id));
    if (!node || !in_units)
        return ORR_OK;
    return expr_to_turns(c, &c->setting_code.items[*id - 1], DURATION_MOMENT, name);
}

static orr_status find_end(Checker *c, const YamlNode *root, const YamlNode **end)
{
    const YamlNode *time = node_get(root, "time"), *turns = node_get(root, "turns");
    if (!time)
        return node_require(root, "turns", "a scenario", end, c->error);
    if (turns)
        return refuse(c, turns->at,
                      "'time' takes the place of 'turns'; remove this, and give the end as its "
                      "'until'");
    return node_require(time, "until", "'time'", end, c->error);
}

static orr_status convert_until(Checker *c, const CompileOptions *options, int64_t *turn)
{
    const TimeScale *scale = &c->model->time;
    if (options->has_turns)
        return error_set(c->error, ORR_BAD_INPUT, "give either --until or --turns, not both");
    if (!scale->unit)
        return error_set(c->error, ORR_BAD_INPUT,
                         "--until needs a scenario with 'time'; for this one, give --turns");
    if (time_to_turn(scale->resolution, options->until, turn))
        return ORR_OK;
    return error_set(c->error, ORR_BAD_INPUT,
                     "--until %g is past the last turn that a run can have, at the resolution %g",
                     options->until, scale->resolution);
}

orr_status check_last_turn(Checker *c, const YamlNode *root, const CompileOptions *options)
{
    const YamlNode *end;
    SettingId *id = &c->model->turns;
    int64_t turn = options->turns;
    TRY(find_end(c, root, &end));
    TRY(read_duration_setting(c, end, c->model->time.unit ? "until" : "turns", id));
    if (options->has_until)
        TRY(convert_until(c, options, &turn));
    if (!options->has_turns && !options->has_until)
        return ORR_OK;
    return expr_int(c, turn, end->at, &c->setting_code.items[*id - 1]);
}
