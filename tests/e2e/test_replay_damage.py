"""Canonical logs that are damaged, forged or hostile: each is refused, and none does harm."""

import os
import random
import zlib

import h5py
import numpy
import pytest
from reader import BLOCK, COLUMNS, checksum, xxh3
from tampering import (FIELD, altered, rehash, reidentify, replace, replace_input, rows_of, stretch,
                       sweep)

READERS = [["replay"], ["replay", "--rerun"], ["log"], ["info"], ["diff", "bad.h5"]]


@pytest.fixture(scope="module")
def log(module_orrery):
    return sweep(module_orrery, "out")


@pytest.fixture
def bad(orrery, log):
    """Opens a copy of the log, bad.h5, for writing."""
    return lambda: altered(log, orrery.folder / "bad.h5")


def refusal(orrery, *options, command="replay"):
    result = orrery(command, *options, "bad.h5", status=1)
    assert "ok:" not in result.stdout
    return result.stderr


def refused_by_every_reader(orrery, message):
    for command, *options in READERS:
        assert message in refusal(orrery, *options, command=command)


@pytest.mark.parametrize("column", COLUMNS)
def test_one_changed_value_is_found_to_the_row(orrery, bad, column):
    with bad() as file:
        row = rows_of(file, 4, FIELD, "visits")[5]
        turn = file["log/turn"][row]
        file["log"][column][row] += 1
    message = refusal(orrery)
    assert "'bad.h5' is damaged: run 2, partition 0" in message
    assert f"row {row} of /log" in message and f"turn {turn}" in message
    assert f"row {row} of /log" in refusal(orrery, "--rerun")
    assert "ok: 1 run" in orrery("replay", "bad.h5", "--run", 1).stdout
    assert orrery("replay", "bad.h5", "--run", 2, "--turn", 0, status=1).stdout == ""


def test_without_the_model_a_hash_still_names_the_partition(orrery, bad):
    with bad() as file:
        rows = stretch(file, 3)
        file["log/value"][rows_of(file, 3, FIELD)[0]] += 1
        file.attrs["stream_version"] = 0
    assert (f"run 1, partition 1, the {rows.stop - rows.start} rows of /log from row {rows.start}"
            in refusal(orrery))


def test_a_forged_row_hash_does_not_save_the_last_value(orrery, bad):
    with bad() as file:
        file["log/value"][rows_of(file, 0, FIELD, "visits")[-1]] += 1
        rehash(file, 0)
    assert "the state hash that they lead to" in refusal(orrery)


def test_only_rerun_finds_a_forgery_that_agrees_with_itself(orrery, bad):
    with bad() as file:
        row = rows_of(file, 1, FIELD, "chimes")[0]
        file["log/value"][row] = 77
        rehash(file, 1)
    orrery("replay", "bad.h5")
    message = refusal(orrery, "--rerun")
    assert "stored:   turn 7, Bell 0: field chimes = 77" in message
    assert "executed: turn 7, Bell 0: field chimes = 1" in message
    assert "chimes = 77" in refusal(orrery, "--rerun", "-o", "again")


def add_one(dataset, row):
    dataset[row] = dataset[:][row:row + 1] + 1


@pytest.mark.parametrize("path, message", [
    ("runs/visited", "fingerprint"), ("runs/resting", "fingerprint"),
    ("runs/steps", "fingerprint"), ("runs/turns", "ends at turn 41 in /runs"),
    ("runs/run", "names another run"), ("log_index/hash", "their hash"),
    ("log_index/state_hash", "state hash"), ("log_index/start", "does not start where"),
    ("log_index/rows", "is damaged"), ("log_index/partition", "names another run or partition"),
    ("log_index/turn", "in /log_index"), ("log_index/failed", "state hash"),
    ("inputs/bytes/1", "in /inputs"), ("inputs/files/size", "/inputs/files says"),
])
def test_one_changed_value_beside_the_log(orrery, bad, path, message):
    with bad() as file:
        add_one(file[path], 1)
    assert message in refusal(orrery)
    refusal(orrery, "--rerun")


