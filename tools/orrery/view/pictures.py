"""Each frame as a whole picture, with its title, legends and series; saved as PNG or GIF."""

import io
import math
from functools import cache
from pathlib import Path
from typing import Iterator

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..files import write_whole
from .charts import Chart
from .colors import Scale
from .painter import LINK_COLORS, OUTLINE, OVERSAMPLING, Painter, color_table, draw_shape
from .panels import Layer, Panel
from .scene import Scene

# All are in pixels.
MARGIN = 20
LINE = 22
STAGE_WIDTH = 600
TALLEST_PANEL = 600
CHART_WIDTH = 300
CHART_HEIGHT = 96
RAMP_WIDTH = 110

MOST_PANELS = 8
MOST_CHARTS = 4
INK, FAINT_INK, FAILURE_INK = "#1c2430", "#66707c", "#b3400c"
GIF_SECONDS = 12  # Fewer frames than would fill it are shown at SLOWEST_GIF.
SLOWEST_GIF, FASTEST_GIF, GIF_END = 250, 40, 1500  # milliseconds a frame


@cache
def font(size: int, is_bold: bool = False) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if is_bold else "DejaVuSans.ttf"
    return ImageFont.truetype(str(Path(matplotlib.get_data_path(), "fonts/ttf", name)), size)


def fitted(text: str, width: float, face: ImageFont.FreeTypeFont) -> str:
    text = " ".join(text.split())[:200]
    while len(text) > 1 and face.getlength(text) > width:
        text = text[:-2] + "…"
    return text


class Pen:
    """Writes words and swatches from left to right, and starts a new line when one is full."""

    def __init__(self, image: Image.Image, left: int, top: int, width: int) -> None:
        self.image, self.draw = image, ImageDraw.Draw(image)
        self.left, self.width, self.x, self.y = left, width, float(left), top

    def new_line(self) -> None:
        if self.x > self.left:
            self.x, self.y = self.left, self.y + LINE

    def make_room(self, width: float) -> None:
        if self.x + width > self.left + self.width:
            self.new_line()

    def write(self, text: str, color: str = INK, is_bold: bool = False, gap: int = 10) -> None:
        face = font(13, is_bold)
        text = fitted(text, self.width - LINE, face)
        self.make_room(face.getlength(text))
        self.draw.text((self.x, self.y + LINE // 2), text, color, face, "lm")
        self.x += face.getlength(text) + gap

    def swatch(self, shape: str, color: str, label: str) -> None:
        self.make_room(15 + font(13).getlength(label))
        mark = Image.new("RGB", (56, 56), "white")
        draw_shape(ImageDraw.Draw(mark), shape, 28, 28, 26 if shape == "cell" else 21, color)
        self.image.paste(mark.reduce(4), (round(self.x), self.y + 4))
        self.x += 17
        self.write(label, gap=12)

    def ramp(self, scale: Scale) -> None:
        self.make_room(RAMP_WIDTH + font(13).getlength("".join(scale.ticks)))
        self.write(scale.ticks[0], gap=5)
        bar = Image.fromarray(color_table(scale)[None, :-1]).resize((RAMP_WIDTH, 10))
        self.image.paste(bar, (round(self.x), self.y + 6))
        self.x += RAMP_WIDTH + 5
        self.write(scale.ticks[-1] + (" (cube root)" if scale.power != 1 else ""))


class Pictures:
    """What is the same in all frames is drawn once, as the backdrop."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.coloring = {machine: (at, scene.scales[machine][at])
                         for machine, at in enumerate(scene.colored_by)}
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
        if panel.kind == "space":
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
                pen.write(f"These are the first {most} of {count} {what}.", FAINT_INK)
        for note in scene.recording.notes:
            pen.write(note, FAINT_INK)
        if scene.failure:
            pen.write(f"This run failed: {scene.failure}", FAILURE_INK)
        pen.new_line()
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
            draw.line(stretch[~np.isnan(stretch[:, 1])].ravel().tolist(), line.color, 3)
    return image.reduce(OVERSAMPLING)


def save_pngs(pictures: Pictures, folder: Path) -> None:
    """Frames that an earlier call left are removed, or they would end up in a film of these."""
    folder.mkdir(parents=True, exist_ok=True)
    written = set()
    for frame, picture in enumerate(pictures):
        written.add(path := folder / f"frame-{frame:04}.png")
        picture.save(path, compress_level=3)
    for path in set(folder.glob("frame-[0-9][0-9][0-9][0-9].png")) - written:
        path.unlink()


def save_gif(pictures: Pictures, path: Path) -> None:
    count = len(pictures.scene.moments)
    delay = int(np.clip(round(1000 * GIF_SECONDS / count, -1), FASTEST_GIF, SLOWEST_GIF))
    first, *rest = (picture.quantize(method=Image.FASTOCTREE) for picture in pictures)
    content = io.BytesIO()
    first.save(content, "GIF", save_all=True, append_images=rest, loop=0,
               duration=[*[delay] * len(rest), GIF_END] if rest else GIF_END)
    write_whole(path, content.getvalue())
