"""Saves a run's pictures, as PNG files or as one GIF."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from ..files import write_whole
from .pictures import Pictures

GIF_SECONDS = 12  # for the whole run, as far as the bounds below allow
SLOWEST_GIF, FASTEST_GIF, GIF_END = 250, 40, 1500  # milliseconds a frame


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
    first, *rest = (picture.quantize() for picture in pictures)
    content = io.BytesIO()
    first.save(content, "GIF", save_all=True, append_images=rest, loop=0,
               duration=[*[delay] * len(rest), GIF_END] if rest else GIF_END)
    write_whole(path, content.getvalue())
