/* An axis as a job spells it: a list, a range in steps or points, or the bounds of a sample. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "job/axis.h"
#include "job/experiment.h"
#include "job/params.h"
#include "numeric/maths.h"

__extension__ typedef __int128 Wide;

/* A float holds 15 digits for certain, and a few roundings may spoil the last. */
enum { SURE_DIGITS = 14 };

typedef struct Range {
    const YamlNode *node;
    Value from, to;
    Decimal exact[3]; /* from, to and the step, if any */
} Range;

static int compare_values(const void *a, const void *b)
{
    int64_t first = ((const Value *)a)->i, second = ((const Value *)b)->i;
    return (first > second) - (first < second);
}

/* A repeated value would give two points the same seeds, and so pass one result off as two. */
static orr_status refuse_repeats(const Axis *axis, Position at, Error *error)
{
    Value *sorted = calloc(axis->levels, sizeof *sorted);
    if (!sorted)
        return error_no_memory(error);
    memcpy(sorted, axis->values, axis->levels * sizeof *sorted);
    qsort(sorted, axis->levels, sizeof *sorted, compare_values);
    orr_status status = ORR_OK;
    char text[SCALAR_TEXT_SIZE];
    for (uint64_t i = 1; i < axis->levels && status == ORR_OK; i++)
        if (sorted[i].i == sorted[i - 1].i)
            status = error_at(error, at,
                              "the axis of '%s' has the value %s twice; for more runs of a point, "
                              "raise 'replicates'",
                              axis->param->name, param_format(axis->param, sorted[i], text));
    free(sorted);
    return status;
}

static Value *make_list(Axis *axis, uint64_t levels, Arena *arena)
{
    Value *values = ARENA_NEW(arena, Value, levels);
    *axis = (Axis){.kind = AXIS_LIST, .param = axis->param, .levels = levels, .values = values};
    return values;
}

static orr_status read_list(Axis *axis, const YamlNode *list, Arena *arena, Error *error)
{
    Value *values = make_list(axis, list->count, arena);
    if (!values)
        return error_no_memory(error);
    for (size_t i = 0; i < list->count; i++)
        TRY(param_read(axis->param, list->entries[i].value, &values[i], error));
    return refuse_repeats(axis, list->at, error);
}

static orr_status read_bound(const Axis *axis, const YamlNode *range, const char *key, Value *value,
                             Decimal *exact, Error *error)
{
    const YamlNode *node;
    TRY(node_require(range, key, "a range", &node, error));
    TRY(param_read(axis->param, node, value, error));
    *exact = (Decimal){value->i, 0};
    if (axis->param->type == TYPE_FLOAT && !decimal_parse(node->text, exact))
        return error_at(error, node->at, "'%s' must be finite, and have at most 18 digits", key);
    return ORR_OK;
}

/* Scales the numbers to one exponent. Returns false if their digits then do not fit. */
static bool align(Decimal *numbers, size_t count)
{
    int least = INT32_MAX;
    for (size_t i = 0; i < count; i++)
        if (numbers[i].digits != 0 && numbers[i].exponent < least)
            least = numbers[i].exponent;
    for (size_t i = 0; i < count; i++) {
        for (Decimal *at = &numbers[i]; at->digits != 0 && at->exponent > least; at->exponent--)
            if (__builtin_mul_overflow(at->digits, 10, &at->digits))
                return false;
        numbers[i].exponent = least;
    }
    return true;
}

static bool too_fine_for_floats(const Axis *axis, int64_t last)
{
    double largest = fmax(fabs((double)axis->first), fabs((double)last));
    double step = fabs(decimal_to_float((Decimal){axis->step, axis->exponent}));
    return axis->param->type == TYPE_FLOAT &&
           (largest * 0x1p-51 > fabs((double)axis->step) || !isnormal(step));
}

