"""How numbers are written, in the page and in its figures."""

import math
from typing import Any

import numpy as np
import pandas as pd


def number(value: Any, digits: int = 6) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 10 ** digits):
        return f"{value:,.0f}" if abs(value) >= 10000 else f"{value:.0f}"
    return f"{value:.{digits}g}"


def setting(value: Any, digits: int = 6) -> str:
    """A param's value as one would type it, which in a list also keeps its commas unambiguous."""
    return value if isinstance(value, str) else number(value, digits).replace(",", "")


def estimate(mean: float, half: float) -> str:
    """A mean to the same decimal place as the two digits of its interval's half width."""
    if not (math.isfinite(mean) and 0 < half < math.inf):
        return number(mean) + ("" if math.isnan(half) else f" ± {number(half, 2)}")
    places = 1 - math.floor(math.log10(half))
    if places <= 8 and max(abs(mean), half) < 1e15:
        return " ± ".join(f"{value:,.{max(places, 0)}f}" for value in (mean, half))
    digits = places + 1 + math.floor(math.log10(max(abs(mean), half)))
    return f"{number(mean, min(digits, 15))} ± {number(half, 2)}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
