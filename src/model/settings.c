#include "model/settings.h"

int64_t settings_count(const Model *model, const Value *settings, uint32_t machine)
{
    const Population *population = &model->populations[machine];
    const Topology *topology = &population->topology;
    int64_t cells;
    if (topology->kind != TOPOLOGY_GRID)
        return population->from_file ? (int64_t)population->row_count
                                     : settings_int(settings, population->count, 1);
    return __builtin_mul_overflow(settings_int(settings, topology->width, 0),
                                  settings_int(settings, topology->height, 0), &cells) ||
                   __builtin_mul_overflow(cells, settings_int(settings, topology->depth, 1), &cells)
               ? INT64_MAX
               : cells;
}
