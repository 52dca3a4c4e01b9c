/* The passes over a design at load: `where`, its files, and whether each point could run. Each
 * varies only the factors that can matter to it, so most huge designs cost next to nothing. */
#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "job/branch.h"
#include "job/design.h"
#include "job/params.h"
#include "job/variants.h"

enum { CHECK_ALL_UP_TO = 1000000, THOROUGH_UP_TO = 100000000, SPOT_CHECKS = 100000 };

typedef struct OdometerDigit {
    const Factor *factor;
    uint64_t level;
} OdometerDigit;

/* Goes through the combinations of some factors, the last varying fastest. */
typedef struct Odometer {
    const Design *design;
    OdometerDigit *digits;
    size_t digit_count;
    uint64_t combinations;
    Value *params;
} Odometer;

static orr_status odometer_init(Odometer *odometer, Experiment *experiment,
                                bool (*varies)(const Factor *), Error *error)
{
    const Design *design = experiment->design;
    Arena *arena = &experiment->arena;
    *odometer = (Odometer){
        .design = design,
        .digits = ARENA_NEW(arena, OdometerDigit, design->factor_count),
        .combinations = 1,
        .params = arena_copy(arena, experiment->base, design->model->param_count, sizeof(Value))};
    if (!odometer->digits || !odometer->params)
        return error_no_memory(error);
    for (size_t i = 0; i < design->factor_count; i++) {
        const Factor *factor = &design->factors[i];
        design_apply(design, factor, 0, odometer->params);
        if (varies(factor)) {
            odometer->digits[odometer->digit_count++].factor = factor;
            odometer->combinations *= factor->levels;
        }
    }
    return ORR_OK;
}

static void odometer_advance(Odometer *odometer)
{
    for (size_t i = odometer->digit_count; i-- > 0;) {
        OdometerDigit *digit = &odometer->digits[i];
        digit->level = digit->level + 1 < digit->factor->levels ? digit->level + 1 : 0;
        design_apply(odometer->design, digit->factor, digit->level, odometer->params);
        if (digit->level > 0)
            break;
    }
}

static bool odometer_is_kept(const Odometer *odometer)
{
    uint64_t combination = 0;
    for (const OdometerDigit *digit = odometer->digits;
         digit < odometer->digits + odometer->digit_count; digit++)
        if (digit->factor->filtered)
            combination = combination * digit->factor->levels + digit->level;
    return design_keeps(odometer->design, combination);
}

static bool is_name_part(char c)
{
    return c == '_' || (isascii(c) && isalpha(c));
}

bool design_mentions(const char *expression, const char *name)
{
    for (const char *at = expression; (at = strstr(at, name)); at++)
        if ((at == expression || !is_name_part(at[-1])) && !is_name_part(at[strlen(name)]) &&
            !isdigit((unsigned char)at[strlen(name)]))
            return true;
    return false;
}

static bool mentions_derived(const Experiment *experiment, const char *where)
{
    const Model *model = experiment->model;
    for (uint32_t i = 0; i < model->param_count; i++)
        if (model->params[i].formula && !experiment->given[i] &&
            design_mentions(where, model->params[i].name))
            return true;
    return false;
}

static void split_factors(Design *design, const char *where, bool derives)
{
    design->filtered_count = design->free_count = 1;
    for (size_t i = 0; i < design->factor_count; i++) {
        Factor *factor = &design->factors[i];
        for (size_t j = 0; j < factor->axis_count; j++)
            factor->filtered |= design_mentions(where, factor->axes[j].param->name) ||
                                (derives && factor->axes[j].param->in_formula);
        *(factor->filtered ? &design->filtered_count : &design->free_count) *= factor->levels;
    }
}

static bool is_filtered(const Factor *factor)
{
    return factor->filtered;
}

static orr_status mark_kept(Experiment *experiment, const Model *condition, bool derives,
                            Error *error)
{
    Odometer odometer;
    TRY(odometer_init(&odometer, experiment, is_filtered, error));
    for (uint64_t i = 0; i < odometer.combinations; i++, odometer_advance(&odometer)) {
        Value holds;
        orr_status status =
            derives ? params_derive(experiment->model, experiment->given, odometer.params, error)
                    : ORR_OK;
        if (status == ORR_OK)
            status = engine_settings(condition, odometer.params, &holds, error);
        if (status == ORR_NO_MEMORY)
            return status;
        if (status != ORR_OK) {
            design_note_point(experiment->design, odometer.params, true, error);
            return ORR_BAD_INPUT;
        }
        experiment->design->filter[i / 64].kept |= (uint64_t)(holds.i != 0) << i % 64;
    }
    return ORR_OK;
}

static orr_status apply_where(Experiment *experiment, const YamlNode *where, bool derives,
                              Error *error)
{
    Model *condition;
    TRY(compile_condition(experiment->model, where, &condition, error));
    orr_status status = mark_kept(experiment, condition, derives, error);
    model_free(condition);
    return status;
}

