"""What `orrery view` takes to make a page of 200 frames, its size, and how fast it plays."""
import subprocess
from pathlib import Path

from measure import Bench, median
from python_model import find_python

HERE = Path(__file__).resolve().parent
RUNS = {
    "view-grid": ["ising.yaml", "--set=side=500", "--set=temperature=2.6"],
    "view-floats": ["heat.yaml", "--set=side=500", "--log=none"],
    "view-dots": ["flocking.yaml", "--set=n=50000", "--set=vision=5"],
}
PLAY = """
import sys
from pathlib import Path
from browser import Browser
page = Path(sys.argv[1])
with Browser(page.with_suffix(".profile")) as browser:
    browser.open(page, 1280, 800)
    print(browser.play_rate())
"""


def viewer(bench: Bench, name: str) -> None:
    model, *options = RUNS[name]
    folder, page = bench.scratch / name, bench.scratch / f"{name}.html"
    bench.once([bench.program, "run", HERE / model, *options, "--turns=199", "-o", folder])
    rounds = bench.interleave(name, {"view": [bench.program, "view", folder, "-o", page]})
    rate = subprocess.check_output([find_python(), "-B", "-c", PLAY, page],
                                   cwd=HERE.parents[1] / "tests" / "e2e")
    bench.report(name, cpu_s=median(rounds, lambda t: t["view"].cpu),
                 wall_s=median(rounds, lambda t: t["view"].wall),
                 peak_mb=median(rounds, lambda t: t["view"].peak_mb),
                 page_mb=page.stat().st_size / 1e6, frames_a_second=float(rate))
