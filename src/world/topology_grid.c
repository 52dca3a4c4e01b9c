/* Grids. Every cell has the same neighbourhood, so its offsets are listed once, then applied to
 * each cell: wrapped on a torus, and otherwise cut at the border. */
#include <stdlib.h>

#include "base/array.h"
#include "world/topology_kinds.h"

typedef struct Offset {
    int64_t dx, dy;
} Offset;

typedef ARRAY(Offset) Offsets;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* How many of `size` places lie within `radius` of one of them, at most. */
static int64_t span(int64_t radius, int64_t size)
{
    return radius < size ? least(2 * radius + 1, size) : size;
}

/* The greatest |dx| in the neighbourhood's row `dy`. */
static int64_t reach(const TopologyParams *shape, int64_t dy)
{
    return shape->topology->von_neumann ? shape->radius - llabs(dy) : shape->radius;
}

int64_t grid_most_neighbors(const TopologyParams *shape)
{
    int64_t radius = shape->radius;
    int64_t box = span(radius, shape->width) * span(radius, shape->height) - 1;
    bool diamond = shape->topology->von_neumann && radius < INT32_MAX;
    return diamond ? least(box, 2 * radius * (radius + 1)) : box;
}

static bool list_flat_offsets(const TopologyParams *shape, Offsets *offsets)
{
    int64_t rows = least(shape->radius, shape->height - 1);
    for (int64_t dy = -rows; dy <= rows; dy++) {
        int64_t columns = least(reach(shape, dy), shape->width - 1);
        for (int64_t dx = -columns; dx <= columns; dx++)
            if ((dx != 0 || dy != 0) && !array_push(offsets, (Offset){dx, dy}))
                return false;
    }
    return true;
}

static int64_t wrapped(int64_t offset, int64_t size)
{
    int64_t remainder = offset % size;
    return remainder < 0 ? remainder + size : remainder;
}

/* On a small torus several offsets reach one cell, and the first is kept. However great the
 * radius, width + height rows of it reach them all. The offsets come out non-negative. */
static bool list_torus_offsets(const TopologyParams *shape, Offsets *offsets)
{
    int64_t width = shape->width, height = shape->height;
    bool *seen = calloc((size_t)(width * height), sizeof *seen);
    bool fits = seen != NULL;
    for (int64_t row = 0; fits && row < span(shape->radius, width + height); row++) {
        int64_t dy = row - shape->radius, columns = reach(shape, dy);
        for (int64_t column = 0; fits && column < span(columns, width); column++) {
            Offset offset = {wrapped(column - columns, width), wrapped(dy, height)};
            int64_t cell = offset.dy * width + offset.dx;
            if (cell != 0 && !seen[cell])
                fits = array_push(offsets, offset);
            seen[cell] = true;
        }
    }
    free(seen);
    return fits;
}

/* Writes one cell's neighbours, less `origin`, and returns their end. */
static uint32_t *list_neighbors(const TopologyParams *shape, const Offsets *offsets, int64_t x,
                                int64_t y, int64_t origin, uint32_t *ids)
{
    int64_t width = shape->width, height = shape->height;
    for (size_t i = 0; i < offsets->count; i++) {
        int64_t column = x + offsets->items[i].dx, row = y + offsets->items[i].dy;
        if (shape->wrap) {
            column -= column >= width ? width : 0;
            row -= row >= height ? height : 0;
        } else if (column < 0 || column >= width || row < 0 || row >= height) {
            continue;
        }
        *ids++ = (uint32_t)(row * width + column - origin);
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

static bool apply_offsets(const TopologyParams *shape, const Offsets *offsets, GridAxis across,
                          GridAxis down, Adjacency *adjacency)
{
    size_t lists = (size_t)(across.kinds * down.kinds);
    uint64_t *start = adjacency->starts = malloc((lists + 1) * sizeof *start);
    uint32_t *end = adjacency->ids = malloc((lists * offsets->count + 1) * sizeof *end);
    if (!start || !end)
        return false;
    *start = 0;
    for (int64_t row = 0; row < down.kinds; row++) {
        for (int64_t column = 0; column < across.kinds; column++) {
            int64_t x = place_of(across, column), y = place_of(down, row);
            end = list_neighbors(shape, offsets, x, y, adjacency->shared ? y * shape->width + x : 0,
                                 end);
            *++start = (uint64_t)(end - adjacency->ids);
        }
    }
    return true;
}

/* A neighbourhood so wide that a byte cannot number its lists gets one for each cell. */
static bool build_lists(const TopologyParams *shape, const Offsets *offsets, Adjacency *adjacency)
{
    int64_t width = shape->width, height = shape->height;
    GridAxis across = axis_of(width, shape->radius), down = axis_of(height, shape->radius);
    if (across.kinds * down.kinds > UINT8_MAX + 1)
        return apply_offsets(shape, offsets, axis_of(width, width), axis_of(height, height),
                             adjacency);
    uint8_t *list = adjacency->shared = malloc((size_t)(width * height));
    for (int64_t y = 0; list && y < height; y++)
        for (int64_t x = 0; x < width; x++)
            *list++ = (uint8_t)(kind_of(down, y) * across.kinds + kind_of(across, x));
    return list && apply_offsets(shape, offsets, across, down, adjacency);
}

bool grid_build(const TopologyParams *shape, Adjacency *adjacency)
{
    Offsets offsets = {0};
    bool built = (shape->wrap ? list_torus_offsets : list_flat_offsets)(shape, &offsets) &&
                 build_lists(shape, &offsets, adjacency);
    array_free(&offsets);
    return built;
}
