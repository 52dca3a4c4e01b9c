"""Keeps a sample of a machine that has too many entities to draw, and of a network's links."""

import numpy as np

from .recording import Array, Frames, Machine, Network, append, changes

MOST_ENTITIES = 1 << 18  # of a machine, in a frame
MOST_VALUES = 300_000_000  # of a machine, in all frames: this bounds the memory
MOST_FIXED_LINKS = 100_000  # These are drawn only once.
MOST_CHANGING_LINKS = 10_000
GOLDEN_RATIO = 0.6180339887498949


def is_drawn(numbers: Array, stride: int) -> Array:
    """True of one number in `stride`. To take every second id would miss a group of `id % 2`.
    What one stride leaves out, any larger one leaves out too."""
    return np.asarray(numbers * GOLDEN_RATIO % 1 < 1 / stride)


def is_kept(machine: Machine, ids: Array) -> Array:
    if not machine.grid:
        return is_drawn(ids, machine.stride)
    width, height, _ = machine.grid
    return np.asarray((ids % width % machine.stride == 0)
                      & (ids // width % height % machine.stride == 0))


def kept_count(machine: Machine, count: int) -> int:
    if not machine.grid:
        return count // machine.stride
    width, height, depth = machine.grid
    return -(-width // machine.stride) * -(-height // machine.stride) * depth


def widen_stride(machine: Machine, ids: Array, frame_count: int) -> None:
    """Makes room for a frame with these entities, and thins the earlier frames to match."""
    most = min(MOST_ENTITIES, MOST_VALUES // (frame_count * len(machine.columns)))
    widest = max(machine.grid[:2]) if machine.grid else len(ids)
    before = machine.stride
    while kept_count(machine, len(ids)) > most and machine.stride < widest:
        machine.stride += 1 if machine.grid else machine.stride
    if machine.stride == before:
        return
    masks = [is_kept(machine, earlier) for earlier in machine.ids]
    machine.ids = masked(machine.ids, masks)
    for column in machine.columns:
        column.frames = masked(column.frames, masks)


def masked(frames: Frames, masks: Frames) -> Frames:
    kept: Frames = []
    for array, mask in zip(frames, masks):
        append(kept, array[mask])
    return kept


def describe(machine: Machine) -> str:
    if machine.grid:
        return (f"{machine.name} has {machine.peak:,} cells, so one in {machine.stride} "
                "is shown along each side.")
    return (f"{machine.name} has up to {machine.peak:,} entities, so a sample of one in "
            f"{machine.stride} is shown.")


def thin_links(network: Network, ends_move: bool) -> list[str]:
    """Leaves as many links as can be drawn, and returns what there is to say of that."""
    distinct = list(changes(network.frames))
    most = MOST_CHANGING_LINKS if ends_move or len(distinct) > 1 else MOST_FIXED_LINKS
    if (count := network.most) <= most:
        return []
    stride = -(-count // most)
    samples = {id(links): links[:, is_drawn(links[0].astype(np.int64) * 7919 + links[1], stride)]
               for links in distinct}
    network.frames = [samples[id(links)] for links in network.frames]
    return [f"{network.name} has up to {count:,} links, so a sample of one in {stride} is shown."]
