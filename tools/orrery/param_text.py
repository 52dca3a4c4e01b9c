"""Python's values as the text that `--set` takes."""

import os
from numbers import Integral, Real

import numpy as np

from .errors import InputError

NOT_FINITE = {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}


def param_text(name: str, value: object) -> str:
    """A float's text reads back as the same bits."""
    if isinstance(value, float):
        text = repr(float(value))
        return NOT_FINITE.get(text, text)
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (int, Integral)):
        return str(int(value))
    if isinstance(value, Real):
        return param_text(name, float(value))
    if isinstance(value, (str, os.PathLike)) and "\0" not in os.fsdecode(value):
        return os.fsdecode(value)
    raise InputError(f"the param '{name}' takes one number, bool, label or path, not {value!r:.80}")
