"""orrery phold, and the timing wheel's statistics worked out a second way."""

import json
import os
import re
import time

import numpy as np
import pytest

from harness import ROOT, finish, read_csv, run

WORKLOAD = (32, 20000, "--remote", 0.12, "--fanout", 6, "--stim", 0.08)


def phold(orrery, name, *arguments):
    done = orrery("phold", *arguments, "--metrics-json", f"{name}.json",
                  "--metrics-csv", f"{name}.csv")
    return done.stdout, json.loads((orrery.folder / f"{name}.json").read_text())


def number(text, name):
    return float(re.search(rf"\b{name} +([\d.]+)", text)[1])


@pytest.fixture(scope="module")
def five(module_orrery):
    return phold(module_orrery, "a", *WORKLOAD, "--metrics", "--runs", 5, "--top", 12)


def test_twice_gives_the_same_files(module_orrery, five):
    phold(module_orrery, "b", *WORKLOAD, "--metrics", "--runs", 5, "--top", 12)
    folder = module_orrery.folder
    for kind in "json", "csv":
        assert (folder / f"a.{kind}").read_bytes() == (folder / f"b.{kind}").read_bytes()


def test_the_statistics_follow_from_the_single_runs(module_orrery, five):
    metrics = five[1]
    singles = [phold(module_orrery, "one", *WORKLOAD, "--seed", each["seed"])[1]
               for each in metrics["runs"]]
    counts = np.array([single["aggregate"] for single in singles])
    assert counts.shape == (5, 4, 256)
    total = counts.sum(axis=0)
    assert (total == metrics["aggregate"]).all()

    ranked = sorted(zip(*total.nonzero()), key=lambda slot: (-total[slot], slot))
    assert [(row["tier"], row["slot"]) for row in metrics["cdf"]] == ranked
    shares = np.array([total[slot] for slot in ranked]) / total.sum()
    assert [row["cumulative"] for row in metrics["cdf"]] == pytest.approx(shares.cumsum())
    assert [row["percent"] for row in metrics["busiest"]] == pytest.approx(100 * shares[:12])

    variance = (counts / counts.sum(axis=(1, 2), keepdims=True)).var(axis=0)
    assert {(row["tier"], row["slot"]): row["variance"] for row in metrics["prob_variance"]} == (
        pytest.approx({slot: variance[slot] for slot in zip(*variance.nonzero())}, rel=1e-6, abs=0))
    assert [(int(row["tier"]), int(row["slot"]), int(row["count"]))
            for row in read_csv(module_orrery.folder / "a.csv")] == [
                (*slot, total[slot]) for slot in sorted(ranked)]


def test_the_counts_agree_with_theory(five):
    text, metrics = five
    steps = 5 * 32 * 20000
    delivered = sum(each["delivered"] for each in metrics["runs"])
    assert (number(text, "steps"), number(text, "delivered")) == (steps, delivered)
    assert number(text, "events") == steps + delivered
    # An agent gets its own mail with the chance `own`, and a Poisson number from the others.
    children, own = 0.12 * 3.5, 0.08
    for _ in range(50):
        own = 0.08 * (1 - own) * np.exp(-own * children / (1 - children))
    assert delivered / steps == pytest.approx(own / (1 - children), rel=0.02)
    mean = 20000 + metrics["runs"][0]["delivered"] / 32
    assert number(text, "mean") == pytest.approx(mean, abs=0.01)
    assert number(text, "min") < mean < number(text, "max") and number(text, "sd") > 0
    assert len(re.findall(r"^ +\d +\d+ +\d+ +[\d.]+$", text, re.M)) == 12


def test_an_idle_agent_fills_each_slot_as_the_wheel_is_defined(orrery):
    _, metrics = phold(orrery, "idle", 1, 70000, "--stim", 0)
    expected = np.zeros((4, 256), int)
    for due in range(1, 70002):
        tier = (((due - 1) ^ due).bit_length() - 1) // 8
        expected[tier, due >> 8 * tier & 255] += 1
    assert (expected == metrics["aggregate"]).all()
    assert (metrics["runs"][0]["processed"], metrics["runs"][0]["peak_queued"]) == (70000, 1)


