"""A clone builds, runs its quick start, installs and packs; what it made works without it."""

import os
import re
import shutil
import sys
from types import SimpleNamespace

import pytest

from harness import ROOT, mpirun, read_results, run

pytestmark = pytest.mark.unsanitized  # it tests a build of its own

FROM_PYTHON = """
import sys, orrery
path = sys.argv[1] + "/sir.yaml"
with orrery.run(path, set={"n": 100}, seed=3) as experiment:
    print(experiment.runs["fingerprint"][0], len(experiment.state("Person")))
print(orrery.Model(path).run(n=100, seed=3).fingerprint)
print(next(line for line in open("/proc/self/maps") if "liborrery" in line))
"""


def run_from_python(packages, scenarios, cwd):
    """Nothing but the package's own place tells it where the program and the library are."""
    return run([sys.executable, "-B", "-c", FROM_PYTHON, scenarios], cwd=cwd,
               env={"PYTHONPATH": packages, "ORRERY_BINARY": "", "ORRERY_LIBRARY": ""}).stdout


def clone(home):
    """Goes through a repository of its own, so that uncommitted work is tested too."""
    origin = home / "origin"
    origin.mkdir()
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "-c",
           "commit.gpgsign=false", f"--git-dir={origin}", f"--work-tree={ROOT}"]
    run(["git", "init", "--bare", origin])
    run([*git, "add", "--all"], cwd=ROOT)
    run([*git, "commit", "--message=Snapshot"], cwd=ROOT)
    run(["git", "clone", origin.as_uri(), home / "my clone"])
    return home / "my clone"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    home = tmp_path_factory.mktemp("install")
    source = clone(home)
    run(["cmake", "-S", ".", "-B", "build"], cwd=source)
    # Under tools/test, ccache then supplies the objects that it compiled for build/.
    run(["cmake", "--build", "build", "--parallel", "2"], cwd=source, timeout=900,
        env={"CCACHE_BASEDIR": source})
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    quickstart = run([*one_core, source / "tools/quickstart"], cwd=home, timeout=600,
                     env={"ORRERY_PYTHON": ""})  # so that it must find a Python by itself
    shutil.copytree(source / "out/quickstart", home / "quickstart")
    python = run_from_python(source / "tools", source / "scenarios", home)

    run(["cmake", "--install", "build", "--prefix", home / "first prefix"], cwd=source)
    (home / "first prefix").rename(home / "moved prefix")
    run(["cpack", "-B", home], cwd=source / "build")
    (deb,) = home.glob("*.deb")
    run(["dpkg-deb", "--extract", deb, home / "deb"])
    shutil.rmtree(source)
    return SimpleNamespace(home=home, quickstart=quickstart, deb=deb, python=python)


@pytest.fixture(params=["moved prefix", "deb/usr"])
def prefix(request, made):
    return made.home / request.param


def test_quickstart_ends_in_a_summary_and_a_report(made):
    rows = read_results(made.home / "quickstart")
    assert {row["status"] for row in rows} == {"ok"}
    assert "attack_rate" in made.quickstart.stdout
    assert "out/quickstart" in made.quickstart.stdout.splitlines()[-1]
    assert "attack_rate" in (made.home / "quickstart/report.html").read_text()


@pytest.mark.sampled(2)
def test_an_installed_example_sweeps_natively_and_reports(made, prefix, tmp_path):
    job = prefix / "share/orrery/jobs/sir.yaml"
    run([*mpirun(2), prefix / "bin/orrery", "sweep", job, "-o", "out", "--backend", "native",
         "--log", "none"], cwd=tmp_path, env={"XDG_CACHE_HOME": tmp_path / "empty cache"})
    assert read_results(tmp_path / "out") == read_results(made.home / "quickstart")
    run([prefix / "bin/orrery-report", "out"], cwd=tmp_path)
    assert "attack_rate" in (tmp_path / "out/report.html").read_text()
    study = run([prefix / "bin/orrery", "study", job.with_name("sir_morris.yaml")], cwd=tmp_path)
    assert "mu_star" in study.stdout


