"""A second implementation of the scenario language, written from docs/ and not from the engine.

It is as plain and slow as can be, and runs the random scenarios that have no draws and
`order: fixed`. It has no wheel, rows, indexes or compiler: it visits every entity on every turn,
and Python itself evaluates the expressions. `World.reached` names what a run has exercised."""

from .world import World

__all__ = ["World"]