@pytest.mark.parametrize("path, message", [
    ("runs/seed", "seed differs"), ("runs/rate", "rate differs"), ("runs/point", "point differs"),
    ("series/birds/value", "series birds differs"), ("series/birds/turn", "series birds differs"),
])
def test_what_no_fingerprint_covers(orrery, bad, path, message):
    with bad() as file:
        add_one(file[path], 1)
    assert f"/{path} does not match its checksum" in refusal(orrery)
    assert message in refusal(orrery, "--rerun")


def test_no_dataset_can_be_changed_unnoticed(orrery):
    """With a series and an input that are long enough to be stored in chunks."""
    orrery.write("model.yaml", "#" * 20000 + """
turns: 20000
machines: {Clock: {fields: {ticks: 0}, events: [{when: turn < 3, actions: [ticks += 1]}]}}
observe: {series: {ticks: sum(clock.ticks for clock in Clock)}}""")
    orrery("run", "model.yaml", "-o", "out", "--metrics", "--backend", "vm")
    with h5py.File(orrery.folder / "out" / "canonical.h5") as file:
        paths = []
        file.visit(paths.append)
        paths = [path for path in paths if isinstance(file[path], h5py.Dataset)]
        for path in paths:
            assert path.startswith("log/") or file[path].attrs["checksum"] == checksum(file[path])
        paths = [path for path in paths if file[path].size > 0]
    assert len(paths) > 70
    for path in paths:
        with altered(orrery.folder / "out", orrery.folder / "bad.h5") as file:
            values = file[path][:]
            values.view("u1").ravel()[-values.itemsize] ^= 1
            file[path][...] = values
        refusal(orrery)
        assert "same" not in orrery("diff", "out", "bad.h5", status=1).stdout.split()


@pytest.mark.parametrize("name, value", [("identity", "0" * 16), ("log_level", "changes")])
def test_a_changed_attribute(orrery, bad, name, value):
    with bad() as file:
        file.attrs[name] = value
    assert f"its {name} is {value}, but /inputs" in refusal(orrery)
    refusal(orrery, "--rerun")


def test_a_log_without_its_inputs_replays_and_says_so(orrery, log, bad):
    with bad() as file:
        del file["inputs"]
    replayed = orrery("replay", "bad.h5", "--state")
    assert "has no /inputs" in replayed.stderr
    assert replayed.stdout == orrery("replay", log, "--state").stdout
    assert "has no /inputs, so its runs cannot be executed" in refusal(orrery, "--rerun")


@pytest.mark.parametrize("left_out", [1, -1])
def test_rerun_finds_a_replicate_that_was_left_out(orrery, left_out):
    orrery.write("model.yaml", """
        params: {sd: 1.0}
        turns: 0
        machines: {Die: {fields: {face: "normal(0, sd)"}}}
        observe: {results: {face: sum(die.face for die in Die)}}
        """)
    orrery.write("job.yaml", """
        scenario: model.yaml
        log: none
        replicates: {min: 3, max: 50, until: {result: face, half_width: 1}}
        sweep: {grid: {sd: [1, 2]}}
        """)
    orrery("sweep", "job.yaml", "-o", "out")
    with altered(orrery.folder / "out", orrery.folder / "bad.h5") as file:
        run = file["runs/run"][left_out]
        for column in [*file["runs"].values(), *file["log_index"].values()]:
            replace(file, column.name, numpy.delete(column[:], left_out))
    assert f"/runs lacks run {run}, which the job" in refusal(orrery, "--rerun")


def test_rerun_checks_the_names_and_the_inputs(orrery, bad):
    with bad() as file:
        file["schema/states/name"][1] = b"Diving"
    assert "/schema/states/name does not match its checksum" in refusal(orrery)
    assert "/schema is not that of the scenario" in refusal(orrery, "--rerun")
    with bad() as file:
        scenario = file["inputs/bytes/1"][:].tobytes()
        replace_input(file, 1, scenario.replace(b"chimes += 1", b"chimes += 2"))
    assert "chimes = 2" in refusal(orrery, "--rerun")
    with bad() as file:
        replace_input(file, 1, b"machines: [")
    assert "do not load" in refusal(orrery, "--rerun")


def test_an_executed_world_is_not_read_by_a_false_schema(orrery):
    with altered(sweep(orrery, "none", "--log", "none"), orrery.folder / "bad.h5") as file:
        replace(file, "schema/fields/is_list", numpy.ones_like(file["schema/fields/is_list"]))
    assert "/schema is not that of the scenario" in refusal(orrery, "--state")


