#include "engine/durations.h"

#include <math.h>
#include <string.h>

#define ROUNDING_TOLERANCE 0.02

void durations_note_negative(DurationNotes *notes, uint32_t site)
{
    for (uint32_t i = 0; i < notes->negative_count; i++)
        if (notes->negative_sites[i] == site)
            return;
    if (notes->negative_count < NEGATIVE_DWELLS_SHOWN)
        notes->negative_sites[notes->negative_count++] = site;
}

static bool is_distorted(const RoundingTotals *totals)
{
    return fabs(totals->given - totals->wanted) > ROUNDING_TOLERANCE * totals->wanted;
}

size_t durations_count_warnings(const DurationNotes *notes, const Model *model)
{
    size_t count = notes->negative_count;
    for (uint32_t i = 0; notes->rounding && i < model->rounded_count; i++)
        count += is_distorted(&notes->rounding[i]);
    return count;
}

static const char *describe(Arena *arena, Position at, const char *problem, const char *remedy)
{
    if (!at.source)
        return arena_format(arena, "%s; %s", problem, remedy);
    return arena_format(arena, "%s:%u:%u: %s; %s", basename(at.source->path), at.line, at.column,
                        problem, remedy);
}

void durations_describe(const DurationNotes *notes, const Model *model, Arena *arena,
                        const char **warnings)
{
    for (uint32_t i = 0; i < notes->negative_count; i++)
        *warnings++ = describe(arena, model->program->positions[notes->negative_sites[i]],
                               "this dwell was negative, and lasted one turn",
                               "draw from a law with no negative values, or write max(0, ...)");
    const char *remedy = model->time.unit
                             ? "make the 'resolution' of 'time' smaller"
                             : "write 'time: {unit: ..., until: ...}' in place of 'turns', or put "
                               "it in round() if that is meant";
    for (uint32_t i = 0; notes->rounding && i < model->rounded_count; i++)
        if (is_distorted(&notes->rounding[i]))
            *warnings++ = describe(arena, model->rounded[i],
                                   "rounding to whole turns moved the total of this duration by "
                                   "more than 2%",
                                   remedy);
}
