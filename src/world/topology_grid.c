/* Grids. Every cell has the same neighbourhood, so its offsets are listed once, then applied to
 * each cell: wrapped on a torus, and otherwise cut at the border. */
#include <stdlib.h>

#include "base/array.h"
#include "base/compare.h"
#include "world/topology_kinds.h"

typedef struct Offset {
    int64_t dx, dy, dz;
} Offset;

typedef ARRAY(Offset) Offsets;

/* How many of `size` places lie within `radius` of one of them, at most. */
static int64_t span(int64_t radius, int64_t size)
{
    return radius < size ? least(2 * radius + 1, size) : size;
}

/* How far the neighbourhood reaches along the next axis, in a layer or a row that lies `offset`
 * from the cell, if it reaches `radius` along that one. */
static int64_t reach(const TopologyParams *shape, int64_t radius, int64_t offset)
{
    return shape->topology->von_neumann ? radius - llabs(offset) : radius;
}

int64_t grid_most_neighbors(const TopologyParams *shape)
{
    int64_t radius = shape->radius, layers = grid_layers(shape);
    int64_t box =
        span(radius, shape->width) * span(radius, shape->height) * span(radius, layers) - 1;
    if (!shape->topology->von_neumann || radius >= (layers > 1 ? 1000000 : INT32_MAX))
        return box;
    return least(box, layers > 1 ? 2 * radius * (2 * radius * radius + 3 * radius + 4) / 3
                                 : 2 * radius * (radius + 1));
}

static bool list_flat_layer(const TopologyParams *shape, int64_t dz, Offsets *offsets)
{
    int64_t radius = reach(shape, shape->radius, dz), rows = least(radius, shape->height - 1);
    for (int64_t dy = -rows; dy <= rows; dy++) {
        int64_t columns = least(reach(shape, radius, dy), shape->width - 1);
        for (int64_t dx = -columns; dx <= columns; dx++)
            if ((dx != 0 || dy != 0 || dz != 0) && !array_push(offsets, (Offset){dx, dy, dz}))
                return false;
    }
    return true;
}

static bool list_flat_offsets(const TopologyParams *shape, Offsets *offsets)
{
    int64_t layers = least(shape->radius, grid_layers(shape) - 1);
    for (int64_t dz = -layers; dz <= layers; dz++)
        if (!list_flat_layer(shape, dz, offsets))
            return false;
    return true;
}

static int64_t wrapped(int64_t offset, int64_t size)
{
    int64_t remainder = offset % size;
    return remainder < 0 ? remainder + size : remainder;
}

/* On a small torus several offsets reach one cell, and the first is kept. However great the
 * radius, width + height rows of it reach all of a layer. The offsets come out non-negative. */
static bool list_torus_layer(const TopologyParams *shape, int64_t dz, bool *seen, Offsets *offsets)
{
    int64_t width = shape->width, height = shape->height, radius = reach(shape, shape->radius, dz);
    for (int64_t row = 0; row < span(radius, width + height); row++) {
        int64_t dy = row - radius, columns = reach(shape, radius, dy);
        for (int64_t column = 0; column < span(columns, width); column++) {
            Offset offset = {wrapped(column - columns, width), wrapped(dy, height),
                             wrapped(dz, grid_layers(shape))};
            int64_t cell = (offset.dz * height + offset.dy) * width + offset.dx;
            if (cell != 0 && !seen[cell] && !array_push(offsets, offset))
                return false;
            seen[cell] = true;
        }
    }
    return true;
}

static bool list_torus_offsets(const TopologyParams *shape, Offsets *offsets)
{
    size_t cells = (size_t)(shape->width * shape->height * grid_layers(shape));
    int64_t layers = grid_layers(shape) > 1 ? shape->radius : 0;
    bool *seen = calloc(cells, sizeof *seen);
    bool fits = seen != NULL;
    for (int64_t dz = -layers; fits && dz <= layers && offsets->count + 1 < cells; dz++)
        fits = list_torus_layer(shape, dz, seen, offsets);
    free(seen);
    return fits;
}

/* Writes the neighbours of the cell at `place`, as differences from its id if `relative`, and
 * returns their end. */
static uint32_t *list_neighbors(const TopologyParams *shape, const Offsets *offsets, Offset place,
                                bool relative, uint32_t *ids)
{
    int64_t width = shape->width, height = shape->height, depth = grid_layers(shape);
    int64_t origin = relative ? (place.dz * height + place.dy) * width + place.dx : 0;
    for (size_t i = 0; i < offsets->count; i++) {
        const Offset *by = &offsets->items[i];
        int64_t x = place.dx + by->dx, y = place.dy + by->dy, z = place.dz + by->dz;
        if (shape->wrap) {
            x -= x >= width ? width : 0;
            y -= y >= height ? height : 0;
            z -= z >= depth ? depth : 0;
        } else if (x < 0 || x >= width || y < 0 || y >= height || z < 0 || z >= depth) {
            continue;
        }
        *ids++ = (uint32_t)((z * height + y) * width + x - origin);
    }
    return ids;
}

