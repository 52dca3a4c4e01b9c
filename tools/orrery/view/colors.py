"""A scale of colours for each column. All can be read with the common kinds of colour blindness."""

from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex

from .panels import Panel
from .recording import Array, Column, Machine, changes, varies
from .text import number

# Okabe and Ito's colours, and then four of Paul Tol's.
DISTINCT = ["#56b4e9", "#d55e00", "#009e73", "#332288", "#e69f00", "#cc79a7", "#0072b2", "#222222",
            "#f0e442", "#882255", "#999933", "#aa4499"]
# Where dots lie on cells, the dots are dark and the cells pale.
DARK = ["#0072b2", "#d55e00", "#222222", "#cc79a7", "#009e73", "#e69f00", "#332288", "#882255"]
PALE = ["#b4dcb0", "#f7f2e4", "#a9c8ee", "#f5cf8e", "#d9d9d9", "#e6b8d6"]
BARE = "#f1f3f5"  # cells that are all alike
MISSING = "#9aa0a6"  # none, or a NaN
PALE_RAMP = LinearSegmentedColormap.from_list("pale", ["#f7f7f2", "#c7e4b4", "#4fb096"])
DIVERGING = LinearSegmentedColormap.from_list(
    "diverging", ["#053b73", "#3d93cf", "#dcdcd8", "#e8883a", "#802b00"])
RAMP_STEPS = 128
MOST_INTS = 8  # An int with a wider range than this gets a ramp.
MOST_LABELS = 40


@dataclass(frozen=True)
class Scale:
    """The colours are spread from `low` to `high`, evenly in the share of the way to a `power`."""

    low: float
    high: float
    colors: list[str]
    labels: list[str | None]  # for each colour, or None if it is never used
    ticks: list[str]  # in place of labels: the values at a ramp's ends and middle
    power: float = 1

    def indices(self, values: Array) -> Array:
        """Each value's place among the colours, or one past them if it has none."""
        with np.errstate(all="ignore"):
            share = (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2 or 1)
            places = np.floor(share.clip(0, 1) ** self.power * (len(self.colors) - 1) + 0.5)
        is_missing = np.isnan(share) | (values == -1) & (self.low >= 0)
        return np.where(is_missing, len(self.colors), places).astype(np.uint8)


def sample_values(column: Column) -> Array:
    distinct = list(changes(column.frames))
    return np.concatenate([array[::1 + len(array) // 5000].astype(float)
                           for array in distinct[::1 + len(distinct) // 10]])


def labels_of(column: Column) -> tuple[int, list[str | None]] | None:
    """The first value and the labels, if the column has few enough values to list."""
    if column.kind == "label":
        return (0, [*column.labels]) if len(column.labels) <= MOST_LABELS else None
    low, high = column.bounds
    if column.kind in ("float", "entity") or high - low >= MOST_INTS:
        return None
    return low, [str(value) if any((array == value).any() for array in changes(column.frames))
                 else None for value in range(low, high + 1)]


def ramp_scale(column: Column, is_ground: bool) -> Scale:
    low, high = column.bounds
    ramp, power = PALE_RAMP if is_ground else colormaps["viridis"], 1.0
    if column.kind == "entity":
        low, high = max(low, 0), max(high, 0)
    elif low < 0 < high and 1 / 3 < -low / high < 3 and not is_ground:
        ramp, low, high = DIVERGING, min(low, -high), max(high, -low)
    elif low == 0 and np.mean(sample_values(column) > high / 20) < 0.2:
        power = 1 / 3  # Most values are small, and would all get one colour.
    ends = low, low * (1 - 0.5 ** (1 / power)) + high * 0.5 ** (1 / power), high
    ticks = [column.labels[round(end)] if column.labels else number(end, 3) for end in ends]
    return Scale(low, high, [*map(to_hex, ramp(np.linspace(0, 1, RAMP_STEPS)))], [], ticks, power)


def scale_of(column: Column, palette: list[str], is_ground: bool) -> Scale:
    if not (listed := labels_of(column)):
        return ramp_scale(column, is_ground)
    low, labels = listed
    used = sum(label is not None for label in labels)
    if used > len(palette):
        ramp = PALE_RAMP if is_ground else colormaps["viridis"]
        palette = [*map(to_hex, ramp(np.linspace(0, 1, used)))]
    unused = iter([BARE] if is_ground and used == 1 else palette)
    colors = [MISSING if label is None else next(unused) for label in labels]
    return Scale(low, low + len(labels) - 1, colors, labels, [])


def panel_scales(panel: Panel, machines: list[Machine]) -> dict[int, list[Scale]]:
    """By machine, a scale for each column but the positions. The machines of a panel start at
    different colours."""
    has_ground = panel.layers[0].shape == "cell" and len(panel.layers) > 1
    scales, start = {}, 0
    for layer in panel.layers:
        machine, is_ground = machines[layer.machine], has_ground and layer.shape == "cell"
        palette = DARK if has_ground else DISTINCT
        palette = PALE if is_ground else [*islice(cycle(palette), start, start + len(palette))]
        scales[layer.machine] = [scale_of(column, palette, is_ground)
                                 for column in machine.columns if column.kind != "position"]
        start += 0 if is_ground else len(machine.columns[0].labels)
    return scales


def default_column(machine: Machine) -> int:
    """The state, unless it is always the same. Then it is a field that varies: for choice one that
    changes with time, and one with labels, and not a coordinate."""
    def merit(at: int) -> tuple[bool, ...]:
        column = machine.columns[at]
        differs = column.bounds[0] < column.bounds[1] and column.kind not in ("entity", "position") \
            and column.name not in ("x", "y", "z")
        return (True, at == 0, varies(column.frames),
                labels_of(column) is not None) if differs else (False, at == 0)

    return max(range(len(machine.columns)), key=merit)
