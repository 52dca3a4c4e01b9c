"""Panels for machines whose entities have places of their own: in a space, or on a grid."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from .panels import AtCoordinates, Layer, OnGrid, Pair, Panel, next_shape
from .recording import Machine, changes
from .text import number

# Where a unit along each axis goes on the panel, by the number of dimensions.
AXES: dict[int, list[Pair]] = {1: [(1, 0)], 2: [(1, 0), (0, -1)],
                               3: [(0.87, 0.2), (0.5, -0.35), (0, -0.92)]}
STRIP = 0.12  # the height of one dimension's panel, over its length


def grid_panel(place: int, machine: Machine) -> Panel:
    assert machine.grid
    width, height, depth = machine.grid
    across = min(depth, math.ceil(math.sqrt(1.3 * depth * height / width)))
    gap = machine.stride * (1 + width // (20 * machine.stride))
    caption = f"{width:,} × {height:,} cells"
    if depth > 1:
        caption += f", in {depth:,} slices from z = 0"
    layer = Layer(place, OnGrid(width, height, depth, across, gap), "cell", machine.stride / 2)
    return Panel("grid", across * (width + gap) - gap,
                 math.ceil(depth / across) * (height + gap) - gap, [layer], caption)


def box_outline(corner: Pair, axes: list[Pair], size: list[float]) -> list[tuple[Pair, Pair]]:
    def project(sides: tuple[int, ...]) -> Pair:
        x, y = corner + (np.array(sides) * size) @ np.array(axes)
        return x, y

    corners = list(product((0, 1), repeat=len(size)))
    return [(project(start), project(end)) for start in corners for end in corners
            if start < end and np.count_nonzero(np.subtract(start, end)) == 1]


def box_panel(members: dict[int, Machine], low: list[float], size: list[float]) -> Panel:
    """For machines with the fields x, y and z, as many as there are sizes."""
    axes = AXES[len(size)]
    spans = np.array(axes) * np.array(size)[:, None]
    width, height = np.abs(spans).sum(axis=0)
    corner = -spans.clip(max=0).sum(axis=0)
    jitter: Pair = (0, 0)
    outline = box_outline((corner[0], corner[1]), axes, size)
    if len(size) == 1:
        height = STRIP * width
        corner, jitter = np.array([0, height / 2]), (0, 0.85 * height)
        outline = box_outline((0, height), AXES[2], [width, height])
    origin = corner - np.array(low) @ np.array(axes)
    count = max(sum(machine.most for machine in members.values()), 1)
    radius = min(0.22 * math.sqrt(width * height / count), max(width, height) / 120)
    layers: list[Layer] = []
    for place, machine in members.items():
        columns = [machine.find(axis) or 0 for axis in "xyz"[:len(size)]]
        layers.append(Layer(place, AtCoordinates(columns, axes, (origin[0], origin[1])),
                            next_shape(layers), radius, jitter))
    caption = ", ".join(f"{axis} from {number(start, 3)} to {number(start + side, 3)}"
                        for axis, start, side in zip("xyz", low, size))
    return Panel("space", width, height, layers, caption, outline)


def add_space(panels: list[Panel], members: dict[int, Machine]) -> None:
    """A grid of the space's size, or a cell larger, is taken to lie under it."""
    size = next(iter(members.values())).size
    panel = box_panel(members, [0.0] * len(size), size)
    for ground in panels if len(size) == 2 else []:
        grid = ground.layers[0].placement
        if len(ground.layers) == 1 and isinstance(grid, OnGrid) and grid.depth == 1 and \
                (grid.width - size[0], grid.height - size[1]) in ((0, 0), (1, 1)):
            ground.layers += [
                replace(layer, placement=replace(layer.placement, origin=(0, grid.height)))
                for layer in panel.layers if isinstance(layer.placement, AtCoordinates)]
            return
    panels.append(panel)


def add_occupants(panels: list[Panel], place: int, machine: Machine) -> None:
    """Draws a machine on a grid, if one of its references is to that grid's cells."""
    for (at, column), panel in product(enumerate(machine.columns), panels):
        ground = panel.layers[0]
        if column.kind == "entity" and column.target == ground.machine and \
                isinstance(ground.placement, OnGrid):
            placed = (cells[cells >= 0] for cells in changes(column.frames))
            shares = any(len(np.unique(cells)) < len(cells) for cells in placed)
            panel.layers.append(Layer(place, replace(ground.placement, reference=at),
                                      next_shape(panel.layers), 0.36 if shares else 0.44,
                                      (0.4, 0.4) if shares else (0, 0)))
            return


def spatial_panels(machines: list[Machine]) -> list[Panel]:
    panels = [grid_panel(at, machine) for at, machine in enumerate(machines) if machine.grid]
    for space in sorted({machine.space for machine in machines if machine.space is not None}):
        add_space(panels, {at: machine for at, machine in enumerate(machines)
                           if machine.space == space})
    for at, machine in enumerate(machines):
        if not machine.grid and machine.space is None and machine.most > 0:
            add_occupants(panels, at, machine)
    return panels


def own_coordinates(machine: Machine) -> list[tuple[float, float]]:
    """The bounds of the numeric fields x, or x and y, of a machine that has no space."""
    bounds = []
    for axis in "xy":
        at = machine.find(axis)
        if at is None or machine.columns[at].kind not in ("int", "float"):
            break
        low, high = machine.columns[at].bounds
        if not 1e-100 < high - low < 1e100:
            break
        bounds.append((low, high))
    return bounds


def coordinate_panels(unplaced: dict[int, Machine]) -> list[Panel]:
    """A panel for each machine that keeps its own x and y. Those of as many dimensions share one
    range, so that they can be compared."""
    bounds = {at: own for at, machine in unplaced.items() if (own := own_coordinates(machine))}
    panels = []
    for at, own in bounds.items():
        alike = np.array([other for other in bounds.values() if len(other) == len(own)], float)
        low, high = alike[:, :, 0].min(axis=0), alike[:, :, 1].max(axis=0)
        panels.append(box_panel({at: unplaced[at]}, list(low), list(high - low)))
    return panels
