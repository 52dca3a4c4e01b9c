"""Panels for machines whose entities have places of their own: in a space, or on a grid."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from .panels import AtCoordinates, Layer, OnGrid, Pair, Panel, next_shape
from .recording import Frames, Machine, changes, find_rows
from .text import ticks

# Where a unit along each axis goes on the panel, by the number of dimensions.
AXES: dict[int, list[Pair]] = {1: [(1, 0)], 2: [(1, 0), (0, -1)],
                               3: [(0.87, 0.2), (0.5, -0.35), (0, -0.92)]}
STRIP = 0.12  # the height of one dimension's panel, over its length
MOST_THIN = 0.05  # A side that is no more than this share of the longest is too short to see.
SHORTEST_PIECE = 100  # cells
MARGIN = 0.02  # of the range of a machine's own coordinates, at each end, so that no dot is cut


def piece_width(machine: Machine) -> int:
    """A long flat grid, such as a road, wraps as text does. Whole, it would be a hairline."""
    assert machine.grid
    width, height, depth = machine.grid
    if depth > 1 or height > MOST_THIN * width or width <= SHORTEST_PIECE:
        return width
    unit = SHORTEST_PIECE * machine.stride
    return min(width, unit * math.ceil(math.sqrt(3 * width * height) / unit))


def grid_panel(place: int, machine: Machine) -> Panel:
    assert machine.grid
    width, height, depth = machine.grid
    caption = f"{width:,} × {height:,} cells"
    if (span := piece_width(machine)) < width:
        across, gap = 1, machine.stride * (1 + height // (3 * machine.stride))
        caption += f", in stretches of {span:,} from the top"
    else:
        across = min(depth, math.ceil(math.sqrt(1.3 * depth * height / width)))
        gap = machine.stride * (1 + width // (20 * machine.stride))
    if depth > 1:
        caption += f", in {depth:,} slices from z = 0"
    down = math.ceil(depth * math.ceil(width / span) / across)
    layer = Layer(place, OnGrid(width, height, span, across, gap), "cell", machine.stride / 2)
    return Panel("grid", across * (span + gap) - gap, down * (height + gap) - gap, [layer], caption)


def box_outline(corner: Pair, axes: list[Pair], size: list[float]) -> list[tuple[Pair, Pair]]:
    def project(sides: tuple[int, ...]) -> Pair:
        x, y = corner + (np.array(sides) * size) @ np.array(axes)
        return x, y

    corners = list(product((0, 1), repeat=len(size)))
    return [(project(start), project(end)) for start in corners for end in corners
            if start < end and np.count_nonzero(np.subtract(start, end)) == 1]


def visible_axes(size: list[float]) -> list[Pair]:
    """A side that is too short to see is stretched."""
    stretches = (1 if side > MOST_THIN * max(size) else max(size) / side / 3 for side in size)
    return [(x * stretch, y * stretch) for (x, y), stretch in zip(AXES[len(size)], stretches)]


def box_panel(members: dict[int, Machine], low: list[float], size: list[float],
              axes: list[Pair]) -> Panel:
    """For machines with the fields x, y and z, as many as there are sizes."""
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
    caption = ", ".join(f"{axis} from {' to '.join(ticks(start, start + side))}"
                        for axis, start, side in zip("xyz", low, size))
    if axes != AXES[len(size)]:
        caption += "; not to scale"
    return Panel("space", width, height, layers, caption, outline)


def lies_under(ground: Panel, size: list[float], machines: list[Machine]) -> bool:
    """Whether it is a bare grid in one piece, of a flat space's size or a cell larger."""
    if ground.kind != "grid" or len(ground.layers) > 1 or len(size) != 2:
        return False
    return machines[ground.layers[0].machine].grid == [ground.width, ground.height, 1] and \
        (ground.width - size[0], ground.height - size[1]) in ((0, 0), (1, 1))


def add_space(panels: list[Panel], space: int, machines: list[Machine]) -> None:
    members = {at: machine for at, machine in enumerate(machines) if machine.space == space}
    size = next(iter(members.values())).size
    ground = next((panel for panel in panels if lies_under(panel, size, machines)), None)
    panel = box_panel(members, [0.0] * len(size), size, AXES[2] if ground else visible_axes(size))
    if ground:
        ground.layers += [
            replace(layer, placement=replace(layer.placement, origin=(0, ground.height)))
            for layer in panel.layers if isinstance(layer.placement, AtCoordinates)]
    else:
        panels.append(panel)


def count_moves(machine: Machine, cells: Frames) -> int:
    """How often an entity's cell differs from its cell in the frame before."""
    moves = 0
    for frame in range(1, len(cells)):
        rows = find_rows(machine.ids[frame - 1], machine.ids[frame])
        moves += np.count_nonzero(cells[frame][rows >= 0] != cells[frame - 1][rows[rows >= 0]])
    return moves


def add_occupants(panels: list[Panel], place: int, machine: Machine) -> None:
    """Draws a machine on a grid, if it has a reference to that grid's cells. Of several, the one
    that changes most is taken for where it is, rather than its home or its goal."""
    choices = [(at, panel, grid) for at, column in enumerate(machine.columns) for panel in panels
               if column.kind == "entity" and column.target == panel.layers[0].machine
               and isinstance(grid := panel.layers[0].placement, OnGrid)]
    if len(choices) > 1:
        choices.sort(key=lambda choice: -count_moves(machine, machine.columns[choice[0]].frames))
    if not choices:
        return
    at, panel, grid = choices[0]
    placed = (cells[cells >= 0] for cells in changes(machine.columns[at].frames))
    shares = any(len(np.unique(cells)) < len(cells) for cells in placed)
    panel.layers.append(Layer(place, replace(grid, reference=at), next_shape(panel.layers),
                              0.36 if shares else 0.44, (0.4, 0.4) if shares else (0, 0)))
    if len(choices) > 1:
        panel.caption += f"; places are from {machine.name}.{machine.columns[at].name}"


def spatial_panels(machines: list[Machine]) -> list[Panel]:
    panels = [grid_panel(at, machine) for at, machine in enumerate(machines) if machine.grid]
    for space in sorted({machine.space for machine in machines if machine.space is not None}):
        add_space(panels, space, machines)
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
        if not 1e-100 < high - low < 1e100 or float(low) == float(high):
            break
        bounds.append((low, high))
    return bounds


def coordinate_panels(unplaced: dict[int, Machine]) -> list[Panel]:
    """For machines that keep their own coordinates. Those with x and y share one map. Those with
    only x get a strip each, over one range, so that they can be compared."""
    bounds = {at: own_coordinates(machine) for at, machine in unplaced.items()}
    panels = []
    for dimensions in 2, 1:
        if not (members := {at: unplaced[at] for at in bounds if len(bounds[at]) == dimensions}):
            continue
        ends = np.array([bounds[at] for at in members], float)
        low, high = ends[:, :, 0].min(axis=0), ends[:, :, 1].max(axis=0)
        start, size = list(low - MARGIN * (high - low)), list((1 + 2 * MARGIN) * (high - low))
        groups = [members] if dimensions == 2 else [{at: members[at]} for at in members]
        panels += [box_panel(group, start, size, visible_axes(size)) for group in groups]
    return panels
