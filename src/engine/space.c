#include "engine/space.h"

#include "model/settings.h"

/* Within these, the square of a distance cannot overflow, nor that of a size underflow. */
#define LEAST_SIZE 1e-100
#define MOST_SIZE 1e100

orr_status spaces_check(const Model *model, const Value *settings, Error *error)
{
    for (uint32_t i = 0; i < model->space_count; i++) {
        const Space *space = &model->spaces[i];
        for (uint32_t axis = 0; axis < space->dimensions; axis++) {
            double size = value_of_float(settings[space->size[axis] - 1].f).f;
            if (!(size >= LEAST_SIZE && size <= MOST_SIZE))
                return error_at(error, model->settings[space->size[axis] - 1].at,
                                "this size of '%s' is %g, but must be from %g to %g", space->name,
                                size, LEAST_SIZE, MOST_SIZE);
        }
    }
    return ORR_OK;
}

bool partition_place(Partition *part, uint32_t machine)
{
    uint32_t number = part->model->schema.machines[machine].space;
    if (!number)
        return true;
    const Space *space = &part->model->spaces[number - 1];
    SpaceShape shape = {space->dimensions,
                        .wraps = settings_int(part->settings, space->wrap, true)};
    for (uint32_t axis = 0; axis < space->dimensions; axis++)
        shape.size[axis] = part->settings[space->size[axis] - 1].f;
    return world_place(&part->world, machine, &shape);
}

bool fail_coordinate(Partition *part, uint32_t field, double coordinate)
{
    const Schema *schema = &part->model->schema;
    const Machine *machine = &schema->machines[schema->fields[field].machine];
    return lane_fail(&part->lane, "the %s of this %s would be %s, which is no place in '%s'%s",
                     schema->fields[field].name, machine->name,
                     isnan(coordinate) ? "NaN" : "infinite",
                     part->model->spaces[machine->space - 1].name,
                     isnan(coordinate) ? "; look for a division by 0, or a mean of nothing" : "");
}