@pytest.mark.parametrize("share", [0.001, 0.5, 0.999])
def test_a_truncated_file(orrery, log, share):
    whole = (log / "canonical.h5").read_bytes()
    size = int(len(whole) * share)
    orrery.write("bad.h5", whole[:size])
    refused_by_every_reader(orrery, f"truncated, at {size} bytes")


def test_files_that_are_not_ours(orrery):
    for content in (b"", b"run,seed\n0,1\n"):
        orrery.write("bad.h5", content)
        refused_by_every_reader(orrery, "not an Orrery log: it is not an HDF5 file")
    with h5py.File(orrery.folder / "bad.h5", "w") as file:
        file["log"] = [1, 2, 3]
    refused_by_every_reader(orrery, "not an Orrery log: it is an HDF5 file without")
    os.remove(orrery.folder / "bad.h5")
    os.mkfifo(orrery.folder / "bad.h5")
    refused_by_every_reader(orrery, "no plain file")


def test_a_newer_format(orrery, bad):
    with bad() as file:
        file.attrs["format_version"] = 3
        file.attrs["orrery_version"] = "7.0.0"
        del file["log"]
    refused_by_every_reader(orrery, "format version 3, which is newer than this program reads (2); "
                                    "it was written by Orrery 7.0.0")


@pytest.mark.parametrize("chunk", [b"garbage", zlib.compress(bytes(100)),
                                   zlib.compress(bytes(16 * BLOCK))], ids=["bad", "short", "long"])
def test_a_chunk_that_does_not_inflate_to_its_size(orrery, bad, chunk):
    with bad() as file:
        file["log/value"].id.write_direct_chunk((0,), chunk)
    message = refusal(orrery)
    assert "of /log/value are missing or corrupt, in run 0, partition 0" in message


@pytest.mark.parametrize("path, row, value", [
    ("machines/partition", 0, 1), ("machines/partition", 2, 2**40),
    ("machines/first_state", 1, 0), ("machines/state_count", 2, 60000),
    ("machines/state_count", 2, 0), ("machines/first_field", 1, -1),
    ("machines/field_count", 2, 9), ("machines/droppable", 0, 7),
    ("states/machine", 0, 1), ("states/machine", 0, 3), ("states/name", 0, b"\xff"),
    ("fields/machine", 0, 2), ("fields/type", 0, b"text"), ("fields/type", 0, b"entity"),
    ("fields/target", 5, 99), ("events/state", 0, 9), ("events/machine", 0, -1),
    ("messages/sender", 0, 3), ("messages/recipient", 0, 2**32),
    ("params/type", 0, b"x"), ("results/partition", 0, 2), ("series/partition", 0, -1),
])
def test_a_schema_that_no_model_could_have(orrery, bad, path, row, value):
    with bad() as file:
        column = file["schema"][path][:]
        column = column.astype("S8") if isinstance(value, bytes) else column
        column[row] = value
        replace(file, f"schema/{path}", column)
    assert "is damaged" in refusal(orrery)
    assert "/schema/" in refusal(orrery, command="log")


@pytest.mark.parametrize("path, value", [
    ("log_index/rows", -1), ("log_index/rows", 2**62), ("log_index/start", -2**63),
    ("log_index/turn", 2**63 - 1), ("log/entity", 2**62), ("log/entity", -2),
    ("log/machine", 65535), ("log/kind", 255), ("log/turn", -1), ("log/turn", 2**63 - 1),
    ("runs/status", b"?"), ("runs/fingerprint", b"0x1"), ("runs/run", -1),
])
def test_wild_numbers(orrery, bad, path, value):
    with bad() as file:
        file[path][0] = value
        if path.startswith("log/"):
            rehash(file, 0)
    assert "is damaged" in refusal(orrery)
    for command, *options in READERS[1:]:
        orrery(command, *options, "bad.h5", status=(0, 1))


def link_outside(file, other):
    del file["log"]
    file["log"] = h5py.ExternalLink(str(other), "/log")


def store_outside(file, other):
    shape = file["log/kind"].shape
    del file["log/kind"]
    file.create_dataset("log/kind", shape, "u1", external=[(str(other), 0, shape[0])])


