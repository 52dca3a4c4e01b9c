"""When a model is compiled, what the compiler is given, and the cache of what it makes."""

import os
import signal

import pytest

from harness import TIMEOUT, assert_same_output, finish, read_results, run
from sweeps import ENDLESS, TOWN, read_manifest, wait_for

COUNTER = """
    params: {faces: 9, length: 10}
    turns: length
    scheduling: {order: fixed}
    machines:
      Counter:
        count: 1000
        fields: {x: 0}
        events:
          - actions:
              - x += uniform_int(0, faces)
"""
NEVER_ENDS = f"touch compiling; sleep {2 * TIMEOUT}; false"
# It notes each call, and keeps the source, which is the last argument.
RECORDS = 'echo call >> calls; for last; do :; done; cp "$last" source.c; exec cc "$@"'


def compiler(orrery, script):
    """The environment in which the compiler is this shell script, and the cache is empty."""
    path = orrery.write("cc", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"ORRERY_CC": path, "XDG_CACHE_HOME": orrery.folder / "cache", "TMPDIR": orrery.folder}


def no_compiler(orrery):
    return {"ORRERY_CC": "no-such-compiler", "XDG_CACHE_HOME": orrery.folder / "cache"}


def compiles(orrery):
    return len((orrery.folder / "calls").read_text().split())


def run_natively(orrery, env, *flags):
    """Gives the fingerprint."""
    out = orrery.folder / f"out{len(orrery.started)}"
    orrery("run", orrery.write("counter.yaml", COUNTER), "--backend", "native", "-o", out, *flags,
           env=env)
    assert read_manifest(out)["backend"] == "native"
    return read_results(out)[0]["fingerprint"]


def test_one_compile_serves_every_rank_param_and_later_command(orrery):
    env = compiler(orrery, RECORDS)
    orrery.write("counter.yaml", COUNTER)
    job = orrery.write("job.yaml", "{scenario: counter.yaml, sweep: {grid: {faces: [1, 2, 3, 4]}}}")
    orrery("sweep", job, "-o", "native", "--backend", "native", "--threads", 1, ranks=3, env=env)
    run_natively(orrery, env, "--set", "faces=20", "--seed", 7)
    assert compiles(orrery) == 1
    assert (orrery.folder / "cache" / "orrery").stat().st_mode & 0o777 == 0o700
    orrery("sweep", job, "-o", "vm", "--backend", "vm")
    assert_same_output(orrery.folder / "native", orrery.folder / "vm")


def test_a_compiler_that_refuses_to_pad_jumps_is_asked_again(orrery):
    refusal = 'for word; do case $word in -Wa,*) echo "unknown: $word"; exit 1;; esac; done'
    run_natively(orrery, compiler(orrery, f"{refusal}; {RECORDS}"))
    assert compiles(orrery) == 1


