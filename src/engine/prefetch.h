/* Fetching what the next few steps and deliveries will touch. In a random order, that is most of a
 * large model's time. A wrong guess changes no result. */
#ifndef ORRERY_ENGINE_PREFETCH_H
#define ORRERY_ENGINE_PREFETCH_H

#include "engine/messages.h"
#include "world/space.h"

/* The engine prefetches this many entities ahead, which hides a cache miss. It does so only in a
 * world that is too large for the nearest caches. */
enum { PREFETCH_DISTANCE = 8, PREFETCH_FROM_LIVE = 8192 };

/* A delivery is often shorter than a step, so more of them go by in one miss. */
enum { PREFETCH_DELIVERY_DISTANCE = 16 };

enum { MOST_PREFETCH_CASES = 12 };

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

ALWAYS_INLINE void prefetch_field(const World *world, const Layout *layout, uint32_t field,
                                  uint32_t row, uintptr_t line)
{
    prefetch_around(world->columns[field].values, field_cell_size(&layout->schema.fields[field]),
                    row, line);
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
        uint32_t field = footprint->fields[i];
        prefetch_field(&part->world, &spec->layout, field, row, line);
        if (spec->layout.schema.fields[field].kind == FIELD_INVERTED)
            __builtin_prefetch(part->world.columns[field].links + row, 1);
    }
}

/* What a step reads of the entity that its reference points at, or on a grid of one close by. An
 * entity that moves also leaves one inverse and joins another. */
ALWAYS_INLINE void prefetch_target(const Partition *part, const Specialization *spec,
                                   const Footprint *footprint, uint32_t reference, uint32_t row)
{
    const World *world = &part->world;
    const Field *fields = spec->layout.schema.fields;
    uint32_t machine = fields[reference].type.machine;
    uint32_t target =
        (uint32_t)world_row(&spec->layout, machine, world->columns[reference].values[row].i);
    uintptr_t line = footprint->reads_other_grid ? (uintptr_t)part->runtimes[machine].width : 0;
    if (fields[reference].kind == FIELD_INVERTED)
        prefetch_around(world->columns[reference].heads, sizeof(uint32_t), target, line);
    uint32_t inverse = footprint->inverse - 1U, field = footprint->other_field - 1U;
    if (footprint->inverse && inverse != reference && fields[inverse].type.machine == machine)
        prefetch_around(world->columns[inverse].heads, sizeof(uint32_t), target, line);
    if (footprint->other_field && fields[field].machine == machine)
        prefetch_field(world, &spec->layout, field, target, line);
    if (footprint->other_state == machine + 1)
        prefetch_around(world->tables[machine].state, sizeof(uint16_t), target, line);
    if (world_can_drop(&spec->layout, machine))
        prefetch_around(world->tables[machine].handles, sizeof(Handle), target, 0);
}

ALWAYS_INLINE void prefetch_targets(const Partition *part, const Specialization *spec,
                                    const Footprint *footprint, uint32_t row)
{
#pragma GCC unroll 4
    for (uint32_t i = 0; i < footprint->field_count; i++)
        if (spec->layout.schema.fields[footprint->fields[i]].type.kind == TYPE_ENTITY)
            prefetch_target(part, spec, footprint, footprint->fields[i], row);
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

ALWAYS_INLINE void prefetch_delivery(const Partition *part, const Specialization *spec,
                                     uint32_t route, const Entry *envelope)
{
    const Route *about = &spec->layout.schema.routes[route];
    const Footprint *footprint = &spec->routes[route].footprint;
    prefetch_entity(part, spec, about->recipient, footprint, handle_row(envelope->target));
    if (footprint->reads_sender && world_can_drop(&spec->layout, about->sender))
        __builtin_prefetch(part->world.tables[about->sender].handles +
                           handle_row(envelope_sender(spec, envelope)));
}

/* Native code with few routes has a case for each, in which the footprint is a constant. */
ALWAYS_INLINE void prefetch_recipient(const Partition *part, const Specialization *spec,
                                      const Entry *envelope)
{
    uint32_t routes = spec->layout.schema.route_count;
    if (envelope->target == HANDLE_NONE)
        return;
    if (!__builtin_constant_p(routes) || routes > MOST_PREFETCH_CASES) {
        prefetch_delivery(part, spec, envelope_route(envelope), envelope);
        return;
    }
    /* The loop goes on past its match. If it ended there, gcc would merge the unrolled calls into
     * one, whose route is no longer a constant. */
    uint32_t wanted = routes == 1 ? 0 : envelope_route(envelope);
#pragma GCC unroll 12
    for (uint32_t route = 0; route < routes; route++)
        if (route == wanted)
            prefetch_delivery(part, spec, route, envelope);
}

#endif
