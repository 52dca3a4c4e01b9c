"""Packs the frames of a column into few bytes. web/unpack.js is the other half.

Each value becomes a code of 1, 2 or 4 bytes, or stays a float of 8. From each byte of a code, the
same byte of that entity's code in the frame before is taken. The first bytes of a frame's codes
come first, then the second bytes, and so on. A frame that is the same as the one before is left
out, and the whole is deflated.
"""

import base64
import zlib
from dataclasses import asdict, dataclass
from typing import Any, Iterator

import numpy as np

from .recording import Array, Column, Frames, changes, find_rows

SPECIALS = 3  # The codes of a rounded float start with nan, -inf and inf.
SAMPLED_FRAMES = 4


@dataclass(frozen=True)
class Coding:
    """A value is `low + code * step`."""

    width: int  # bytes
    low: float = 0
    step: float = 1
    rounded: bool = False

    @classmethod
    def exact(cls, column: Column) -> "Coding":
        low, high = column.bounds
        if column.kind == "float" or high - low >= 1 << 32 or max(-low, high) > 1 << 53:
            return cls(8)
        return cls(np.min_scalar_type(high - low).itemsize, low)

    @classmethod
    def of_bits(cls, column: Column, bits: int) -> "Coding":
        low, high = column.bounds
        steps = (1 << bits) - SPECIALS - 1
        return cls(1 if bits <= 8 else 2, low, high / steps - low / steps, True)

    def codes(self, values: Array) -> Array:
        """A row for each value, with the bytes of its code."""
        if self.width == 8:
            codes = values.astype("<f8")
        elif self.rounded:
            with np.errstate(all="ignore"):
                steps = np.rint((values / 2 - self.low / 2) / (self.step / 2 or 1)) + SPECIALS
            if not np.isfinite(steps).all():
                steps = np.nan_to_num(steps, nan=0, neginf=1, posinf=2)
            codes = steps.astype(f"<u{self.width}")
        else:
            codes = (values.astype(np.int64) - int(self.low)).astype(f"<u{self.width}")
        return codes.view(np.uint8).reshape(-1, self.width)


def repeats(frames: Frames, ids: Frames | None, at: int) -> bool:
    return at > 0 and frames[at] is frames[at - 1] and (ids is None or ids[at] is ids[at - 1])


def planes(frames: Frames, ids: Frames | None, coding: Coding) -> Iterator[bytes]:
    """The bytes of each frame. With no `ids`, nothing is taken from the codes."""
    before = np.zeros((0, coding.width), np.uint8)
    for at, values in enumerate(frames):
        if repeats(frames, ids, at):
            continue
        codes = coding.codes(values)
        if ids is None or at == 0:
            yield codes.T.tobytes()
        else:
            if ids[at] is not ids[at - 1]:
                before = np.pad(before, ((0, 1), (0, 0)))[find_rows(ids[at - 1], ids[at])]
            yield (codes - before).T.tobytes()
        before = codes


def deflate(pieces: Iterator[bytes]) -> bytes:
    """Searching only for runs of a byte is several times faster, and loses little on these."""
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    return b"".join([*map(compressor.compress, pieces), compressor.flush()])


def pack(frames: Frames, ids: Frames | None, coding: Coding) -> dict[str, Any]:
    return {**asdict(coding),
            "lengths": [None if repeats(frames, ids, at) else len(values)
                        for at, values in enumerate(frames)],
            "bytes": base64.b64encode(deflate(planes(frames, ids, coding))).decode()}


def estimate(frames: Frames, ids: Frames, coding: Coding) -> float:
    """The length of what `pack` gives, judged by a few frames."""
    later = [at for at in range(1, len(frames)) if not repeats(frames, ids, at)]
    tried = later[::1 + len(later) // SAMPLED_FRAMES]
    size = float(len(deflate(planes(frames[:1], None, coding))))
    for at in tried:
        _, change = planes(frames[at - 1:at + 1], ids[at - 1:at + 1], coding)
        size += len(deflate(iter([change]))) * len(later) / len(tried)
    return size * 4 / 3


def pack_ints(frames: Frames) -> dict[str, Any]:
    return pack(frames, None, Coding.exact(Column("", "int", frames=frames)))


def pack_ids(ids: Frames) -> dict[str, Any]:
    """As the gaps between them, which are mostly 1."""
    gaps = {id(own): np.diff(own.astype(np.int64), prepend=-1) for own in changes(ids)}
    return pack_ints([gaps[id(own)] for own in ids])


def pack_links(frames: Frames) -> dict[str, Any]:
    """Every link that there ever is, and for each frame the ids of its links among those."""
    distinct = {id(links): links.astype(np.int64) for links in changes(frames)}
    span = 1 + max(int(links[1].max(initial=0)) for links in distinct.values())
    keys = {name: links[0] * span + links[1] for name, links in distinct.items()}
    every = np.unique(np.concatenate(list(keys.values())))
    ids = {name: np.searchsorted(every, own) for name, own in keys.items()}
    return {"ids": pack_ids([ids[id(links)] for links in frames]),
            "ends": pack_ints(list(np.divmod(every, span)))}