static orr_status read_steps(Axis *axis, Range *range, Error *error)
{
    Value unused;
    TRY(read_bound(axis, range->node, "step", &unused, &range->exact[2], error));
    Position at = node_get(range->node, "step")->at;
    if (range->exact[2].digits == 0)
        return error_at(error, at, "'step' is zero, so the range would never end");
    bool aligned = align(range->exact, 3);
    axis->kind = AXIS_STEPS;
    axis->first = range->exact[0].digits;
    axis->step = range->exact[2].digits;
    axis->exponent = range->exact[2].exponent;
    Wide span = (Wide)range->exact[1].digits - axis->first;
    if (!aligned || too_fine_for_floats(axis, range->exact[1].digits))
        return error_at(error, at,
                        "'step' is too small: the range has too many values, or more digits than "
                        "a float holds");
    if (span != 0 && (span < 0) != (axis->step < 0))
        return error_at(error, at, "'step' goes backward, away from 'to'; change its sign");
    if (span / axis->step >= (Wide)EXPERIMENT_MAX_COUNT)
        return error_at(error, at, "the range has too many values: the limit is 2^53");
    axis->levels = (uint64_t)(span / axis->step) + 1;
    axis->high = range->to;
    axis->misses_end = span % axis->step != 0;
    return ORR_OK;
}

static double power_of_ten(int exponent)
{
    return decimal_to_float((Decimal){1, exponent});
}

static double as_float(const Axis *axis, Value value)
{
    return axis->param->type == TYPE_FLOAT ? value.f : (double)value.i;
}

/* Rounded, so that 0.001 to 1 in four points passes through 0.01 itself. */
static Value log_value(const Axis *axis, const Range *range, uint64_t level)
{
    double from = as_float(axis, range->from), to = as_float(axis, range->to);
    double share = (double)level / (double)(axis->levels - 1);
    double value = maths_pow(from, 1 - share) * maths_pow(to, share);
    if (axis->param->type != TYPE_FLOAT)
        return (Value){.i = llround(fmin(value, 0x1.fffffffffffffp62))};
    int exponent = (int)floor(maths_log(value) / M_LN10) + 1 - SURE_DIGITS;
    if (isnormal(power_of_ten(exponent)))
        value = decimal_to_float((Decimal){llround(value / power_of_ten(exponent)), exponent});
    return (Value){.f = value};
}

/* One division of two exact numbers, so that 0 to 1 in eleven points passes through 0.3 itself. */
static Value linear_value(const Axis *axis, const Range *range, bool aligned, uint64_t level)
{
    Wide gaps = axis->levels - 1;
    Wide sum = range->exact[0].digits * (gaps - level) + range->exact[1].digits * (Wide)level;
    if (axis->param->type != TYPE_FLOAT)
        return (Value){.i = (int64_t)(sum / gaps)};
    int exponent = range->exact[0].exponent;
    if (!aligned || exponent < -2 * SURE_DIGITS || exponent > 2 * SURE_DIGITS) {
        double share = (double)level / (double)gaps;
        return (Value){.f = range->from.f * (1 - share) + range->to.f * share};
    }
    return (Value){.f = exponent < 0 ? (double)sum / ((double)gaps * power_of_ten(-exponent))
                                     : (double)sum * power_of_ten(exponent) / (double)gaps};
}

static orr_status check_points(const Axis *axis, const Range *range, int64_t points, bool log_scale,
                               Error *error)
{
    Position at = range->node->at;
    if (log_scale && !(as_float(axis, range->from) > 0 && as_float(axis, range->to) > 0))
        return error_at(error, at, "on a log scale, 'from' and 'to' must be above 0");
    if (points == 1 && range->from.i != range->to.i)
        return error_at(error, at, "'points' must be at least 2 to take in both 'from' and 'to'");
    if (points > 1 && !log_scale && axis->param->type != TYPE_FLOAT &&
        ((Wide)range->to.i - range->from.i) % (points - 1) != 0)
        return error_at(error, at,
                        "'%s' takes an int, and these %" PRId64
                        " points are not all whole numbers; change 'points', or use 'step'",
                        axis->param->name, points);
    return ORR_OK;
}

