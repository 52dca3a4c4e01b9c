"""Each point's mean, spread and confidence interval, as in summary.csv."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np
import pandas as pd

MOST_TERMS = 100_000


def central_probability(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) * tan(angle)), by the finite series for whole degrees of freedom."""
    odd = freedom % 2
    powers = np.arange(odd, freedom - 1, 2)
    ratios = np.where(powers > 1, (powers - 1) / np.maximum(powers, 1), 1.0)
    series = math.sin(angle) * float(np.sum(np.cumprod(ratios) * math.cos(angle) ** powers))
    return (angle + series) * 2 / math.pi if odd else series


@cache
def student_95(freedom: int) -> float:
    """The t within which 95% of Student's distribution lies. It spares users SciPy."""
    if freedom < 1:
        return math.nan
    if freedom > MOST_TERMS:  # Fisher's expansion about the normal quantile
        z = NormalDist().inv_cdf(0.975)
        return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    low, high = 0.0, math.pi / 2
    while low < (middle := (low + high) / 2) < high:
        if central_probability(middle, freedom) < 0.95:
            low = middle
        else:
            high = middle
    return math.sqrt(freedom) * math.tan(middle)


def trunk_estimates(runs: pd.DataFrame, name: str) -> tuple[pd.Series, pd.Series]:
    """By point, the mean of the trunks' means and the half width of its interval."""
    means = runs[name].astype(float).groupby([runs["point"], runs["replicate"]]).mean()
    points = means.groupby(level="point")
    return points.mean(), points.sem() * (points.size() - 1).map(student_95)


def summarise(runs: pd.DataFrame, params: list[str], results: list[str],
              by_trunk: bool = False) -> pd.DataFrame:
    """With `by_trunk`, the runs of one `replicate` are futures that share their past."""
    points = runs.drop_duplicates("point").set_index("point")
    ok = runs["status"] == "ok"
    count = ok.groupby(runs["point"]).sum()
    columns = {name: points[name] for name in params}
    columns["replicates_ok"] = count
    columns["replicates_failed"] = (~ok).groupby(runs["point"]).sum()
    factor = (count - 1).map(student_95) / np.sqrt(count)
    for name in results:
        values = runs[name].astype(float).where(ok).groupby(runs["point"])
        whole = values.count() == count  # pandas would pass over a run whose result is NaN
        columns[f"{name}_mean"] = values.mean().where(whole)
        columns[f"{name}_sd"] = values.std().where(whole)
        columns[f"{name}_ci95"] = columns[f"{name}_sd"] * factor
        if by_trunk:
            for suffix, column in zip(("mean", "ci95"), trunk_estimates(runs[ok], name)):
                columns[f"{name}_{suffix}"] = column.reindex(count.index).where(whole)
    return pd.DataFrame(columns).reset_index()