def assert_python_ran_with(said, folder):
    by_program, people, in_process, library = said.split(maxsplit=3)
    assert (in_process, people) == (by_program, "100")
    assert f"{folder}/" in library


def test_python_runs_models_from_a_clone(made):
    assert_python_ran_with(made.python, made.home / "my clone/build")


def test_python_runs_models_from_an_installation(prefix, tmp_path):
    said = run_from_python(prefix / "lib/python3/dist-packages", prefix / "share/orrery/scenarios",
                           tmp_path)
    assert_python_ran_with(said, prefix)


def test_the_program_needs_neither_python_nor_a_compiler(prefix, tmp_path):
    run([prefix / "bin/orrery", "run", prefix / "share/orrery/scenarios/sir.yaml", "-o", "out"],
        cwd=tmp_path, env={"PATH": tmp_path, "XDG_CACHE_HOME": tmp_path})
    assert read_results(tmp_path / "out")[0]["status"] == "ok"


@pytest.mark.parametrize("folder", ["jobs", "scenarios", "slurm", "tools/schemas"])
def test_examples_scripts_and_schemas_are_installed(prefix, folder):
    installed = prefix / "share/orrery" / os.path.basename(folder)
    assert sorted(os.listdir(installed)) == sorted(os.listdir(ROOT / folder))


def test_the_package_depends_on_every_library_that_the_program_loads(made):
    depends = run(["dpkg-deb", "--field", made.deb, "Depends"]).stdout
    packages = {entry.split()[0] for entry in depends.split(",")}
    headers = run(["objdump", "--private-headers", made.home / "deb/usr/bin/orrery"]).stdout
    needed = [line.split()[1] for line in headers.splitlines() if "NEEDED" in line]
    assert any(library.startswith("libmpi") for library in needed)
    for library in needed:
        owners = run(["dpkg-query", "--search", f"*/{library}"]).stdout.splitlines()
        assert packages & {line.split(":")[0] for line in owners}, library
    assert "openmpi-bin" in packages
    assert "python" not in depends


def test_the_package_recommends_what_the_native_back_end_and_the_report_need(made):
    recommends = run(["dpkg-deb", "--field", made.deb, "Recommends"]).stdout.strip().split(", ")
    libraries = re.search(r"^dependencies = [^]]*", (ROOT / "tools/pyproject.toml").read_text(),
                          re.M)
    for_python = [f"python3-{name}" for name in re.findall(r'"(\w+)', libraries[0])]
    assert recommends == ["gcc", "libc6-dev", *for_python]


def test_a_library_that_is_linked_in_brings_its_licence(prefix):
    documents = prefix / "share/doc/orrery"
    is_static = "libhdf5" not in run(["ldd", prefix / "bin/orrery"]).stdout
    assert [path.name for path in documents.glob("copyright.*")] == ["copyright.hdf5"] * is_static
    if is_static:
        assert "The HDF Group" in (documents / "copyright.hdf5").read_text()
    assert (documents / "copyright").read_text() == (ROOT / "LICENSE").read_text()


def test_no_package_is_made_without_the_licence_of_an_archive(tmp_path):
    archive = tmp_path / "libsleef.a"
    archive.touch()
    run(["cmake", "-S", ROOT, "-B", tmp_path, f"-Dsleef_LIBRARY={archive}"])
    assert "-DORRERY_NOTICE_sleef=FILE" in run(["cpack"], cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("line, offers", [
    ("orrery sw", ["sweep"]),
    ("orrery sweep job.yaml --thr", ["--threads"]),
    ("orrery run --backend ", ["auto", "vm", "native"]),
    ("orrery run --log n", ["none"]),
    ("orrery run sce", []),  # which leaves it to bash to complete files
    ("orrery view --g", ["--gif"]),
    ("orrery-report --fig", ["--figures"]),
])
def test_bash_completes(made, line, offers):
    script = """
        source "$1/share/bash-completion/completions/$2"
        PATH=$1/bin:$PATH COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
        function=$(complete -p "$2" | sed 's/.*-F //; s/ .*//')
        "$function" "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}"
    """
    done = run(["bash", "-c", script, "bash", made.home / "moved prefix", *line.split(" ")])
    assert done.stdout.split() == offers
