"""Statistics of a weighted sample, for the driver and the report."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .plan import Floats


def weighted_quantile(values: Floats, weights: Floats, shares: ArrayLike) -> Floats:
    """The least of the values with so great a share of the weight at or below it."""
    order = np.argsort(values, kind="stable")
    below = np.cumsum(weights[order])
    return np.asarray(values[order][np.searchsorted(below, np.asarray(shares) * below[-1])])


def weighted_sd(values: Floats, weights: Floats) -> Floats:
    """Of each column. The weights add up to 1."""
    return np.asarray(np.sqrt(weights @ (values - weights @ values) ** 2))


def summarise_posterior(posterior: pd.DataFrame) -> pd.DataFrame:
    """Its last two columns are the weight and the distance, and the others are params."""
    weights = posterior.iloc[:, -2].to_numpy()
    rows = []
    for column, param in enumerate(posterior.columns[:-2]):
        values = posterior.iloc[:, column].to_numpy(float)
        rows.append([param, weights @ values, float(weighted_sd(values, weights)),
                     *weighted_quantile(values, weights, [0.025, 0.5, 0.975])])
    return pd.DataFrame(rows, columns=["param", "mean", "sd", "2.5%", "median", "97.5%"])
