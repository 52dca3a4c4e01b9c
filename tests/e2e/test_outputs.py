"""The output files, read as docs/reference/format.md describes them, with nothing of Orrery's."""

import json
import math
import os

import h5py
import numpy
import pytest
import scipy.stats

from harness import read_csv, read_results, read_table, run
from reader import COLUMNS, COUNTERS, hash_blocks, xxh3
from sweeps import read_manifest, write_job


def datasets(file):
    found = {}
    file.visititems(lambda name, item: found.update({name: item}))
    return {name: item for name, item in found.items() if isinstance(item, h5py.Dataset)}


def texts(column):
    return [text.decode() for text in column]


@pytest.fixture(scope="module")
def out(module_orrery):
    """Logs both shorter and longer than a block, and a point of each size that fails."""
    job = write_job(module_orrery, replicates=3, metrics=True, set={"length": 300},
                    sweep={"grid": {"n": [2, 40], "doom": [-1, 25]}})
    module_orrery("sweep", job, "-o", "out", "--threads", 2, "--backend", "vm", status=3)
    return module_orrery.folder / "out"


def assert_stock_tools_read(path):
    with h5py.File(path, "r") as file:
        for name, dataset in datasets(file).items():
            assert dataset[:].shape == dataset.shape
            filters = dataset.id.get_create_plist()
            used = [filters.get_filter(i)[0] for i in range(filters.get_nfilters())]
            assert used in ([], [h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE]), name
        for table in ("runs", "log", "log_index"):
            assert len({len(column) for column in file[table].values()}) == 1
    assert run(["h5dump", "-b", "-o", "/dev/null", path]).stderr == ""


def test_stock_tools_read_every_dataset(out):
    assert_stock_tools_read(out / "canonical.h5")


def test_stock_tools_read_empty_tables(orrery):
    orrery("run", orrery.write("bare.yaml", "{turns: 0, machines: {A: {}}}"), "--log", "none",
           "--metrics", "-o", "out")
    assert_stock_tools_read(orrery.folder / "out" / "canonical.h5")
    assert [len(column) for column in read_table(orrery.folder / "out", "log").values()] == [0] * 7
    assert read_table(orrery.folder / "out", "log_index")["rows"].tolist() == [0]
    metrics = json.loads((orrery.folder / "out" / "metrics.json").read_text())
    assert metrics["busiest"] == metrics["cdf"] == metrics["prob_variance"] == []


def test_runs_has_what_results_csv_has(out):
    rows, runs = read_results(out), read_table(out, "runs")
    assert list(rows[0]) == list(runs)
    assert list(runs)[:9] == ["run", "point", "replicate", "seed", "status", "n", "length", "drift",
                              "doom"]
    assert list(runs)[-8:] == ["turns", *COUNTERS, "fingerprint", "error"]
    assert texts(runs["status"]) == (["ok"] * 3 + ["failed"] * 3) * 2
    for name, column in runs.items():
        cells = [row[name] for row in rows]
        if column.dtype.kind == "S":
            assert cells == texts(column)
        elif column.dtype.kind == "f":
            numpy.testing.assert_array_equal([float(cell or "nan") for cell in cells], column)
        else:
            assert [int(cell or 0) for cell in cells] == column.tolist()
    assert rows[3]["richest"] == rows[3]["position"] == "" and rows[3]["turns"] == "25"


def test_the_index_covers_the_log_and_its_hashes_are_as_documented(out):
    log, index = read_table(out, "log"), read_table(out, "log_index")
    assert list(log) == COLUMNS
    assert list(zip(index["run"], index["partition"])) == [divmod(i, 2) for i in range(24)]
    ends = numpy.cumsum(index["rows"])
    assert index["start"].tolist() == [0, *ends[:-1]] and ends[-1] == len(log["turn"])
    assert index["rows"].min() < 16384 < index["rows"].max()
    for start, end, stored in zip(index["start"], ends, index["hash"].tolist()):
        assert hash_blocks([log[name][start:end] for name in COLUMNS]) == stored


