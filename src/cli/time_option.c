#include "cli/time_option.h"

orr_status time_option_resolve(const TimeOption *option, Canonical *canonical, const char *name,
                               const char *instead, int64_t *turn, Error *error)
{
    FileView *file = &canonical->file;
    double resolution;
    if (!option->given)
        return ORR_OK;
    if (!file_view_has(file, "time_resolution"))
        return error_set(error, ORR_BAD_INPUT,
                         "%s needs a scenario with 'time', and that of '%s' counts turns; give %s",
                         name, file->path, instead);
    TRY(file_view_float(file, "time_resolution", &resolution, error));
    if (time_to_turn(resolution, option->time, turn))
        return ORR_OK;
    return error_set(error, ORR_BAD_INPUT, "%s %g is past the last turn that a run can have", name,
                     option->time);
}
