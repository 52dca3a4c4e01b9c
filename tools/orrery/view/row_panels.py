"""A panel for a machine whose entities have no places. They stand in rows, by id."""

import math

import numpy as np

from .panels import AtCoordinates, Layer, Panel
from .recording import Frames, Machine, append, find_rows

SHORTEST_ROW = 25
# A full panel's width over its height; and that of one in which there is nothing to see.
ASPECT, IDLE_ASPECT = 1.8, 16.0


def assign_seats(ids: Frames) -> Frames:
    """An entity keeps its seat for life, and a new one takes the first that is free."""
    seats: Frames = [np.arange(len(ids[0]), dtype=np.int32)]
    for before, now in zip(ids, ids[1:]):
        if now is before:
            seats.append(seats[-1])
            continue
        rows = find_rows(before, now)
        taken = np.append(seats[-1], np.int32(-1))[rows]
        free = np.setdiff1d(np.arange(len(now)), taken, assume_unique=True)
        taken[rows < 0] = free[:np.count_nonzero(rows < 0)]
        seats.append(taken)
    return seats


def row_panel(place: int, machine: Machine) -> Panel:
    aspect = IDLE_ASPECT if machine.is_idle else ASPECT
    across = max(SHORTEST_ROW, 5 * math.ceil(math.sqrt(aspect * machine.most) / 5))
    x: Frames = []
    y: Frames = []
    for seats in assign_seats(machine.ids):
        append(x, seats % across)
        append(y, seats // across)
    placement = AtCoordinates([machine.add_position(x), machine.add_position(y)],
                              [(1, 0), (0, 1)], (0.5, 0.5))
    return Panel("rows", across, max(1, math.ceil(machine.most / across)),
                 [Layer(place, placement, "circle", 0.42)])


def row_panels(unplaced: dict[int, Machine]) -> list[Panel]:
    """Those with most to show come first."""
    order = sorted(unplaced, key=lambda at: (unplaced[at].is_idle, -unplaced[at].most))
    return [row_panel(at, unplaced[at]) for at in order]
