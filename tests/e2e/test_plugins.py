"""Agents in C as a scenario's machines: swept, stopped, resumed, replayed and refused."""

import csv
import io
import itertools
import json
import math
import shutil

import pytest

from harness import ROOT, assert_same_output, read_csv, read_log, read_results, run
from sweeps import BRISK
from tampering import altered, replace_input

NATIVE = ROOT / "scenarios" / "native"
LOADED = "plugins.c is loaded"
MAILBOX_DROP = 14  # the kind of row

# Agents beside a machine in YAML that reads them and has messages of its own in flight.
MARKET = """
    params: {n: 12, haste: 2, doom: -1, length: 400}
    turns: length
    scheduling: {clock: event, work: event}
    messages:
      note: {size: int}
    machines:
      Trader:
        count: n
        plugin: {library: libplugins.so, type: Trader}
      Clerk:
        count: 2
        fields: {seen: 0}
        dwell: 2
        events:
          - actions:
              - emit_message:
                  message: note
                  target: pick(Clerk)
                  payload:
                    - pick(Trader).wealth
                  delay: uniform_int(0, 3)
        messages_accepted:
          note:
            handlers:
              - actions: [seen += payload.size]
      Bank:
        plugin: {library: libplugins.so, type: Bank}
    observe:
      results:
        saved: Bank[0].wealth
        noted: sum(c.seen for c in Clerk)
        retired: count(Trader.Done)
"""


def compile_library(source, library, *flags):
    run(["cc", "-O1", "-shared", "-fPIC", "-ffp-contract=off", "-I", ROOT / "include", source,
         "-o", library, *flags])


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    compile_library(ROOT / "tests" / "e2e" / "plugins.c", folder / "libplugins.so")
    compile_library(NATIVE / "rumor.c", folder / "librumor.so")
    return folder


@pytest.fixture(autouse=True)
def files(orrery, libraries):
    for path in [*libraries.iterdir(), *NATIVE.glob("*.yaml")]:
        shutil.copy(path, orrery.folder)
    orrery.write("market.yaml", MARKET)
    orrery.write("job.yaml", "{scenario: market.yaml, replicates: 2, metrics: true}")


def resume_until_done(orrery, command, layouts):
    """Gives the number of stops."""
    for stops, ranks in enumerate(itertools.chain(layouts, itertools.repeat(None))):
        assert stops < 100
        done = orrery(*command, "--time-limit", 0, ranks=ranks, env=BRISK, status=(0, 75))
        if done.returncode == 0:
            return stops


def test_the_example_agrees_with_theory(orrery):
    orrery("sweep", "rumor_job.yaml", "-o", "out", "--log", "none")
    rows = read_csv(orrery.folder / "out/summary.csv")
    assert len(rows) == 4
    for row in rows:
        share = 0.0
        for _ in range(200):
            share = math.exp(-(int(row["patience"]) + 1) * (1 - share))
        error = abs(float(row["never_heard_mean"]) - share)
        assert error < 2 * float(row["never_heard_ci95"]) < 0.2 * share


@pytest.mark.threaded
def test_the_example_sweeps_on_two_ranks_stops_resumes_and_replays(orrery):
    job = (NATIVE / "rumor_job.yaml").read_text().replace("replicates: 10", "replicates: 1")
    sweep = ("sweep", orrery.write("rumor_job.yaml", job), "--set", "n=1500", "--threads", 2, "-o")
    orrery(*sweep, "clean")
    orrery(*sweep, "out", "--time-limit", 0, ranks=2, env=BRISK, status=75)
    assert list((orrery.folder / "out/parts").glob("checkpoint-*"))
    orrery(*sweep, "out", ranks=2)
    clean, out = orrery.folder / "clean", orrery.folder / "out"
    assert_same_output(clean, out)
    assert (clean / "metrics.json").read_bytes() == (out / "metrics.json").read_bytes()
    assert "4 runs rebuilt" in orrery("replay", "out").stdout
    assert "4 runs executed" in orrery("replay", "out", "--rerun", "--plugin", "librumor.so").stdout


@pytest.mark.parametrize("regime", ["clock: event, work: event", "update: sync, order: fixed"])
def test_a_mixed_scenario_is_the_same_on_any_back_end_and_after_stops(orrery, regime):
    orrery.write("market.yaml", MARKET.replace("clock: event, work: event", regime))
    sweep = ("sweep", "job.yaml", "--set", "length=1000", "-o")
    warned = orrery(*sweep, "vm", "--backend", "vm").stderr
    orrery(*sweep, "native", "--backend", "native")
    assert resume_until_done(orrery, (*sweep, "stopped", "--wake-queue", "heap"), []) > 2
    for other in "native", "stopped":
        assert_same_output(orrery.folder / "vm", orrery.folder / other)
    orrery("replay", "stopped")
    rows = read_results(orrery.folder / "vm")
    assert all(int(row[name]) > 0 for row in rows
               for name in ["saved", "noted", "retired", "mailbox_drops", "messages_dropped"])
    drops = (read_log(orrery.folder / "vm")["kind"] == MAILBOX_DROP).sum()
    assert drops == sum(int(row["mailbox_drops"]) for row in rows)
    assert "mail to Trader found an inbox full" in warned


