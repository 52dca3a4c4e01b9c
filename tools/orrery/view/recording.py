"""One run at some of its turns, which are called frames.

Whatever changes is a list with an array for each frame. An array that is the same as the one before
is the same object, so what never changes is held, drawn and stored only once.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Frames = list[Array]


def changes(frames: Frames) -> Iterator[Array]:
    """The frames that differ from the one before."""
    return (array for at, array in enumerate(frames) if at == 0 or array is not frames[at - 1])


def varies(frames: Frames) -> bool:
    return frames[0] is not frames[-1]


def append(frames: Frames, array: Array) -> None:
    """Floats are compared by their bits, so that a NaN equals itself."""
    def bits(values: Array) -> Array:
        return values.view(np.int64) if values.dtype.kind == "f" else values

    is_same = bool(frames) and np.array_equal(bits(frames[-1]), bits(array))
    frames.append(frames[-1] if is_same else array)


def find_rows(ids: Array, wanted: Array) -> Array:
    """The row of each wanted id among the rising `ids`, or -1."""
    if len(ids) == 0:
        return np.full(len(wanted), -1)
    rows = np.searchsorted(ids, wanted).clip(max=len(ids) - 1)
    return np.where(ids[rows] == wanted, rows, -1)


def evenly_spaced(last: int, most: int) -> list[int]:
    """Whole numbers from 0 to `last`. If there is room for only one, it is the last."""
    steps = min(last, most - 1)
    return [(step * last + steps // 2) // steps for step in range(steps + 1)] if steps else [last]


@dataclass
class Column:
    """A machine's states, or one of its fields."""

    name: str
    kind: str  # int, float, label, entity; length, of a list; or position, which the viewer chose
    labels: list[str] = field(default_factory=list)  # of states, an enum or a bool
    target: int = -1  # the machine of an entity
    frames: Frames = field(default_factory=list)

    @property
    def is_uniform(self) -> bool:
        """Whether all entities have one value, in all frames."""
        return bool(self.bounds[0] == self.bounds[1])

    @cached_property
    def bounds(self) -> tuple[Any, Any]:
        """The least and the greatest of its finite values."""
        finite = (array[np.isfinite(array)] if self.kind == "float" else array
                  for array in changes(self.frames))
        ends = [end.item() for array in finite if len(array) for end in (array.min(), array.max())]
        return min(ends, default=0), max(ends, default=0)


@dataclass
class Machine:
    name: str
    columns: list[Column]  # the first holds the state
    ids: Frames = field(default_factory=list)  # rising
    peak: int = 0  # the most entities that it had, with any that were left out
    grid: list[int] | None = None  # its width, height and depth
    space: int | None = None
    size: list[float] = field(default_factory=list)  # of its space
    stride: int = 1  # one entity in this many is kept; on a grid, along each side

    @property
    def most(self) -> int:
        """The most entities that a frame holds."""
        return max(map(len, self.ids))

    @property
    def is_idle(self) -> bool:
        """Whether its entities are all alike, and never change."""
        return not varies(self.ids) and all(
            column.is_uniform or column.kind == "position" for column in self.columns)

    def find(self, name: str) -> int | None:
        return next((at for at, column in enumerate(self.columns)
                     if column.name == name and column.kind != "position"), None)

    def add_position(self, frames: Frames) -> int:
        """Adds a column that holds a coordinate, and returns its number."""
        self.columns.append(Column("", "position", frames=frames))
        return len(self.columns) - 1


@dataclass
class Network:
    name: str
    source: int  # machines
    target: int
    directed: bool
    frames: Frames = field(default_factory=list)  # each has a row of sources and one of targets

    @property
    def most(self) -> int:
        """The most links that a frame holds."""
        return max(links.shape[1] for links in self.frames)


@dataclass
class Recording:
    run: int
    turns: list[int]
    machines: list[Machine]
    networks: list[Network]
    notes: list[str]  # what was left out
