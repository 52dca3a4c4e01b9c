"""What is drawn where. The page and the pictures both draw from this description.

A panel is a rectangle with units of its own, and y runs down it. It has a layer for each machine.
web/positions.js works out positions as this file does.
"""

from dataclasses import dataclass, field

import numpy as np

from .recording import Array, Machine, varies

Pair = tuple[float, float]
# The multiples of these, modulo 1, cover a square evenly.
SCATTER = (0.7548776662466927, 0.5698402909980532)


@dataclass(frozen=True)
class OnGrid:
    """An entity lies at a cell's centre. The grid is drawn in pieces, which lie in rows: one for
    each z, or for each stretch of a grid that is too long to be seen whole."""

    width: int
    height: int
    span: int  # the width of a piece
    across: int  # pieces in a row
    gap: int  # between them
    reference: int | None = None  # the column that names the cell, unless the entity is the cell

    @property
    def columns(self) -> list[int]:
        return [] if self.reference is None else [self.reference]

    def positions(self, machine: Machine, frame: int) -> Array:
        source = machine.ids if self.reference is None else machine.columns[self.reference].frames
        cells = source[frame].astype(np.int64)
        rows, x = np.divmod(cells, self.width)
        z, y = np.divmod(rows, self.height)
        down, across = np.divmod(z + x // self.span, self.across)
        places = np.array([across * (self.span + self.gap) + x % self.span + 0.5,
                           down * (self.height + self.gap) + self.height - y - 0.5])
        return np.where(cells < 0, np.nan, places)


@dataclass(frozen=True)
class AtCoordinates:
    """An entity lies at the origin, plus each of its coordinates times that axis."""

    columns: list[int]
    axes: list[Pair]
    origin: Pair

    def positions(self, machine: Machine, frame: int) -> Array:
        coordinates = np.array([machine.columns[at].frames[frame] for at in self.columns], float)
        return np.asarray(np.array(self.origin)[:, None] + np.array(self.axes).T @ coordinates)


@dataclass(frozen=True)
class Layer:
    machine: int
    placement: OnGrid | AtCoordinates
    shape: str  # cell, or one of SHAPES
    radius: float
    jitter: Pair = (0, 0)  # the sides of a box, over which entities at one place are spread

    def positions(self, machine: Machine, frame: int) -> Array:
        """A row of x and one of y. They are not finite for an entity that is nowhere."""
        places = self.placement.positions(machine, frame)
        if any(self.jitter):
            offsets = (np.outer(SCATTER, machine.ids[frame]) + 0.5) % 1 - 0.5
            places += offsets * np.array(self.jitter)[:, None]
        return places


@dataclass
class Panel:
    kind: str  # grid, space, network or rows
    width: float
    height: float
    layers: list[Layer]
    caption: str = ""
    outline: list[tuple[Pair, Pair]] = field(default_factory=list)
    networks: list[int] = field(default_factory=list)
    link_opacity: float = 1
    has_arrows: bool = False  # on directed links

    def layer_of(self, machine: int) -> Layer | None:
        return next((layer for layer in self.layers if layer.machine == machine), None)

    def moves(self, machines: list[Machine]) -> bool:
        """Whether any of its entities ever moves, comes or goes."""
        return any(varies(frames) for layer in self.layers for frames in (
            machines[layer.machine].ids,
            *(machines[layer.machine].columns[at].frames for at in layer.placement.columns)))


# So that machines differ in more than colour. Each is a polygon's corners, in radii.
SHAPES: dict[str, list[Pair]] = {
    "circle": [],
    "triangle": [(0, -1.35), (1.25, 0.9), (-1.25, 0.9)],
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "diamond": [(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)],
}


def next_shape(layers: list[Layer]) -> str:
    return list(SHAPES)[sum(layer.shape != "cell" for layer in layers) % len(SHAPES)]