def test_a_damaged_or_shared_cache_is_not_run(orrery):
    env = compiler(orrery, RECORDS)
    right = run_natively(orrery, env)
    (entry,) = (orrery.folder / "cache" / "orrery").iterdir()
    damaged = bytearray(entry.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    entry.write_bytes(damaged)
    assert (run_natively(orrery, env), compiles(orrery)) == (right, 2)
    assert (run_natively(orrery, env), compiles(orrery)) == (right, 2)
    entry.parent.chmod(0o777)
    assert (run_natively(orrery, env), compiles(orrery)) == (right, 3)


@pytest.mark.parametrize("home", ["", "cc"], ids=["no home", "a file for a home"])
def test_native_code_needs_no_cache(orrery, home):
    env = {**compiler(orrery, RECORDS), "XDG_CACHE_HOME": "", "HOME": home and orrery.folder / home}
    run_natively(orrery, env)
    assert {path.name for path in orrery.folder.iterdir()} == {
        "calls", "cc", "counter.yaml", "out0", "source.c"}


def test_no_text_of_the_users_reaches_the_compiler(orrery):
    scenario = orrery.write("zebra.yaml", """
        name: zebra
        description: '*/ zebra " \\'
        params: {zebra_rate: 0.5}
        turns: 3
        messages: {zebra_call: {zebra_pitch: int}}
        machines:
          Zebra:
            count: 2
            fields: {zebra_age: 0}
            lists: {zebra_calls: int}
            initial_state: ZebraAwake
            states:
              ZebraAwake:
                events:
                  - name: zebra_event
                    actions:
                      - let zebra_local = zebra_age + 1
                      - emit_message: {message: zebra_call, target: self, payload: [zebra_local]}
                messages_accepted:
                  zebra_call:
                    handlers:
                      - actions:
                          - push(zebra_calls, payload.zebra_pitch)
                          - record(zebra_tally, zebra_rate)
        observe:
          series: {zebra_count: count(Zebra)}
    """)
    orrery("run", scenario, "--backend", "native", env=compiler(orrery, RECORDS))
    source = (orrery.folder / "source.c").read_text().lower()
    assert "op_" in source and "zebra" not in source


def test_auto_moves_a_run_to_native_code_midway(orrery):
    """The compiler holds the program still, so that the run is sure to outlast the compile."""
    env = compiler(orrery, 'kill -STOP $PPID; cc "$@"; kill -CONT $PPID')
    for backend in ("auto", "native"):
        orrery("run", orrery.write("counter.yaml", COUNTER), "--set", "length=60000", "--log",
               "none", "--backend", backend, "-o", backend, env=env)
        assert read_manifest(orrery.folder / backend)["backend"] == "native"
    assert_same_output(orrery.folder / "auto", orrery.folder / "native")


def test_auto_does_not_compile_for_a_short_run(orrery):
    orrery("run", orrery.write("counter.yaml", COUNTER), env=compiler(orrery, RECORDS))
    assert not (orrery.folder / "calls").exists()


@pytest.mark.threaded
def test_a_time_limit_does_not_wait_for_a_compile(orrery):
    for limit in (2, 20):  # a busy machine may not get as far as the compile at first
        orrery("run", orrery.write("town.yaml", TOWN), *ENDLESS, "--backend", "auto",
               "--time-limit", limit, env=compiler(orrery, NEVER_ENDS), status=75)
        if (orrery.folder / "compiling").exists():
            break
    assert (orrery.folder / "compiling").exists() and not list(orrery.folder.glob("orrery-*"))


@pytest.mark.parametrize("backend", ["native", "auto"])
@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["kill", "Ctrl-C"])
def test_a_signal_ends_a_compile(orrery, backend, send):
    process = orrery.start("run", orrery.write("town.yaml", TOWN), *ENDLESS, "--backend", backend,
                           "--quiet", env=compiler(orrery, NEVER_ENDS))
    assert wait_for(process, orrery.folder, "compiling")
    send(process.pid, signal.SIGINT)
    (line,) = finish(process, status=75).stderr.splitlines()
    assert "by a signal" in line and not list(orrery.folder.glob("orrery-*"))


def test_auto_says_when_there_is_no_compiler(orrery):
    process = orrery.start("run", orrery.write("town.yaml", TOWN), *ENDLESS, "--backend", "auto",
                           "--quiet", env=no_compiler(orrery))
    assert "using the interpreter" in process.stderr.readline()
    process.terminate()
    finish(process, status=75)


def test_native_without_a_compiler_is_an_error(orrery):
    done = orrery("run", orrery.write("town.yaml", TOWN), "--backend", "native",
                  env=no_compiler(orrery), status=1)
    assert "compiler" in done.stderr


def test_code_that_will_not_load_is_an_error_only_if_native_was_asked_for(orrery):
    env = compiler(orrery, 'while [ "$1" != -o ]; do shift; done; echo rubbish > "$2"')
    command = ("run", orrery.write("counter.yaml", COUNTER), "--backend")
    assert "cannot load" in orrery(*command, "native", env=env, status=1).stderr
    assert not list(orrery.folder.glob("cache/orrery/*"))
    process = orrery.start("run", orrery.write("town.yaml", TOWN), *ENDLESS, "--backend", "auto",
                           "--quiet", env=env)
    assert "using the interpreter" in process.stderr.readline()
    process.terminate()
    finish(process, status=75)


def test_a_compiler_that_forces_fast_maths_is_refused(orrery):
    done = orrery("run", orrery.write("counter.yaml", COUNTER), "--backend", "native",
                  env=compiler(orrery, 'exec cc "$@" -O1 -ffast-math'), status=1)
    assert "wrong results" in done.stderr and not list(orrery.folder.glob("cache/orrery/*"))


def test_each_compiler_has_its_own_code_and_a_node_with_none_takes_any(orrery):
    right = run_natively(orrery, compiler(orrery, RECORDS))
    assert run_natively(orrery, compiler(orrery, RECORDS + " -O0")) == right
    assert run_natively(orrery, no_compiler(orrery)) == right
    assert compiles(orrery) == 2


def test_cached_code_that_no_longer_loads_is_compiled_again(orrery):
    """The first compile links a library, such as a module's, that then goes away."""
    module = orrery.folder / "module.so"
    run(["cc", "-shared", "-o", module, orrery.write("module.c", "int unused;")])
    env = compiler(orrery, f"{RECORDS} -O0 -Wl,--no-as-needed $(ls {module})")
    right = run_natively(orrery, env)
    module.unlink()
    for _ in range(2):
        assert (run_natively(orrery, env), compiles(orrery)) == (right, 2)
