"""A picture as a list of plain shapes, which becomes SVG without matplotlib.

matplotlib's axes are too slow to draw for a report of many series. It is asked to draw these same
shapes only when a PNG is wanted. Lengths are in points, and y runs down.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from .markup import Html, tag

POINTS_AN_INCH = 72
DASHES = {"-": (), "--": (3.7, 1.6), ":": (1, 1.65)}  # in widths of the line, as in matplotlib
ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


@cache
def text_width(text: str, size: float) -> float:
    font = FontProperties(size=size)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def svg_points(points: Any) -> str:
    return ("%.2f,%.2f " * len(points) % tuple(points.ravel().tolist())).rstrip()


@dataclass(frozen=True)
class Line:
    points: Any  # an array with a row of x and y for each
    color: Any
    linewidth: float
    linestyle: str = "-"

    def svg(self) -> Html:
        dashes = " ".join(f"{length * self.linewidth:g}" for length in DASHES[self.linestyle])
        return tag("polyline", points=svg_points(self.points), stroke=to_hex(self.color),
                   stroke_width=f"{self.linewidth:g}", stroke_dasharray=dashes or "none",
                   fill="none")

    def artist(self) -> Artist:
        return Line2D(*self.points.T, color=self.color, linewidth=self.linewidth,
                      linestyle=self.linestyle, solid_capstyle="butt")


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    color: Any
    width: float

    def svg(self) -> Html:
        return tag("circle", cx=f"{self.x:.2f}", cy=f"{self.y:.2f}", r=f"{self.width / 2:g}",
                   fill=to_hex(self.color))

    def artist(self) -> Artist:
        return Line2D([self.x], [self.y], color=self.color, marker="o", markersize=self.width,
                      markeredgewidth=0)


@dataclass(frozen=True)
class Area:
    outline: Any  # as a line's points
    color: Any
    opacity: float

    def svg(self) -> Html:
        return tag("polygon", points=svg_points(self.outline), fill=to_hex(self.color),
                   opacity=f"{self.opacity:g}")

    def artist(self) -> Artist:
        return Polygon(self.outline, color=self.color, alpha=self.opacity, linewidth=0)


@dataclass(frozen=True)
class Words:
    """One line of text. The point lies on its baseline, at its start, middle or end."""

    text: str
    x: float
    y: float
    size: float
    anchor: str
    angle: int = 0  # in degrees, anticlockwise

    def svg(self) -> Html:
        return tag("text", self.text, font_size=f"{self.size:g}", text_anchor=self.anchor,
                   transform=f"translate({self.x:.2f} {self.y:.2f}) rotate({-self.angle})")

    def artist(self) -> Artist:
        return Text(self.x, self.y, self.text, size=self.size, ha=ALIGNMENTS[self.anchor],
                    va="baseline", rotation=self.angle, rotation_mode="anchor")


Shape = Line | Dot | Area | Words


@dataclass
class Drawing:
    inches: tuple[float, float]
    shapes: list[Shape] = field(default_factory=list)  # later ones lie on top

    def svg(self) -> bytes:
        width, height = (f"{length * POINTS_AN_INCH:g}" for length in self.inches)
        fonts = ", ".join(f"'{name}'" for name in matplotlib.rcParams["font.sans-serif"]
                          if name != "sans-serif")
        return tag("svg", tag("rect", width=width, height=height, fill="white"),
                   *(shape.svg() for shape in self.shapes),
                   xmlns="http://www.w3.org/2000/svg", width=f"{width}pt", height=f"{height}pt",
                   viewBox=f"0 0 {width} {height}", font_family=f"{fonts}, sans-serif",
                   stroke_linejoin="round").encode()

    def figure(self) -> Figure:
        figure = Figure(self.inches)
        to_inches = Affine2D().scale(1 / POINTS_AN_INCH, -1 / POINTS_AN_INCH)
        to_pixels = to_inches.translate(0, self.inches[1]) + figure.dpi_scale_trans
        for shape in self.shapes:
            figure.add_artist(shape.artist()).set(transform=to_pixels, zorder=0)
        return figure
