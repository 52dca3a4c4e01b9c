"""Turns figures into images within the page, and into files."""

import base64
import io
import re
from pathlib import Path
from typing import Iterable

from matplotlib.figure import Figure

from .drawing import Drawing
from .markup import Html, tag, void
from .style import PAGE_INCHES, Plot

PRINT_DPI = 300
RASTER_DPI = 200  # of the dense layers within an SVG


def svg_of(figure: Figure) -> bytes:
    if layout := figure.get_layout_engine():
        # Left to savefig, this would cost a drawing of the whole figure, for each format.
        layout.execute(figure)
        figure.set_layout_engine(None)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=RASTER_DPI, metadata={"Date": None})
    return svg.getvalue()


class FigureWriter:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.stems: set[str] = set()

    def embed(self, plots: Iterable[Plot]) -> Html:
        return tag("div", *map(self.render, plots), class_="figures")

    def render(self, plot: Plot) -> Html:
        picture = plot.figure
        if isinstance(picture, Drawing):
            svg, inches = picture.svg(), picture.inches[0]
        else:
            svg, inches = svg_of(picture), picture.get_figwidth()
        if self.folder:
            stem = self.new_stem(plot.name)
            (self.folder / f"{stem}.svg").write_bytes(svg)
            figure = picture.figure() if isinstance(picture, Drawing) else picture
            figure.savefig(self.folder / f"{stem}.png", dpi=PRINT_DPI)
        source = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
        return tag("figure", void("img", src=source, alt=plot.name),
                   tag("figcaption", plot.caption),
                   class_="wide" if inches == PAGE_INCHES else "narrow")

    def new_stem(self, name: str) -> str:
        """Safe as a file's name, and unlike the others even where letter case does not count."""
        stem = plain = re.sub(r"[^\w-]+", "_", name)[:60]
        copies = 1
        while stem.casefold() in self.stems:
            copies += 1
            stem = f"{plain}-{copies}"
        self.stems.add(stem.casefold())
        return stem
