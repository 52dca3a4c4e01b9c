"""`orrery log`, `diff` and `info`, held against what h5py reads in the same files."""

import csv
import io
import json
import statistics

import h5py
import pytest
from harness import read_log, read_results, read_table
from reader import BLOCK, COLUMNS
from tampering import FIELD, MENAGERIE, altered, rows_of, sweep


@pytest.fixture(scope="module")
def log(module_orrery):
    return sweep(module_orrery, "out")


def json_rows(orrery, *arguments):
    lines = orrery("log", *arguments, "--format", "jsonl").stdout.splitlines()
    return [json.loads(line, parse_constant=pytest.fail) for line in lines]


def csv_rows(orrery, *arguments):
    return list(csv.DictReader(io.StringIO(orrery("log", *arguments).stdout)))


def decode(folder):
    """The log by docs/reference/format.md."""
    def names(table, column="name"):
        return [name.decode() for name in read_table(folder, f"schema/{table}")[column]]

    kinds, machines, types = names("kinds"), names("machines"), names("fields", "type")
    slots = {"create": names("states"), "state": names("states"), "event": names("events"),
             **dict.fromkeys(kinds[3:10], names("fields")),
             **dict.fromkeys(kinds[12:], names("messages"))}
    targets = read_table(folder, "schema/fields")["target"]
    senders = read_table(folder, "schema/messages")["sender"]
    log, index = read_log(folder), read_table(folder, "log_index")
    for run, partition, start, count in zip(*map(index.get, ["run", "partition", "start", "rows"])):
        for row in range(start, start + count):
            turn, kind, machine, entity, slot, number, real = (log[name][row] for name in COLUMNS)
            kind, value, peer = kinds[kind], None, None
            if kind in ("field", "reference", "list_push"):
                value = {"float": real, "bool": bool(number)}.get(types[slot], number)
                peer = machines[targets[slot]] if types[slot] == "entity" else None
            elif kind in ("message_delivered", "message_dropped", "mailbox_drop"):
                value, peer = number, machines[senders[slot]]
            elif kind in ("wake", "list_remove"):
                value = "forever" if number == 2**63 - 1 else number
            yield {"run": run, "partition": partition, "turn": turn, "kind": kind,
                   "machine": machines[machine], "entity": entity,
                   "slot": slots[kind][slot] if kind in slots else None,
                   "value": None if peer and value == -1 else value, "value_machine": peer}


@pytest.fixture(scope="module")
def rows(log):
    return list(decode(log))


def test_log_decodes_every_row(orrery, log, rows):
    assert len({row["kind"] for row in rows}) >= 14
    assert json_rows(orrery, log) == rows


def test_log_as_csv(orrery, log, rows):
    printed = csv_rows(orrery, log)
    assert len(printed) == len(rows)
    for cells, row in zip(printed, rows):
        for name, value in row.items():
            if isinstance(value, float):
                assert float(cells[name]) == value
            else:
                assert cells[name] == {None: "", True: "1", False: "0"}.get(value, str(value))


@pytest.mark.parametrize("options, keep", [
    (["--run", 2], lambda row: row["run"] == 2),
    (["--kind", "drop"], lambda row: row["kind"] == "drop"),
    (["--kind", "drop,create", "--kind", "state"],
     lambda row: row["kind"] in ("drop", "create", "state")),
    (["--machine", "Bell"], lambda row: row["machine"] == "Bell"),
    (["--entity", 0], lambda row: row["entity"] == 0),
    (["--from", 35], lambda row: row["turn"] >= 35),
    (["--to", 0], lambda row: row["turn"] == 0),
    (["--run", 1, "--machine", "Nest", "--entity", 2, "--kind", "wake", "--from", 7, "--to", 21],
     lambda row: (row["run"], row["machine"], row["entity"], row["kind"]) == (1, "Nest", 2, "wake")
     and 7 <= row["turn"] <= 21),
])
def test_log_filters(orrery, log, rows, options, keep):
    expected = list(filter(keep, rows))
    assert expected and json_rows(orrery, log, *options) == expected


