"""Points that fill the unit cube evenly."""

import numpy as np
from scipy.stats import qmc

from .plan import Floats


def sobol_points(count: int, dimensions: int, random: np.random.Generator) -> Floats:
    """The start of a scrambled Sobol sequence, which is most even if `count` is a power of 2."""
    sequence = qmc.Sobol(dimensions, seed=int(random.integers(1 << 63)))
    return np.asarray(sequence.random_base2((count - 1).bit_length())[:count])
