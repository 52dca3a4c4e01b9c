"""Finds and loads liborrery, and declares the part of include/orrery/ that Model uses."""

import ctypes
import os
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, Mapping

from .errors import Error, InputError, RunError
from .program import find_program

SONAME = "liborrery.so.0"
# From the program's folder: beside it in a build, and in the forms that an installed lib/ takes.
PLACES = (".", "../lib", "../lib64", "../lib/*-linux-*")
SEED_MAX = 2**53 - 1

ErrorText = ctypes.c_char * 2048  # an orr_error
RAISED_FOR = {1: InputError, 2: RunError, 3: MemoryError}  # by orr_status

# Each function's result, and then its arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "orr_scenario_load_with": (c_int, c_char_p, c_void_p, c_size_t, c_void_p, c_void_p),
    "orr_scenario_describe": (c_int, c_void_p, c_void_p, c_void_p),
    "orr_scenario_start_with": (c_int, c_void_p, c_uint64, c_void_p, c_size_t, c_void_p, c_void_p,
                                c_void_p),
    "orr_scenario_free": (None, c_void_p),
    "orr_sim_advance": (c_int, c_void_p, c_int64, c_void_p),
    "orr_sim_ended": (c_bool, c_void_p),
    "orr_sim_time": (c_int64, c_void_p),
    "orr_sim_warning": (c_char_p, c_void_p, c_size_t),
    "orr_sim_fingerprint": (c_int, c_void_p, c_void_p, c_void_p),
    "orr_sim_params": (c_int, c_void_p, c_void_p, c_size_t, c_void_p),
    "orr_sim_results": (c_int, c_void_p, c_void_p, c_size_t, c_void_p),
    "orr_sim_series": (c_int, c_void_p, c_void_p, c_size_t, c_void_p),
    "orr_sim_free": (None, c_void_p),
}


def find_library() -> str:
    """ORRERY_LIBRARY, or else the one that goes with the program, or else the loader's choice."""
    if chosen := os.environ.get("ORRERY_LIBRARY"):
        return chosen
    try:
        folder = Path(find_program()).resolve().parent
    except FileNotFoundError:
        return SONAME
    return next((str(path) for place in PLACES for path in folder.glob(f"{place}/{SONAME}")),
                SONAME)


@cache
def load_library() -> ctypes.CDLL:
    try:
        # A plug-in links nothing, so it finds the API only among the global symbols.
        library = ctypes.CDLL(find_library(), ctypes.RTLD_GLOBAL)
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise Error(f"Model needs the liborrery of this version of Orrery: {error}. Build or "
                    "install all of Orrery, or name the library in ORRERY_LIBRARY.") from None
    return library


def check(status: int, error: Any) -> None:
    if status:
        raise RAISED_FOR.get(status, Error)(error.value.decode(errors="replace"))


def as_settings(texts: Mapping[str, str]) -> Any:
    """An array of orr_setting."""
    words = [os.fsencode(word) for pair in texts.items() for word in pair]
    return (c_char_p * len(words))(*words)
