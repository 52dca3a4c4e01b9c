/* A sweep's points: the product of its factors, the last varying fastest, less what `where` drops.
 *
 * A factor is one grid axis, or the axes of one sample or table, which move together. `where` is
 * evaluated once over just the factors that it names, and kept as a bitmap with running counts, so
 * any point is found from its number without listing the others. */
#ifndef ORRERY_JOB_DESIGN_H
#define ORRERY_JOB_DESIGN_H

#include "job/axis.h"
#include "job/experiment.h"

/* A fuzzer would report the seconds that the real limit allows as a hang. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { WHERE_MAX_COMBINATIONS = 10000 };
#else
enum { WHERE_MAX_COMBINATIONS = 100000000 };
#endif

/* The kinds before FACTOR_GRID index the `rows` of design_point, which are hashed into seeds. */
typedef enum FactorKind { FACTOR_LATIN, FACTOR_RANDOM, FACTOR_TABLE, FACTOR_GRID } FactorKind;
_Static_assert(FACTOR_LATIN == 0 && FACTOR_RANDOM == 1 && FACTOR_TABLE == 2 && FACTOR_GRID == 3,
               "other numbers would change every sweep's seeds");

typedef struct Factor {
    FactorKind kind;
    const Axis *axes;
    size_t axis_count;
    uint64_t levels;
    bool filtered;     /* `where` names one of its params */
    bool compared;     /* `compare` names its param */
    uint64_t baseline; /* the level that it names */
} Factor;

typedef struct FilterWord {
    uint64_t kept;   /* a bit for each of 64 combinations */
    uint64_t before; /* how many are kept in earlier words */
} FilterWord;

typedef struct Design {
    const Model *model;
    Position at;
    Factor *factors;
    size_t factor_count;
    const Param **by_name; /* the swept params */
    size_t swept_count;
    size_t branched_count;               /* the last of those, which follow the sorted ones */
    uint64_t filtered_count, free_count; /* combinations of the filtered factors, and of the rest */
    FilterWord *filter;
    uint64_t point_count;
} Design;

/* Gives the experiment its design, `swept` and `sampled`, but no filter yet. `sweep` may be NULL.
 */
orr_status design_read(Experiment *experiment, const YamlNode *sweep, Error *error);

/* Warns if an int's [low, high], which has been read already, seems to be meant for a float. */
orr_status design_warn_of_whole_range(Experiment *experiment, const Param *param,
                                      const YamlNode *range, Error *error);

/* Applies `where`, which may be NULL, and counts the points. */
orr_status design_filter(Experiment *experiment, const YamlNode *where, Error *error);

/* Crosses the filtered design with the grid of a `branch`. */
orr_status design_add_arms(Experiment *experiment, const YamlNode *grid, Error *error);

/* Whether the text seems to use the name. */
bool design_mentions(const char *expression, const char *name);

/* Loads a variant of the model for each combination of files that some point has. */
orr_status design_load_variants(Experiment *experiment, Error *error);

/* Refuses a point that could not run, and fills in `spot_checked`. */
orr_status design_check(Experiment *experiment, bool thorough, Error *error);

/* Sets the swept params. `rows` gets, by kind, the row of each sample or table, from 1; else 0. */
void design_point(const Design *design, uint64_t point, Value *params,
                  uint64_t rows[static FACTOR_GRID]);

/* The point that differs from this one only in having each compared factor at its baseline. `where`
 * must keep it. */
uint64_t design_baseline(const Design *design, uint64_t point);

/* Sets the params of one factor. */
void design_apply(const Design *design, const Factor *factor, uint64_t level, Value *params);

static inline bool design_keeps(const Design *design, uint64_t combination)
{
    return design->filter[combination / 64].kept >> combination % 64 & 1;
}

/* Adds to the error a line that names the swept values, or those that `where` reads. */
void design_note_point(const Design *design, const Value *params, bool filtered_only, Error *error);

/* Derives the params, refuses any that could not run, and warns of doubtful ones. */
orr_status experiment_check_params(Experiment *experiment, Value *params, Error *error);

#endif
