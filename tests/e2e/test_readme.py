"""The files and commands that the README and the pages on Python show work as they are written."""

import math
import re
import sys

import pytest

from harness import BINARY, ROOT, read_csv, run

README = (ROOT / "README.md").read_text()
ANALYSIS = (ROOT / "docs/analysis.md").read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.S)


@pytest.fixture(scope="module")
def folder(module_orrery):
    """The reader's folder after the README. test_install.py runs tools/quickstart."""
    for name, text in re.findall(r"Save this as `(.*?)`:\n\n```yaml\n(.*?)```", README, re.S):
        module_orrery.write(name, text)
    (module_orrery.folder / "build").symlink_to(BINARY.parent)
    run(["bash", "-ec", blocks(README, "sh")[1]], cwd=module_orrery.folder)
    return module_orrery.folder


@pytest.mark.expensive
def test_the_model_gives_the_final_size_of_an_epidemic(folder):
    points = read_csv(folder / "out/flu/summary.csv")
    assert f"all {sum(int(point['replicates_ok']) for point in points)}," in README
    epidemics = [point for point in points if float(point["beta"]) >= 2 * float(point["gamma"])]
    assert epidemics
    for point in epidemics:
        share = 1.0
        for _ in range(100):
            share = 1 - 0.995 * math.exp(-share * float(point["beta"]) / float(point["gamma"]))
        assert float(point["share_infected_mean"]) == pytest.approx(share, abs=0.02)


@pytest.mark.expensive
def test_the_figure_is_the_report_s(folder):
    def labels(path):
        return re.findall(r">([^<]+)</text>", path.read_text())

    made = labels(folder / "out/flu/figures/result-share_infected.svg")
    assert "share_infected" in made
    assert labels(ROOT / "docs/figures/flu.svg") == made


@pytest.mark.expensive
def test_the_submit_command_is_accepted(folder):
    words = re.search(r"`orrery (submit .*?)`", README)[1].split()
    assert "--nodes=4" in run([BINARY, words[0], "--dry-run", *words[1:]], cwd=folder).stderr


@pytest.mark.expensive
def test_the_analysis_examples_run(folder):
    run(["bash", "-ec", 'PATH=build:$PATH\n' + blocks(ANALYSIS, "sh")[0]], cwd=folder)
    assert (folder / "flu.html").exists()
    script = "\n".join(blocks(ANALYSIS, "python"))
    script += "\nassert infections == runs['messages_delivered'][700:].sum() > 0"
    script += "\nassert log['kind'].tolist() == flu.log(run=700)['kind'].tolist()"
    run([sys.executable, "-B", "-c", script], cwd=folder, env={"PYTHONPATH": ROOT / "tools"})


@pytest.mark.expensive
@pytest.mark.unsanitized
def test_the_python_examples_run(folder):
    script = "\n".join(blocks((ROOT / "docs/reference/python.md").read_text(), "python"))
    run([sys.executable, "-B", "-c", script], cwd=folder, env={"PYTHONPATH": ROOT / "tools"})