def test_no_inbox_exceeds_its_capacity(orrery):
    done = orrery("phold", 8, 500, "--remote", 1, "--fanout", 9, "--capacity", 5)
    assert "fullest inbox  5 of 5" in done.stdout and "mailbox_drop" in done.stderr
    assert number(done.stdout, "mailbox_drops") > 0
    assert 0.9 * 8 * 500 * 5 < number(done.stdout, "delivered") <= 8 * 500 * 5
    assert not list(orrery.folder.iterdir())


def test_batching_changes_only_the_entries(orrery):
    on, off = (orrery("phold", 4, 2000, "--remote", 0.3, "--fanout", 5, *flag).stdout
               for flag in [(), ("--no-batching",)])
    assert number(on, "processed") < number(off, "processed")
    assert number(off, "processed") == number(off, "events")
    assert on.splitlines()[-1] == off.splitlines()[-1]
    assert number(on, "delivered") == number(off, "delivered")


def test_metrics_with_no_file_named_go_to_one_named_by_the_time(orrery):
    before = int(time.time())
    orrery("phold", 2, 10, "--metrics")
    (file,) = orrery.folder.iterdir()
    assert before <= int(re.fullmatch(r"phold_metrics_(\d+)\.json", file.name)[1]) <= time.time()
    assert len(json.loads(file.read_text())["runs"]) == 1


@pytest.mark.parametrize("arguments, status, reason", [
    ((0, 10), 2, "AGENTS"), (("many", 10), 2, "AGENTS"), ((2, 1.5), 2, "TERMINAL_TIME"),
    ((2,), 2, "too few"), ((2, 10, "--remote", 1.5), 2, "--remote"),
    ((2, 10, "--fanout", 0), 2, "--fanout"), ((2, 10, "--runs", 0), 2, "--runs"),
    ((2, 10, "--metrics-json", "absent/a.json"), 1, "absent"),
    ((2, 10, "--metrics-csv", "."), 2, "is a folder"),
    ((2, 10, "--metrics-json", "a", "--metrics-csv", "a"), 2, "name one file"),
])
def test_a_mistake_is_named_before_anything_runs(orrery, arguments, status, reason):
    done = orrery("phold", *arguments, status=status)
    assert reason in done.stderr and done.stdout == ""
    assert not list(orrery.folder.iterdir())


def test_a_link_and_a_pipe_are_written_through(orrery):
    orrery("phold", 2, 10, "--metrics-json", "a.json", "--metrics-csv", "a.csv")
    link, pipe = orrery.folder / "link", orrery.folder / "pipe"
    link.symlink_to(orrery.write("kept.json", "old " * 9999))
    os.mkfifo(pipe)
    process = orrery.start("phold", 2, 10, "--metrics-json", link, "--metrics-csv", pipe)
    assert run(["cat", pipe]).stdout == (orrery.folder / "a.csv").read_text()
    finish(process)
    assert link.is_symlink() and pipe.is_fifo()
    assert link.read_text() == (orrery.folder / "a.json").read_text()


def test_the_workload_needs_only_the_public_headers(tmp_path):
    (tmp_path / "cli").mkdir()
    for name in "phold.c", "phold.h":
        (tmp_path / "cli" / name).write_text((ROOT / "src" / "cli" / name).read_text())
    run(["cc", "-fsyntax-only", "-Werror", "-I", tmp_path, "-I", ROOT / "include",
         tmp_path / "cli" / "phold.c"])


@pytest.mark.threaded
def test_any_number_of_threads_gives_the_same_figures(orrery):
    def figures(threads):
        text, metrics = phold(orrery, "warp", 32, 500, *WORKLOAD[2:], "--runs", 2,
                              "--threads", threads)
        rows = metrics.pop("time_warp")
        executed, committed = (sum(row[name] for row in rows) for name in ("executed", "committed"))
        assert committed == number(text, "events")
        assert number(text, "efficiency") == pytest.approx(committed / executed, abs=1e-4)
        return number(text, "steps"), re.search("min .*", text)[0], metrics
    assert figures(1) == figures(2) == figures(7)