def test_log_reads_only_the_chunks_that_it_needs(orrery):
    folder = sweep(orrery, "long", turns=4000)
    options = ["--run", 2, "--machine", "Nest", "--from", 2000, "--to", 2001]
    with altered(folder, orrery.folder / "holed.h5") as file:
        index = file["log_index"]
        start, end = index["start"][4], index["start"][5]
        turns = file["log/turn"][start:end]
        needed = set((start + ((turns >= 2000) & (turns <= 2001)).nonzero()[0]) // BLOCK)
        searched = set(range(start // BLOCK, (end - 1) // BLOCK + 1))
        assert needed < searched
        for name, column in file["log"].items():
            kept = searched if name == "turn" else needed
            for chunk in set(range(len(column) // BLOCK + 1)) - kept:
                column.id.write_direct_chunk((chunk * BLOCK,), b"garbage")
    assert json_rows(orrery, "holed.h5", *options) == json_rows(orrery, folder, *options) != []
    assert "missing or corrupt" in orrery("log", "holed.h5", "--run", 2, status=1).stderr


def test_log_keeps_names_as_text(orrery, log):
    name = '=1,"é"'
    with altered(log, orrery.folder / "odd.h5") as file:
        file["schema/events/name"][0] = name.encode()
    options = ["odd.h5", "--kind", "event", "--machine", "Nest"]
    assert csv_rows(orrery, *options)[0]["slot"] == "'" + name
    assert json_rows(orrery, *options)[0]["slot"] == name


@pytest.mark.parametrize("options, message", [
    (["--kind", "feild"], "did you mean 'field'?"),
    (["--machine", "Hippopotamus"], "choose from Nest, Bird, Bell"),
    (["--run", 9], "has no run 9"),
    (["--from", 5, "--to", 4], "--from is after --to"),
])
def test_log_refuses_filters_that_name_nothing(orrery, log, options, message):
    result = orrery("log", log, *options, status=2)
    assert message in result.stderr and result.stdout == ""


def test_log_says_when_the_level_has_no_such_rows(orrery):
    orrery("run", MENAGERIE, "--log", "changes", "-o", "out")
    assert "log level changes" in orrery("log", "out", "--kind", "event").stderr
    assert orrery("log", "out", "--kind", "state").stderr == ""


def test_log_reports_a_full_disk(orrery, log):
    with open("/dev/full", "w") as full:
        assert "cannot write" in orrery("log", log, stdout=full, status=1).stderr


def test_diff_passes_over_what_cannot_change_a_result(orrery):
    orrery("run", MENAGERIE, "-o", "a")
    orrery.write("renamed.yaml", MENAGERIE.read_bytes())
    orrery("run", "renamed.yaml", "--wake-queue", "heap", "--metrics", "-o", "b")
    assert orrery("diff", "a", "b").stdout == "same\n"
    for level, compared in (("changes", "only changes were"), ("none", "no log rows were")):
        orrery("run", MENAGERIE, "--log", level, "-o", level)
        text = orrery("diff", "a", level).stdout
        assert text.startswith("same\n") and compared in text


def test_diff_names_the_line_the_run_and_the_row(orrery):
    text = MENAGERIE.read_text()
    line = text[:text.index("chimes += 1")].count("\n") + 1
    for folder, change in (("a", "chimes += 1"), ("b", "chimes += 1 + turn // 20")):
        orrery.write("model.yaml", text.replace("chimes += 1", change))
        orrery("run", "model.yaml", "-o", folder)
    report = orrery("diff", "a", "b", status=1).stdout
    assert f"input model.yaml differs, first at line {line}:" in report
    assert "chimed = 5\n" in report and "chimed = 8\n" in report
    assert "first log row that differs, in run 0, partition 1:" in report
    assert "A: turn 21, Bell 0: field chimes = 3 " in report
    assert "B: turn 21, Bell 0: field chimes = 4 " in report


def test_diff_names_overrides(orrery):
    orrery("run", MENAGERIE, "-o", "a")
    orrery("run", MENAGERIE, "--seed", 5, "--set", "rate=0.25", "--turns", 30, "-o", "b")
    report = orrery("diff", "a", "b", status=1).stdout
    for part in ("seed differs:\n  A: 1\n  B: 5", "param rate differs:\n  A: 0.5\n  B: 0.25",
                 "turns differs:\n  A: not set\n  B: 30", "in series birds"):
        assert part in report


def test_diff_says_when_only_the_inputs_differ(orrery):
    orrery("run", MENAGERIE, "-o", "a")
    orrery("run", orrery.write("menagerie.yaml", MENAGERIE.read_text() + "# More.\n"), "-o", "b")
    report = orrery("diff", "a", "b", status=1).stdout
    assert "A: the end of the file\n  B: # More." in report and "only the inputs differ" in report


def test_diff_reads_the_rows_and_not_their_hashes(orrery, log):
    with altered(log, orrery.folder / "b.h5") as file:
        row = rows_of(file, 5, FIELD)[1]
        file["log/value"][row] = -9
    report = orrery("diff", log, "b.h5", status=1).stdout
    assert "in run 2, partition 1" in report
    assert f"B: turn 14, Bell 0: field chimes = -9 (row {row} of /log)" in report


def test_diff_of_unrelated_experiments(orrery, log):
    orrery("run", orrery.write("idle.yaml", "turns: 1\nmachines: {Stone: {}}\n"), "-o", "b")
    for pair, side in (((log, "b"), "A"), (("b", log), "B")):
        report = orrery("diff", *pair, status=1).stdout
        for part in ("input model.yaml differs", "column /runs/visited differs", "Stone 0: create",
                     "series birds differs", f"runs only in {side}: 3, the first of them run 1"):
            assert part in report


def test_info(orrery, log):
    text = " ".join(orrery("info", log).stdout.split())
    visited = [int(row["visited"]) for row in read_results(log)]
    with h5py.File(log / "canonical.h5") as file:
        facts = [file.attrs["identity"].decode(), f"{file['inputs/files/hash'][1]:016x}",
                 f"full, {len(file['log/turn'])} rows"]
    for part in facts + [
            "scenario menagerie", "sweep job.yaml", "runs 4 (4 ok, 0 failed)", "points 2",
            "stream_version 1", "Bell (partition 1)", "birds (164 samples)", "rate 0.3 to 0.6",
            f"visited mean {statistics.mean(visited):.6g}, sd {statistics.stdev(visited):.3g}, "
            f"from {min(visited)} to {max(visited)}"]:
        assert part in text


def test_info_shows_a_failure(orrery):
    orrery.write("fail.yaml", "turns: 1\nmachines:\n  M:\n    fields: {n: 1 // id}\n")
    orrery("run", "fail.yaml", "-o", "out", status=3)
    row = read_results(orrery.folder / "out")[0]
    text = orrery("info", "out").stdout
    assert "(0 ok, 1 failed)" in text and row["error"] in text and row["fingerprint"] in text
