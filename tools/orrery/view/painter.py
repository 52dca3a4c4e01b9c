"""Paints one panel at one frame, with no browser. It matches web/painter.js."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from .colors import LINK_COLORS, MISSING, OUTLINE, Scale
from .panels import SHAPES, Layer, Panel
from .recording import Array, Recording, find_rows, varies

OVERSAMPLING = 2  # Pillow does not smooth edges, so a larger picture is painted and then shrunk.
SMALLEST_SHAPE = 2.0  # in pixels of radius; a smaller dot is a square


def draw_shape(draw: ImageDraw.ImageDraw, shape: str, x: float, y: float, radius: float,
               color: object) -> None:
    if shape == "circle":
        draw.ellipse((x - radius, y - radius, x + radius - 1, y + radius - 1), color)
    else:
        corners = SHAPES["square" if shape == "cell" else shape]
        draw.polygon([(x + dx * radius, y + dy * radius) for dx, dy in corners], color)


def with_arrows(start: Array, end: Array, radius: float) -> list[Array]:
    """The points of lines that end in a head, at the edge of a dot of that radius."""
    with np.errstate(all="ignore"):
        along = (end - start) / np.hypot(*(end - start)) * radius
    across, tip = along[::-1] * [[0.3], [-0.3]], end - 1.1 * along
    return [start, tip, tip - 0.8 * along + across, tip, tip - 0.8 * along - across]


def color_table(scale: Scale) -> Array:
    return np.array([ImageColor.getrgb(color) for color in [*scale.colors, MISSING]], np.uint8)


@dataclass
class Painter:
    panel: Panel
    recording: Recording
    coloring: dict[int, tuple[int, Scale]]  # by machine: a column and its scale
    zoom: float  # pixels to a unit of the panel
    still_links: Image.Image | None = None

    @property
    def size(self) -> tuple[int, int]:
        return (max(1, round(self.panel.width * self.zoom)),
                max(1, round(self.panel.height * self.zoom)))

    def paint(self, frame: int) -> Image.Image:
        width, height = self.size
        image = Image.new("RGB", (width * OVERSAMPLING, height * OVERSAMPLING), "white")
        for layer in self.panel.layers:
            if layer.shape == "cell":
                self.paint_cells(image, layer, frame)
        for ends in self.panel.outline:
            line = np.array(ends) * self.zoom * OVERSAMPLING
            ImageDraw.Draw(image).line(line.clip(0, np.subtract(image.size, 2)).ravel().tolist(),
                                       OUTLINE, OVERSAMPLING)
        if self.panel.networks:
            image = self.with_links(image, frame)
        for layer in self.panel.layers:
            if layer.shape != "cell":
                self.paint_dots(image, layer, frame)
        return image.reduce(OVERSAMPLING)

    def places(self, layer: Layer, frame: int) -> Array:
        positions = layer.positions(self.recording.machines[layer.machine], frame)
        return positions * (self.zoom * OVERSAMPLING)

    def colors(self, layer: Layer, frame: int) -> Array:
        at, scale = self.coloring[layer.machine]
        values = self.recording.machines[layer.machine].columns[at].frames[frame]
        return np.asarray(color_table(scale)[scale.indices(values)])

    def paint_cells(self, image: Image.Image, layer: Layer, frame: int) -> None:
        side = 2 * layer.radius
        width, height = self.panel.width / side, self.panel.height / side
        x, y = (layer.positions(self.recording.machines[layer.machine], frame) / side).astype(int)
        cells = np.full((int(np.ceil(height)), int(np.ceil(width)), 3), 255, np.uint8)
        cells[y, x] = self.colors(layer, frame)
        image.paste(Image.fromarray(cells).resize(image.size, Image.NEAREST, (0, 0, width, height)))

    def with_links(self, image: Image.Image, frame: int) -> Image.Image:
        if self.still_links:
            return self.still_links.copy()
        draw = ImageDraw.Draw(image, "RGBA")
        width = OVERSAMPLING if self.panel.link_opacity > 0.5 else 1  # Thin lines are faster.
        alpha = round(255 * self.panel.link_opacity * OVERSAMPLING / width)
        for order, at in enumerate(self.panel.networks):
            color = (*ImageColor.getrgb(LINK_COLORS[order % len(LINK_COLORS)]), alpha)
            for line in self.link_lines(at, frame).tolist():
                draw.line(line, color, width)
        networks = (self.recording.networks[at].frames for at in self.panel.networks)
        if self.panel.kind == "network" and not self.panel.moves(self.recording.machines) and \
                not any(map(varies, networks)):
            self.still_links = image.copy()
        return image

    def link_lines(self, at: int, frame: int) -> Array:
        network, ends = self.recording.networks[at], []
        for machine, ids in zip((network.source, network.target), network.frames[frame]):
            layer = self.panel.layer_of(machine)
            assert layer
            rows = find_rows(self.recording.machines[machine].ids[frame], ids)
            nowhere = [[np.nan], [np.nan]]
            ends.append(np.hstack([self.places(layer, frame), nowhere])[:, rows])
        if network.directed and self.panel.has_arrows:
            assert layer
            ends = with_arrows(ends[0], ends[1], layer.radius * self.zoom * OVERSAMPLING)
        lines = np.vstack(ends).T
        return np.asarray(lines[np.isfinite(lines).all(axis=1)])

    def paint_dots(self, image: Image.Image, layer: Layer, frame: int) -> None:
        places = self.places(layer, frame)
        is_somewhere = np.isfinite(places).all(axis=0)
        places, colors = places[:, is_somewhere], self.colors(layer, frame)[is_somewhere]
        radius = layer.radius * self.zoom * OVERSAMPLING
        if radius < SMALLEST_SHAPE:
            pixels, side = np.array(image), max(OVERSAMPLING, round(2 * radius))
            left, top = (places - side / 2).astype(int)
            for dx, dy in np.ndindex(side, side):
                pixels[(top + dy).clip(0, image.height - 1),
                       (left + dx).clip(0, image.width - 1)] = colors
            image.paste(Image.fromarray(pixels))
            return
        draw = ImageDraw.Draw(image)
        for (x, y), color in zip(places.T.tolist(), colors.tolist()):
            draw_shape(draw, layer.shape, x, y, radius, tuple(color))
