"""A scale of colours for each column. All can be read with the common kinds of colour blindness."""

from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex

from .panels import Panel
from .recording import Array, Column, Machine, changes, varies
from .sampling import is_drawn
from .text import ticks

# Okabe and Ito's colours, with four of Paul Tol's.
DISTINCT = ["#56b4e9", "#d55e00", "#009e73", "#332288", "#e69f00", "#cc79a7", "#0072b2", "#222222",
            "#f0e442", "#882255", "#999933", "#aa4499"]
# Where dots lie on cells, the dots are dark and the cells pale.
DARK = ["#0072b2", "#d55e00", "#222222", "#cc79a7", "#009e73", "#e69f00", "#332288", "#882255"]
PALE = ["#b4dcb0", "#f7f2e4", "#a9c8ee", "#f5cf8e", "#d9d9d9", "#e6b8d6"]
TWO_TONES = ["#dfeaf3", "#0b5c95"]  # for cells that have only two values
BARE, IDLE = "#f1f3f5", "#d3d8de"  # cells that are all alike, and other entities that are
OUTLINE = "#c9ced4"
LINK_COLORS = ["#4b5560", "#b8860b", "#7b5ea7", "#2a8a8a"]
MISSING = "#9aa0a6"  # none, or a NaN
PALE_RAMP = LinearSegmentedColormap.from_list("pale", ["#f7f7f2", "#c7e4b4", "#4fb096"])
DIVERGING = LinearSegmentedColormap.from_list(
    "diverging", ["#053b73", "#3d93cf", "#c9c9c6", "#e8883a", "#802b00"])
RAMP_STEPS = 128
MOST_INTS = 8  # An int with a wider range than this gets a ramp.
MOST_LABELS = 40
EXTREME_SHARE = 0.01  # of the values, at each end of a ramp


@dataclass(frozen=True)
class Scale:
    """The colours are spread from `low` to `high`, evenly in the share of the way to a `power`."""

    low: float
    high: float
    colors: list[str]
    labels: list[str | None]  # for each colour, or None if it is never used
    ticks: list[str]  # in place of labels: the values at a ramp's ends and middle
    power: float = 1
    has_none: bool = False  # whether -1 stands for none

    def indices(self, values: Array) -> Array:
        """Each value's place among the colours, or one past them if it has none."""
        with np.errstate(all="ignore"):
            share = (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2 or 1)
            places = np.floor(share.clip(0, 1) ** self.power * (len(self.colors) - 1) + 0.5)
        is_missing = np.isnan(share) | (values == -1) & self.has_none
        return np.where(is_missing, len(self.colors), places).astype(np.uint8)


def sample_values(column: Column) -> Array:
    """The first frame is left out if there are others, since a run often starts unlike the rest."""
    distinct = list(changes(column.frames[1:] or column.frames))
    sample = np.concatenate([array[is_drawn(np.arange(len(array)), 1 + len(array) // 5000)]
                             for array in [*distinct[::1 + len(distinct) // 20], distinct[-1]]])
    return np.asarray(sample[np.isfinite(sample)], float)


def labels_of(column: Column) -> tuple[int, list[str | None]] | None:
    """The first value and the labels, if the column has few enough values to list."""
    if column.kind == "label":
        return (0, [*column.labels]) if len(column.labels) <= MOST_LABELS else None
    low, high = column.bounds
    if column.kind in ("float", "entity") or high - low >= MOST_INTS or abs(low) > 1 << 52:
        return None
    return low, [str(value) if any((array == value).any() for array in changes(column.frames))
                 else None for value in range(low, high + 1)]


def usual_range(sample: Array, low: float, high: float) -> tuple[float, float]:
    """Leaves out the extremes at an end where they take up much of the range."""
    least, most = np.quantile(sample, [EXTREME_SHARE, 1 - EXTREME_SHARE], method="nearest")
    if least == most:
        return low, high
    slack = most / 3 - least / 3
    return (least if least - slack > low else low), (most if most + slack < high else high)


def ramp_scale(column: Column, is_ground: bool) -> Scale:
    low, high = column.bounds
    ramp, power = PALE_RAMP if is_ground else colormaps["viridis"], 1.0
    if column.kind == "entity":
        low, high = max(low, 0), max(high, 0)
    elif column.kind != "label" and len(sample := sample_values(column)):
        if low == 0 < high and np.mean(sample > high / 20) < 0.2:
            power = 1 / 3  # Most values are small, and would all get one colour.
        else:
            low, high = usual_range(sample, low, high)
    if low < 0 < high and 1 / 3 < -low / high < 3 and not is_ground:
        ramp, low, high = DIVERGING, min(low, -high), max(high, -low)
    ends = low, low * (1 - 0.5 ** (1 / power)) + high * 0.5 ** (1 / power), high
    words = [column.labels[round(end)] for end in ends] if column.labels \
        else ticks(*map(float, ends))
    words[0] = "≤ " * bool(column.bounds[0] < low and column.kind != "entity") + words[0]
    words[2] = "≥ " * bool(column.bounds[1] > high) + words[2]
    return Scale(low, high, [*map(to_hex, ramp(np.linspace(0, 1, RAMP_STEPS)))], [], words, power,
                 column.kind == "entity")


def scale_of(column: Column, palettes: list[list[str]], is_ground: bool) -> Scale:
    """Labels take the first of the palettes that has enough colours."""
    if not (listed := labels_of(column)):
        return ramp_scale(column, is_ground)
    low, labels = listed
    used = sum(label is not None for label in labels)
    ramp = PALE_RAMP if is_ground else colormaps["viridis"]
    unused = next((iter(palette) for palette in palettes if len(palette) >= used),
                  map(to_hex, ramp(np.linspace(0, 1, used))))
    colors = [MISSING if label is None else next(unused) for label in labels]
    return Scale(low, low + len(labels) - 1, colors, labels, [])


def panel_scales(panel: Panel, machines: list[Machine]) -> dict[int, list[Scale]]:
    """By machine, a scale for each column but the positions. The machines of a panel start at
    different colours."""
    has_ground = panel.layers[0].shape == "cell" and len(panel.layers) > 1
    scales, start = {}, 0
    for layer in panel.layers:
        machine = machines[layer.machine]
        if layer.shape == "cell":
            palettes = [[BARE], PALE] if has_ground else [TWO_TONES, DISTINCT]
        else:
            colors = DARK if has_ground else DISTINCT
            palettes = [[IDLE]] * (panel.kind == "rows" and machine.is_idle)
            palettes.append([*islice(cycle(colors), start, start + len(colors))])
            start += len(machine.columns[0].labels)
        scales[layer.machine] = [scale_of(column, palettes, has_ground and layer.shape == "cell")
                                 for column in machine.columns if column.kind != "position"]
    return scales


def telling_column(machine: Machine) -> int:
    """The state, unless it is always the same. Then it is a field that is not: for choice one that
    changes with time, and one with labels."""
    def merit(at: int) -> tuple[bool, ...]:
        column = machine.columns[at]
        return at == 0, varies(column.frames), labels_of(column) is not None

    return max((at for at, column in enumerate(machine.columns)
                if not column.is_uniform and column.kind not in ("entity", "position")
                and column.name not in ("x", "y", "z")), key=merit, default=0)


def default_columns(panel: Panel, machines: list[Machine]) -> dict[int, int]:
    """By machine, what to colour it by. Dots of several machines must first be told apart."""
    is_shared = sum(layer.shape != "cell" for layer in panel.layers) > 1
    return {layer.machine: 0 if is_shared and layer.shape != "cell"
            else telling_column(machines[layer.machine]) for layer in panel.layers}
