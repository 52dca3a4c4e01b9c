"""What every command shares: help, the version, and mistakes on the command line."""

import json
import re

import pytest

from harness import ROOT, read_results
from sweeps import TOWN, write_job


def commands(orrery):
    listed = orrery("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listed.splitlines()]


def test_every_command_has_help_with_an_example(orrery):
    assert {"run", "sweep", "merge", "status"} <= set(commands(orrery))
    for command in commands(orrery):
        text = orrery(command, "--help").stdout
        assert f"orrery {command}" in text.split("Example:")[1]
        assert text == orrery("help", command).stdout


def test_the_manual_names_every_command_and_option_of_a_sweep(orrery):
    manual = (ROOT / "docs/reference/commands.md").read_text()
    for command in commands(orrery):
        assert f"`{command}" in manual
    for command in ("run", "sweep", "merge"):
        for option in re.findall(r"--[a-z-]+", orrery(command, "-h").stdout.split("Example:")[0]):
            assert option in manual


def test_version(orrery):
    assert re.fullmatch(r"orrery \d+\.\d+\.\d+\n", orrery("--version").stdout)


@pytest.mark.parametrize("words, message", [
    ("", "Usage: orrery COMMAND"),
    ("swep job.yaml", "did you mean 'sweep'"),
    ("sweep", "orrery sweep JOB"),
    ("sweep job.yaml extra", "unexpected argument 'extra'"),
    ("sweep job.yaml --dryrun", "did you mean '--dry-run'"),
    ("sweep job.yaml --threads", "--threads needs a value"),
    ("sweep job.yaml -o --force", "--output needs a value"),
    ("sweep job.yaml --output=", "--output needs a value"),
    ("sweep job.yaml --force=yes", "--force takes no value"),
    ("sweep job.yaml --threads 0", "from 1 to 4096, not '0'"),
    ("sweep job.yaml --threads 1.5", "a whole number"),
    ("sweep job.yaml --time-limit -1", "at least 0"),
    ("sweep job.yaml --time-limit nan", "a number"),
    ("sweep job.yaml --log all", "none|changes|full"),
    ("sweep job.yaml --shard 2/2", "I from 0"),
    ("sweep job.yaml --shard -1/2", "I from 0"),
    ("sweep job.yaml --shard 1", "I/N"),
    ("run town.yaml --seed 9007199254740992", "9007199254740991"),
    ("run town.yaml --set lenght=3", "length"),
    ("status nowhere", "nowhere"),
    ("merge .", "'.'"),
])
def test_a_mistake_is_refused_and_nothing_runs(orrery, words, message):
    write_job(orrery)
    done = orrery(*words.split(), status=2)
    assert message in done.stderr and done.stdout == ""
    assert sorted(file.name for file in orrery.folder.iterdir()) == ["job.yaml", "town.yaml"]


def test_options_are_read_as_people_type_them(orrery):
    orrery.write("-town.yaml", TOWN)
    orrery("run", "--seed=1e3", "--log", "NONE", "--turns", 9, "--turns", "1_2", "-o", "a b/é",
           "--", "-town.yaml")
    row, = read_results(orrery.folder / "a b" / "é")
    assert (row["seed"], row["turns"]) == ("1000", "12")


def test_dump_shows_the_overrides_and_runs_nothing(orrery):
    text = orrery("run", orrery.write("town.yaml", TOWN), "--dump", "--set", "n=4321",
                  "--wake-queue", "heap").stdout
    assert json.loads(text) and "4321" in text and '"heap"' in text
    assert not (orrery.folder / "out").exists()


def test_output_that_cannot_be_written_is_an_error(orrery):
    with open("/dev/full", "w") as full:
        assert "standard output" in orrery("--help", stdout=full, status=1).stderr


def test_a_count_of_one_takes_the_singular(orrery):
    orrery.write("one.yaml", """
        turns: 1
        messages: {nod: {}}
        machines:
          M:
            events: [{actions: [emit_message: {message: nod, target: self}]}]
            messages_accepted: {nod: [{actions: []}]}
        observe: {every: 5, series: {n: count(M)}, results: {late: "series.n[1]"}}
    """)
    done = orrery("run", "one.yaml", "-o", "out", status=3)
    assert ": 1 step, 1 message, " in done.stdout and "which has 1 sample;" in done.stderr
    assert "n (1 sample)" in orrery("info", "out").stdout
    orrery.write("job.yaml", "scenario: one.yaml")
    assert "1 of 1 run," in orrery("sweep", "job.yaml", "--dry-run", "--estimate").stdout
