"""Turns what a caller passes as a filter into numbers, or says what is wrong with it."""

from typing import Any, Iterable, Sized

import numpy as np

from .tables import find_rows

Numbers = int | Iterable[int] | None
Names = str | Iterable[str] | None
Turns = Numbers | tuple[int | None, int | None]

LAST_TURN = np.iinfo(np.int64).max
MOST_TURNS_LISTED = 100_000


def as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def as_array(what: str, numbers: int | Iterable[int]) -> Any:
    """Whole floats pass, because pandas makes floats of a row's ints."""
    array = np.array(as_list(numbers))
    if array.dtype == bool:
        raise TypeError(f"{what} takes numbers, not a mask: select them with the mask first")
    if array.dtype.kind not in "iuf" or not np.array_equal(array, np.floor(array)):
        raise TypeError(f"{what} takes a whole number, or several")
    return array.astype(np.int64)


def check_runs(wanted: Any, present: Any) -> None:
    """`present` is an ascending dataset, of which only the stretch that matters is read."""
    if len(wanted) == 0:
        return
    absent = np.setdiff1d(wanted, present[find_rows(present, min(wanted), max(wanted))])
    if len(absent):
        raise ValueError(f"there is no run {absent[0]}; they go from {present[0]} to {present[-1]}")


def find_names(what: str, wanted: str | Iterable[str], known: Iterable[str]) -> list[int]:
    """The place of each among the `known`."""
    names, chosen = list(known), as_list(wanted)
    for name in chosen:
        if name not in names:
            raise ValueError(f"there is no {what} {name!r}; "
                             f"there are: {', '.join(names) or 'none'}")
    return [names.index(name) for name in chosen]


def parse_turns(turns: Any) -> tuple[tuple[int, int] | None, Any]:
    """The first and the last turn wanted, and which ones if not all between."""
    if turns is None:
        return None, None
    if isinstance(turns, range):
        if turns.step != 1:
            raise ValueError("a range of turns must have a step of 1; make a list of it")
        return (turns.start, turns.stop - 1), None
    if isinstance(turns, tuple):
        if len(turns) != 2:
            raise ValueError("a tuple of turns is (first, last); for several turns, give a list")
        first, last = turns
        return (0 if first is None else first, LAST_TURN if last is None else last), None
    listed = as_array("turns", turns)
    return (listed.min(initial=LAST_TURN), listed.max(initial=0)), listed


def list_turns(turns: Any, last: int) -> Any:
    """The turns wanted of a run that ends at `last`, rising; None if none were named."""
    if turns is None:
        return None
    if isinstance(turns, tuple):
        bounds, _ = parse_turns(turns)
        assert bounds
        turns = range(bounds[0], min(bounds[1], last) + 1)
    if isinstance(turns, Sized) and len(turns) > MOST_TURNS_LISTED:
        raise ValueError(f"that is {len(turns):,} turns, and the limit is {MOST_TURNS_LISTED:,}")
    listed = np.unique(as_array("turns", turns))
    if len(outside := listed[(listed < 0) | (listed > last)]):
        raise ValueError(f"there is no turn {outside[0]}; this run goes from 0 to {last}")
    return listed
