"""The built-in functions that need nothing but their arguments."""

import math
import statistics
from functools import reduce
from operator import add, itemgetter

import numpy


def rounded(number):
    """Halves go away from zero."""
    return int(math.copysign(math.floor(abs(number) + 0.5), number))


def mean(values):
    values = list(values)
    return statistics.fmean(values) if values else math.nan


def sd(values):
    return statistics.stdev(values) if len(values) > 1 else math.nan


def best(extreme):
    return lambda pairs: extreme(pairs, key=itemgetter(0), default=(None, None))[1]


# These are given pairs of E and v for the generator `E for v in C`.
KEYED = {
    "argmin": best(min), "argmax": best(max),
    "argsort": lambda pairs: [member for _, member in sorted(pairs, key=itemgetter(0))],
}
FUNCTIONS = {
    **KEYED, "round": rounded,
    "count": lambda members: len(list(members)),
    "sum": lambda values: reduce(add, values, 0),
    "first": lambda members: next(iter(members), None),
    "last": lambda members: [None, *members][-1],
    "clamp": lambda value, low, high: min(max(value, low), high),
    "quantile": lambda values, share: float(numpy.quantile(values, share)),
    **{function.__name__: function for function in (
        abs, any, int, max, mean, min, range, sd, sorted, statistics.median, math.atan2, math.cos,
        math.exp, math.floor, math.hypot, math.log, math.sin, math.sqrt, math.tanh, math.tan,
        math.log10, math.lgamma)},
}
CONSTANTS = {"true": True, "false": False, "none": None, "pi": math.pi}
