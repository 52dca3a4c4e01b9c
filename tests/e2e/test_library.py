"""The installed library, used from outside the tree as C and as C++."""

import itertools
import re
import shlex
import shutil

import pytest

from harness import BINARY, ROOT, read_results, run

pytestmark = pytest.mark.unsanitized  # a sanitized library needs a sanitized program

STRICT = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Wpedantic", "-Werror"]
COMPILERS = {"c": ["cc", "-std=c99"], "c++": ["c++", "-std=c++20", "-x", "c++"]}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    home = tmp_path_factory.mktemp("library")
    run(["cmake", "--install", BINARY.parent, "--prefix", home / "first"])
    return (home / "first").rename(home / "moved")


@pytest.fixture
def examples(prefix, tmp_path):
    return shutil.copytree(prefix / "share/orrery/scenarios/native", tmp_path / "examples")


def flags(prefix, *wanted):
    (file,) = prefix.rglob("orrery.pc")
    done = run(["pkg-config", *wanted, "orrery"], env={"PKG_CONFIG_PATH": file.parent})
    return shlex.split(done.stdout)


def check_examples(prefix, folder):
    lines = run([folder / "ping_pong"]).stdout.splitlines()
    assert lines == [f"turn {3 * hit}: Player {hit % 2} has {(hit + 1) // 2} hits"
                     for hit in range(1, 11)] + ["10 messages by turn 1000"]
    run([prefix / "bin/orrery", "run", "rumor.yaml", "-o", "out", "--log", "none"], cwd=folder)
    (row,) = read_results(folder / "out")
    assert float(row["never_heard"]) == pytest.approx(0.203, abs=0.03)


@pytest.mark.parametrize("language", COMPILERS)
def test_the_examples_build_with_pkg_config(prefix, examples, language):
    compiler = [*COMPILERS[language], *STRICT, *flags(prefix, "--cflags")]
    run([*compiler, "ping_pong.c", *flags(prefix, "--libs"), "-o", "ping_pong"], cwd=examples)
    # A plug-in need not link the library, but may.
    run([*compiler, "-shared", "-fPIC", "rumor.c", *flags(prefix, "--libs"), "-o", "librumor.so"],
        cwd=examples)
    check_examples(prefix, examples)


@pytest.mark.parametrize("language", ["C", "CXX"])
def test_the_examples_build_with_cmake(prefix, examples, language):
    if language == "CXX":
        lists = (examples / "CMakeLists.txt").read_text().replace("examples C)", "examples CXX)")
        (examples / "CMakeLists.txt").write_text(lists.replace(".c)", ".cpp)"))
        for source in list(examples.glob("*.c")):
            source.rename(source.with_suffix(".cpp"))
    run(["cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"], cwd=examples)
    run(["cmake", "--build", "build"], cwd=examples)
    check_examples(prefix, examples / "build")


def test_each_header_stands_alone_in_old_cxx(prefix):
    run(["c++", "-std=c++11", *STRICT, "-fsyntax-only", *flags(prefix, "--cflags"), "-x", "c++",
         *(prefix / "include/orrery").iterdir()])


def exported(file):
    return set(run(["nm", "--dynamic", "--defined-only", "--just-symbols", file]).stdout.split())


def declared(*headers):
    text = "".join(re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S) for path in headers)
    return set(re.findall(r"^(?!static|typedef|__attr)\w.*?\b(orr_\w+)\(", text, re.M))


def test_the_library_exports_its_headers_alone_and_needs_neither_mpi_nor_hdf5(prefix):
    (library,) = prefix.rglob("liborrery.so")
    assert exported(library) == declared(*(prefix / "include/orrery").iterdir())
    assert declared(prefix / "include/orrery/agent.h") <= exported(prefix / "bin/orrery")
    assert not re.search("libmpi|hdf5|not found", run(["ldd", library]).stdout)


def test_the_documented_program_gives_the_run_that_the_command_does(prefix, examples):
    page = (ROOT / "docs/reference/c-api.md").read_text()
    (code,) = [block for block in re.findall(r"```c\n(.*?)```", page, re.S) if "main(" in block]
    (examples / "drive.c").write_text(code)
    run(["cc", *STRICT, "drive.c", *flags(prefix, "--cflags", "--libs"), "-o", "drive"],
        cwd=examples)
    scenario = shutil.copy(ROOT / "scenarios/sir.yaml", examples)
    said = run([examples / "drive"], cwd=examples).stdout.split()
    run([BINARY, "run", scenario, "--seed", 7, "--set", "beta=0.08", "-o", "out"], cwd=examples)
    (row,) = read_results(examples / "out")
    assert (float(said[-2]), said[-1]) == (float(row["attack_rate"]), row["fingerprint"])


def test_a_program_of_ones_own_loads_plug_ins(prefix, examples):
    (examples / "host.c").write_text("""
        #include <orrery/orrery.h>
        int main(void) {
            orr_scenario *scenario; orr_sim *sim; orr_error error;
            return orr_scenario_load("rumor.yaml", &scenario, &error) ||
                   orr_scenario_start(scenario, NULL, &sim, &error) || orr_sim_run(sim, &error) ||
                   orr_sim_counters(sim).messages_delivered < 5000;
        }""")
    run(["cc", "host.c", *flags(prefix, "--cflags", "--libs"), "-o", "host"], cwd=examples)
    run(["cc", "-shared", "-fPIC", "rumor.c", *flags(prefix, "--cflags"), "-o", "librumor.so"],
        cwd=examples)
    run([examples / "host"], cwd=examples)


@pytest.mark.parametrize("arguments", [
    ("phold", 3, 50, "--remote", 0.5, "--metrics-csv", "a.csv"),
    ("check", "rumor.yaml"),
])
def test_each_allocation_fails_in_turn(prefix, examples, arguments):
    library = ["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", *flags(prefix, "--cflags")]
    run([*library, ROOT / "tests/e2e/fail_allocation.c", "-o", "shim.so"], cwd=examples)
    run([*library, "rumor.c", "-o", "librumor.so"], cwd=examples)
    for number in itertools.count():
        done = run([BINARY, *arguments], cwd=examples, status=(0, 1),
                   env={"LD_PRELOAD": examples / "shim.so", "FAIL_ALLOCATION": number})
        if "failing an allocation" not in done.stderr:
            break
        assert done.returncode == 1 and "out of memory" in done.stderr
    assert number > 20 and done.returncode == 0


def test_the_library_names_its_version(prefix, tmp_path):
    (tmp_path / "version.c").write_text("""
        #include <orrery/orrery.h>
        #include <stdio.h>
        int main(void) { return puts(orr_version()) < 0; }""")
    run(["cc", "version.c", *flags(prefix, "--cflags", "--libs"), "-o", "version"], cwd=tmp_path)
    assert run([tmp_path / "version"]).stdout.strip() in run([BINARY, "--version"]).stdout.split()