def test_the_schema_and_the_series_agree_with_the_log(out):
    log, index = read_table(out, "log"), read_table(out, "log_index")
    series = read_table(out, "series/reach")
    assert series["turn"][series["run"] == 0].tolist() == list(range(0, 301, 10))
    assert series["turn"][series["run"] == 3].tolist() == [0, 10, 20]
    rows = slice(index["start"][1], index["start"][2])
    kind = texts(read_table(out, "schema/kinds")["name"]).index("field")
    field = texts(read_table(out, "schema/fields")["name"]).index("x")
    moves = (log["kind"][rows] == kind) & (log["slot"][rows] == field) & (log["turn"][rows] == 20)
    assert log["real"][rows][moves].max() == series["value"][2]


def test_the_summary_is_that_of_the_results(out):
    rows = read_results(out)
    summary = read_csv(out / "summary.csv")
    assert [(point["n"], point["doom"], point["replicates_ok"], point["replicates_failed"])
            for point in summary] == [("2", "-1", "3", "0"), ("2", "25", "0", "3"),
                                      ("40", "-1", "3", "0"), ("40", "25", "0", "3")]
    for point in summary:
        for name in ("richest", "position", "gifts_mean"):
            values = [float(row[name]) for row in rows
                      if row["point"] == point["point"] and row["status"] == "ok"]
            cells = [point[f"{name}_{statistic}"] for statistic in ("mean", "sd", "ci95")]
            if not values:
                assert cells == ["", "", ""]
                continue
            sd = numpy.std(values, ddof=1)
            expected = [numpy.mean(values), sd, scipy.stats.t.ppf(0.975, 2) * sd / math.sqrt(3)]
            assert [float(cell) for cell in cells] == pytest.approx(expected, rel=1e-9)


def test_the_inputs_and_the_manifest_are_embedded(out):
    manifest = read_manifest(out)
    with h5py.File(out / "canonical.h5", "r") as file:
        assert json.loads(file["manifest"][0]) == manifest
        assert file.attrs["format_version"] == manifest["format_version"] == 1
        assert texts(file["inputs/files/name"]) == ["job.yaml", "town.yaml"]
        for row, entry in enumerate(manifest["inputs"]):
            data = (out.parent / entry["name"]).read_bytes()
            assert file[f"inputs/bytes/{row}"][:].tobytes() == data
            assert int(entry["hash"], 16) == xxh3(data) == int(file["inputs/files/hash"][row])
        assert manifest["log_rows"] == len(file["log/turn"])
    assert (manifest["runs"], manifest["failed"], manifest["threads"]) == (12, 6, 2)
    assert manifest["design"]["swept"] == ["n", "doom"] and "job.yaml" in str(manifest["command"])


def test_metrics_are_those_of_the_runs_taken_alone(orrery):
    job = write_job(orrery, replicates=2, metrics=True, log="none",
                    sweep={"grid": {"length": [0, 40, 600]}})
    orrery("sweep", job, "-o", "out", "--threads", 2, "--backend", "vm")
    out, alone = orrery.folder / "out", []
    rows = read_results(out)
    for row in rows:
        orrery("run", "town.yaml", "--seed", row["seed"], "--set", f"length={row['length']}",
               "--metrics", "--backend", "vm", "-o", row["run"])
        alone.append(read_table(orrery.folder / row["run"], "metrics"))
    counts = numpy.array([table["wheel_slots"].ravel() for table in alone])
    total = counts.sum(axis=0)
    variance = (counts / numpy.maximum(counts.sum(axis=1, keepdims=True), 1)).var(axis=0)
    order = sorted(numpy.flatnonzero(total), key=lambda slot: (-total[slot], slot))
    metrics = json.loads((out / "metrics.json").read_text())

    def column(table, key):
        return [entry[key] for entry in metrics[table]]

    def slots(entries):
        return [256 * int(entry["tier"]) + int(entry["slot"]) for entry in entries]

    assert metrics["aggregate"] == total.reshape(4, 256).tolist() and total[256:].any()
    assert column("runs", "processed") == [table["processed"].sum() for table in alone]
    assert column("runs", "peak_queued") == [table["peak_queued"].max() for table in alone]
    assert column("runs", "delivered") == [int(row["messages_delivered"]) for row in rows]
    assert slots(metrics["cdf"]) == order and slots(metrics["busiest"]) == order[:10]
    assert column("cdf", "cumulative") == (total[order].cumsum() / total.sum()).tolist()
    assert column("busiest", "percent") == pytest.approx(100 * total[order[:10]] / total.sum())
    assert slots(metrics["prob_variance"]) == numpy.flatnonzero(variance).tolist()
    assert column("prob_variance", "variance") == pytest.approx(variance[variance > 0], rel=1e-9)

    lines = read_csv(out / "metrics.csv")
    assert list(lines[0]) == ["tier", "slot", "count", "prob"] and slots(lines) == sorted(order)
    assert [float(line["prob"]) for line in lines] == (total[total > 0] / total.sum()).tolist()
    assert read_table(out, "metrics")["wheel_slots"].tolist() == metrics["aggregate"]
    for table in ("runs", "busiest", "cdf", "prob_variance"):
        stored = read_table(out, f"metrics/{table}")
        assert {key: values.tolist() for key, values in stored.items()} == {
            key: column(table, key) for key in metrics[table][0]}


