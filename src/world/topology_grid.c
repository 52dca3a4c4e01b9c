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
static int64_t reach(const TopologyShape *shape, int64_t dy)
{
    return shape->topology->von_neumann ? shape->radius - llabs(dy) : shape->radius;
}

int64_t grid_most_neighbors(const TopologyShape *shape)
{
    int64_t radius = shape->radius;
    int64_t box = span(radius, shape->width) * span(radius, shape->height) - 1;
    bool diamond = shape->topology->von_neumann && radius < INT32_MAX;
    return diamond ? least(box, 2 * radius * (radius + 1)) : box;
}

static bool list_flat_offsets(const TopologyShape *shape, Offsets *offsets)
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
static bool list_torus_offsets(const TopologyShape *shape, Offsets *offsets)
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

/* Writes one cell's neighbours, and returns their end. */
static uint32_t *list_neighbors(const TopologyShape *shape, const Offsets *offsets, int64_t x,
                                int64_t y, uint32_t *ids)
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
        *ids++ = (uint32_t)(row * width + column);
    }
    return ids;
}

static bool apply_offsets(const TopologyShape *shape, const Offsets *offsets, Adjacency *adjacency)
{
    size_t cells = (size_t)(shape->width * shape->height);
    uint64_t *start = adjacency->starts = malloc((cells + 1) * sizeof *start);
    uint32_t *end = adjacency->ids =
        malloc((cells * (size_t)grid_most_neighbors(shape) + 1) * sizeof *end);
    if (!start || !end)
        return false;
    *start = 0;
    for (int64_t y = 0; y < shape->height; y++) {
        for (int64_t x = 0; x < shape->width; x++) {
            end = list_neighbors(shape, offsets, x, y, end);
            *++start = (uint64_t)(end - adjacency->ids);
        }
    }
    return true;
}

bool grid_build(const TopologyShape *shape, Adjacency *adjacency)
{
    Offsets offsets = {0};
    bool built = (shape->wrap ? list_torus_offsets : list_flat_offsets)(shape, &offsets) &&
                 apply_offsets(shape, &offsets, adjacency);
    array_free(&offsets);
    return built;
}