def map_outside(file, other):
    layout = h5py.VirtualLayout(file["log/kind"].shape, "u1")
    layout[:] = h5py.VirtualSource(str(other), "log/kind", file["log/kind"].shape)
    del file["log/kind"]
    file.create_virtual_dataset("log/kind", layout)


@pytest.mark.parametrize("alter", [link_outside, store_outside, map_outside])
def test_nothing_is_read_from_another_file(orrery, bad, alter):
    with bad() as file:
        alter(file, orrery.folder / "pipe")
    os.mkfifo(orrery.folder / "pipe")  # to open it would block
    refused_by_every_reader(orrery, "another file")


def inflate_log(file):
    for name in COLUMNS:
        file["log"][name].resize((2**50,))
    file["log_index/rows"][-1] = 2**50 - file["log_index/start"][-1]


def shorten_index(file):
    for column in list(file["log_index"].values()):
        replace(file, column.name, column[:-1])


def loop_link(file):
    del file["log"]
    file["log"] = h5py.SoftLink("/log")


@pytest.mark.parametrize("alter, message", [
    (lambda file: file.pop("log/slot"), "/log/slot is missing"),
    (lambda file: file["log/slot"].resize((5,)), "/log/slot has 5 rows"),
    (lambda file: replace(file, "log/slot", file["log/slot"][:].astype("i8")), "column of u16"),
    (lambda file: replace(file, "log/turn", numpy.zeros((2, 2), "i8")), "column of i64"),
    (lambda file: replace(file, "log/turn", numpy.int64(1)), "column of i64"),
    (lambda file: replace(file, "log/turn", None, shape=(2**40,), dtype="i8"), "does not hold"),
    (lambda file: replace(file, "log/turn", file["log/turn"][:], compression="lzf"), "h5repack"),
    (shorten_index, "/log_index has 7 rows"),
    (lambda file: file.attrs.create("log_level", "none"), "/log has rows"),
    (lambda file: file.attrs.create("log_level", "x" * 999), "not a log level"),
    (lambda file: file.attrs.create("stream_version", [1, 2]), "is not a number"),
    (lambda file: file.attrs.create("identity", 5), "is not a short text"),
    (inflate_log, "is damaged"),
    (loop_link, "missing or unreadable"),
])
def test_a_layout_that_is_not_the_format(orrery, bad, alter, message):
    with bad() as file:
        alter(file)
    assert message in refusal(orrery)


def test_input_names_are_never_paths(orrery, bad):
    victim = orrery.write("elsewhere/model.yaml", "untouched")
    with bad() as file:
        job = file["inputs/bytes/0"][:].tobytes()
        replace_input(file, 0, job.replace(b"model.yaml", bytes(victim)))
    assert "do not load" in refusal(orrery, "--rerun")
    assert "untouched" not in refusal(orrery, "--rerun")
    with bad() as file:
        replace_input(file, 0, job.replace(b"model.yaml", b"../elsewhere/model.yaml"))
        replace(file, "inputs/files/name", numpy.array([b"job.yaml", b"../elsewhere/model.yaml"]))
        reidentify(file)
    orrery("replay", "bad.h5", "--rerun", "-o", "again")
    assert victim.read_text() == "untouched"
    assert sorted(os.listdir(orrery.folder)) == ["again", "bad.h5", "elsewhere"]


def test_a_plug_in_is_not_loaded_unless_it_is_named(orrery, bad):
    with bad() as file:
        for name, value in (("name", b"agents.so"), ("size", -1), ("hash", xxh3(b"library"))):
            column = file["inputs/files"][name][:]
            replace(file, f"inputs/files/{name}",
                    numpy.append(column, numpy.array([value], column.dtype)))
        reidentify(file)
    orrery("replay", "bad.h5")
    assert "--plugin PATH" in orrery("replay", "bad.h5", "--rerun", status=2).stderr


def test_flipped_bits_never_crash_and_never_change_the_state(orrery, log):
    whole = (log / "canonical.h5").read_bytes()
    state = orrery("replay", log, "--state").stdout
    rng = random.Random(1)
    # HDF5 itself leaks when one of its own checksums fails.
    env = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}
    refused = 0
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        orrery.write("bad.h5", bytes(damaged))
        result = orrery("replay", "bad.h5", "--state", status=(0, 1), env=env)
        assert result.stdout == (state if result.returncode == 0 else "")
        refused += result.returncode
    assert refused > 10
