"""Runs one scenario and reads its results, series and log as Python values."""

import os
import textwrap
from collections import namedtuple
from functools import cached_property

import yaml

from harness import read_log, read_results, read_table

# Each native model costs a compilation, so the language's tests use it only on request.
BACKEND = os.environ.get("ORRERY_TEST_BACKEND", "vm")
LogRow = namedtuple("LogRow", "turn kind machine entity value")


def value_of(cell):
    """Whole numbers stay exact beyond 2^53."""
    for kind in (int, float):
        try:
            return kind(cell)
        except ValueError:
            pass
    return cell


class Run:
    """`run["name"]` is a cell of results.csv, and `run["a", "b"]` a tuple of them."""

    def __init__(self, folder, stderr):
        self.folder, self.stderr = folder, stderr
        (self.row,) = read_results(folder)

    def __getitem__(self, name):
        return tuple(map(self.__getitem__, name)) if isinstance(name, tuple) \
            else value_of(self.row[name])

    def series(self, name):
        """A dictionary of turn to value."""
        table = read_table(self.folder, f"series/{name}")
        return dict(zip(table["turn"].tolist(), table["value"].tolist()))

    def names(self, table):
        return [name.decode() for name in read_table(self.folder, f"schema/{table}")["name"]]

    @cached_property
    def log(self):
        log, kinds, machines = read_log(self.folder), self.names("kinds"), self.names("machines")
        columns = (log[name].tolist() for name in LogRow._fields)
        return [LogRow(turn, kinds[kind], machines[machine], entity, value)
                for turn, kind, machine, entity, value in zip(*columns)]

    def rows(self, kind, machine=None):
        return [row for row in self.log if row.kind == kind and machine in (None, row.machine)]

    def steps(self, machine, entity=0):
        """The turns on which the entity chose an event."""
        return [row.turn for row in self.rows("event", machine) if row.entity == entity]


def run_file(orrery, path, *flags, status=0, env=None, backend=BACKEND, **params):
    """Keyword arguments override params."""
    folder = orrery.folder / f"out{len(orrery.started)}"
    overrides = [word for name, value in params.items() for word in ("--set", f"{name}={value}")]
    done = orrery("run", path, "-o", folder, "--backend", backend, *flags, *overrides,
                  status=status, env=env)
    return Run(folder, done.stderr)


def write_model(orrery, model, scheduling=None):
    """`model` is YAML text or a dictionary."""
    text = textwrap.dedent(model).lstrip("\n") if isinstance(model, str) \
        else yaml.dump(model, Dumper=yaml.CSafeDumper, sort_keys=False, width=1000)
    if scheduling:
        text = f"{text.rstrip()}\nscheduling: {scheduling}\n"
    return orrery.write("model.yaml", text)


def run_model(orrery, model, *flags, scheduling=None, **options):
    return run_file(orrery, write_model(orrery, model, scheduling), *flags, **options)