/* Along one side, places differ only within `margin` of an end: all between are of one kind. */
typedef struct GridAxis {
    int64_t size, kinds, margin;
} GridAxis;

static GridAxis axis_of(int64_t size, int64_t radius)
{
    int64_t kinds = span(radius, size);
    return (GridAxis){size, kinds, kinds / 2};
}

static int64_t kind_of(GridAxis axis, int64_t place)
{
    int64_t from_far_end = place - (axis.size - axis.kinds);
    return from_far_end > axis.margin ? from_far_end : least(place, axis.margin);
}

static int64_t place_of(GridAxis axis, int64_t kind)
{
    return kind > axis.margin ? kind + axis.size - axis.kinds : kind;
}

typedef struct Axes {
    GridAxis x, y, z;
} Axes;

static Axes axes_of(const TopologyParams *shape, int64_t radius)
{
    return (Axes){axis_of(shape->width, radius), axis_of(shape->height, radius),
                  axis_of(grid_layers(shape), radius)};
}

static int64_t count_lists(Axes axes)
{
    return axes.x.kinds * axes.y.kinds * axes.z.kinds;
}

static bool has_interior(const TopologyParams *shape)
{
    int64_t narrowest = least(shape->width, shape->height);
    if (shape->topology->has_depth)
        narrowest = least(narrowest, shape->depth);
    return shape->radius > 0 && shape->radius <= (narrowest - 1) / 2;
}

/* Writes the interior's list, and returns its end. */
static uint32_t *mark_interior(const TopologyParams *shape, const Offsets *offsets,
                               Adjacency *adjacency)
{
    int64_t radius = shape->radius, width = shape->width, area = width * shape->height;
    Offset corner = {radius, radius, shape->topology->has_depth ? radius : 0};
    int64_t first = corner.dz * area + corner.dy * width + corner.dx;
    uint64_t line_factor = UINT64_MAX / (uint64_t)width + 1,
             layer_factor = UINT64_MAX / (uint64_t)area + 1;
    adjacency->interior =
        (GridInterior){.first = (uint64_t)first,
                       .span = (uint64_t)(area * grid_layers(shape) - 2 * first),
                       .line_factor = line_factor,
                       .line_limit = line_factor * (uint64_t)(width - 2 * radius),
                       .layer_factor = layer_factor,
                       .layer_limit = layer_factor * (uint64_t)(area - 2 * radius * width),
                       .width = width,
                       .area = area};
    return list_neighbors(shape, offsets, corner, true, adjacency->ids);
}

static bool apply_offsets(const TopologyParams *shape, const Offsets *offsets, Axes axes,
                          Adjacency *adjacency)
{
    size_t lists = (size_t)count_lists(axes);
    uint64_t *start = adjacency->starts = malloc((lists + 1) * sizeof *start);
    uint32_t *end = adjacency->ids = malloc(((lists + 1) * offsets->count + 1) * sizeof *end);
    if (!start || !end)
        return false;
    if (adjacency->shared && has_interior(shape))
        end = mark_interior(shape, offsets, adjacency);
    *start = (uint64_t)(end - adjacency->ids);
    for (int64_t row = 0; row < axes.y.kinds * axes.z.kinds; row++) {
        for (int64_t column = 0; column < axes.x.kinds; column++) {
            Offset place = {place_of(axes.x, column), place_of(axes.y, row % axes.y.kinds),
                            place_of(axes.z, row / axes.y.kinds)};
            end = list_neighbors(shape, offsets, place, adjacency->shared != NULL, end);
            *++start = (uint64_t)(end - adjacency->ids);
        }
    }
    return true;
}

/* A neighbourhood so wide that a byte cannot number its lists gets one for each cell. */
static bool build_lists(const TopologyParams *shape, const Offsets *offsets, Adjacency *adjacency)
{
    Axes axes = axes_of(shape, shape->radius);
    if (count_lists(axes) > UINT8_MAX + 1)
        return apply_offsets(shape, offsets, axes_of(shape, INT64_MAX), adjacency);
    int64_t rows = axes.y.size * axes.z.size;
    uint8_t *list = adjacency->shared = malloc((size_t)(axes.x.size * rows));
    for (int64_t row = 0; list && row < rows; row++) {
        int64_t kind =
            kind_of(axes.z, row / axes.y.size) * axes.y.kinds + kind_of(axes.y, row % axes.y.size);
        for (int64_t x = 0; x < axes.x.size; x++)
            *list++ = (uint8_t)(kind * axes.x.kinds + kind_of(axes.x, x));
    }
    return list && apply_offsets(shape, offsets, axes, adjacency);
}

bool grid_build(const TopologyParams *shape, Adjacency *adjacency)
{
    Offsets offsets = {0};
    bool built = (shape->wrap ? list_torus_offsets : list_flat_offsets)(shape, &offsets) &&
                 build_lists(shape, &offsets, adjacency);
    array_free(&offsets);
    return built;
}