def test_a_nan_result_is_told_from_none(orrery):
    orrery.write("few.yaml", """
        params: {n: 1}
        turns: 1
        machines:
          Coin: {count: 1, fields: {x: "uniform(0, 1 // n)"}}
        observe:
          results:
            high: mean(c.x for c in Coin if c.x > 0.5)
    """)
    job = orrery.write("j.yaml", "{scenario: few.yaml, replicates: 30, sweep: {grid: {n: [1, 0]}}}")
    table = orrery("sweep", job, "-o", "out", status=3).stdout.splitlines()
    assert [line.split()[-1] for line in table[:3]] == ["high", "nan", "-"]
    assert [row["high_mean"] for row in read_csv(orrery.folder / "out/summary.csv")] == ["nan", ""]


def test_text_that_looks_like_a_formula_stays_text(orrery):
    scenario = orrery.write("=cmd(), é.yaml", """
        params: {divisor: 1, flag: true}
        turns: 1
        machines: {A: {}}
        observe:
          series:
            '+größe "x"': count(A)
          results:
            '=HYPERLINK("a","b")': -1 // divisor
            '@undefined': 0.0 / 0.0
        """)
    job = orrery.write("job.yaml", json.dumps(
        {"scenario": scenario.name, "sweep": {"grid": {"divisor": [1, 0]}}}, ensure_ascii=False))
    orrery("sweep", job, "-o", "out", status=3)
    out = orrery.folder / "out"
    good, failed = read_results(out)
    assert good["'=HYPERLINK(\"a\",\"b\")"] == "-1"
    assert (good["'@undefined"], good["flag"]) == ("nan", "1")
    assert failed["error"].startswith("'=cmd(), é.yaml:")
    assert "'@undefined_mean" in read_csv(out / "summary.csv")[0]
    runs = read_table(out, "runs")
    assert runs['=HYPERLINK("a","b")'][0] == -1 and texts(runs["error"])[1] == failed["error"][1:]
    assert read_table(out, 'series/+größe "x"')["value"][0] == 1


def test_many_runs_make_long_tables_and_no_more_objects(orrery):
    objects = []
    for replicates in (1, 20_000):
        job = write_job(orrery, replicates=replicates, set={"n": 1, "length": 1})
        orrery("sweep", job, "--backend", "vm", "--shard", "0/1", "-o", replicates)
        out = orrery.folder / str(replicates)
        assert len(list((out / "parts").iterdir())) <= 5  # more than one only on a slow machine
        orrery("merge", out)
        with h5py.File(out / "canonical.h5", "r") as file:
            objects.append(set(datasets(file)))
    runs, rows = read_table(out, "runs"), read_results(out)
    assert objects[0] == objects[1] and runs["run"].tolist() == list(range(20_000))
    assert texts(runs["fingerprint"]) == [row["fingerprint"] for row in rows]
    assert runs["position"].tolist() == [float(row["position"]) for row in rows]


def test_a_path_that_is_not_utf_8_leaves_the_manifest_readable(orrery):
    latin = os.fsdecode("résultats".encode("latin-1"))
    orrery("sweep", write_job(orrery, replicates=1), "-o", latin)
    assert "r?sultats" in str(read_manifest(orrery.folder / latin)["command"])
    orrery("replay", latin)
