"""The pictures of docs/gallery.md. Each is one frame from `orrery view`, in a small file."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "orrery"
NATIVE = ROOT / "build" / "scenarios" / "native"  # where the plug-in lies beside its scenario
MOST_BYTES = 60_000


@dataclass(frozen=True)
class Shot:
    """The frame at `tenths` of the way through a run, and the options of the two commands."""

    tenths: int = 5
    run: str = ""
    view: str = ""


SHOTS = {
    "adaptive_voter": Shot(10, "--set n=400 --set rewiring=0.85 --set mean_degree=6 --turns 60"),
    "age_epidemic": Shot(3, "--set households=800"),
    "ants": Shot(5, view="--color scent"),
    "batch_scheduler": Shot(3),
    "boarding_school": Shot(4),
    "call_centre": Shot(5, "--set hours=5"),
    "contact_layers": Shot(1, "--set n=300 --turns 250"),
    "emergency_department": Shot(7, "--set days=4", "--color triage"),
    "flocking": Shot(6),
    "ising": Shot(10, "--set side=150 --set temperature=2.35"),
    "prisoners_dilemma": Shot(10, view="--color score"),
    "random_walks": Shot(8),
    "rumor": Shot(4, "--turns 120", f"--plugin {NATIVE / 'librumor.so'}"),
    "schelling": Shot(10, view="--color group"),
    "sir": Shot(3, "--set n=1000 --set rewire=0.02 --set beta=0.1"),
}


def save_small(picture: Image.Image, path: Path) -> None:
    """Gives up colours first, and then size."""
    for share, colors in (1, 256), (1, 96), (0.8, 96), (0.7, 64), (0.6, 64):
        size = round(share * picture.width), round(share * picture.height)
        picture.resize(size, Image.HAMMING).quantize(colors).save(path, optimize=True)
        if path.stat().st_size <= MOST_BYTES:
            return
    raise SystemExit(f"{path} is too large")


def shoot(scenario: Path, scratch: str) -> None:
    shot = SHOTS.get(scenario.stem, Shot())
    for words in (["run", str(scenario), "--log=none", "-o", "out", *shot.run.split()],
                  ["view", "out", "--frames=11", "--png=frames", *shot.view.split()]):
        subprocess.run([PROGRAM, *words], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    frames = sorted(Path(scratch, "frames").iterdir())
    save_small(Image.open(frames[shot.tenths * (len(frames) - 1) // 10]),
               ROOT / "docs" / "figures" / f"{scenario.stem}.png")


def main() -> None:
    scenarios = {path.stem: path for path in ROOT.glob("scenarios/*.yaml")}
    scenarios["rumor"] = NATIVE / "rumor.yaml"
    for name in sys.argv[1:] or sorted(scenarios):
        if name not in scenarios:
            raise SystemExit(f"tools/gallery: scenarios/ has no model '{name}'")
        with TemporaryDirectory() as scratch:
            shoot(scenarios[name], scratch)


if __name__ == "__main__":
    main()
