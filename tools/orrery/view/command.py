"""`orrery view`, once the program has read its command line."""

import argparse
import os
import sys
import warnings
from pathlib import Path

from ..errors import Error, InputError
from ..experiment import Experiment
from ..files import is_same_file, may_replace, write_whole
from ..tables import FormatError
from .page import PAGE_MARK, build_page
from .picture_files import GIF_MARK, save_gif, save_pngs
from .pictures import Pictures
from .scene import Scene, build_scene


def read_arguments() -> argparse.Namespace:
    """These come from src/cli/cmd_view.c, which has checked them."""
    parser = argparse.ArgumentParser()
    for name, kind in dict(file=Path, page=Path, gif=Path, png=Path, plugin=str, run=int,
                           frames=int).items():
        parser.add_argument(f"--{name}", type=kind)
    parser.add_argument("--color", action="append", default=[])
    return parser.parse_args()


def check_folder(option: str, folder: Path) -> None:
    """That it can be written in, or else made."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is in the way: {option} needs a folder there")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {nearest}: name another place with {option}")


def check_file(option: str, path: Path, mark: str, kind: str) -> None:
    check_folder(option, path.parent)
    if not may_replace(path, mark):
        raise InputError(f"{path} is in the way: it is not a {kind} that `orrery view` made. "
                         f"Remove it, or name another file with {option}")


def check_outputs(arguments: argparse.Namespace) -> None:
    """Before the run is played, which may take long."""
    if arguments.page:
        check_file("-o", arguments.page, PAGE_MARK, "page")
    if arguments.gif:
        check_file("--gif", arguments.gif, GIF_MARK, "GIF")
    if arguments.page and arguments.gif and is_same_file(arguments.page, arguments.gif):
        raise InputError("-o and --gif name the same file")
    if arguments.png:
        check_folder("--png", arguments.png)


def say(kind: str, message: object) -> None:
    print(f"orrery: {kind}: {message}", file=sys.stderr)


def write_outputs(arguments: argparse.Namespace, scene: Scene) -> None:
    notes = scene.recording.notes
    if arguments.page:
        page, notes = build_page(scene)
        write_whole(arguments.page, page.encode(errors="replace"))
        print(arguments.page)
    for path, save in (arguments.png, save_pngs), (arguments.gif, save_gif):
        if path:
            save(Pictures(scene), path)
            print(path)
    for note in notes:
        say("note", note)


def view(arguments: argparse.Namespace) -> None:
    with Experiment(arguments.file) as experiment:
        if not (arguments.page or arguments.gif or arguments.png):
            arguments.page = experiment.path.with_name("view.html")
        check_outputs(arguments)
        try:
            run, _ = experiment.find_run(arguments.run)
        except ValueError as error:
            raise InputError(error) from error
        scene = build_scene(experiment, run, arguments.frames, arguments.color, arguments.plugin)
    write_outputs(arguments, scene)


def main() -> int:
    arguments = read_arguments()
    warnings.showwarning = lambda message, *_, **__: say("warning", message)
    try:
        view(arguments)
    except (InputError, FileNotFoundError) as error:
        say("error", error)
        return 2
    except KeyError as error:  # how h5py says that a table is gone
        say("error", f"{arguments.file} is damaged: {error.args[0]}")
        return 1
    except (Error, FormatError, OSError) as error:
        say("error", error)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
