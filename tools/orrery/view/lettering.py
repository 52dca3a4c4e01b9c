"""Writes the words and legends of a picture."""

from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from .colors import Scale
from .painter import color_table, draw_shape

LINE = 22  # pixels
RAMP_WIDTH = 110
INK, FAINT_INK, FAILURE_INK = "#1c2430", "#66707c", "#b3400c"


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

    def paragraph(self, text: str, color: str) -> None:
        """Unlike a label, it is never cut short."""
        for word in text.split():
            self.write(word, color, gap=4)
        self.new_line()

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