orr_status design_filter(Experiment *experiment, const YamlNode *where, Error *error)
{
    Design *design = experiment->design;
    Position at = where ? where->at : design->at;
    bool derives = where && mentions_derived(experiment, where->text);
    split_factors(design, where ? where->text : "", derives);
    if (design->filtered_count > WHERE_MAX_COMBINATIONS)
        return error_at(error, at,
                        "the params that 'where' names have too many combinations: the limit is %d",
                        WHERE_MAX_COMBINATIONS);
    uint64_t words = design->filtered_count / 64 + 1, kept = 0;
    design->filter = ARENA_NEW(&experiment->arena, FilterWord, words);
    if (!design->filter)
        return error_no_memory(error);
    if (where)
        TRY(apply_where(experiment, where, derives, error));
    else
        design->filter[0].kept = 1;
    for (uint64_t i = 0; i < words; i++) {
        design->filter[i].before = kept;
        kept += (uint64_t)__builtin_popcountll(design->filter[i].kept);
    }
    design->point_count = kept * design->free_count;
    return kept ? ORR_OK : error_at(error, at, "'where' is false everywhere, so no point is left");
}

static bool names_files(const Factor *factor)
{
    for (size_t i = 0; i < factor->axis_count; i++)
        if (factor->axes[i].param->files)
            return true;
    return false;
}

static bool decides_files(const Factor *factor)
{
    return factor->filtered || names_files(factor);
}

orr_status design_load_variants(Experiment *experiment, Error *error)
{
    const Design *design = experiment->design;
    bool sweeps_files = false;
    for (size_t i = 0; i < design->factor_count; i++)
        sweeps_files |= names_files(&design->factors[i]);
    if (!sweeps_files)
        return ORR_OK;
    Odometer odometer;
    TRY(odometer_init(&odometer, experiment, decides_files, error));
    if (odometer.combinations > WHERE_MAX_COMBINATIONS)
        return error_at(error, design->at,
                        "the swept files and the params that 'where' names have too many "
                        "combinations: the limit is %d",
                        WHERE_MAX_COMBINATIONS);
    for (uint64_t i = 0; i < odometer.combinations; i++, odometer_advance(&odometer)) {
        orr_status status = odometer_is_kept(&odometer)
                                ? variants_load(experiment, odometer.params, error)
                                : ORR_OK;
        if (status == ORR_BAD_INPUT)
            design_note_point(design, odometer.params, false, error);
        TRY(status);
    }
    return ORR_OK;
}

static bool affects_settings(const Factor *factor)
{
    for (size_t i = 0; i < factor->axis_count; i++)
        if (factor->axes[i].param->in_setting)
            return true;
    return false;
}

static bool matters_to_check(const Factor *factor)
{
    return factor->filtered || affects_settings(factor);
}

orr_status experiment_check_params(Experiment *experiment, Value *params, Error *error)
{
    TRY(params_derive(experiment->model, experiment->given, params, error));
    const Model *model = variants_find(experiment, params)->model;
    TRY(experiment->branch.is_on ? branch_check(experiment, model, params, error)
                                 : engine_check(model, params, error));
    if (experiment->warned_of_warmup)
        return ORR_OK;
    const char *warning = NULL;
    TRY(engine_warn_of_warmup(model, params, &experiment->arena, &warning, error));
    experiment->warned_of_warmup = warning != NULL;
    return warning ? experiment_warn(experiment, warning, error) : ORR_OK;
}

static orr_status check_point(Experiment *experiment, Value *params, Error *error)
{
    orr_status status = experiment_check_params(experiment, params, error);
    if (status == ORR_BAD_INPUT)
        design_note_point(experiment->design, params, false, error);
    return status;
}

/* Checks the first point, the last, and others chosen at random. */
static orr_status check_sampled_points(Experiment *experiment, uint64_t count, Value *params,
                                       Error *error)
{
    uint64_t points = experiment->design->point_count, rows[FACTOR_GRID];
    for (uint64_t i = 0; i < count; i++) {
        uint64_t point = i < 2 ? i * (points - 1) : hash_u64(0, i) % points;
        design_point(experiment->design, point, params, rows);
        TRY(check_point(experiment, params, error));
    }
    return ORR_OK;
}

orr_status design_check(Experiment *experiment, bool thorough, Error *error)
{
    const Design *design = experiment->design;
    Odometer odometer;
    TRY(odometer_init(&odometer, experiment, matters_to_check, error));
    bool all_alike = true;
    for (size_t i = 0; i < design->factor_count; i++)
        all_alike &= !affects_settings(&design->factors[i]);
    if (all_alike)
        return check_sampled_points(experiment, 1, odometer.params, error);
    experiment->spot_checked =
        odometer.combinations > (thorough ? THOROUGH_UP_TO : CHECK_ALL_UP_TO);
    if (experiment->spot_checked)
        return check_sampled_points(experiment, SPOT_CHECKS, odometer.params, error);
    for (uint64_t i = 0; i < odometer.combinations; i++, odometer_advance(&odometer))
        if (odometer_is_kept(&odometer))
            TRY(check_point(experiment, odometer.params, error));
    return ORR_OK;
}
