#include "cli/axes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/plural.h"
#include "cli/units.h"
#include "job/design.h"
#include "job/params.h"

/* A longer axis is shown by its first few values and its last two. */
enum { MOST_SHOWN = 12, SHOWN_FIRST = 4, SHOWN_LAST = 2 };

static void print_value(const char *before, const Axis *axis, Value value)
{
    char text[SCALAR_TEXT_SIZE];
    printf("%s%s", before, param_format(axis->param, value, text));
}

static void print_values(const Axis *axis)
{
    for (uint64_t level = 0; level < axis->levels; level++) {
        if (level == SHOWN_FIRST && axis->levels > MOST_SHOWN) {
            printf(", ...");
            level = axis->levels - SHOWN_LAST;
        }
        print_value(level > 0 ? ", " : "", axis, axis_value(axis, level));
    }
}

static void print_axis(const Factor *factor, const Axis *axis)
{
    static const char *const ORIGINS[] = {[FACTOR_LATIN] = " of a Latin hypercube",
                                          [FACTOR_RANDOM] = " drawn at random",
                                          [FACTOR_TABLE] = " from the table",
                                          [FACTOR_GRID] = ""};
    printf("axis        %s: ", axis->param->name);
    print_values(axis);
    printf(" (%" PRIu64 " value%s%s", axis->levels, plural(axis->levels), ORIGINS[factor->kind]);
    if (axis->misses_end)
        print_value("; the step misses the end, ", axis, axis->high);
    printf(")\n");
}

void axes_print(const Experiment *experiment)
{
    const Design *design = experiment->design;
    for (size_t i = 0; design && i < design->factor_count; i++)
        for (size_t k = 0; k < design->factors[i].axis_count; k++)
            print_axis(&design->factors[i], &design->factors[i].axes[k]);
}
