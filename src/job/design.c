#include "job/design.h"

#include <assert.h>

#include "base/buffer.h"
#include "job/params.h"

/* Counts the combinations below this one that `where` keeps. */
static uint64_t filter_rank(const Design *design, uint64_t combination)
{
    const FilterWord *word = &design->filter[combination / 64];
    uint64_t below = (UINT64_C(1) << combination % 64) - 1;
    return word->before + (uint64_t)__builtin_popcountll(word->kept & below);
}

/* Returns the kept combination that has `rank` kept ones below it. */
static uint64_t filter_select(const Design *design, uint64_t rank)
{
    uint64_t low = 0, high = design->filtered_count / 64;
    while (low < high) {
        uint64_t middle = high - (high - low) / 2;
        if (design->filter[middle].before <= rank)
            low = middle;
        else
            high = middle - 1;
    }
    uint64_t kept = design->filter[low].kept;
    for (uint64_t i = design->filter[low].before; i < rank; i++)
        kept &= kept - 1;
    return low * 64 + (uint64_t)__builtin_ctzll(kept);
}

/* The points that agree with the levels chosen so far: each kept combination in
 * [first, first + span), crossed with `free` combinations of the other factors. */
typedef struct PointSearch {
    uint64_t first, span, free;
    uint64_t point; /* the one wanted, among them */
} PointSearch;

static uint64_t choose_level(const Design *design, const Factor *factor, PointSearch *search)
{
    uint64_t before = filter_rank(design, search->first);
    if (!factor->filtered) {
        search->free /= factor->levels;
        uint64_t each = (filter_rank(design, search->first + search->span) - before) * search->free;
        uint64_t level = search->point / each;
        search->point %= each;
        return level;
    }
    search->span /= factor->levels;
    uint64_t combination = filter_select(design, before + search->point / search->free);
    uint64_t level = (combination - search->first) / search->span;
    search->first += level * search->span;
    search->point -= (filter_rank(design, search->first) - before) * search->free;
    return level;
}

/* The inverse of choose_level: it adds to `point` those that come before this level's. */
static void pass_to_level(const Design *design, const Factor *factor, uint64_t level,
                          PointSearch *search)
{
    uint64_t before = filter_rank(design, search->first);
    if (factor->filtered) {
        search->span /= factor->levels;
        search->first += level * search->span;
        search->point += (filter_rank(design, search->first) - before) * search->free;
    } else {
        search->free /= factor->levels;
        search->point +=
            level * (filter_rank(design, search->first + search->span) - before) * search->free;
    }
}

uint64_t design_baseline(const Design *design, uint64_t point)
{
    PointSearch baseline = {.span = design->filtered_count, .free = design->free_count};
    PointSearch search = baseline;
    search.point = point;
    for (size_t i = 0; i < design->factor_count; i++) {
        const Factor *factor = &design->factors[i];
        uint64_t level = choose_level(design, factor, &search);
        pass_to_level(design, factor, factor->compared ? factor->baseline : level, &baseline);
    }
    assert(design_keeps(design, baseline.first));
    return baseline.point;
}

void design_apply(const Design *design, const Factor *factor, uint64_t level, Value *params)
{
    for (const Axis *axis = factor->axes; axis < factor->axes + factor->axis_count; axis++)
        params[axis->param - design->model->params] = axis_value(axis, level);
}

void design_point(const Design *design, uint64_t point, Value *params,
                  uint64_t rows[static FACTOR_GRID])
{
    assert(point < design->point_count);
    PointSearch search = {
        .span = design->filtered_count, .free = design->free_count, .point = point};
    rows[FACTOR_LATIN] = rows[FACTOR_RANDOM] = rows[FACTOR_TABLE] = 0;
    for (size_t i = 0; i < design->factor_count; i++) {
        const Factor *factor = &design->factors[i];
        uint64_t level = choose_level(design, factor, &search);
        design_apply(design, factor, level, params);
        if (factor->kind != FACTOR_GRID)
            rows[factor->kind] = level + 1;
    }
}

void design_note_point(const Design *design, const Value *params, bool filtered_only, Error *error)
{
    Buffer values = {0};
    for (size_t i = 0; i < design->factor_count; i++) {
        const Factor *factor = &design->factors[i];
        for (size_t j = 0; j < factor->axis_count && (factor->filtered || !filtered_only); j++) {
            const Param *param = factor->axes[j].param;
            char text[SCALAR_TEXT_SIZE];
            buffer_format(&values, "%s%s = %s", values.size ? ", " : "", param->name,
                          param_format(param, params[param - design->model->params], text));
        }
    }
    if (values.size > 0)
        error_format(error, "%s\n%s:%u:%u: note: at the point %s", error->text,
                     design->at.source->path, design->at.line, design->at.column, values.bytes);
    buffer_free(&values);
}