def test_a_machine_in_yaml_can_link_to_agents(orrery):
    orrery.write("market.yaml", """
        params: {haste: 2, doom: -1}
        turns: 3
        networks: {clients: {of: Clerk, to: Trader}}
        machines:
          Trader: {count: 5, plugin: {library: libplugins.so, type: Trader}}
          Bank: {plugin: {library: libplugins.so, type: Bank}}
          Clerk: {count: 2, events: [{actions: ["link(clients, Trader[turn + id])"]}]}
        observe:
          results: {served: sum(t.id * count(incoming(t.clients)) for t in Trader)}
        """)
    orrery("run", "market.yaml", "-o", "out")
    assert read_results(orrery.folder / "out")[0]["served"] == str(1 + 2 + 3 + 2 + 3 + 4)


def test_batching_changes_only_the_entries(orrery):
    orrery("sweep", "job.yaml", "-o", "on")
    orrery("sweep", "job.yaml", "-o", "off", "--no-batching")
    assert_same_output(orrery.folder / "on", orrery.folder / "off")
    on, off = (json.loads((orrery.folder / name / "metrics.json").read_text())["runs"][0]
               for name in ["on", "off"])
    assert on["processed"] < off["processed"] and on["delivered"] == off["delivered"]


def test_only_a_rerun_that_is_given_the_library_loads_it(orrery):
    assert LOADED in orrery("sweep", "job.yaml", "-o", "clean").stderr
    for shard in "0/2", "1/2":
        orrery("sweep", "job.yaml", "-o", "out", "--shard", shard)
    for command in [("status", "out"), ("merge", "out"), ("info", "out"), ("replay", "out"),
                    ("log", "out", "--to", 3), ("diff", "out", "clean")]:
        assert LOADED not in orrery(*command).stderr
    assert_same_output(orrery.folder / "clean", orrery.folder / "out")
    refused = orrery("replay", "out", "--rerun", status=2).stderr
    assert "--plugin" in refused and LOADED not in refused

    other = orrery.write("other.so", (orrery.folder / "libplugins.so").read_bytes() + b"\0")
    refused = orrery("replay", "out", "--rerun", "--plugin", other, status=2).stderr
    assert "hashes differ" in refused and LOADED not in refused
    assert LOADED in orrery("replay", "out", "--rerun", "--plugin", "libplugins.so").stderr

    other.rename(orrery.folder / "libplugins.so")
    assert "another experiment" in orrery("sweep", "job.yaml", "-o", "out", status=2).stderr


def test_a_rerun_refuses_a_stored_layout_that_is_not_the_librarys(orrery):
    orrery("run", "market.yaml", "-o", "out")
    with altered(orrery.folder / "out", orrery.folder / "forged.h5") as file:
        row = list(file["inputs/files/name"]).index(b"libplugins.so:Trader")
        replace_input(file, row, bytes(file[f"inputs/bytes/{row}"][:]).replace(b": 12", b": 0"))
    done = orrery("replay", "forged.h5", "--rerun", "--plugin", "libplugins.so", status=1)
    assert "not what its library declares" in done.stderr


def test_two_libraries_rerun_from_a_folder(orrery):
    orrery.write("both.yaml", """
        params: {sources: 1, patience: 1, pause: 2}
        turns: 30
        machines:
          A: {plugin: {library: libplugins.so, type: Ticker}}
          B: {count: 9, plugin: {library: ./librumor.so, type: Gossip}}
        """)
    orrery("run", "both.yaml", "-o", "out")
    orrery("replay", "out", "--rerun", "--plugin", ".")


def test_a_failing_agent_fails_its_run_alone(orrery):
    orrery.write("job.yaml", "{scenario: market.yaml, sweep: {grid: {doom: [-1, 1]}}}")
    orrery("sweep", "job.yaml", "-o", "out", status=3)
    good, bad = read_results(orrery.folder / "out")
    assert (good["status"], bad["status"]) == ("ok", "failed")
    assert bad["error"].startswith("turn 1, Trader ")
    assert bad["error"].endswith(': =doomed, "as foretold"')


