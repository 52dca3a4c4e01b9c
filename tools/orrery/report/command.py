"""The command line of orrery-report."""

import argparse
import sys
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Callable

import matplotlib.style
import numpy as np

from .. import __version__
from ..experiment import Experiment
from ..files import is_same_file, write_whole
from ..program import FAULT, USAGE
from ..study.folder import PLAN_NAME
from ..tables import FormatError
from . import style
from .figure_writer import FigureWriter
from .page import build_page
from .study import build_study_page, is_study


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="orrery-report", description="Makes one self-contained web page of an experiment.",
        epilog="example: orrery-report out/sir -o sir.html --figures figures")
    parser.add_argument("file", metavar="FILE", type=Path,
                        help="a canonical.h5, or an output folder, finished or not; or a study's")
    parser.add_argument("-o", "--output", metavar="PAGE", type=Path,
                        help="where to write it (default: report.html beside the log)")
    parser.add_argument("--figures", metavar="DIR", type=Path,
                        help="also save each figure there, as PNG and SVG")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def write_report(build: Callable[[FigureWriter], str], output: Path, figures: Path | None) -> None:
    if figures:
        figures.mkdir(parents=True, exist_ok=True)
    # Results may hold infinities and NaNs, which become gaps in a figure.
    with matplotlib.style.context(["default", style.SETTINGS]), np.errstate(all="ignore"), \
            warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        page = build(FigureWriter(figures))
    try:
        write_whole(output, page.encode(errors="replace"))
    except OSError as error:
        raise OSError(f"{error}; -o names another place") from error


def fail(status: int, problem: object) -> int:
    print(f"orrery-report: error: {problem}", file=sys.stderr)
    return status


def is_in_the_way(output: Path, source: Path) -> bool:
    """Whether it is anything but a file, or is among the data that the page is made from."""
    if not output.is_file():
        return output.exists()
    is_beside = is_same_file(output.parent, source.parent)
    return is_same_file(output, source) or is_beside and output.suffix in (".csv", ".h5", ".json")


def main() -> int:
    arguments = argument_parser().parse_args()
    warnings.filterwarnings("ignore", ".* is not finished")  # The page says so itself.
    try:
        with ExitStack() as stack:
            if is_study(folder := arguments.file.expanduser()):
                source, build = folder / PLAN_NAME, partial(build_study_page, folder)
            else:
                experiment = stack.enter_context(Experiment(arguments.file))
                source, build = experiment.path, partial(build_page, experiment)
            output = arguments.output or source.with_name("report.html")
            if is_in_the_way(output, source):
                return fail(USAGE, f"{output} is in the way: -o takes the name of a page to write")
            if arguments.figures and arguments.figures.is_file():
                return fail(USAGE, f"{arguments.figures} is in the way: --figures takes a folder")
            write_report(build, output, arguments.figures)
    except FileNotFoundError as error:
        return fail(USAGE, error)
    except KeyError as error:  # how h5py says that a table is gone
        return fail(FAULT, f"{arguments.file} is damaged: {error.args[0]}")
    except (FormatError, OSError) as error:
        return fail(FAULT, error)
    print(output)
    return 0
