"""Reads the output of Orrery experiments as pandas tables.

    import orrery

    with orrery.open("out/sir") as experiment:
        print(experiment.summary)
"""

from .experiment import Experiment, Metrics, open
from .tables import FormatError
from .time_scale import TimeScale

__all__ = ["Experiment", "FormatError", "Metrics", "TimeScale", "open"]
__version__ = "0.1.0"