@pytest.mark.parametrize("update, lag", [("async", 0), ("sync", 3)])
def test_agents_sleep_under_any_regime_and_sync_freezes_their_fields(orrery, update, lag):
    orrery.write("clock.yaml", f"""
        turns: 7
        scheduling: {{update: {update}}}
        machines:
          Ticker: {{plugin: {{library: libplugins.so, type: Ticker}}}}
          Reader:
            fields: {{seen: 0}}
            events:
              - actions:
                  - seen = Ticker[0].wealth
        observe:
          results:
            seen: Reader[0].seen
            shown: Ticker[0].wealth
        """)
    orrery("run", "clock.yaml", "-o", "out")
    (row,) = read_results(orrery.folder / "out")
    assert (int(row["seen"]), int(row["shown"]), int(row["steps"])) == (7 - lag, 7, 3 + 7)


@pytest.mark.parametrize("topology", ["grid: {width: 3, height: 2, wrap: false}",
                                      "ring: {degree: 4}"])
def test_agents_take_a_topology_and_a_file(orrery, topology):
    orrery.write("start.csv", "wealth,state\n" + "1000,Active\n" * 5 + "7,Done\n")
    orrery.write("survey.yaml", f"""
        turns: 2
        machines:
          Surveyor:
            from: start.csv
            topology: {{{topology}}}
            plugin: {{library: libplugins.so, type: Surveyor}}
        observe:
          results:
            first: Surveyor[0].wealth
            last: Surveyor[5].wealth
        """)
    orrery("run", "survey.yaml", "-o", "out")
    neighbors = [1, 3, 4] if "grid" in topology else [1, 2, 4, 5]
    (row,) = read_results(orrery.folder / "out")
    assert int(row["first"]) == 1000 + sum(i * id for i, id in enumerate(neighbors, 1))
    assert int(row["last"]) == 7


def test_the_log_names_mail_and_fields(orrery):
    orrery("run", "market.yaml", "-o", "out", "--turns", 20)
    rows = csv.DictReader(io.StringIO(orrery("log", "out", "--machine", "Trader").stdout))
    assert {("field", "mood"), ("message_delivered", "mail")} <= {
        (row["kind"], row["slot"]) for row in rows}


@pytest.mark.parametrize("old, new, reason", [
    ("libplugins.so, type: Trader", "absent.so, type: Trader", "cannot read 'absent.so'"),
    ("libplugins.so, type: Trader", "job.yaml, type: Trader", "cannot load the plug-in"),
    ("type: Trader", "type: Tradr", "no agent type 'Tradr'; did you mean 'Trader'?"),
    (", type: Trader", "", "'type'"),
    ("type: Trader", "kind: Trader", "'kind'"),
    ("haste: 2", "hurry: 2", "Trader needs the param 'haste', a float"),
    ("doom: -1", "doom: 0.5", "needs the param 'doom' to be an int"),
    ("doom: -1", "doom: -1, mood: 1", "'mood' has two meanings"),
    ("count: n", "dwell: 3", "a machine with a plug-in"),
    ("count: n", "space: floor", "a plug-in's agents cannot be in a space"),
    ("turns: length", "turns: 1\n    networks: {deals: {of: Trader}}", "give it a 'topology'"),
    ("  Bank:", "  Vault:", "unknown machine 'Bank'"),
    ("plugin: {library: libplugins.so, type: Bank}", "count: 1", "not a plug-in's machine"),
    ("target: pick(Clerk)", "target: pick(Trader)", "cannot be sent a scenario's messages"),
    ("[seen += payload.size]", "[spawn: {machine: Bank}]", "cannot be spawned"),
])
def test_a_mistake_is_refused_with_its_place(orrery, old, new, reason):
    orrery.write("market.yaml", MARKET.replace(old, new))
    said = orrery("check", "market.yaml", status=2).stderr
    assert reason in said and ": error: " in said and "^" in said


@pytest.mark.parametrize("code, reason", [
    ("int unrelated;", "must define orr_plugin_types()"),
    ("void absent(void); void f(void) { absent(); }", "undefined symbol: absent"),
    ("static int type = 99, *list[] = {&type, 0}; void *orr_plugin_types(void) { return list; }",
     "has the version 99"),
])
def test_a_library_that_is_no_plug_in_is_refused(orrery, code, reason):
    compile_library(orrery.write("wrong.c", code), orrery.folder / "libplugins.so")
    assert reason in orrery("check", "market.yaml", status=2).stderr


def test_a_step_that_gives_way_to_libcs_is_refused(orrery):
    code = (NATIVE / "rumor.c").read_text().replace("static orr_next step", "orr_next step")
    compile_library(orrery.write("open.c", code), orrery.folder / "librumor.so")
    assert "'step' has given way" in orrery("check", "rumor.yaml", status=2).stderr
    compile_library(orrery.folder / "open.c", orrery.folder / "librumor.so", "-Wl,-Bsymbolic")
    orrery("run", "rumor.yaml", "--set", "n=50")
