/* Fetching what the next few steps and deliveries will touch. In a random order, that is most of a
 * large model's time. A wrong guess changes no result. */
#ifndef ORRERY_ENGINE_PREFETCH_H
#define ORRERY_ENGINE_PREFETCH_H

#include "engine/due.h"
#include "world/space.h"

/* Fetches an array's cell and, unless `line` is 0, those that many rows before and after. The sums
 * are of numbers, because the addresses may lie outside the array. */
ALWAYS_INLINE void prefetch_around(const void *cells, uintptr_t size, uint32_t row, uintptr_t line)
{
    uintptr_t cell = (uintptr_t)cells + row * size;
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)cell, 1);
    if (line) {
        __builtin_prefetch((const void *)(cell - line * size), 1);
        __builtin_prefetch((const void *)(cell + line * size), 1);
    }
    /* NOLINTEND(performance-no-int-to-ptr) */
}

ALWAYS_INLINE void prefetch_entity(const Partition *part, const Specialization *spec,
                                   uint32_t machine, const Footprint *footprint, uint32_t row)
{
    if (footprint->draws)
        __builtin_prefetch(part->runtimes[machine].streams + row, 1);
    if (footprint->reads_state)
        __builtin_prefetch(part->world.tables[machine].state + row, 1);
    if (footprint->arms)
        __builtin_prefetch(part->world.tables[machine].wake + row, 1);
    if (footprint->reads_network)
        __builtin_prefetch(part->runtimes[machine].adjacency.starts + row);
    if (world_can_drop(&spec->layout, machine))
        __builtin_prefetch(part->world.tables[machine].handles + row);
    /* A cell usually reads the same fields of those around it. */
    uintptr_t line = footprint->reads_grid ? (uintptr_t)part->runtimes[machine].width : 0;
    ASSUME(!footprint->reads_grid || line != 0);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < footprint->field_count; i++) {
        const Column *column = &part->world.columns[footprint->fields[i]];
        const Field *field = &spec->layout.schema.fields[footprint->fields[i]];
        prefetch_around(column->values,
                        field->type.kind == TYPE_BOOL ? sizeof(bool) : sizeof(Value), row, line);
        if (field->kind == FIELD_INVERTED) {
            __builtin_prefetch(column->next + row, 1);
            __builtin_prefetch(column->previous + row, 1);
        }
    }
}

/* An entity that moves leaves one inverse and joins another, which on a grid is usually close by.
 */
ALWAYS_INLINE void prefetch_targets(const Partition *part, const Specialization *spec,
                                    const Footprint *footprint, uint32_t row)
{
#pragma GCC unroll 4
    for (uint32_t i = 0; i < footprint->field_count; i++) {
        const Column *column = &part->world.columns[footprint->fields[i]];
        const Field *field = &spec->layout.schema.fields[footprint->fields[i]];
        if (field->type.kind != TYPE_ENTITY || field->kind == FIELD_LIST)
            continue;
        const MachineRuntime *target = &part->runtimes[field->type.machine];
        uint32_t place = handle_row(column->values[row].i);
        uintptr_t line = spec->machines[field->type.machine].stencil ? (uintptr_t)target->width : 0;
        if (spec->machines[field->type.machine].stencil)
            prefetch_around(target->adjacency.shared, 1, place, 0);
        if (field->kind == FIELD_INVERTED)
            prefetch_around(column->ends, sizeof *column->ends, place, line);
    }
}

/* Finding where an entity's neighbours are listed is a cache miss too. So that place is fetched
 * first, and the neighbours half as far ahead. */
ALWAYS_INLINE void prefetch_due(const Partition *part, const Specialization *spec, uint32_t machine,
                                const uint32_t *rows)
{
    const Footprint *footprint = &spec->machines[machine].footprint;
    const Adjacency *network = &part->runtimes[machine].adjacency;
    prefetch_entity(part, spec, machine, footprint, rows[PREFETCH_DISTANCE]);
    prefetch_targets(part, spec, footprint, rows[PREFETCH_DISTANCE / 2]);
    if (footprint->reads_network)
        __builtin_prefetch(network->ids + network->starts[rows[PREFETCH_DISTANCE / 2]]);
    if (footprint->link_side)
        world_prefetch_links(&part->world, &spec->layout, footprint->link_side - 1U,
                             rows[PREFETCH_DISTANCE], rows[PREFETCH_DISTANCE / 2]);
}

/* Where an entity is must be known before what lies round it can be fetched. `rows` is NULL if they
 * are 0, 1, 2, ... */
ALWAYS_INLINE void prefetch_space(const Partition *part, uint32_t machine, const uint32_t *rows,
                                  size_t i)
{
    size_t soon = i + 1, later = i + PREFETCH_DISTANCE;
    space_prefetch(&part->world, machine, rows ? rows[soon] : (uint32_t)soon,
                   rows ? rows[later] : (uint32_t)later);
}

ALWAYS_INLINE void prefetch_recipient(const Partition *part, const Specialization *spec,
                                      const Entry *envelope)
{
    uint32_t route = spec->layout.schema.route_count > 1 ? envelope_route(envelope) : 0;
    if (envelope->target != HANDLE_NONE)
        prefetch_entity(part, spec, spec->layout.schema.routes[route].recipient,
                        &spec->routes[route].footprint, handle_row(envelope->target));
}

#endif
