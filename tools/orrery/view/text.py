"""How numbers and moments are written."""

import math

import pandas as pd

from ..time_scale import TimeScale, with_time


def number(value: float, digits: int = 4) -> str:
    """To so many significant digits, but with all of a whole part."""
    if math.isfinite(value) and 10 ** digits <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"  # The sum makes 0 of -0.


def ticks(*values: float) -> list[str]:
    """Rising values, with digits enough to tell them apart, however close they are."""
    reach, width = max(-values[0], values[-1]), values[-1] - values[0]
    digits = 3 + max(0, math.floor(math.log10(reach / width))) if 0 < width < math.inf else 3
    return [number(value, digits) for value in values]


def moments(turns: list[int], time: TimeScale | None) -> list[str]:
    """Each turn as the scenario counts it: "turn 40", "minute 12.5", or a date."""
    if time is None:
        return [f"turn {turn:,}" for turn in turns]
    frame = with_time(pd.DataFrame({"turn": turns}), time)
    step = frame["time"].diff().min() if len(turns) > 1 else time.resolution
    decimals = max(0, math.ceil(-math.log10(step)) + 1)
    if (frame["time"] % 1 == 0).all():
        decimals = 0
    words = [f"{time.unit} {value:,.{decimals}f}" for value in frame["time"]]
    if time.start is None:
        return words
    dates = [date for date in frame["date"] if date]  # None comes after the year 9999.
    form = "%Y-%m-%d %H:%M" if any(date.hour or date.minute for date in dates) else "%Y-%m-%d"
    return [f"{word}, {date:{form}}" for word, date in zip(words, dates)] + words[len(dates):]
