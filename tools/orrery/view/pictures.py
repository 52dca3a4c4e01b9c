"""Each frame as a whole picture, with its title, legends and series."""

import math
from typing import Iterator

import numpy as np
from PIL import Image, ImageDraw

from .charts import Chart
from .colors import LINK_COLORS, OUTLINE
from .lettering import FAILURE_INK, FAINT_INK, INK, LINE, Pen, fitted, font
from .painter import OVERSAMPLING, Painter, draw_shape
from .panels import Layer, Panel
from .scene import Scene

# All are in pixels.
MARGIN = 20
STAGE_WIDTH = 600
TALLEST_PANEL = 600
CHART_WIDTH = 320
CHART_HEIGHT = 140

MOST_PANELS = 8
MOST_CHARTS = 4


class Pictures:
    """What is the same in all frames is drawn once, as the backdrop."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.coloring = {machine: (at, scene.scales[machine][at])
                         for machine, at in scene.colored_by.items()}
        self.charts = scene.charts[:MOST_CHARTS]
        self.width = STAGE_WIDTH + 2 * MARGIN + (CHART_WIDTH + 2 * MARGIN if self.charts else 0)
        self.backdrop = Image.new("RGB", (self.width, 2 * MOST_PANELS * TALLEST_PANEL), "white")
        self.painters: list[tuple[Painter, int]] = []  # each with its top
        self.chart_tops: list[int] = []
        ImageDraw.Draw(self.backdrop).text(
            (MARGIN, MARGIN), fitted(scene.title, self.width / 2, font(18, True)), INK,
            font(18, True))
        top = MARGIN + 2 * LINE - 8
        bottom = self.add_notes(max(self.add_panels(top), self.add_charts(top)))
        height = bottom + MARGIN // 2
        self.backdrop = self.backdrop.crop((0, 0, self.width, height + height % 2))  # for video

    def add_legend(self, pen: Pen, layer: Layer) -> None:
        machine = self.scene.recording.machines[layer.machine]
        at, scale = self.coloring[layer.machine]
        if at == 0 and len(scale.labels) == 1:
            pen.swatch(layer.shape, scale.colors[0], machine.name)
            return
        pen.new_line()
        pen.write(machine.name, is_bold=True)
        if at > 0:
            pen.write(machine.columns[at].name, FAINT_INK)
        if scale.ticks:
            pen.ramp(scale)
        for color, label in zip(scale.colors, scale.labels):
            if label is not None:
                pen.swatch(layer.shape, color, label)

    def add_key(self, pen: Pen, panel: Panel) -> None:
        for layer in panel.layers:
            self.add_legend(pen, layer)
        for order, at in enumerate(panel.networks):
            pen.write(f"— {self.scene.recording.networks[at].name}",
                      LINK_COLORS[order % len(LINK_COLORS)])
        if panel.caption:
            pen.write(panel.caption, FAINT_INK)
        pen.new_line()

    def add_panels(self, top: int) -> int:
        for panel in self.scene.panels[:MOST_PANELS]:
            pen = Pen(self.backdrop, MARGIN, top, STAGE_WIDTH)
            self.add_key(pen, panel)
            zoom = min(STAGE_WIDTH / panel.width, TALLEST_PANEL / panel.height)
            if panel.kind == "grid" and zoom > 1:
                zoom = math.floor(zoom)  # so that all cells are of one size
            painter = Painter(panel, self.scene.recording, self.coloring, zoom)
            self.painters.append((painter, pen.y + 4))
            top = pen.y + painter.size[1] + 16
        return top

    def add_charts(self, top: int) -> int:
        left = self.width - MARGIN - CHART_WIDTH
        for chart in self.charts:
            pen = Pen(self.backdrop, left, top, CHART_WIDTH)
            pen.write(chart.name, is_bold=True)
            pen.write(f"{chart.low} to {chart.high}", FAINT_INK)
            pen.new_line()
            self.chart_tops.append(pen.y + 4)
            self.backdrop.paste(plot(chart), (left, pen.y + 4))
            pen.y += CHART_HEIGHT + 6
            for line in chart.lines if len(chart.lines) > 1 else []:
                pen.swatch("square", line.color, line.label)
            pen.new_line()
            top = pen.y + 12
        return top

    def add_notes(self, top: int) -> int:
        scene = self.scene
        pen = Pen(self.backdrop, MARGIN, top, self.width - 2 * MARGIN)
        for what, count, most in (("panels", len(scene.panels), MOST_PANELS),
                                  ("series", len(scene.charts), MOST_CHARTS)):
            if count > most:
                pen.paragraph(f"These are the first {most} of {count} {what}.", FAINT_INK)
        for note in scene.recording.notes:
            pen.paragraph(note, FAINT_INK)
        if scene.failure:
            pen.paragraph(f"This run failed: {scene.failure}", FAILURE_INK)
        return pen.y

    def picture(self, frame: int) -> Image.Image:
        image = self.backdrop.copy()
        draw = ImageDraw.Draw(image)
        draw.text((self.width - MARGIN, MARGIN + 2), self.scene.moments[frame], INK, font(16), "ra")
        for painter, top in self.painters:
            image.paste(painter.paint(frame), (MARGIN, top))
        turns = self.scene.recording.turns
        x = self.width - MARGIN - 1 - (CHART_WIDTH - 1) * (1 - turns[frame] / max(turns[-1], 1))
        for top in self.chart_tops:
            draw.line((x, top, x, top + CHART_HEIGHT - 1), INK)
        return image

    def __iter__(self) -> Iterator[Image.Image]:
        return map(self.picture, range(len(self.scene.moments)))


def plot(chart: Chart) -> Image.Image:
    width, height = CHART_WIDTH * OVERSAMPLING, CHART_HEIGHT * OVERSAMPLING
    image = Image.new("RGB", (width, height), "#f6f8fa")
    draw = ImageDraw.Draw(image)
    draw.line((0, height - 2, width, height - 2), OUTLINE, OVERSAMPLING)
    for line in chart.lines:
        points = line.points.T * [width - 1, 8 - height] + [0, height - 4]
        for stretch in np.split(points, np.flatnonzero(np.isnan(points[:, 1]))):
            if len(known := stretch[~np.isnan(stretch[:, 1])]) == 1:
                draw_shape(draw, "circle", known[0, 0], known[0, 1], 4, line.color)
            draw.line(known.ravel().tolist(), line.color, 3)
    return image.reduce(OVERSAMPLING)