static orr_status read_points(Axis *axis, Range *range, Arena *arena, Error *error)
{
    static const char *const SCALES[] = {"linear", "log", NULL};
    int log_scale = 0;
    int64_t points = 1;
    TRY(node_choice(node_get(range->node, "scale"), "'scale'", SCALES, &log_scale, error));
    TRY(node_int(node_get(range->node, "points"), "'points'", 1, AXIS_MAX_POINTS, &points, error));
    TRY(check_points(axis, range, points, log_scale, error));
    Value *values = make_list(axis, (uint64_t)points, arena);
    if (!values)
        return error_no_memory(error);
    bool aligned = align(range->exact, 2);
    for (uint64_t i = 1; i + 1 < axis->levels; i++)
        values[i] = log_scale ? log_value(axis, range, i) : linear_value(axis, range, aligned, i);
    values[0] = range->from;
    values[points - 1] = range->to;
    return refuse_repeats(axis, range->node->at, error);
}

static orr_status read_range(Axis *axis, const YamlNode *node, Arena *arena, Error *error)
{
    static const char *const KEYS[] = {"from", "to", "step", "points", "scale", NULL};
    TRY(node_check_keys(node, KEYS, "a range", error));
    if (axis->param->type == TYPE_BOOL)
        return error_at(error, node->at, "'%s' takes a bool; list its values, as [false, true]",
                        axis->param->name);
    if (axis->param->labels)
        return error_at(error, node->at, "'%s' takes %s; list its values, as [%s]",
                        axis->param->name, axis->param->files ? "a file" : "a label",
                        axis->param->labels->labels[0]);
    Range range = {.node = node};
    TRY(read_bound(axis, node, "from", &range.from, &range.exact[0], error));
    TRY(read_bound(axis, node, "to", &range.to, &range.exact[1], error));
    const YamlNode *step = node_get(node, "step"), *scale = node_get(node, "scale");
    if (!step == !node_get(node, "points"))
        return error_at(error, node->at, "a range needs either 'step' or 'points'");
    if (step && scale)
        return error_at(error, scale->at, "'scale' goes with 'points', not with 'step'");
    return step ? read_steps(axis, &range, error) : read_points(axis, &range, arena, error);
}

orr_status axis_read_grid(Axis *axis, const YamlNode *node, Arena *arena, Error *error)
{
    if (node->kind == YAML_MAP)
        return read_range(axis, node, arena, error);
    if (node->count > 0)
        return read_list(axis, node, arena, error);
    bool empty = node->kind == YAML_LIST || node_is_empty(node);
    return error_at(error, node->at,
                    "the axis of '%s' %s; write a list, as [1, 2], or {from, to, step}",
                    axis->param->name, empty ? "is empty" : "is a single value");
}

/* Labels and files have no range, so a sample is drawn from a list of them. */
static orr_status read_choices(Axis *axis, const YamlNode *list, Arena *arena, Error *error)
{
    if (list->kind != YAML_LIST || list->count == 0)
        return error_at(error, list->at, "list the values of '%s' to draw from, as [%s]",
                        axis->param->name, axis->param->labels->labels[0]);
    Axis choices = {.param = axis->param};
    TRY(read_list(&choices, list, arena, error));
    axis->values = choices.values;
    axis->high.i = (int64_t)choices.levels - 1;
    return ORR_OK;
}

orr_status axis_read_sample(Axis *axis, const YamlNode *range, uint64_t seed, Arena *arena,
                            Error *error)
{
    axis->key = hash_text(hash_u64(seed, axis->kind), axis->param->name);
    if (axis->param->labels)
        return read_choices(axis, range, arena, error);
    if (range->kind != YAML_LIST || range->count != 2)
        return error_at(error, range->at, "the range of '%s' must be a list of two: [low, high]",
                        axis->param->name);
    TRY(param_read(axis->param, range->entries[0].value, &axis->low, error));
    TRY(param_read(axis->param, range->entries[1].value, &axis->high, error));
    bool is_float = axis->param->type == TYPE_FLOAT;
    if (is_float && !(isfinite(axis->low.f) && isfinite(axis->high.f)))
        return error_at(error, range->at, "the range of '%s' must be finite", axis->param->name);
    if (is_float ? axis->low.f > axis->high.f : axis->low.i > axis->high.i)
        return error_at(error, range->at, "the range of '%s' goes backward; write [low, high]",
                        axis->param->name);
    return ORR_OK;
}
