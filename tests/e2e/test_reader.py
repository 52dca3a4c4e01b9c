"""docs/reference/format.md is enough to write a reader from: reader.py agrees with Orrery."""

import json

import h5py
import pytest

import reader
from random_scenarios import scenario
from tampering import MENAGERIE

AWKWARD = """
    params: {fails_at: 0}
    turns: 12
    scheduling: {update: %s}
    machines:
      Odd:
        count: 3
        fields: {zero: -0.0, nan: 0.0, big: 1e308, flag: true, count: 0}
        lists: {bits: bool, reals: float, gone: Fly}
        references: {last: Fly}
        events:
          - actions:
              - big = big * 10
              - nan = -(big - big)
              - zero = -zero
              - flag = not flag
              - push(bits, flag)
              - push(reals, nan)
              - spawn: {machine: Fly, as: fly}
              - last = fly if turn < 5 else last
              - push(gone, fly)
              - count += 1 // (turn - fails_at)
      Fly:
        events:
          - when: chance(0.5)
            actions: [drop]
      Apart:
        count: 600
        fields: {n: id}
        events:
          - actions: [n += 1]
    observe:
      series: {flies: count(Fly)}
      results:
        mean_nan: mean(odd.nan for odd in Odd)
        any_flag: any(odd.flag for odd in Odd)
    """


def without_links(line):
    """A fixed network is not in the log. The state hash covers those that change."""
    return {key: value for key, value in line.items() if key != "links"}


def read_as_documented(orrery, *command):
    orrery(*command, "-o", "out", "--force", "--backend", "vm", status=(0, 3))
    with h5py.File(orrery.folder / "out" / "canonical.h5") as file:
        assert reader.identity(file) == file.attrs["identity"].decode()
        index = reader.table(file, "log_index")
        for run in reader.table(file, "runs"):
            entries = [entry for entry in index if entry["run"] == run["run"]]
            assert reader.fingerprint(file, run, entries) == run["fingerprint"]
            for entry in entries:
                assert reader.hash_blocks(reader.log_columns(file, entry)) == entry["hash"]
                state_hash = 0 if entry["failed"] else reader.World(file, entry).state_hash()
                assert state_hash == entry["state_hash"]
            for turn in {0, run["turns"] // 2, run["turns"]}:
                printed = orrery("replay", "out", "--run", run["run"], "--turn", turn).stdout
                assert [without_links(json.loads(line)) for line in printed.splitlines()] == [
                    {"run": run["run"], "turn": turn, **line}
                    for entry in entries for line in reader.World(file, entry, turn).entities()]


@pytest.mark.parametrize("level", ["changes", "full"])
def test_every_kind_of_row(orrery, level):
    read_as_documented(orrery, "run", MENAGERIE, "--log", level)


@pytest.mark.parametrize("update", ["async", "sync"])
def test_awkward_values_and_a_failed_run(orrery, update):
    orrery.write("model.yaml", AWKWARD % update)
    orrery.write("job.yaml", "scenario: model.yaml\nsweep: {grid: {fails_at: [0, 7]}}")
    read_as_documented(orrery, "sweep", "job.yaml")


@pytest.mark.parametrize("seed", range(6))
def test_random_scenarios(orrery, seed):
    orrery.write("model.yaml", scenario(seed * 7, turns=12))
    read_as_documented(orrery, "run", "model.yaml")
