#include "store/format_version.h"

#include "store/hdf5/measure_tables.h"

#include "model/program.h"
#include "store/hdf5/keys.h"

/* Whether the output has anything that a reader of version 1 would refuse or misread. */
static bool needs_version_2(const Model *model)
{
    bool needed = false;
    /* Each feature that adds a stored type or a kind of row has a line here. */
    needed |= model->program->edits_elements;
    needed |= measures_need_tables(&model->observers);
    needed |= model->schema.network_count > 0;
    needed |= model->schema.enum_count > 0;
    for (uint32_t i = 0; i < model->param_count; i++)
        needed |= model->params[i].files != NULL;
    return needed;
}

int format_version_of(const Experiment *experiment)
{
    bool needed = needs_version_2(experiment->model) || experiment_has_keys(experiment) ||
                  experiment->compares || experiment->branch.is_on;
    return needed ? 2 : 1;
}
