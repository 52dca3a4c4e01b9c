"""Packs a recording within a number of bytes. It first rounds floats, and then drops frames."""

from dataclasses import dataclass
from typing import Any

from .packing import Coding, estimate, pack, pack_ids, pack_links
from .recording import Column, Frames, Machine, Recording, changes, evenly_spaced

FIELD_BITS = [16, 8]
COORDINATE_BITS = [16, 14, 12]  # The last is finer than a screen.
MOST_UNPACKED = 100_000_000  # bytes, that a column of exact floats may take in the browser
AIM = 0.95  # of the budget, since sizes are estimated


@dataclass(frozen=True)
class Packed:
    frames: list[int]  # those of the recording that were kept
    machines: list[dict[str, Any]]  # the `ids` and the `columns` of each
    networks: list[dict[str, Any]]
    notes: list[str]


class Candidate:
    """A column, with the codings that are left to try. The first is the present one."""

    def __init__(self, machine: Machine, column: Column, kept: list[int]) -> None:
        self.name = f"{machine.name}.{column.name}"
        self.frames, self.ids = select(column.frames, kept), select(machine.ids, kept)
        self.codings = [Coding.exact(column)]
        if column.kind == "float":
            widths = COORDINATE_BITS if column.name in ("x", "y", "z") else FIELD_BITS
            self.codings += [Coding.of_bits(column, bits) for bits in widths]
            if sum(values.nbytes for values in changes(self.frames)) > MOST_UNPACKED:
                del self.codings[0]
        self.size = estimate(self.frames, self.ids, self.codings[0])

    def coarsen(self) -> None:
        del self.codings[0]
        self.size = estimate(self.frames, self.ids, self.codings[0])


def select(frames: Frames, kept: list[int]) -> Frames:
    return [frames[at] for at in kept]


def size_of(packed: Any) -> int:
    """Of all the packed bytes within it."""
    if isinstance(packed, dict):
        return len(packed["bytes"]) if "bytes" in packed else size_of(list(packed.values()))
    return sum(map(size_of, packed))


def round_floats(candidates: list[Candidate], budget: float) -> float:
    """Coarsens the largest column until all fit, or none is worth it. Returns their size."""
    while (size := sum(candidate.size for candidate in candidates)) > budget:
        choices = [one for one in candidates if len(one.codings) > 1 and one.size > size / 500]
        if not choices:
            break
        max(choices, key=lambda candidate: candidate.size).coarsen()
    return size


def describe_rounding(candidates: list[Candidate]) -> list[str]:
    rounded = [f"{one.name} to steps of {one.codings[0].step:.2g}"
               for one in candidates if one.codings[0].rounded]
    return [f"To keep the page small, floats are rounded: {', '.join(rounded)}."] if rounded else []


def try_frames(recording: Recording, kept: list[int], budget: int) -> tuple[Packed | None, float]:
    """The size with these frames; and the packed recording, unless it is sure to be too large."""
    ids = [pack_ids(select(machine.ids, kept)) for machine in recording.machines]
    networks = [pack_links(select(network.frames, kept)) for network in recording.networks]
    by_machine = [[Candidate(machine, column, kept) for column in machine.columns]
                  for machine in recording.machines]
    candidates = [candidate for own in by_machine for candidate in own]
    fixed = size_of([ids, networks])
    size = fixed + round_floats(candidates, AIM * budget - fixed)
    if size > budget and len(kept) > 1:
        return None, size
    machines = [{"ids": own_ids, "columns": [pack(one.frames, one.ids, one.codings[0])
                                             for one in own]}
                for own_ids, own in zip(ids, by_machine)]
    return (Packed(kept, machines, networks, describe_rounding(candidates)),
            size_of([machines, networks]))


def pack_within(recording: Recording, budget: int) -> Packed:
    """A single frame is packed whatever its size."""
    count = len(recording.turns)
    while True:
        packed, size = try_frames(recording, evenly_spaced(len(recording.turns) - 1, count), budget)
        if packed and (size <= budget or count == 1):
            return packed
        count = max(1, int(count * AIM * budget / size))
