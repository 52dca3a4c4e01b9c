"""Panels for machines that have links, and no places of their own."""

import math

import numpy as np

from .force_layout import first_guess, relax, scatter
from .panels import AtCoordinates, Layer, Panel, next_shape
from .recording import Array, Frames, Machine, Network, append, find_rows

SIDE = 4000  # Positions are whole numbers up to this, which are cheap to store.
# These bound the time. Each is a number of steps, times the nodes and links in each.
FIRST_LAYOUT_WORK = 10_000_000
LATER_LAYOUT_WORK = 10_000_000


def linked_groups(unplaced: list[int], networks: list[Network]) -> list[list[int]]:
    """The machines that networks join."""
    groups: list[set[int]] = []
    for network in networks:
        if (ends := {network.source, network.target}) <= set(unplaced):
            groups = [*(group for group in groups if not group & ends),
                      ends.union(*(group for group in groups if group & ends))]
    return sorted(sorted(group) for group in groups)


def graph_at(members: dict[int, Machine], networks: list[Network],
             frame: int) -> tuple[Array, Array]:
    """A rising key for each node, and the links as pairs of rows among those."""
    def keys(machine: int, ids: Array) -> Array:
        return (machine << 40) + ids.astype(np.int64)

    nodes = np.concatenate([keys(at, machine.ids[frame]) for at, machine in members.items()])
    links = np.hstack([[find_rows(nodes, keys(machine, ids)) for machine, ids
                        in zip((network.source, network.target), network.frames[frame])]
                       for network in networks])
    return nodes, links[:, (links >= 0).all(axis=0)]


def carry_over(points: Array, before: Array, nodes: Array, links: Array) -> Array:
    """Old nodes stay where they were. A new one starts among the old ones that it is linked to."""
    rows = find_rows(before, nodes)
    offsets = scatter(nodes % (1 << 40) + (nodes >> 40) * 7919)
    placed = np.where(rows >= 0, points[:, rows], offsets * math.sqrt(len(nodes)))
    new, old = np.hstack([links, links[::-1]])
    is_joining = (rows[new] < 0) & (rows[old] >= 0)
    placed[:, new[is_joining]] = placed[:, old[is_joining]] + offsets[:, new[is_joining]]
    return placed


def lay_out(members: dict[int, Machine], networks: list[Network]) -> Frames:
    """Each frame starts from the one before, so that the nodes drift as their links change."""
    parts = [*(machine.ids for machine in members.values()), *(one.frames for one in networks)]
    frame_count = len(parts[0])
    layouts: Frames = []
    before = np.empty(0)
    for frame in range(frame_count):
        if frame > 0 and all(part[frame] is part[frame - 1] for part in parts):
            layouts.append(layouts[-1])
            continue
        nodes, links = graph_at(members, networks, frame)
        size = len(nodes) + links.shape[1] + 1
        if len(before) == 0:
            layouts.append(relax(first_guess(len(nodes), links), links,
                                 min(FIRST_LAYOUT_WORK // size + 10, 200), 1 + len(nodes) ** 0.4))
        else:
            layouts.append(relax(carry_over(layouts[-1], before, nodes, links), links,
                                 min(LATER_LAYOUT_WORK // (size * frame_count),
                                     5 + 300 // frame_count), 1.0))
        before = nodes
    return layouts


def network_panel(members: dict[int, Machine], networks: list[Network]) -> Panel:
    layouts = lay_out(members, networks)
    low = np.min([points.min(axis=1, initial=-1) for points in layouts], axis=0)
    high = np.max([points.max(axis=1, initial=1) for points in layouts], axis=0)
    scale = SIDE / (high - low).max()
    radius = SIDE * min(0.22 / math.sqrt(1 + sum(one.most for one in members.values())), 0.025)
    layers: list[Layer] = []
    starts = np.zeros(len(layouts), int)
    for place, machine in members.items():
        x: Frames = []
        y: Frames = []
        for points, start, ids in zip(layouts, starts, machine.ids):
            own = np.rint((points[:, start:start + len(ids)] - low[:, None]) * scale)
            append(x, own[0].astype(np.int16))
            append(y, own[1].astype(np.int16))
        starts += [len(ids) for ids in machine.ids]
        placement = AtCoordinates([machine.add_position(x), machine.add_position(y)],
                                  [(1, 0), (0, 1)], (radius, radius))
        layers.append(Layer(place, placement, next_shape(layers), radius))
    width, height = (high - low) * scale + 2 * radius
    return Panel("network", width, height, layers)


def network_panels(unplaced: dict[int, Machine], networks: list[Network]) -> list[Panel]:
    return [network_panel({at: unplaced[at] for at in group},
                          [one for one in networks if {one.source, one.target} <= set(group)])
            for group in linked_groups(list(unplaced), networks)
            if any(unplaced[at].most for at in group)]
