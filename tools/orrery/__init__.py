"""Runs Orrery models, and reads the output of experiments as pandas tables.

    import orrery

    with orrery.open("out/sir") as experiment:
        print(experiment.summary)
"""

from .errors import Error, InputError, RunError
from .experiment import Experiment, open
from .metrics import Metrics
from .model import Model
from .running import run
from .scenario import Run
from .tables import FormatError
from .time_scale import TimeScale

__all__ = ["Error", "Experiment", "FormatError", "InputError", "Metrics", "Model", "Run",
           "RunError", "TimeScale", "open", "run"]
__version__ = "0.1.0"
