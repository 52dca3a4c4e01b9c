"""Joins a scene and the files of web/ into one page, which needs nothing else."""

import base64
import hashlib
import json
import math
from dataclasses import asdict
from html import escape
from importlib import resources
from string import Template
from typing import Any

from .budget import Packed, pack_within
from .charts import Chart
from .colors import LINK_COLORS, MISSING, OUTLINE
from .panels import SHAPES
from .scene import Scene

PAGE_MARK = " · Orrery viewer</title>"  # as in web/page.html
MOST_BYTES = 29_500_000
LEAST_BUDGET = 1_000_000  # for the entities, however long the series are
START = 'import "orrery/main.js";'


def describe_frames(scene: Scene, count: int) -> list[str]:
    if count == scene.last_turn + 1:
        return []
    if count == 1:
        return ["This page has only the run's last turn."]
    reason = "To keep the page small, it has" if count < len(scene.moments) else "This page has"
    return [f"{reason} {count:,} of the run's {scene.last_turn + 1:,} turns, evenly spaced."]


def describe_chart(chart: Chart, kept: list[int]) -> dict[str, Any]:
    """A line is an SVG path, in a box of 1000 by 1000."""
    def path(points: Any) -> str:
        words, is_joined = [], False
        for x, y in points.T.tolist():
            if not math.isnan(y):
                point = f"{1000 * x:.1f} {1000 * (1 - y):.0f}"
                words.append(f"L{point}" if is_joined else f"M{point}h0")  # A lone one is a dot.
            is_joined = not math.isnan(y)
        return "".join(words)

    return {"name": chart.name, "low": chart.low, "high": chart.high, "lines": [
        {"label": line.label, "color": line.color, "path": path(line.points),
         "readings": [line.readings[at] for at in kept]} for line in chart.lines]}


def describe_scene(scene: Scene, kept: list[int]) -> dict[str, Any]:
    """All that web/main.js is given, but for what is packed."""
    recording = scene.recording
    return {
        "title": scene.title, "description": scene.description, "run": recording.run,
        "settings": scene.settings, "failure": scene.failure,
        "turns": [recording.turns[at] for at in kept],
        "moments": [scene.moments[at] for at in kept],
        "style": {"shapes": SHAPES, "missing": MISSING, "outline": OUTLINE, "links": LINK_COLORS},
        "machines": [{
            "name": machine.name, "keys": scene.keys[at], "colored_by": scene.colored_by[at],
            "scales": [*map(asdict, scene.scales[at])],
            "columns": [{"name": column.name, "kind": column.kind, "labels": column.labels,
                         "target": column.target} for column in machine.columns],
        } for at, machine in enumerate(recording.machines)],
        "networks": [{"name": network.name, "source": network.source, "target": network.target,
                      "directed": network.directed} for network in recording.networks],
        "panels": [*map(asdict, scene.panels)],
        "charts": [describe_chart(chart, kept) for chart in scene.charts],
    }


def as_script(content: Any) -> str:
    """JSON in which no text can end the element that holds it."""
    return json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def permit(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def fill_template(title: str, content: dict[str, Any]) -> str:
    """An import map gives each module a name, and holds its text."""
    files = {file.name: file.read_bytes()
             for file in resources.files(__package__).joinpath("web").iterdir()}
    modules = as_script({"imports": {
        f"orrery/{name}": f"data:text/javascript;base64,{base64.b64encode(text).decode()}"
        for name, text in sorted(files.items()) if name.endswith(".js")}})
    policy = (f"default-src 'none'; script-src {permit(modules)} {permit(START)} data:; "
              "style-src 'unsafe-inline'; img-src data:")
    return Template(files["page.html"].decode()).substitute(
        title=escape(title), policy=policy, style=files["page.css"].decode(), modules=modules,
        start=START, scene=as_script(content))


def notes_of(scene: Scene, packed: Packed) -> list[str]:
    return describe_frames(scene, len(packed.frames)) + scene.recording.notes + packed.notes


def build_page(scene: Scene, most_bytes: int = MOST_BYTES) -> tuple[str, list[str]]:
    """The page, and what it says was left out."""
    overhead = len(fill_template("", describe_scene(scene, list(range(len(scene.moments))))))
    packed = pack_within(scene.recording, max(most_bytes - overhead, LEAST_BUDGET))
    notes = notes_of(scene, packed)
    content = {**describe_scene(scene, packed.frames), "notes": notes,
               "packed": {"machines": packed.machines, "networks": packed.networks}}
    return fill_template(scene.title, content), notes
